#pragma once

// The largest eigenpairs of a symmetric operator, by block Lanczos with thick restarts. A block as wide as the
// number wanted finds repeated eigenvalues, which a graph in several pieces has.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "slant/core/error.hpp"
#include "slant/core/matrix.hpp"
#include "slant/core/random.hpp"
#include "slant/matrix/orthonormal_basis.hpp"
#include "slant/matrix/symmetric_eigen.hpp"
#include "slant/simd/thin_products.hpp"

namespace slant::matrix {

struct EigenOptions {
  std::size_t count = 1;
  double tolerance = 1e-9;  ///< On each residual, relative to the largest eigenvalue in size.
  std::size_t max_restarts = 500;
  std::uint64_t seed = 0;
};

/// `apply(in, out)` sets out = A * in, for blocks of column vectors padded to `simd::padded_width`.
template <class Apply>
concept BlockOperator = std::invocable<const Apply&, MatrixView<const double>, MatrixView<double>>;

namespace detail {

template <BlockOperator Apply>
class BlockLanczos {
 public:
  BlockLanczos(std::size_t size, const Apply& apply, const EigenOptions& options)
      : apply_(apply),
        options_(options),
        size_(size),
        block_(std::min(size, std::max<std::size_t>(options.count + 2, 4))),
        capacity_(std::min(size, 8 * block_)),
        basis_(size, capacity_, Random(options.seed)),
        images_(capacity_, simd::padded_width<double>(size)),
        candidates_(block_, images_.cols()) {}

  Eigenpairs solve() {
    for (std::size_t restart = 0;; ++restart) {
      while (basis_.size() < capacity_) extend();
      Eigenpairs ritz = symmetric_eigen(projection());
      const double scale = std::max(ritz.values.front(), -ritz.values.back());
      restart_from(ritz);
      double worst = 0;
      for (std::size_t k = 0; k < options_.count; ++k)
        worst = std::max(worst, simd::padded_dot<double>(candidates_.row(k), candidates_.row(k)));
      ritz.converged = std::sqrt(worst) <= options_.tolerance * scale;
      if (!ritz.converged && restart < options_.max_restarts) continue;
      ritz.values.resize(options_.count);
      ritz.vectors = Matrix<double>(size_, options_.count);
      copy_transposed(basis_.rows().slice(0, options_.count), ritz.vectors.view());
      return ritz;
    }
  }

 private:
  void copy_transposed(MatrixView<const double> vectors, MatrixView<double> columns) const {
    for (std::size_t k = 0; k < vectors.rows(); ++k)
      for (std::size_t i = 0; i < size_; ++i) columns(i, k) = vectors(k, i);
  }

  /// Adds the candidates to the basis; their images are the next candidates.
  void extend() {
    const std::size_t first = basis_.size(), count = std::min(block_, capacity_ - first);
    for (std::size_t k = 0; k < count; ++k) basis_.add(candidates_.row(k));
    Matrix<double> in(size_, simd::padded_width<double>(count)), out(size_, in.cols());
    copy_transposed(basis_.rows().slice(first, count), in.view());
    apply_(std::as_const(in).view(), out.view());
    for (std::size_t k = 0; k < count; ++k)
      for (std::size_t i = 0; i < size_; ++i) images_(first + k, i) = candidates_(k, i) = out(i, k);
  }

  [[nodiscard]] Matrix<double> projection() const {
    Matrix<double> result(capacity_, capacity_);
    for (std::size_t i = 0; i < capacity_; ++i)
      for (std::size_t j = 0; j <= i; ++j)
        result(i, j) = result(j, i) = simd::padded_dot<double>(basis_.rows().row(i), images_.row(j));
    return result;
  }

  /// Keeps the leading Ritz vectors; their residuals are the next candidates.
  void restart_from(const Eigenpairs& ritz) {
    const std::size_t kept = capacity_ == size_ ? block_ : 3 * block_;
    Matrix<double> vectors(kept, images_.cols()), images(capacity_, images_.cols());
    const double* weights = ritz.vectors.values().data();
    simd::thin_product<double>(weights, 1, capacity_, basis_.rows(), vectors.view());
    simd::thin_product<double>(weights, 1, capacity_, images_, images.view().slice(0, kept));
    images_ = std::move(images);
    basis_.clear();
    for (std::size_t k = 0; k < kept; ++k) basis_.add(vectors.row(k));
    for (std::size_t k = 0; k < block_; ++k) {
      std::ranges::copy(images_.row(k), candidates_.row(k).begin());
      simd::padded_add<double>(-ritz.values[k], vectors.row(k), candidates_.row(k));
    }
  }

  const Apply& apply_;
  EigenOptions options_;
  std::size_t size_;
  std::size_t block_;
  std::size_t capacity_;
  OrthonormalBasis basis_;
  Matrix<double> images_;
  Matrix<double> candidates_;
};

}  // namespace detail

/// The `options.count` most positive eigenvalues of a symmetric operator of order `size`, and their vectors.
template <BlockOperator Apply>
[[nodiscard]] Eigenpairs leading_eigen(std::size_t size, const Apply& apply, const EigenOptions& options = {}) {
  require(options.count > 0 && options.count <= size, "an operator of order ", size, " cannot give ", options.count,
          " eigenpairs");
  return detail::BlockLanczos<Apply>(size, apply, options).solve();
}

}  // namespace slant::matrix
