#pragma once

// Matrix products that pass over the zeros of their left operand: a ReLU leaves more than half of its outputs at zero.
// Each sum takes its other terms in `multiply`'s order, so for finite factors the two give the same bits.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "slant/simd/gemm.hpp"
#include "slant/simd/transpose.hpp"

namespace slant::simd::inline SLANT_SIMD_TARGET {

/// Scratch memory of at least `count` values, which never shrinks.
template <class Values>
auto* with_room(Values& values, std::size_t count) {
  values.resize(std::max(values.size(), count));
  return values.data();
}

/// Memory that one thread's products reuse.
template <class T>
struct ProductScratch {
  std::vector<std::uint64_t> nonzero;
  AlignedVector<T> sums, left, right;
  Lookahead<T> upcoming;  ///< The caller may set this before a product.
};

/// One row is worked on at a time. Eight sums keep the multipliers busy, and `word_depth` rows of the right operand
/// that are this wide stay in the first-level cache. Columns past a multiple of this gain nothing from zeros.
inline constexpr std::size_t row_vectors = 8;
template <class T>
inline constexpr std::size_t row_cols = row_vectors * lanes<T>;

namespace detail {

/// Each term here costs a load, where a tile shares one among six, so a fuller operand is better left to the tiles.
inline constexpr double fullest_share = 0.62;

/// Prefetches `Count` values, by default into the second-level cache.
template <std::size_t Count, int Locality = 2, class T>
HWY_INLINE void fetch(const T* values) {
  asm("" : "+r"(values));  // Or each line's address is kept in a register of its own.
#pragma GCC unroll 16
  for (std::size_t i = 0; i < Count; i += cache_line / sizeof(T)) __builtin_prefetch(values + i, 0, Locality);
}

/// A bit for each of up to `word_depth` values that is not zero. NaN is not.
template <class T>
HWY_INLINE std::uint64_t nonzero_bits(const T* values, std::size_t count) {
  const Tag<T> d;
  std::uint64_t bits = 0;
  std::size_t k = 0;
  SLANT_UNROLL for (; k + lanes<T> <= count; k += lanes<T>) {
    std::uint64_t part = 0;
    hn::StoreMaskBits(d, hn::Not(hn::Eq(hn::LoadU(d, values + k), hn::Zero(d))),
                      reinterpret_cast<std::uint8_t*>(&part));
    bits |= part << k;
  }
  for (; k < count; ++k) bits |= std::uint64_t{values[k] != 0} << k;
  return bits;
}

/// Fills `words` with each row's first word, and `step` later each row's second, and so on. Returns the bits set.
template <class T>
std::size_t find_nonzero(MatrixView<const T> values, std::uint64_t* words, std::size_t step) {
  const std::size_t depth = values.cols();
  std::size_t found = 0;
  for (std::size_t row = 0; row < values.rows(); ++row) {
    const T* const from = values.row(row).data();
    std::uint64_t* word = words + row;
    for (std::size_t k = 0; k < depth; k += word_depth, word += step) {
      *word = k + word_depth <= depth ? nonzero_bits(from + k, word_depth) : nonzero_bits(from + k, depth - k);
      found += std::popcount(*word);
    }
  }
  return found;
}

/// Whether passing over the zeros pays. If so, `words` says where they are.
template <class T>
bool is_sparse(MatrixView<const T> values, std::uint64_t* words) {
  const std::size_t rows = values.rows(), sample = std::min<std::size_t>(rows, 12);
  std::size_t found = find_nonzero(values.slice(0, sample), words, rows);
  if (found == sample * values.cols()) return false;  // No ReLU made these.
  found += find_nonzero(values.slice(sample, rows - sample), words + sample, rows);
  return static_cast<double>(found) <= fullest_share * static_cast<double>(rows * values.cols());
}

/// What one word of each left row refers to: a piece of a few neighbouring panels.
template <class T>
struct WordTerms {
  const std::uint64_t* words;
  MatrixView<const T> left;
  const T* right;
  const T* next_right;  ///< The piece that the next call will read.
  std::size_t panel_step;

  /// Calls `use(j, vector)` along row `k` of the piece.
  template <std::size_t Vectors, class Use>
  HWY_INLINE void for_vectors(std::size_t k, const Use& use) const {
    const T* row = right + k * tile_cols<T>;
    SLANT_UNROLL for (std::size_t j = 0; j < Vectors; j += tile_vectors, row += panel_step) {
      asm("" : "+r"(row));  // An address of two registers would cost Intel's cores a second operation a product.
      SLANT_UNROLL for (std::size_t i = 0; i < tile_vectors; ++i) use(j + i, FullPack<T>::load(row + i * lanes<T>));
    }
  }
};

/// Fetches the next piece, of `Depth` rows of `Vectors`, in even shares: one for each left row.
template <class T, std::size_t Vectors, std::size_t Depth>
class PanelFetcher {
 public:
  explicit PanelFetcher(const WordTerms<T>& terms)
      : piece_(terms.next_right), step_(terms.panel_step), share_(round_up(divide_up(size, terms.left.rows()), line)) {}

  HWY_INLINE void fetch_share() {
    for (const std::size_t end = std::min(size, done_ + share_); done_ < end; done_ += line) {
      SLANT_UNROLL for (std::size_t p = 0; p < Vectors / tile_vectors; ++p)
          __builtin_prefetch(piece_ + p * step_ + done_, 0, 2);
    }
  }

