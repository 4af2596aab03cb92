#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "slant/core/matrix.hpp"
#include "slant/nn/device.hpp"
#include "slant/simd/pack.hpp"

namespace slant::nn::cpu {

/// The part of one output pixel's window that lies inside the input.
struct Overlap {
  std::size_t input_offset;  ///< Of its top left pixel.
  std::size_t first_row;     ///< Within the window.
  std::size_t first_col;
  std::size_t rows;
  std::size_t cols;

  Overlap(const Convolution& shapes, std::size_t pixel) {
    const auto& [input, output, window] = shapes;
    const std::size_t line = pixel / output.width;
    const std::size_t top = line % output.height * window.stride, left = pixel % output.width * window.stride;
    // Coordinates count from the padded map's corner, so none is negative.
    const auto inside = [&](std::size_t at, std::size_t length) {
      return std::clamp(at, shapes.window.padding, shapes.window.padding + length);
    };
    const std::size_t row = inside(top, input.height), col = inside(left, input.width);
    cols = inside(left + window.size, input.width) - col;
    rows = cols == 0 ? 0 : inside(top + window.size, input.height) - row;
    first_row = row - top;
    first_col = col - left;
    input_offset = input.offset(line / output.height, row - window.padding, col - window.padding);
  }
};

/// Calls `visit(offset in the patch, offset in the input, length)` for each contiguous run of a window.
template <class Visit>
void for_each_run(const Convolution& shapes, const Overlap& overlap, const Visit& visit) {
  const std::size_t channels = shapes.input.channels;
  for (std::size_t i = 0; i < overlap.rows; ++i)
    visit(((overlap.first_row + i) * shapes.window.size + overlap.first_col) * channels,
          overlap.input_offset + i * shapes.input.width * channels, overlap.cols * channels);
}

/// Whether each patch is just the input's pixel, as in a linear layer.
[[nodiscard]] inline bool is_pointwise(const Convolution& shapes) { return shapes.window == Window{}; }

/// The windows of `count` output pixels, one a row, copied into `scratch` unless the input already has that form.
template <class T, class Scratch>
MatrixView<const T> gather_patches(const Convolution& shapes, const T* input, std::size_t first, std::size_t count,
                                   const Scratch& scratch) {
  const std::size_t width = shapes.patch();
  if (is_pointwise(shapes)) return {input + first * width, count, width};
  const MatrixView<T> patches(scratch(count * width), count, width);
  for (std::size_t i = 0; i < count; ++i) {
    const Overlap overlap(shapes, first + i);
    T* const patch = patches.row(i).data();
    if (overlap.rows < shapes.window.size || overlap.cols < shapes.window.size) std::fill_n(patch, width, T{0});
    for_each_run(shapes, overlap, [&](std::size_t to, std::size_t from, std::size_t length) {
      simd::copy(patch + to, input + from, length);
    });
  }
  return patches;
}

/// The stretch of the input that `gather_patches` reads for the output pixels from `first` to before `end`.
template <class T>
std::span<const T> source_of_patches(const Convolution& shapes, const T* input, std::size_t first, std::size_t end) {
  if (first >= end) return {};
  std::size_t past = 0;
  for_each_run(shapes, Overlap(shapes, end - 1),
               [&](std::size_t, std::size_t from, std::size_t length) { past = from + length; });
  return {input + std::min(Overlap(shapes, first).input_offset, past), input + past};
}

/// The transpose of `gather_patches`: adds each row to the window that it stands for.
template <class T>
void scatter_patches(const Convolution& shapes, MatrixView<const T> patches, std::size_t first, T* input) {
  for (std::size_t i = 0; i < patches.rows(); ++i) {
    for_each_run(shapes, Overlap(shapes, first + i), [&](std::size_t from, std::size_t to, std::size_t length) {
      simd::add_to(input + to, &patches(i, from), length);
    });
  }
}

}  // namespace slant::nn::cpu
