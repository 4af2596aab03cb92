#pragma once

// The backward passes of direct_convolution.hpp.

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include "slant/nn/cpu/direct_convolution.hpp"
#include "slant/simd/masked_gemm.hpp"

namespace slant::nn::cpu::direct {

/// Finds the input's gradient from `find(first pixel, result, accumulate, worker)`, which gives that of some patches.
template <class T, class Find>
void spread_patch_gradients(Workspace<T>& space, const Convolution& shapes, bool accumulate, T* gradient,
                            const Find& find) {
  if (is_pointwise(shapes)) {
    const MatrixView<T> result(gradient, shapes.input.pixels(), shapes.input.channels);
    const std::size_t blocks = round_up(divide_up(result.rows(), 2 * block_pixels), space.cpu().threads());
    space.cpu().for_each(blocks, [&](std::size_t block, std::size_t worker) {
      const std::size_t row = result.rows() * block / blocks, rows = result.rows() * (block + 1) / blocks - row;
      if (rows > 0) find(row, result.slice(row, rows), accumulate, worker);
    });
    return;
  }
  // Windows overlap within an image, so a task owns whole images.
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
      const MatrixView<T> patches(space.rows(worker, rows * shapes.patch()), rows, shapes.patch());
      find(row, patches, false, worker);
      scatter_patches<T>(shapes, patches, row, gradient);
    }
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
  const MatrixView<const T> incoming(output_gradient, shapes.output.pixels(), panels.depth);
  spread_patch_gradients(space, shapes, accumulate, gradient,
                         [&](std::size_t row, MatrixView<T> result, bool, std::size_t) {
                           simd::multiply(incoming.slice(row, result.rows()), panels, result);
                         });
}

/// Whether `masked_input_gradient` can serve, and enough of a sample of the input is zero for it to be faster.
template <class T>
[[nodiscard]] bool masking_pays(const Convolution& shapes, const T* input) {
  constexpr std::size_t most_samples = 61;
  constexpr double fewest_zeros = 0.54;
  if (shapes.output.channels % simd::masked_cols<T> != 0) return false;
  const std::size_t pixels = shapes.input.pixels(), channels = shapes.input.channels,
                    samples = std::min(most_samples, pixels);
  std::size_t zeros = 0;
  for (std::size_t i = 0; i < samples; ++i)
    zeros += std::ranges::count(std::span(input + i * pixels / samples * channels, channels), 0);
  return static_cast<double>(zeros) >= fewest_zeros * static_cast<double>(samples * channels);
}

/// Like `input_gradient`, but finds nothing where the input is zero.
template <class T>
void masked_input_gradient(Workspace<T>& space, const Convolution& shapes, const T* input, const T* output_gradient,
                           const T* weights, bool accumulate, T* gradient) {
  const auto memory = pack_filter(space, shapes, weights);
  const simd::Panels<T> panels{memory.get(), shapes.patch(), shapes.output.channels};
  const MatrixView<const T> incoming(output_gradient, shapes.output.pixels(), panels.cols);
  spread_patch_gradients(
      space, shapes, accumulate, gradient, [&](std::size_t row, MatrixView<T> result, bool add, std::size_t worker) {
        const auto patches =
            gather_patches(shapes, input, row, result.rows(), [&](std::size_t) { return result.data(); });
        simd::multiply_masked(incoming.slice(row, result.rows()), panels, patches, result, add, space.products(worker));
      });
}

/// Adds to `gradient`. It is summed with a row for each value of a patch, so that the input's zeros can be passed over.
template <class T>
void weight_gradient(Workspace<T>& space, const Convolution& shapes, const T* input, const T* output_gradient,
                     T* gradient) {
  const Cpu& cpu = space.cpu();
  const std::size_t channels = shapes.output.channels, patch = shapes.patch(), pixels = shapes.output.pixels();
  // Threads share the pixels, each with a sum of its own. Where those sums would outweigh the pixels, they share the
  // layer's channels, or its inputs if those are more and need no gathering.
  const bool by_channel = channels > patch || !is_pointwise(shapes);
  const std::size_t side = by_channel ? channels : patch, block = 256;
  std::size_t groups = std::min(cpu.part_count(side, simd::row_cols<T>), divide_up(2 * side * cpu.threads(), pixels));
  while (cpu.threads() % groups != 0) --groups;
  const std::size_t sums = std::min(cpu.threads() / groups, divide_up(pixels, block));
  const auto memory = space.borrow(sums * patch * channels);
  const MatrixView<T> all_sums(memory.get(), sums * patch, channels);

  const MatrixView<const T> incoming(output_gradient, pixels, channels);
  cpu.for_each(groups * sums, [&](std::size_t task, std::size_t worker) {
    const std::size_t group = task % groups, sum = task / groups;
    const auto share = [&](std::size_t count, bool shared) {
      const std::size_t first = shared ? count * group / groups : 0;
      return std::pair(first, shared ? count * (group + 1) / groups - first : count);
    };
    const auto [first_row, rows] = share(patch, !by_channel);
    const auto [first_col, cols] = share(channels, by_channel);
    const MatrixView<T> target = simd::columns(all_sums.slice(sum * patch + first_row, rows), first_col, cols);
    const std::size_t begin = pixels * sum / sums, end = pixels * (sum + 1) / sums;
    for (std::size_t pixel = begin; pixel < end; pixel += block) {
      const std::size_t count = std::min(block, end - pixel);
      const auto patches =
          gather_patches(shapes, input, pixel, count, [&](std::size_t n) { return space.rows(worker, n); });
      const std::size_t next = pixel + count, next_end = std::min(end, next + block);
      if (groups == 1)
        space.products(worker).upcoming =
            simd::Lookahead<T>(source_of_patches(shapes, input, next, next_end),
                               {output_gradient + next * channels, (next_end - next) * channels});
      simd::multiply_transposed(simd::columns(patches, first_row, rows),
                                simd::columns(incoming.slice(pixel, count), first_col, cols), target, pixel > begin,
                                space.products(worker));
    }
  });
  for_panel_groups<T>(cpu, channels, patch, [&](std::size_t first, std::size_t count) {
    for (std::size_t sum = 0; sum < sums; ++sum) {
      simd::transpose<T>(simd::columns(all_sums.slice(sum * patch, patch), first, count),
                         {gradient + first * patch, count, patch}, true);
    }
  });
}

}  // namespace slant::nn::cpu::direct