 private:
  static constexpr std::size_t size = Depth * tile_cols<T>, line = cache_line / sizeof(T);
  const T* piece_;
  std::size_t step_, share_, done_ = 0;
};

/// The values that `add_terms` fetches for the next product, at each row.
template <class T>
inline constexpr std::size_t upcoming_share = 4 * cache_line / sizeof(T);

/// Adds the terms to `sums`, or to zero if `first`. If `Last`, the totals go to `output`.
template <bool Last, class T>
HWY_NOINLINE void add_terms(const WordTerms<T> terms, const T* upcoming, bool first, T* sums, MatrixView<T> output,
                            const Epilogue<T> epilogue) {
  using P = FullPack<T>;
  constexpr std::size_t ahead = 4;
  PanelFetcher<T, row_vectors, word_depth> next(terms);
  std::uint64_t word = terms.words[0];  // Read a row early, so one spare word must follow the last.
  for (std::size_t row = 0; row < terms.left.rows(); ++row, sums += row_cols<T>) {
    const T* const left = terms.left.row(row).data();
    std::array<P, row_vectors> totals;
    SLANT_UNROLL for (std::size_t j = 0; j < row_vectors; ++j) totals[j] = first ? P(0) : P::load(sums + j * lanes<T>);
    for (std::uint64_t bits = std::exchange(word, terms.words[row + 1]); bits != 0; bits &= bits - 1) {
      const auto k = static_cast<std::size_t>(std::countr_zero(bits));
      const P factor(left[k]);
      terms.template for_vectors<row_vectors>(
          k, [&](std::size_t j, P right) { totals[j] = multiply_add(factor, right, totals[j]); });
    }
    next.fetch_share();
    fetch<word_depth, 3>(left + 3 * terms.left.stride());
    if (upcoming != nullptr) fetch<upcoming_share<T>>(upcoming + row * upcoming_share<T>);
    if constexpr (Last) {
      const std::size_t offset = (row + ahead) * output.stride();
      fetch<row_cols<T>>(output.data() + offset);
      if (epilogue.addend != nullptr) fetch<row_cols<T>>(epilogue.addend + offset);
    }
    SLANT_UNROLL for (std::size_t j = 0; j < row_vectors; ++j) {
      if constexpr (Last)
        epilogue.store(totals[j], output.data(), row * output.stride() + j * lanes<T>, j * lanes<T>);
      else
        totals[j].store(sums + j * lanes<T>);
    }
  }
}

}  // namespace detail

/// output = epilogue(left * right), for a `left` of up to a few hundred rows.
template <class T>
void multiply_sparse(MatrixView<const T> left, Panels<T> right, MatrixView<T> output, const Epilogue<T>& epilogue,
                     ProductScratch<T>& scratch) {
  using detail::word_depth;
  constexpr std::size_t width = row_cols<T>;
  const std::size_t rows = left.rows(), cols = right.cols - right.cols % width;
  detail::for_depth_blocks(right.depth, epilogue, [&](std::size_t begin, std::size_t end, const Epilogue<T>& steps) {
    std::uint64_t* const words = with_room(scratch.nonzero, rows * divide_up(end - begin, word_depth) + 1);
    const std::size_t done = cols > 0 && detail::is_sparse(columns(left, begin, end - begin), words) ? cols : 0;
    T* const sums = with_room(scratch.sums, rows * width);
    for (std::size_t col = 0; col < done; col += width) {
      const T* const next_cols = col + width < done ? right.at(begin, col + width) : right.at(end % right.depth, 0);
      for (std::size_t k = begin; k < end; k += word_depth) {
        const bool last = k + word_depth >= end;
        const T* const next = last ? next_cols : right.at(k + word_depth, col);
        const detail::WordTerms<T> terms{words + (k - begin) / word_depth * rows,
                                         columns(left, k, std::min(word_depth, end - k)), right.at(k, col), next,
                                         right.depth * tile_cols<T>};
        const T* const upcoming = scratch.upcoming.take(rows * detail::upcoming_share<T>, nullptr);
        (last ? detail::add_terms<true, T> : detail::add_terms<false, T>)(terms, upcoming, k == begin, sums,
                                                                          columns(output, col, width),
                                                                          steps.from(col, col));
      }
    }
    detail::multiply_tiles(left, right, output, steps, begin, end, done, scratch.upcoming);
  });
}

/// output = transpose(left) * right, or += if `accumulate`. Both operands are tall, so both are rearranged as they
/// pass.
template <class T>
void multiply_transposed(MatrixView<const T> left, MatrixView<const T> right, MatrixView<T> output, bool accumulate,
                         ProductScratch<T>& scratch) {
  constexpr std::size_t most_rows = 192;
  const std::size_t depth_block = detail::even_block(left.rows(), detail::most_depth, detail::word_depth);
  const std::size_t row_block = detail::even_block(left.cols(), most_rows, lanes<T>);
  // An odd number of cache lines, so that the rows fall in different cache sets.
  const std::size_t stride = depth_block + cache_line / sizeof(T);
  T* const turned = with_room(scratch.left, row_block * stride);
  T* const packed = with_room(scratch.right, Panels<T>::size(depth_block, right.cols()));
  for (std::size_t k = 0; k < left.rows(); k += depth_block) {
    const Panels<T> panels{packed, std::min(depth_block, left.rows() - k), right.cols()};
    pack(right.slice(k, panels.depth), panels);
    for (std::size_t row = 0; row < left.cols(); row += row_block) {
      const MatrixView<T> rows(turned, std::min(row_block, left.cols() - row), panels.depth, stride);
      transpose(columns(left.slice(k, panels.depth), row, rows.rows()), rows);
      multiply_sparse<T>(rows, panels, output.slice(row, rows.rows()), {.accumulate = accumulate || k > 0}, scratch);
    }
  }
}

}  // namespace slant::simd::inline SLANT_SIMD_TARGET
