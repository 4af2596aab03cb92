#pragma once

// Tensor cores want many channels, and a picture has three. So a convolution of stride 2 over a picture becomes one of
// stride 1 over squares of 2 x 2 pixels, each a pixel of 16 channels. The filter is folded likewise.

#include <cstddef>

#include "slant/core/aligned.hpp"
#include "slant/cuda/nn/pack.cuh"
#include "slant/cuda/nn/places.cuh"
#include "slant/nn/device.hpp"

namespace slant::cuda::folding {

inline constexpr unsigned colours = 4, channels = 4 * colours;

template <Element T>
[[nodiscard]] bool pays(const nn::Convolution& shapes) {
  return std::same_as<T, Bf16> && shapes.window.stride == 2 && shapes.window.size > 2 &&
         shapes.input.channels <= colours;
}

[[nodiscard]] inline nn::Convolution folded(const nn::Convolution& shapes) {
  const std::size_t size = divide_up(shapes.window.size, 2);
  const nn::Shape& output = shapes.output;
  return {{output.batch, output.height + size - 1, output.width + size - 1, channels}, output, {size, 1, 0}};
}

/// Serves pictures and filters alike. A thread writes one row of a square.
template <class T>
struct Fold {
  nn::Shape from, to;
  unsigned padding;
  const T* plain;
  T* squares;

  __device__ void operator()(std::size_t pack) const {
    const Place at = place_of<2 * colours>(to, pack);
    const unsigned row = 2 * at.row + at.channel / (2 * colours) - padding;
    Floats<2 * colours> values{};
#pragma unroll
    for (unsigned i = 0; i < 2 * colours; ++i) {
      const unsigned col = 2 * at.col + i / colours - padding;
      if (row < from.height && col < from.width && i % colours < from.channels)
        values[i] = static_cast<float>(plain[from.offset(at.image, row, col) + i % colours]);
    }
    store_floats<2 * colours>(values, squares + pack * 2 * colours);
  }
};

template <class T>
[[nodiscard]] std::shared_ptr<T> fold(Queue& queue, const nn::Shape& from, const nn::Shape& to, std::size_t padding,
                                      const T* plain) {
  std::shared_ptr<T> squares = queue.scratch<T>(to.size());
  for_each_pack<2 * colours>(queue, to, Fold<T>{from, to, static_cast<unsigned>(padding), plain, squares.get()});
  return squares;
}

/// Adds a folded filter's gradient to the plain one's.
template <class T>
struct AddUnfolded {
  nn::Shape from, to;
  const T* squares;
  float* plain;

  __device__ void operator()(std::size_t i) const {
    const Place at = place_of<1>(to, i);
    const std::size_t corner = at.row % 2 * 2 + at.col % 2;
    plain[i] +=
        static_cast<float>(squares[from.offset(at.image, at.row / 2, at.col / 2) + corner * colours + at.channel]);
  }
};

}  // namespace slant::cuda::folding
