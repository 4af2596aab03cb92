#pragma once

// A matrix product of which only some elements are wanted, as behind a ReLU, which lets few gradients through.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "slant/simd/sparse_gemm.hpp"

namespace slant::simd::inline SLANT_SIMD_TARGET {

namespace detail {

/// Half of the registers hold a piece of one left row.
inline constexpr std::size_t held_vectors = 4 * tile_vectors;

/// Adds, for each set bit among `Bits` of each row's word, that row's dot product with a row of `right`.
template <std::size_t Bits, class T>
HWY_NOINLINE void add_dot_products(const WordTerms<T> terms, std::size_t first_bit, bool first_pass,
                                   MatrixView<T> output) {
  using P = FullPack<T>;
  constexpr std::uint64_t wanted = ~std::uint64_t{0} >> (word_depth - Bits);
  PanelFetcher<T, held_vectors, Bits> next(terms);
  for (std::size_t row = 0; row < terms.left.rows(); ++row) {
    next.fetch_share();
    const T* const left = terms.left.row(row).data();
    T* const sums = output.row(row).data();
    std::array<P, held_vectors> held;
#pragma GCC unroll 16
    for (std::size_t j = 0; j < held_vectors; ++j) held[j] = P::load(left + j * lanes<T>);
    if (first_pass) fetch<held_vectors * lanes<T>>(left + 4 * terms.left.stride());
    fetch<Bits, 3>(sums + 2 * output.stride());
    for (std::uint64_t bits = terms.words[row] >> first_bit & wanted; bits != 0; bits &= bits - 1) {
      const auto k = static_cast<std::size_t>(std::countr_zero(bits));
      std::array<P, 4> parts;
      terms.template for_vectors<held_vectors>(k, [&](std::size_t j, P right) {
        parts[j % 4] = j < 4 ? held[j] * right : multiply_add(held[j], right, parts[j % 4]);
      });
      sums[k] += total((parts[0] + parts[1]) + (parts[2] + parts[3]));
    }
  }
}

}  // namespace detail

/// `multiply_masked` takes operands whose columns are a multiple of this.
template <class T>
inline constexpr std::size_t masked_cols = detail::held_vectors * lanes<T>;

/// output = left * transpose(right), or += if `accumulate`, but only where `mask` is not zero: elsewhere the product
/// counts as zero. `mask` may be `output`.
template <class T>
void multiply_masked(MatrixView<const T> left, Panels<T> right, MatrixView<const T> mask, MatrixView<T> output,
                     bool accumulate, ProductScratch<T>& scratch) {
  using detail::word_depth;
  constexpr std::size_t width = masked_cols<T>, cached_bytes = 32 << 10U;
  constexpr std::size_t bits = std::min(word_depth, cached_bytes / (width * sizeof(T)));
  const std::size_t rows = left.rows();
  std::uint64_t* const words = with_room(scratch.nonzero, rows * divide_up(right.depth, word_depth));
  detail::find_nonzero(mask, words, rows);
  if (!accumulate) {
    for (std::size_t row = 0; row < rows; ++row) std::ranges::fill(output.row(row), T{0});
  }
  for (std::size_t col = 0; col < right.cols; col += width) {
    for (std::size_t k = 0; k < right.depth; k += bits) {
      const T* const next = k + bits < right.depth ? right.at(k + bits, col) : right.at(0, (col + width) % right.cols);
      const detail::WordTerms<T> terms{words + k / word_depth * rows, columns(left, col, width), right.at(k, col), next,
                                       right.depth * tile_cols<T>};
      detail::add_dot_products<bits>(terms, k % word_depth, k == 0,
                                     columns(output, k, std::min(bits, right.depth - k)));
    }
  }
}

}  // namespace slant::simd::inline SLANT_SIMD_TARGET
