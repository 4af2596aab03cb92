#pragma once

// Takes a map's 4x4 tiles to the 36 positions of Winograd's method, and back.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "slant/nn/cpu/workspace.hpp"
#include "slant/nn/shape.hpp"
#include "slant/simd/gemm_tile.hpp"
#include "slant/simd/winograd.hpp"

namespace slant::nn::cpu::winograd {

using namespace simd::winograd;  // NOLINT(google-build-using-namespace): the transforms and their sizes

inline constexpr std::size_t taps = filter_side * filter_side;

[[nodiscard]] inline std::size_t tile_count(const Shape& shape) {
  return shape.batch * divide_up(shape.height, output_side) * divide_up(shape.width, output_side);
}

/// One matrix for each position, in memory that it does not own.
template <class T>
struct Stack {
  T* data;
  std::size_t step;

  /// An odd number of cache lines, so that the positions fall in different cache sets.
  [[nodiscard]] static std::size_t step_for(std::size_t size) {
    constexpr std::size_t line = cache_line / sizeof(T);
    return (divide_up(size, line) | 1U) * line;
  }
  [[nodiscard]] T* operator[](std::size_t position) const { return data + position * step; }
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

/// Transforms `count` tiles of a map into the rows of a stack. `zeros` stands for each pixel past the edge.
template <class Transform, class T>
void transform_tiles(const Cpu& cpu, const Shape& shape, const T* map, const T* zeros, std::size_t first,
                     std::size_t count, Stack<T> stack) {
  constexpr std::size_t side = Transform::from;
  const std::size_t channels = shape.channels, step = stack.step;
  cpu.for_parts(count, grain_for(products * channels), [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t tile = begin; tile < end; ++tile) {
      std::array<const T*, side * side> pixels{};
      std::ranges::transform(tile_pixels<side>(shape, first + tile), pixels.begin(),
                             [&](std::size_t offset) { return offset == outside ? zeros : map + offset; });
      T* const row = stack[0] + tile * channels;
      simd::for_packs<T>(channels, [&pixels, row, step, channels]<class P>(P, std::size_t c) {
        transform_square<Transform>(
            [&](std::size_t i, std::size_t j) {
              const T* const from = pixels[i * Transform::from + j] + c;
              if (j + output_side >= Transform::from) __builtin_prefetch(from + output_side * channels, 0, 2);
              return P::load(from);
            },
            [&](std::size_t i, std::size_t j, P value) { value.store(row + (i * input_side + j) * step + c); });
      });
    }
  });
}

/// Turns the rows of a stack into `count` tiles of the output.
template <class T>
void restore_tiles(const Cpu& cpu, const Shape& shape, Stack<T> stack, std::size_t first, std::size_t count,
                   const simd::Epilogue<T>& epilogue, T* map) {
  const std::size_t channels = shape.channels, step = stack.step;
  cpu.for_parts(count, grain_for(products * channels), [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t tile = begin; tile < end; ++tile) {
      const auto offsets = tile_pixels<output_side>(shape, first + tile);
      const T* const row = stack[0] + tile * channels;
      simd::for_packs<T>(channels, [&offsets, row, step, map, epilogue, channels]<class P>(P, std::size_t c) {
        std::array<P, output_side * output_side> values;
        transform_square<OutputTransform>(
            [&](std::size_t i, std::size_t j) { return P::load(row + (i * input_side + j) * step + c); },
            [&](std::size_t i, std::size_t j, P value) { values[i * output_side + j] = value; });
        for (std::size_t pixel = 0; pixel < values.size(); ++pixel) {
          if (offsets[pixel] == outside) continue;
          __builtin_prefetch(map + offsets[pixel] + output_side * channels + c, 1, 2);
          epilogue.store(values[pixel], map, offsets[pixel] + c, c);
        }
      });
    }
  });
}

}  // namespace slant::nn::cpu::winograd
