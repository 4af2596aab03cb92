#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "slant/core/cpu.hpp"
#include "slant/embed/corpus.hpp"
#include "slant/embed/detail/document_likelihood.hpp"

namespace slant::embed {

struct InferenceOptions {
  /// The vector is within this fraction of its length of the exact optimum.
  double tolerance = 0.05;
  std::size_t max_iterations = 200;
};

struct Inference {
  std::size_t tokens = 0;  ///< 0 flags a text with no known word, whose vector is zero.
  std::size_t iterations = 0;
  bool converged = true;
};

/// Finds the vectors of texts under a frozen model, which must outlive it. Give each thread its own.
///
/// The vector maximises the text's likelihood less |d|^2 / 2T, where T is the sum of the learning rates over the
/// epochs: the penalty holds d back as far as training's limited steps do (Ali, Kolter and Tibshirani, 2019). That
/// problem is strictly convex, and conjugate gradients solve it in a few passes. Nothing is random, so a text always
/// gets the same vector.
class alignas(cache_line) Doc2VecInferrer {
 public:
  explicit Doc2VecInferrer(const Doc2Vec& model, const InferenceOptions& options = {})
      : model_(&model), options_(options), likelihood_(model), vectors_(4, model.dimensions()) {
    require(options.tolerance > 0 && options.max_iterations > 0, "tolerance and max_iterations must be above 0");
    const Doc2VecOptions& trained = model.options();
    penalty_ = 2 / (static_cast<double>(trained.epochs) * (trained.learning_rate + trained.final_learning_rate));
  }

  Inference infer(std::span<const WordId> tokens, std::span<float> vector) {
    require(vector.size() == model_->dimensions(), "the vector must have ", model_->dimensions(), " dimensions");
    detail::require_known(tokens, model_->vocabulary().size());
    std::fill_n(vectors_[0], vectors_.rows() * vectors_.width(), 0.0F);
    Inference result{.tokens = tokens.size()};
    if (!tokens.empty()) {
      likelihood_.assign(tokens);
      maximise(result);
    }
    std::copy_n(document(), vector.size(), vector.begin());
    return result;
  }

 private:
  [[nodiscard]] float* document() { return vectors_[0]; }
  [[nodiscard]] float* direction() { return vectors_[1]; }
  [[nodiscard]] double dot(const float* x, const float* y) const { return simd::dot_padded(x, y, vectors_.width()); }

  /// Polak-Ribiere conjugate gradients.
  void maximise(Inference& result) {
    const std::size_t width = vectors_.width();
    float* gradient = vectors_[2];
    float* previous = vectors_[3];
    for (;; ++result.iterations, std::swap(gradient, previous)) {
      simd::combine(static_cast<float>(-penalty_), document(), 0, document(), width, gradient);
      likelihood_.add_gradient(gradient);
      const double square = dot(gradient, gradient);
      result.converged = std::sqrt(square) <= options_.tolerance * penalty_ * std::sqrt(dot(document(), document()));
      if (result.converged || result.iterations == options_.max_iterations) return;
      double momentum = result.iterations == 0 ? 0 : (square - dot(gradient, previous)) / dot(previous, previous);
      if (momentum < 0 || square + momentum * dot(gradient, direction()) <= 0) momentum = 0;
      simd::combine(1, gradient, static_cast<float>(momentum), direction(), width, direction());
      likelihood_.aim(direction());
      climb(dot(gradient, direction()));
    }
  }

  /// Moves to the top along the direction: Newton's method, with bisection when it leaves the bracket.
  void climb(double first_slope) {
    const double length = dot(direction(), direction()), overlap = dot(direction(), document());
    double step = 0, low = 0, high = first_slope / (penalty_ * length);
    simd::LineDerivatives line = likelihood_.step(0);
    double slope = first_slope;
    for (int trial = 0; trial < 30 && std::abs(slope) > 0.1 * first_slope; ++trial) {
      (slope > 0 ? low : high) = step;
      double next = step + slope / (line.second + penalty_ * length);
      if (next <= low || next > high) next = (low + high) / 2;
      line = likelihood_.step(next - step);
      step = next;
      slope = line.first - penalty_ * (overlap + step * length);
    }
    simd::combine(1, document(), static_cast<float>(step), direction(), vectors_.width(), document());
  }

  const Doc2Vec* model_;
  InferenceOptions options_;
  double penalty_;
  detail::DocumentLikelihood likelihood_;
  VectorTable vectors_;
};

/// Infers each document's vector into its row. The rows do not depend on the number of threads.
inline std::vector<Inference> infer(const Cpu& cpu, const Doc2Vec& model, const Corpus& corpus,
                                    MatrixView<float> vectors, const InferenceOptions& options = {}) {
  require(vectors.rows() == corpus.size(), corpus.size(), " documents do not fit ", vectors.rows(), " rows");
  std::vector inferrers(std::min(cpu.threads(), corpus.size()), Doc2VecInferrer(model, options));
  std::vector<Inference> results(corpus.size());
  cpu.for_each(corpus.size(), [&](std::size_t i, std::size_t worker) {
    results[i] = inferrers[worker].infer(corpus[i], vectors.row(i));
  });
  return results;
}

}  // namespace slant::embed
