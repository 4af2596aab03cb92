#pragma once

// The largest eigenpairs of many symmetric operators that are cheapest to apply together, such as the bootstrap
// replicates of one matrix: a Lanczos iteration in each column.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "slant/core/error.hpp"
#include "slant/core/matrix.hpp"
#include "slant/core/random.hpp"
#include "slant/matrix/orthonormal_basis.hpp"
#include "slant/matrix/symmetric_eigen.hpp"
#include "slant/simd/thin_products.hpp"

namespace slant::matrix {

struct BatchEigenOptions {
  std::size_t count = 1;
  double tolerance = 1e-5;  ///< On each residual, relative to the largest eigenvalue in size.
  std::size_t max_steps = 128;
};

namespace detail {

class Lanczos {
 public:
  Lanczos(std::span<const double> start, std::size_t max_steps)
      : size_(start.size()),
        basis_(size_, std::min(size_, max_steps + 1), Random(0)),
        image_(simd::padded_width<double>(size_)) {
    basis_.add(start);
  }

  void put_next(MatrixView<float> vectors, std::size_t column) const {
    for (std::size_t i = 0; i < size_; ++i) vectors(i, column) = static_cast<float>(basis_.rows()(diagonal_.size(), i));
  }

  void take_image(MatrixView<const float> images, std::size_t column) {
    for (std::size_t i = 0; i < size_; ++i) image_[i] = images(i, column);
    const auto along_last = [&] { return simd::padded_dot<double>(basis_.rows().row(basis_.size() - 1), image_); };
    diagonal_.push_back(along_last());
    const bool has_room = basis_.size() < size_;
    if (has_room) basis_.add(image_);
    beside_.push_back(has_room ? along_last() : 0);
  }

  /// The Ritz pairs so far.
  [[nodiscard]] Eigenpairs pairs(const BatchEigenOptions& options) const {
    const std::size_t steps = diagonal_.size();
    Matrix<double> tridiagonal(steps, steps);
    for (std::size_t k = 0; k < steps; ++k) tridiagonal(k, k) = diagonal_[k];
    for (std::size_t k = 1; k < steps; ++k) tridiagonal(k, k - 1) = tridiagonal(k - 1, k) = beside_[k - 1];
    const Eigenpairs ritz = symmetric_eigen(tridiagonal);
    const double allowed = options.tolerance * std::max(ritz.values.front(), -ritz.values.back());
    Eigenpairs result{{}, Matrix<double>(size_, options.count)};
    for (std::size_t k = 0; k < options.count; ++k) {
      result.values.push_back(ritz.values[k]);
      result.converged = result.converged && std::abs(beside_.back() * ritz.vectors(steps - 1, k)) <= allowed;
      for (std::size_t step = 0; step < steps; ++step)
        for (std::size_t i = 0; i < size_; ++i) result.vectors(i, k) += ritz.vectors(step, k) * basis_.rows()(step, i);
    }
    return result;
  }

 private:
  std::size_t size_;
  OrthonormalBasis basis_;
  std::vector<double> image_;
  std::vector<double> diagonal_;
  std::vector<double> beside_;
};

}  // namespace detail

/// `apply(in, out)` sets each column of `out` to its own operator times that column of `in`; both are padded to
/// `simd::padded_width`. Every iteration begins at `start`, and finds a repeated eigenvalue only once.
template <std::invocable<MatrixView<const float>, MatrixView<float>> Apply>
[[nodiscard]] std::vector<Eigenpairs> batch_eigen(std::size_t operators, std::span<const double> start,
                                                  const Apply& apply, const BatchEigenOptions& options = {}) {
  constexpr std::size_t steps_between_checks = 4;
  const std::size_t last_step = std::min(start.size(), options.max_steps);
  require(options.count > 0 && options.count <= last_step, last_step, " steps cannot give ", options.count,
          " eigenpairs");
  std::vector<detail::Lanczos> runs(operators, detail::Lanczos(start, last_step));
  std::vector<Eigenpairs> results(operators, {{}, {}, false});
  Matrix<float> in(start.size(), simd::padded_width<float>(operators)), out = in;
  for (std::size_t step = 1; step <= last_step && !std::ranges::all_of(results, &Eigenpairs::converged); ++step) {
    for (std::size_t k = 0; k < operators; ++k)
      if (!results[k].converged) runs[k].put_next(in.view(), k);
    apply(std::as_const(in).view(), out.view());
    const bool check = step == last_step || (step % steps_between_checks == 0 && step > 4 * options.count);
    for (std::size_t k = 0; k < operators; ++k) {
      if (results[k].converged) continue;
      runs[k].take_image(out, k);
      if (check) results[k] = runs[k].pairs(options);
    }
  }
  return results;
}

}  // namespace slant::matrix
