#pragma once

#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "slant/matrix/sparse.hpp"

namespace slant::quotes {

/// The paper's matrix (QUOTUS 4.1): each edge over the root of its quote's citations, then rows of unit length.
template <class T>
[[nodiscard]] matrix::SparseMatrix<T> weighted(matrix::SparsePattern cites) {
  const std::vector<std::size_t> citers = cites.column_sizes();
  std::vector<T> values;
  values.reserve(cites.size());
  for (std::size_t i = 0; i < cites.rows(); ++i) {
    double squares = 0;
    for (const matrix::Index j : cites.row(i)) squares += 1 / static_cast<double>(citers[j]);
    for (const matrix::Index j : cites.row(i))
      values.push_back(static_cast<T>(1 / std::sqrt(squares * static_cast<double>(citers[j]))));
  }
  return {std::move(cites), std::move(values)};
}

}  // namespace slant::quotes
