#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "slant/core/aligned.hpp"
#include "slant/simd/pack.hpp"

namespace slant::simd::inline SLANT_SIMD_TARGET {

// The tile's sums, one row of the right operand and one broadcast must fit in the registers: 16 or 32 of them.
inline constexpr std::size_t tile_rows = 6;
inline constexpr std::size_t tile_vectors = (HWY_ARCH_ARM_A64 != 0 || lanes<float> >= 16) ? 4 : 2;
template <class T>
inline constexpr std::size_t tile_cols = tile_vectors * lanes<T>;

/// What happens to a product on its way to memory, in this order. Null pointers are steps left out.
template <class T>
struct Epilogue {
  bool accumulate = false;    ///< Add what the output holds.
  const T* scale = nullptr;   ///< One factor a column.
  const T* shift = nullptr;   ///< One term a column.
  const T* addend = nullptr;  ///< Laid out like the output, and apart from it.
  bool relu = false;

  /// The same steps for the part of the output that starts `offset` elements in, at column `col`.
  [[nodiscard]] Epilogue from(std::size_t offset, std::size_t col) const {
    return {accumulate, scale == nullptr ? nullptr : scale + col, shift == nullptr ? nullptr : shift + col,
            addend == nullptr ? nullptr : addend + offset, relu};
  }

  template <class P>
  HWY_INLINE P store(P value, T* output, std::size_t offset, std::size_t col) const {
    if (accumulate) value = value + P::load(output + offset);
    // Fused here, or a compiler might fuse them in one kernel and not in another.
    if (scale != nullptr)
      value = multiply_add(value, P::load(scale + col), shift == nullptr ? P(0) : P::load(shift + col));
    else if (shift != nullptr)
      value = value + P::load(shift + col);
    if (addend != nullptr) value = value + P::load(addend + offset);
    if (relu) value = rectify(value);
    value.store(output + offset);
    return value;
  }
};

/// One tile of a product. The left operand is read in place, at `left[row * row_step + k]`; the right
/// one is a panel of `depth` rows of `tile_cols`.
template <class T>
struct Tile {
  const T* left;
  std::size_t row_step;
  const T* panel;
  std::size_t depth;
  T* output;
  std::size_t output_stride;
  const T* ahead;  ///< Fetched meanwhile, for later tiles: one or two cache lines at each step of the depth.
  std::size_t ahead_step;
};

namespace detail {

template <std::size_t Rows, class T>
HWY_NOINLINE void multiply_full_tile(const Tile<T>& tile, const Epilogue<T>& steps) {
  using P = FullPack<T>;
  constexpr std::size_t line = cache_line / sizeof(T);
  std::array<std::array<P, tile_vectors>, Rows> sums;
  SLANT_UNROLL for (std::size_t i = 0; i < Rows; ++i) {
    SLANT_UNROLL for (std::size_t j = 0; j < tile_vectors; ++j) {
      sums[i][j] = P(0);
      const std::size_t offset = i * tile.output_stride + j * lanes<T>;
      if (j * lanes<T> * sizeof(T) % 64 != 0) continue;
      __builtin_prefetch(tile.output + offset, 1);
      if (steps.addend != nullptr) __builtin_prefetch(steps.addend + offset);
    }
  }

  const T* left = tile.left;
  const std::size_t row_step = tile.row_step, ahead_step = tile.ahead_step;
  const T* const end = tile.panel + tile.depth * tile_cols<T>;
  const T *ahead = tile.ahead, *next_left = left + Rows * row_step;
#pragma GCC unroll 2
  for (const T* panel = tile.panel; panel != end;
       panel += tile_cols<T>, ++left, ahead += ahead_step, next_left += Rows) {
    __builtin_prefetch(ahead, 0, 2);
    if constexpr (tile_cols<T> > 2 * line) __builtin_prefetch(ahead + ahead_step / 2, 0, 2);
    __builtin_prefetch(next_left, 0, 2);
    std::array<P, tile_vectors> right;
    SLANT_UNROLL for (std::size_t j = 0; j < tile_vectors; ++j) right[j] = P::load(panel + j * lanes<T>);
    SLANT_UNROLL for (std::size_t i = 0; i < Rows; ++i) {
      const P factor(left[i * row_step]);
      SLANT_UNROLL for (std::size_t j = 0; j < tile_vectors; ++j) sums[i][j] =
          multiply_add(factor, right[j], sums[i][j]);
    }
  }

  // Copies, because vector stores may alias anything and would force these to be read again.
  const Epilogue<T> epilogue = steps;
  T* const output = tile.output;
  const std::size_t stride = tile.output_stride;
  SLANT_UNROLL for (std::size_t i = 0; i < Rows; ++i) {
    SLANT_UNROLL for (std::size_t j = 0; j < tile_vectors; ++j)
        epilogue.store(sums[i][j], output, i * stride + j * lanes<T>, j * lanes<T>);
  }
}

template <class T, std::size_t Rows = tile_rows>
HWY_INLINE void multiply_rows(std::size_t rows, const Tile<T>& tile, const Epilogue<T>& epilogue) {
  if (rows == Rows)
    multiply_full_tile<Rows>(tile, epilogue);
  else if constexpr (Rows > 1)
    multiply_rows<T, Rows - 1>(rows, tile, epilogue);
}

}  // namespace detail

/// Multiplies a tile of at most `tile_rows` by `tile_cols`. An element's result does not depend on its row's place.
template <class T>
HWY_INLINE void multiply_tile(std::size_t rows, std::size_t cols, const Tile<T>& tile, const Epilogue<T>& epilogue) {
  if (cols == tile_cols<T>) [[likely]] {
    detail::multiply_rows(rows, tile, epilogue);
    return;
  }
  std::array<T, tile_rows * tile_cols<T>> sums{};
  Tile<T> aside = tile;
  aside.output = sums.data();
  aside.output_stride = tile_cols<T>;
  detail::multiply_rows(rows, aside, Epilogue<T>{});
  for (std::size_t i = 0; i < rows; ++i) {
    for_packs<T>(cols, [&]<class P>(P, std::size_t j) {
      epilogue.store(P::load(sums.data() + i * tile_cols<T> + j), tile.output, i * tile.output_stride + j, j);
    });
  }
}

}  // namespace slant::simd::inline SLANT_SIMD_TARGET
