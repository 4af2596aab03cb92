#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "slant/core/cpu.hpp"
#include "slant/embed/corpus.hpp"
#include "slant/embed/detail/ascent.hpp"
#include "slant/embed/detail/document_likelihood.hpp"

namespace slant::embed {

/// Finds the vectors of texts under a frozen model, which must outlive it. Give each thread its own.
///
/// The vector maximises the text's likelihood less |d|^2 / 2T, where T is the sum of the learning rates over the
/// epochs: the penalty holds d back as far as training's limited steps do (Ali, Kolter and Tibshirani, 2019). That
/// problem is strictly convex, and conjugate gradients solve it in a few passes. Nothing is random, so a text always
/// gets the same vector.
class alignas(cache_line) Doc2VecInferrer {
 public:
  explicit Doc2VecInferrer(const Doc2Vec& model, const InferenceOptions& options = {})
      : model_(&model),
        ascent_(model.options(), options),
        likelihood_(model),
        vectors_(detail::Ascent::vectors, model.dimensions()) {}

  Inference infer(std::span<const WordId> tokens, std::span<float> vector) {
    require(vector.size() == model_->dimensions(), "the vector must have ", model_->dimensions(), " dimensions");
    detail::require_known(tokens, model_->vocabulary().size());
    std::fill_n(vectors_[0], vectors_.rows() * vectors_.width(), 0.0F);
    Inference result{.tokens = tokens.size()};
    if (!tokens.empty()) {
      likelihood_.assign(tokens);
      ascent_.maximise(likelihood_, vectors_[0], vectors_.width(), result);
    }
    std::copy_n(vectors_[0], vector.size(), vector.begin());
    return result;
  }

 private:
  const Doc2Vec* model_;
  detail::Ascent ascent_;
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
