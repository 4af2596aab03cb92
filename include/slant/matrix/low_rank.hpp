#pragma once

#include <cstddef>
#include <vector>

#include "slant/core/matrix.hpp"

namespace slant::matrix {

/// The matrix left * diag(values) * right'. The factors' columns are orthonormal; the values are positive and fall.
template <class T>
struct LowRank {
  Matrix<T> left;
  std::vector<T> values;
  Matrix<T> right;

  [[nodiscard]] std::size_t rank() const { return values.size(); }
  [[nodiscard]] T operator()(std::size_t row, std::size_t col) const {
    T sum = 0;
    for (std::size_t k = 0; k < rank(); ++k) sum += left(row, k) * values[k] * right(col, k);
    return sum;
  }
};

}  // namespace slant::matrix
