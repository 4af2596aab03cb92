#pragma once

#include <cmath>
#include <cstddef>

#include "slant/core/error.hpp"
#include "slant/core/matrix.hpp"
#include "slant/matrix/symmetric_eigen.hpp"

namespace slant::matrix {

/// `points` turned and mirrored to lie closest to `target` (orthogonal Procrustes). A direction of the target
/// that the points do not share comes out as zero.
[[nodiscard]] inline Matrix<double> aligned_to(const Matrix<double>& target, const Matrix<double>& points) {
  require(target.rows() == points.rows() && target.cols() == points.cols(), "only equal shapes can be aligned");
  const auto product = [](std::size_t rows, std::size_t inner, const auto& left, const Matrix<double>& right) {
    Matrix<double> result(rows, right.cols());
    for (std::size_t i = 0; i < rows; ++i)
      for (std::size_t k = 0; k < inner; ++k)
        for (std::size_t j = 0; j < right.cols(); ++j) result(i, j) += left(i, k) * right(k, j);
    return result;
  };
  const auto transposed = [](const Matrix<double>& m) {
    return [&m](std::size_t i, std::size_t j) { return m(j, i); };
  };
  const std::size_t n = target.cols();
  // The rotation is the polar factor M (M'M)^(-1/2) of M = points' * target.
  const Matrix<double> overlap = product(n, points.rows(), transposed(points), target);
  const Eigenpairs pairs = symmetric_eigen(product(n, n, transposed(overlap), overlap));
  Matrix<double> scaled(n, n);
  for (std::size_t k = 0; k < n && pairs.values[k] > 1e-12 * pairs.values[0]; ++k)
    for (std::size_t j = 0; j < n; ++j) scaled(k, j) = pairs.vectors(j, k) / std::sqrt(pairs.values[k]);
  return product(points.rows(), n, points, product(n, n, overlap, product(n, n, pairs.vectors, scaled)));
}

}  // namespace slant::matrix
