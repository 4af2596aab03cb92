#pragma once

// 3x3 convolution at stride 1 with a quarter of the multiplications, in all three passes. A block of 4x4 output tiles
// is transformed, multiplied at each of the 36 positions, and transformed back.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "slant/nn/cpu/workspace.hpp"
#include "slant/nn/device.hpp"
#include "slant/simd/gemm.hpp"
#include "slant/simd/winograd.hpp"

namespace slant::nn::cpu::winograd {

using namespace simd::winograd;  // NOLINT(google-build-using-namespace): the transforms and their sizes

inline constexpr std::size_t taps = filter_side * filter_side;

[[nodiscard]] inline std::size_t tile_count(const Shape& shape) {
  return shape.batch * divide_up(shape.height, output_side) * divide_up(shape.width, output_side);
}

/// Whether the saving outweighs the transforms, for a pass over `images` images.
[[nodiscard]] inline bool pays(const Convolution& shapes, std::size_t images) {
  constexpr std::size_t fewest_channels = 16, fewest_pixels = 144;
  const Shape map{images, shapes.output.height, shapes.output.width, 1};
  return shapes.window == Window{filter_side, 1, 1} &&
         std::min(shapes.input.channels, shapes.output.channels) >= fewest_channels && map.pixels() >= fewest_pixels &&
         2 * products * tile_count(map) <= taps * map.pixels();
}

/// One matrix for each position.
template <class T>
class Stack {
 public:
  Stack(std::shared_ptr<T> memory, std::size_t size) : memory_(std::move(memory)), step_(padded(size)) {}
  Stack(Workspace<T>& space, std::size_t size) : Stack(space.borrow(products * padded(size)), size) {}

  [[nodiscard]] T* operator[](std::size_t position) const { return memory_.get() + position * step_; }
  [[nodiscard]] std::size_t step() const { return step_; }
  [[nodiscard]] const std::shared_ptr<T>& memory() const { return memory_; }

 private:
  /// An odd number of cache lines, so that the positions fall in different cache sets.
  static std::size_t padded(std::size_t size) {
    constexpr std::size_t line = cache_line / sizeof(T);
    return (divide_up(size, line) | 1U) * line;
  }

  std::shared_ptr<T> memory_;
  std::size_t step_;
};

inline constexpr std::size_t outside = SIZE_MAX;

/// The offsets of the square of pixels centred on a tile; `outside` for those past the map's edge.
template <std::size_t Side>
std::array<std::size_t, Side * Side> tile_pixels(const Shape& shape, std::size_t tile) {
  constexpr std::size_t margin = (Side - output_side) / 2;
  const std::size_t across = divide_up(shape.width, output_side), down = divide_up(shape.height, output_side);
  // Above and left of the map these wrap around, and so compare as too large.
  const std::size_t top = tile / across % down * output_side - margin, left = tile % across * output_side - margin;
  const std::size_t image = tile / across / down;
  std::array<std::size_t, Side * Side> offsets{};
  for (std::size_t i = 0; i < Side; ++i) {
    for (std::size_t j = 0; j < Side; ++j)
      offsets[i * Side + j] =
          top + i < shape.height && left + j < shape.width ? shape.offset(image, top + i, left + j) : outside;
  }
  return offsets;
}

/// Transforms `count` tiles of a map into the rows of a stack.
template <class Transform, class T>
void transform_tiles(Workspace<T>& space, const Shape& shape, const T* map, std::size_t first, std::size_t count,
                     const Stack<T>& stack) {
  constexpr std::size_t side = Transform::from;
  const std::size_t channels = shape.channels, step = stack.step();
  space.cpu().for_parts(
      count, grain_for(products * channels), [&](std::size_t begin, std::size_t end, std::size_t part) {
        T* const zeros = space.rows(part, channels);
        std::fill_n(zeros, channels, T{0});
        for (std::size_t tile = begin; tile < end; ++tile) {
          std::array<const T*, side * side> pixels{};
          std::ranges::transform(tile_pixels<side>(shape, first + tile), pixels.begin(),
                                 [&](std::size_t offset) { return offset == outside ? zeros : map + offset; });
          T* const row = stack[0] + tile * channels;
          simd::for_packs<T>(channels, [&pixels, row, step]<class P>(P, std::size_t c) {
            transform_square<Transform>(
                [&](std::size_t i, std::size_t j) { return P::load(pixels[i * Transform::from + j] + c); },
                [&](std::size_t i, std::size_t j, P value) { value.store(row + (i * input_side + j) * step + c); });
          });
        }
      });
}

/// Turns the rows of a stack into `count` tiles of the output.
template <class T>
void restore_tiles(const Cpu& cpu, const Shape& shape, const Stack<T>& stack, std::size_t first, std::size_t count,
                   const simd::Epilogue<T>& epilogue, T* map) {
  const std::size_t channels = shape.channels, step = stack.step();
  cpu.for_parts(count, grain_for(products * channels), [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t tile = begin; tile < end; ++tile) {
      const auto offsets = tile_pixels<output_side>(shape, first + tile);
      const T* const row = stack[0] + tile * channels;
      simd::for_packs<T>(channels, [&offsets, row, step, map, epilogue]<class P>(P, std::size_t c) {
        std::array<P, output_side * output_side> values;
        transform_square<OutputTransform>(
            [&](std::size_t i, std::size_t j) { return P::load(row + (i * input_side + j) * step + c); },
            [&](std::size_t i, std::size_t j, P value) { values[i * output_side + j] = value; });
        for (std::size_t pixel = 0; pixel < values.size(); ++pixel) {
          if (offsets[pixel] != outside) epilogue.store(values[pixel], map, offsets[pixel] + c, c);
        }
      });
    }
  });
}

