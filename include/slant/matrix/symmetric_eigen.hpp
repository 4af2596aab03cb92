#pragma once

// The only header that includes Eigen.

#include <concepts>
#include <cstddef>
#include <vector>

// g++ 12 warns inside its own AVX-512 intrinsics wherever Eigen inlines them.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <Eigen/Eigenvalues>
#pragma GCC diagnostic pop

#include "slant/core/error.hpp"
#include "slant/core/matrix.hpp"

namespace slant::matrix {

/// Eigenvalues in falling order, with an orthonormal eigenvector for each in the columns of `vectors`.
struct Eigenpairs {
  std::vector<double> values;
  Matrix<double> vectors;
  bool converged = true;
};

/// All eigenpairs of a small symmetric matrix. It is the one decomposition that Slant takes from Eigen, and a
/// template only so that files which never call it do not compile it.
template <std::same_as<double> T>
[[nodiscard]] Eigenpairs symmetric_eigen(const Matrix<T>& symmetric) {
  using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
  const std::size_t size = symmetric.rows();
  require(size > 0 && size == symmetric.cols(), "eigenpairs need a square matrix");
  const auto order = static_cast<Eigen::Index>(size);
  const Eigen::SelfAdjointEigenSolver<Dense> solver(Eigen::Map<const Dense>(symmetric.values().data(), order, order));
  require<DataError>(solver.info() == Eigen::Success && solver.eigenvalues().allFinite(),
                     "the matrix's values are too large to decompose");
  Eigenpairs result{std::vector<double>(size), Matrix<double>(size, size)};
  for (std::size_t k = 0; k < size; ++k) {
    const auto rising = static_cast<Eigen::Index>(size - 1 - k);
    result.values[k] = solver.eigenvalues()[rising];
    for (std::size_t i = 0; i < size; ++i)
      result.vectors(i, k) = solver.eigenvectors()(static_cast<Eigen::Index>(i), rising);
  }
  return result;
}

}  // namespace slant::matrix
