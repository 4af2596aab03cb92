#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <utility>

#include "slant/core/cpu.hpp"
#include "slant/core/matrix.hpp"
#include "slant/matrix/leading_eigen.hpp"
#include "slant/matrix/low_rank.hpp"
#include "slant/matrix/products.hpp"
#include "slant/matrix/sparse.hpp"

namespace slant::matrix {

template <class T>
struct TruncatedSvd {
  LowRank<T> factors;
  bool converged = true;
};

/// The `options.count` leading singular triplets, or as many as have a value above a millionth of the first.
/// It iterates in double on the Gram operator of the shorter side, which is never formed.
template <std::floating_point T>
[[nodiscard]] TruncatedSvd<T> truncated_svd(const Cpu& cpu, const SparseMatrix<T>& sparse, EigenOptions options = {}) {
  TruncatedSvd<T> result{{Matrix<T>(sparse.rows(), 0), {}, Matrix<T>(sparse.cols(), 0)}};
  options.count = std::min({options.count, sparse.rows(), sparse.cols()});
  if (options.count == 0) return result;
  SparseMatrix<double> wide(sparse.pattern(), {sparse.values().begin(), sparse.values().end()});
  SparseMatrix<double> tall = wide.transposed();
  const bool flipped = sparse.rows() > sparse.cols();
  if (flipped) std::swap(wide, tall);

  Matrix<double> long_side;
  const auto project = [&](MatrixView<const double> short_side) {
    if (long_side.cols() != short_side.cols()) long_side = Matrix<double>(tall.rows(), short_side.cols());
    multiply<double>(cpu, tall, short_side, long_side.view());
  };
  const auto apply = [&](MatrixView<const double> in, MatrixView<double> out) {
    project(in);
    multiply<double>(cpu, wide, long_side, out);
  };
  const Eigenpairs pairs = leading_eigen(wide.rows(), apply, options);
  project(with_width<double>(pairs.vectors, simd::padded_width<double>(options.count)));

  auto& [left, values, right] = result.factors;
  for (std::size_t k = 0; k < options.count && pairs.values[k] > 1e-12 * pairs.values[0]; ++k) {
    const double value = std::sqrt(pairs.values[k]);
    for (std::size_t j = 0; j < long_side.rows(); ++j) long_side(j, k) /= value;
    values.push_back(static_cast<T>(value));
  }
  left = with_width<T>(pairs.vectors, values.size());
  right = with_width<T>(long_side, values.size());
  if (flipped) std::swap(left, right);
  result.converged = pairs.converged;
  return result;
}

}  // namespace slant::matrix
