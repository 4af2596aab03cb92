#pragma once

// 3x3 convolution at stride 1 with a quarter of the multiplications, in all three passes. A block of 4x4 output tiles
// is transformed, multiplied at each of the 36 positions, and transformed back.

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "slant/nn/cpu/winograd_tiles.hpp"
#include "slant/nn/device.hpp"
#include "slant/simd/sparse_gemm.hpp"

namespace slant::nn::cpu::winograd {

/// Whether the saving outweighs the transforms, for a pass over `images` images.
[[nodiscard]] inline bool pays(const Convolution& shapes, std::size_t images) {
  constexpr std::size_t fewest_channels = 16, fewest_pixels = 144;
  const Shape map{images, shapes.output.height, shapes.output.width, 1};
  return shapes.window == Window{filter_side, 1, 1} &&
         std::min(shapes.input.channels, shapes.output.channels) >= fewest_channels && map.pixels() >= fewest_pixels &&
         2 * products * tile_count(map) <= taps * map.pixels();
}

/// Transforms a filter of `depth` channels in and `cols` out. `pack_tap(tap, first column, panel)` supplies it.
template <class T, class PackTap>
std::shared_ptr<T> transform_filter(Workspace<T>& space, std::size_t depth, std::size_t cols, const PackTap& pack_tap) {
  constexpr std::size_t width = simd::tile_cols<T>;
  const std::size_t size = depth * width, step = Stack<T>::step_for(simd::Panels<T>::size(depth, cols));
  auto memory = space.borrow(products * step);
  space.cpu().for_each(divide_up(cols, width), [&](std::size_t panel, std::size_t worker) {
    const std::size_t tap_step = size + cache_line / sizeof(T);
    T* const packed = space.rows(worker, taps * tap_step);
    for (std::size_t tap = 0; tap < taps; ++tap)
      pack_tap(tap, panel * width,
               simd::Panels<T>{packed + tap * tap_step, depth, std::min(width, cols - panel * width)});
    T* const target = memory.get() + panel * size;
    using P = simd::FullPack<T>;
    for (std::size_t at = 0; at < size; at += simd::lanes<T>) {
      transform_square<FilterTransform>(
          [&](std::size_t i, std::size_t j) { return P::load(packed + (i * filter_side + j) * tap_step + at); },
          [&](std::size_t i, std::size_t j, P value) { value.store(target + (i * input_side + j) * step + at); });
    }
  });
  return memory;
}

/// One tap's weights: a row for each output channel.
template <class T>
MatrixView<const T> tap_weights(const Convolution& shapes, const T* weights, std::size_t tap) {
  return {weights + tap * shapes.input.channels, shapes.output.channels, shapes.input.channels, shapes.patch()};
}

template <class T>
std::shared_ptr<T> pack_filter(Workspace<T>& space, const Convolution& shapes, const T* weights) {
  return transform_filter(space, shapes.input.channels, shapes.output.channels,
                          [&](std::size_t tap, std::size_t col, simd::Panels<T> panel) {
                            simd::pack_transposed(tap_weights(shapes, weights, tap).slice(col, panel.cols), panel);
                          });
}

/// How a pass shares its tiles out.
struct Sharing {
  std::size_t tiles;
  bool apart;  ///< Each thread takes whole blocks, which stay in its own cache. Otherwise they share each block.
  std::size_t block;

