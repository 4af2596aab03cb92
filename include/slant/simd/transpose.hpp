#pragma once

#include <array>
#include <cstddef>

#include "slant/core/matrix.hpp"
#include "slant/simd/highway.hpp"

namespace slant::simd::inline SLANT_SIMD_TARGET {

namespace detail {

template <class T>
using Square = std::array<Vector<T>, lanes<T>>;

/// Parting even from odd values rotates the bits of their index by one, so log2(lanes) rounds swap row and column.
template <class T, std::size_t Done = 1>
HWY_INLINE Square<T> transposed(const Square<T>& rows) {
  if constexpr (Done == lanes<T>) {
    return rows;
  } else {
    constexpr std::size_t half = lanes<T> / 2;
    Square<T> parted;
#pragma GCC unroll 16
    for (std::size_t i = 0; i < half; ++i) {
      parted[i] = ConcatEven(Tag<T>{}, rows[2 * i + 1], rows[2 * i]);
      parted[half + i] = ConcatOdd(Tag<T>{}, rows[2 * i + 1], rows[2 * i]);
    }
    return transposed<T, 2 * Done>(parted);
  }
}

}  // namespace detail

/// Writes the transpose of `source` over `target`, or adds it.
template <class T>
void transpose(MatrixView<const T> source, MatrixView<T> target, bool accumulate = false) {
  constexpr std::size_t side = lanes<T>;
  const Tag<T> d;
  const std::size_t rows = source.rows() - source.rows() % side, cols = source.cols() - source.cols() % side;
  const std::size_t from_step = source.stride(), to_step = target.stride();
  for (std::size_t row = 0; row < rows; row += side) {
    for (std::size_t col = 0; col < cols; col += side) {
      const T* const from = &source(row, col);
      T* const to = &target(col, row);
      detail::Square<T> square;
#pragma GCC unroll 16
      for (std::size_t i = 0; i < side; ++i) {
        __builtin_prefetch(from + (side + i) * from_step, 0, 2);
        square[i] = hn::LoadU(d, from + i * from_step);
      }
      square = detail::transposed<T>(square);
#pragma GCC unroll 16
      for (std::size_t i = 0; i < side; ++i)
        hn::StoreU(accumulate ? hn::Add(square[i], hn::LoadU(d, to + i * to_step)) : square[i], d, to + i * to_step);
    }
  }
  for (std::size_t row = 0; row < source.rows(); ++row) {
    for (std::size_t col = row < rows ? cols : 0; col < source.cols(); ++col)
      target(col, row) = accumulate ? target(col, row) + source(row, col) : source(row, col);
  }
}

}  // namespace slant::simd::inline SLANT_SIMD_TARGET