/// Transforms a filter of `depth` channels in and `cols` out. `pack_tap(tap, first column, panel)` supplies it.
template <class T, class PackTap>
std::shared_ptr<T> transform_filter(Workspace<T>& space, std::size_t depth, std::size_t cols, const PackTap& pack_tap) {
  constexpr std::size_t width = simd::tile_cols<T>;
  const Stack<T> stack(space, simd::Panels<T>::size(depth, cols));
  const std::size_t size = depth * width, step = stack.step();
  space.cpu().for_each(divide_up(cols, width), [&](std::size_t panel, std::size_t worker) {
    const std::size_t tap_step = size + cache_line / sizeof(T);
    T* const packed = space.rows(worker, taps * tap_step);
    for (std::size_t tap = 0; tap < taps; ++tap)
      pack_tap(tap, panel * width,
               simd::Panels<T>{packed + tap * tap_step, depth, std::min(width, cols - panel * width)});
    T* const target = stack[0] + panel * size;
    using P = simd::FullPack<T>;
    for (std::size_t at = 0; at < size; at += simd::lanes<T>) {
      transform_square<FilterTransform>(
          [&](std::size_t i, std::size_t j) { return P::load(packed + (i * filter_side + j) * tap_step + at); },
          [&](std::size_t i, std::size_t j, P value) { value.store(target + (i * input_side + j) * step + at); });
    }
  });
  return stack.memory();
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

/// Tiles in a block: enough to pay for reading the filter, and few enough for the stacks to stay in the cache.
[[nodiscard]] inline std::size_t block_tiles(const Convolution& shapes, std::size_t most) {
  const std::size_t tiles = tile_count(shapes.output);
  return round_up(divide_up(tiles, divide_up(tiles, most)), simd::tile_rows);
}

template <class T>
void forward(Workspace<T>& space, const Convolution& shapes, const T* input, const std::shared_ptr<T>& filter,
             const simd::Epilogue<T>& epilogue, T* output) {
  const std::size_t depth = shapes.input.channels, cols = shapes.output.channels;
  const std::size_t tiles = tile_count(shapes.output), block = block_tiles(shapes, 96);
  const Stack<T> weights(filter, simd::Panels<T>::size(depth, cols));
  const Stack<T> factors(space, block * depth), results(space, block * cols);
  for (std::size_t first = 0; first < tiles; first += block) {
    const std::size_t count = std::min(block, tiles - first);
    transform_tiles<InputTransform>(space, shapes.input, input, first, count, factors);
    space.cpu().for_each(products, [&](std::size_t position, std::size_t) {
      simd::multiply<T>({factors[position], count, depth}, {weights[position], depth, cols},
                        {results[position], count, cols});
    });
    restore_tiles(space.cpu(), shapes.output, results, first, count, epilogue, output);
  }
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
  const std::size_t tiles = tile_count(shapes.output), block = block_tiles(shapes, 192);
  const Stack<T> factors(space, block * cols), incoming(space, block * rows), sums(space, rows * cols);
  for (std::size_t first = 0; first < tiles; first += block) {
    const std::size_t count = std::min(block, tiles - first);
    transform_tiles<InputTransform>(space, shapes.input, input, first, count, factors);
    transform_tiles<OutputGradientTransform>(space, shapes.output, output_gradient, first, count, incoming);
    space.cpu().for_each(products, [&](std::size_t position, std::size_t worker) {
      simd::multiply_transposed<T>({incoming[position], count, rows}, {factors[position], count, cols},
                                   {sums[position], rows, cols}, first > 0, space.packing(worker));
    });
  }
  space.cpu().for_parts(rows, grain_for(products * cols), [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t row = begin; row < end; ++row) {
      const T* const from = sums[0] + row * cols;
      T* const to = gradient + row * shapes.patch();
      simd::for_packs<T>(cols, [from, to, cols, step = sums.step()]<class P>(P, std::size_t c) {
        transform_square<FilterGradientTransform>(
            [&](std::size_t i, std::size_t j) { return P::load(from + (i * input_side + j) * step + c); },
            [&](std::size_t i, std::size_t j, P value) {
              T* const tap = to + (i * filter_side + j) * cols + c;
              (P::load(tap) + value).store(tap);
            });
      });
    }
  });
}

}  // namespace slant::nn::cpu::winograd
