#pragma once

// Convolution of any shape as a matrix product, a cache-sized block of patches at a time.

#include <algorithm>
#include <cstddef>
#include <memory>

#include "slant/nn/cpu/patches.hpp"
#include "slant/nn/cpu/workspace.hpp"
#include "slant/simd/gemm.hpp"

namespace slant::nn::cpu::direct {

/// Enough pixels to pay for bringing a block of weights into the cache.
inline constexpr std::size_t block_pixels = 32 * simd::tile_rows;

/// Shares whole panels out: calls `body(first column, columns)`.
template <class T, class Body>
void for_panel_groups(const Cpu& cpu, std::size_t cols, std::size_t depth, const Body& body) {
  constexpr std::size_t width = simd::tile_cols<T>;
  cpu.for_parts(divide_up(cols, width), grain_for(depth * width), [&](std::size_t begin, std::size_t end, std::size_t) {
    body(begin * width, std::min(cols, end * width) - begin * width);
  });
}

/// The weights as the right operand of the forward product.
template <class T>
std::shared_ptr<T> pack_filter(Workspace<T>& space, const Convolution& shapes, const T* weights) {
  const MatrixView<const T> source(weights, shapes.output.channels, shapes.patch());
  auto memory = space.borrow(simd::Panels<T>::size(source.cols(), source.rows()));
  const simd::Panels<T> panels{memory.get(), source.cols(), source.rows()};
  for_panel_groups<T>(space.cpu(), panels.cols, panels.depth, [&](std::size_t first, std::size_t count) {
    simd::pack_transposed(source.slice(first, count), panels.slice(first, count));
  });
  return memory;
}

template <class T>
void forward(Workspace<T>& space, const Convolution& shapes, const T* input, T* filter,
             const simd::Epilogue<T>& epilogue, T* output) {
  const simd::Panels<T> panels{filter, shapes.patch(), shapes.output.channels};
  const MatrixView<T> result(output, shapes.output.pixels(), panels.cols);
  const std::size_t threads = space.cpu().threads();
  const std::size_t block = round_up(divide_up(result.rows(), divide_up(result.rows(), block_pixels)), simd::tile_rows);
  const std::size_t blocks = divide_up(result.rows(), block);
  // With few pixels, threads take different channels.
  const std::size_t width = round_up(divide_up(panels.cols, blocks < 4 * threads ? threads : 1), simd::tile_cols<T>);
  const std::size_t groups = divide_up(panels.cols, width);
  space.cpu().for_each(blocks * groups, [&](std::size_t task, std::size_t worker) {
    const std::size_t row = task / groups * block, rows = std::min(block, result.rows() - row);
    const std::size_t col = task % groups * width, cols = std::min(width, panels.cols - col);
    const auto patches = gather_patches(shapes, input, row, rows, [&](std::size_t n) { return space.rows(worker, n); });
    simd::multiply(patches, panels.slice(col, cols), simd::columns(result.slice(row, rows), col, cols),
                   epilogue.from(row * panels.cols + col, col));
  });
}

template <class T>
void input_gradient(Workspace<T>& space, const Convolution& shapes, const T* output_gradient, const T* weights,
                    bool accumulate, T* gradient) {
  const MatrixView<const T> source(weights, shapes.output.channels, shapes.patch());
  const auto memory = space.borrow(simd::Panels<T>::size(source.rows(), source.cols()));
  const simd::Panels<T> panels{memory.get(), source.rows(), source.cols()};
  for_panel_groups<T>(space.cpu(), panels.cols, panels.depth, [&](std::size_t first, std::size_t count) {
    simd::pack(simd::columns(source, first, count), panels.slice(first, count));
  });
  if (is_pointwise(shapes)) {
    forward(space, {shapes.output, shapes.input, Window{}}, output_gradient, panels.data, {.accumulate = accumulate},
            gradient);
    return;
  }

  // Windows overlap within an image, so a task owns whole images.
  const MatrixView<const T> incoming(output_gradient, shapes.output.pixels(), panels.depth);
  const std::size_t batch = shapes.input.batch, pixels = shapes.output.height * shapes.output.width;
  const std::size_t images = std::min(divide_up(block_pixels, pixels), divide_up(batch, space.cpu().threads()));
  space.cpu().for_each(divide_up(batch, images), [&](std::size_t task, std::size_t worker) {
    const std::size_t begin = task * images, end = std::min(batch, begin + images);
    if (!accumulate)
      std::fill(gradient + shapes.input.offset(begin, 0, 0), gradient + shapes.input.offset(end, 0, 0), T{0});
    const std::size_t total = (end - begin) * pixels;
    const std::size_t block = round_up(divide_up(total, divide_up(total, block_pixels)), simd::tile_rows);
    for (std::size_t row = begin * pixels; row < end * pixels; row += block) {
      const std::size_t rows = std::min(block, end * pixels - row);
      const MatrixView<T> patches(space.rows(worker, rows * panels.cols), rows, panels.cols);
      simd::multiply(incoming.slice(row, rows), panels, patches);
      scatter_patches<T>(shapes, patches, row, gradient);
    }
  });
}

/// Adds to `gradient`.
template <class T>
void weight_gradient(Workspace<T>& space, const Convolution& shapes, const T* input, const T* output_gradient,
                     T* gradient) {
  const Cpu& cpu = space.cpu();
  const std::size_t channels = shapes.output.channels, patch = shapes.patch(), pixels = shapes.output.pixels();
  // Threads share a wide layer by channel. They share a narrow one by pixel, each with a sum of its own.
  constexpr std::size_t channels_per_thread = 256;
  std::size_t groups = cpu.part_count(channels, channels_per_thread);
  while (cpu.threads() % groups != 0) --groups;
  const std::size_t sums = std::min(cpu.threads() / groups, divide_up(pixels, block_pixels));
  const std::size_t size = channels * patch;
  const auto extra = space.borrow((sums - 1) * size);

  const MatrixView<const T> incoming(output_gradient, pixels, channels);
  cpu.for_each(groups * sums, [&](std::size_t task, std::size_t worker) {
    const std::size_t group = task % groups, sum = task / groups;
    const std::size_t first = channels * group / groups, count = channels * (group + 1) / groups - first;
    const MatrixView<T> target((sum == 0 ? gradient : extra.get() + (sum - 1) * size) + first * patch, count, patch);
    const std::size_t begin = pixels * sum / sums, end = pixels * (sum + 1) / sums;
    const std::size_t block = divide_up(end - begin, divide_up(end - begin, block_pixels));
    for (std::size_t row = begin; row < end; row += block) {
      const std::size_t rows = std::min(block, end - row);
      const auto patches =
          gather_patches(shapes, input, row, rows, [&](std::size_t n) { return space.rows(worker, n); });
      simd::multiply_transposed(simd::columns(incoming.slice(row, rows), first, count), patches, target,
                                sum == 0 || row > begin, space.packing(worker));
    }
  });
  if (sums == 1) return;
  cpu.for_parts(size, values_per_thread, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t sum = 1; sum < sums; ++sum)
      simd::add_to(gradient + begin, extra.get() + (sum - 1) * size + begin, end - begin);
  });
}

}  // namespace slant::nn::cpu::direct