  [[nodiscard]] std::size_t blocks() const { return divide_up(tiles, block); }
};

/// A block that is worked on apart pays for reading all of a stack of weights or sums, so that must be small.
template <class T>
Sharing share_tiles(const Convolution& shapes, std::size_t threads, std::size_t most_weights,
                    std::size_t shared_block) {
  constexpr std::size_t fewest_tiles = 4 * simd::tile_rows, stack_bytes = 450 << 10U;
  const std::size_t tiles = tile_count(shapes.output), widest = std::max(shapes.input.channels, shapes.output.channels);
  const bool apart = tiles >= fewest_tiles * threads && shapes.input.channels * shapes.output.channels <= most_weights;
  const std::size_t most = apart ? std::max(fewest_tiles, stack_bytes / (products * widest * sizeof(T))) : shared_block;
  const std::size_t blocks =
      round_up(std::max<std::size_t>(apart ? tiles / most : divide_up(tiles, most), 1), apart ? threads : 1);
  const std::size_t block = divide_up(tiles, blocks);
  // Whole register tiles matter more than an even share only if blocks are many.
  return {tiles, apart, blocks > 4 * threads ? block - block % simd::tile_rows : block};
}

template <class T>
void forward(Workspace<T>& space, const Convolution& shapes, const T* input, const std::shared_ptr<T>& filter,
             const simd::Epilogue<T>& epilogue, T* output) {
  const std::size_t depth = shapes.input.channels, cols = shapes.output.channels;
  const Sharing sharing = share_tiles<T>(shapes, space.cpu().threads(), 256 * 256, 96);
  const Cpu outer = sharing.apart ? space.cpu() : Cpu(1), inner = sharing.apart ? Cpu(1) : space.cpu();
  const Stack<T> weights{filter.get(), Stack<T>::step_for(simd::Panels<T>::size(depth, cols))};
  const std::vector<T> zeros(depth);
  // On one thread the positions are taken in order, so each result can replace the factors before its own.
  const std::size_t step = Stack<T>::step_for(sharing.block * std::max(depth, cols)),
                    lead = sharing.apart ? 1 : products;
  outer.for_each(sharing.blocks(), [&](std::size_t block, std::size_t worker) {
    const Stack<T> results{space.rows(worker, (lead + products) * step), step}, factors{results[lead], step};
    const std::size_t first = block * sharing.block, count = std::min(sharing.block, sharing.tiles - first);
    transform_tiles<InputTransform>(inner, shapes.input, input, zeros.data(), first, count, factors);
    inner.for_parts(products, 1, [&](std::size_t begin, std::size_t end, std::size_t) {
      for (std::size_t position = begin; position < end; ++position)
        simd::multiply<T>({factors[position], count, depth}, {weights[position], depth, cols},
                          {results[position], count, cols});
    });
    restore_tiles(inner, shapes.output, results, first, count, epilogue, output);
  });
}

/// The input's gradient is the convolution of the output's with the filter turned around.
template <class T>
void input_gradient(Workspace<T>& space, const Convolution& shapes, const T* output_gradient, const T* weights,
                    bool accumulate, T* gradient) {
  const auto filter = transform_filter(
      space, shapes.output.channels, shapes.input.channels,
      [&](std::size_t tap, std::size_t col, simd::Panels<T> panel) {
        simd::pack(simd::columns(tap_weights(shapes, weights, taps - 1 - tap), col, panel.cols), panel);
      });
  forward(space, {shapes.output, shapes.input, shapes.window}, output_gradient, filter, {.accumulate = accumulate},
          gradient);
}

/// Adds to `gradient`.
template <class T>
void weight_gradient(Workspace<T>& space, const Convolution& shapes, const T* input, const T* output_gradient,
                     T* gradient) {
  const std::size_t rows = shapes.output.channels, cols = shapes.input.channels;
  const Sharing sharing = share_tiles<T>(shapes, space.cpu().threads(), 64 * 64, 192);
  const Cpu outer = sharing.apart ? space.cpu() : Cpu(1), inner = sharing.apart ? Cpu(1) : space.cpu();
  const std::size_t parts = outer.part_count(sharing.blocks(), 1), sums_step = Stack<T>::step_for(rows * cols);
  const std::size_t step = Stack<T>::step_for(sharing.block * std::max(rows, cols));
  const auto all_sums = space.borrow(parts * products * sums_step), stacks = space.borrow(parts * 2 * products * step);
  const std::vector<T> zeros(std::max(rows, cols));
  outer.for_parts(sharing.blocks(), 1, [&](std::size_t begin, std::size_t end, std::size_t part) {
    const Stack<T> sums{all_sums.get() + part * products * sums_step, sums_step};
    const Stack<T> factors{stacks.get() + part * 2 * products * step, step}, incoming{factors[products], step};
    for (std::size_t block = begin; block < end; ++block) {
      const std::size_t first = block * sharing.block, count = std::min(sharing.block, sharing.tiles - first);
      transform_tiles<InputTransform>(inner, shapes.input, input, zeros.data(), first, count, factors);
      transform_tiles<OutputGradientTransform>(inner, shapes.output, output_gradient, zeros.data(), first, count,
                                               incoming);
      inner.for_each(products, [&](std::size_t position, std::size_t worker) {
        simd::multiply_transposed<T>({incoming[position], count, rows}, {factors[position], count, cols},
                                     {sums[position], rows, cols}, block > begin, space.products(part + worker));
      });
    }
  });
  space.cpu().for_parts(rows, grain_for(products * cols), [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t part = 0; part < parts; ++part) {
      for (std::size_t row = begin; row < end; ++row) {
        const T* const from = all_sums.get() + part * products * sums_step + row * cols;
        T* const to = gradient + row * shapes.patch();
        simd::for_packs<T>(cols, [from, to, cols, sums_step]<class P>(P, std::size_t c) {
          transform_square<FilterGradientTransform>(
              [&](std::size_t i, std::size_t j) { return P::load(from + (i * input_side + j) * sums_step + c); },
              [&](std::size_t i, std::size_t j, P value) {
                T* const tap = to + (i * filter_side + j) * cols + c;
                (P::load(tap) + value).store(tap);
              });
        });
      }
    }
  });
}

}  // namespace slant::nn::cpu::winograd
