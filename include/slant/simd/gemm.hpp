#pragma once

// Cache-blocked matrix products on one thread. Callers share the work out.

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "slant/core/aligned.hpp"
#include "slant/core/matrix.hpp"
#include "slant/simd/gemm_tile.hpp"

namespace slant::simd::inline SLANT_SIMD_TARGET {

/// A right operand cut into panels of `tile_cols` columns, each contiguous, the last padded with zeros.
template <class T>
struct Panels {
  T* data;
  std::size_t depth;
  std::size_t cols;

  [[nodiscard]] static std::size_t size(std::size_t depth, std::size_t cols) {
    return depth * round_up(cols, tile_cols<T>);
  }
  /// Row `k` of the panel that starts at `col`, a multiple of `tile_cols`.
  [[nodiscard]] T* at(std::size_t k, std::size_t col) const { return data + col * depth + k * tile_cols<T>; }
  [[nodiscard]] Panels slice(std::size_t first_col, std::size_t count) const {
    return {at(0, first_col), depth, count};
  }
};

template <class T>
[[nodiscard]] MatrixView<T> columns(MatrixView<T> matrix, std::size_t first, std::size_t count) {
  return {matrix.data() + first, matrix.rows(), count, matrix.stride()};
}

namespace detail {

/// A block of the right operand this large stays in the second-level cache while the left one's rows pass by.
inline constexpr std::size_t block_bytes = std::size_t{tile_vectors} * 96 * 1024;
inline constexpr std::size_t most_depth = 512;
inline constexpr std::size_t transposed_depth = 192;

/// The size of the fewest even blocks, in multiples of `unit`, that cover `count` without passing `most`.
inline std::size_t even_block(std::size_t count, std::size_t most, std::size_t unit) {
  return round_up(divide_up(count, divide_up(count, std::max(most / unit, std::size_t{1}) * unit)), unit);
}

template <class T>
std::size_t block_cols(std::size_t cols, std::size_t depth) {
  return even_block(cols, block_bytes / sizeof(T) / depth, tile_cols<T>);
}

/// Copies strips of `Width` columns so that each is contiguous, padding the last with zeros.
template <std::size_t Width, class T>
void pack_strips(MatrixView<const T> source, T* strips) {
  // A few rows at a time: reads stay sequential, and writes fill whole cache lines.
  constexpr std::size_t group = 8;
  const std::size_t depth = source.rows(), whole = source.cols() - source.cols() % Width, stride = source.stride();
  for (std::size_t first = 0; first < depth; first += group) {
    const std::size_t last = std::min(depth, first + group);
    for (std::size_t col = 0; col < whole; col += Width) {
      const T* from = &source(first, col);
      T* to = strips + col * depth + first * Width;
      for (std::size_t k = first; k < last; ++k, from += stride, to += Width) {
        __builtin_prefetch(from + group * stride);
        std::memcpy(to, from, Width * sizeof(T));
      }
    }
  }
  if (whole == source.cols()) return;
  for (std::size_t k = 0; k < depth; ++k) {
    T* const to = strips + whole * depth + k * Width;
    for (std::size_t j = 0; j < Width; ++j) to[j] = whole + j < source.cols() ? source(k, whole + j) : T{0};
  }
}

}  // namespace detail

template <class T>
void pack(MatrixView<const T> source, Panels<T> panels) {
  detail::pack_strips<tile_cols<T>>(source, panels.data);
}

/// Packs the transpose of `source`.
template <class T>
void pack_transposed(MatrixView<const T> source, Panels<T> panels) {
  constexpr std::size_t run = 16;
  for (std::size_t col = 0; col < panels.cols; col += tile_cols<T>) {
    const std::size_t width = std::min(tile_cols<T>, panels.cols - col);
    if (width < tile_cols<T>) std::fill_n(panels.at(0, col), panels.depth * tile_cols<T>, T{0});
    for (std::size_t first = 0; first < panels.depth; first += run) {
      const std::size_t count = std::min(run, panels.depth - first);
      for (std::size_t j = 0; j < width; ++j) {
        const T* const from = &source(col + j, first);
        T* const to = panels.at(first, col) + j;
        for (std::size_t k = 0; k < count; ++k) to[k * tile_cols<T>] = from[k];
      }
    }
  }
}

/// output = epilogue(left * right)
template <class T>
void multiply(MatrixView<const T> left, Panels<T> right, MatrixView<T> output, const Epilogue<T>& epilogue = {}) {
  const std::size_t depth_block = detail::even_block(right.depth, detail::most_depth, 1);
  const std::size_t col_block = detail::block_cols<T>(right.cols, depth_block);
  for (std::size_t first_col = 0; first_col < right.cols; first_col += col_block) {
    const std::size_t last_col = std::min(right.cols, first_col + col_block);
    for (std::size_t k = 0; k < right.depth; k += depth_block) {
      const std::size_t depth = std::min(depth_block, right.depth - k);
      Epilogue<T> steps = k + depth == right.depth ? epilogue : Epilogue<T>{};
      steps.accumulate = epilogue.accumulate || k > 0;
      for (std::size_t row = 0; row < left.rows(); row += tile_rows) {
        const std::size_t rows = std::min(tile_rows, left.rows() - row);
        for (std::size_t col = first_col; col < last_col; col += tile_cols<T>) {
          const Tile<T> tile{&left(row, k),     left.stride(),  1, right.at(k, col), depth,
                             &output(row, col), output.stride()};
          multiply_tile(rows, std::min(tile_cols<T>, last_col - col), tile,
                        steps.from(row * output.stride() + col, col));
        }
      }
    }
  }
}

/// output = transpose(left) * right, or += if `accumulate`. Both operands are tall, so both are packed as they pass.
template <class T>
void multiply_transposed(MatrixView<const T> left, MatrixView<const T> right, MatrixView<T> output, bool accumulate,
                         AlignedVector<T>& scratch) {
  const std::size_t depth_block = detail::even_block(left.rows(), detail::transposed_depth, 1);
  const std::size_t col_block = detail::block_cols<T>(right.cols(), depth_block);
  const std::size_t right_size = Panels<T>::size(depth_block, col_block);
  scratch.resize(std::max(scratch.size(), right_size + depth_block * round_up(left.cols(), tile_rows)));
  T* const strips = scratch.data() + right_size;
  for (std::size_t k = 0; k < left.rows(); k += depth_block) {
    const std::size_t depth = std::min(depth_block, left.rows() - k);
    const Epilogue<T> steps{.accumulate = accumulate || k > 0};
    detail::pack_strips<tile_rows>(left.slice(k, depth), strips);
    for (std::size_t first_col = 0; first_col < right.cols(); first_col += col_block) {
      const Panels<T> panels{scratch.data(), depth, std::min(col_block, right.cols() - first_col)};
      pack(columns(right.slice(k, depth), first_col, panels.cols), panels);
      for (std::size_t row = 0; row < left.cols(); row += tile_rows) {
        const std::size_t rows = std::min(tile_rows, left.cols() - row);
        for (std::size_t col = 0; col < panels.cols; col += tile_cols<T>) {
          const Tile<T> tile{strips + row * depth, 1,     tile_rows,
                             panels.at(0, col),    depth, &output(row, first_col + col),
                             output.stride()};
          multiply_tile(rows, std::min(tile_cols<T>, panels.cols - col), tile, steps);
        }
      }
    }
  }
}

}  // namespace slant::simd::inline SLANT_SIMD_TARGET
