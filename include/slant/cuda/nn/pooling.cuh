#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "slant/cuda/nn/pack.cuh"
#include "slant/cuda/nn/places.cuh"

namespace slant::cuda::ops {

/// For each of `n` channels, which pixel of the window won.
template <unsigned n>
struct alignas(n) Choices {
  std::array<std::uint8_t, n> pixel;
};
inline constexpr std::size_t largest_pooling_window = 16;

/// A window's measures in 32 bits. The ResNets' window is a constant, so that its loads are all issued together.
struct AnyWindow {
  int size, stride, padding;
};
struct StemWindow {
  static constexpr int size = 3, stride = 2, padding = 1;
};

template <class Body>
void with_window(const nn::Window& window, const Body& body) {
  require(window.size <= largest_pooling_window, "on a GPU a pooling window is at most ", largest_pooling_window,
          " wide");
  if (window == nn::Window{StemWindow::size, StemWindow::stride, StemWindow::padding})
    body(StemWindow{});
  else
    body(AnyWindow{static_cast<int>(window.size), static_cast<int>(window.stride), static_cast<int>(window.padding)});
}

/// Of equal maxima the first wins, as on the CPU.
template <class T, unsigned n, class Window>
struct MaxPool {
  nn::Shape from, to;
  Window window;
  const T* input;
  T* output;
  Choices<n>* choices;

  __device__ void operator()(std::size_t pack) const {
    const Place at = place_of<n>(to, pack);
    const int top = static_cast<int>(at.row) * window.stride - window.padding;
    const int left = static_cast<int>(at.col) * window.stride - window.padding;
    Floats<n> best{};
    std::array<int, n> winner{};
#pragma unroll
    for (int k = 0; k < window.size * window.size; ++k) {
      // Past an edge, this repeats a pixel of the window.
      const int row = std::clamp(top + k / window.size, 0, static_cast<int>(from.height) - 1);
      const int col = std::clamp(left + k % window.size, 0, static_cast<int>(from.width) - 1);
      const Floats<n> values = load_floats<n>(input + from.offset(at.image, row, col) + at.channel);
#pragma unroll
      for (unsigned i = 0; i < n; ++i) {
        if (k > 0 && values[i] <= best[i]) continue;
        best[i] = values[i];
        winner[i] = (row - top) * window.size + col - left;
      }
    }
    store_floats<n>(best, output + pack * n);
    if (choices == nullptr) return;
    Choices<n> chosen;
#pragma unroll
    for (unsigned i = 0; i < n; ++i) chosen.pixel[i] = static_cast<std::uint8_t>(winner[i]);
    choices[pack] = chosen;
  }
};

/// Each input pixel gathers from the windows that cover it, so nothing is added out of order.
template <class T, unsigned n, class Window>
struct MaxPoolGradient {
  nn::Shape from, to;
  Window window;
  const Choices<n>* choices;
  const T* output_gradient;
  T* gradient;

  __device__ void operator()(std::size_t pack) const {
    const Place at = place_of<n>(from, pack);
    const int row = static_cast<int>(at.row) + window.padding, col = static_cast<int>(at.col) + window.padding;
    const int reach = (window.size + window.stride - 1) / window.stride;
    Floats<n> sum{};
#pragma unroll
    for (int k = 0; k < reach * reach; ++k) {
      const int y = row / window.stride - k / reach, x = col / window.stride - k % reach;
      const int down = row - y * window.stride, across = col - x * window.stride;
      const bool covers = static_cast<unsigned>(y) < to.height && static_cast<unsigned>(x) < to.width &&
                          down < window.size && across < window.size;
      if (!covers) continue;
      const std::size_t offset = to.offset(at.image, y, x) + at.channel;
      const Choices<n> chosen = choices[offset / n];
      const Floats<n> values = load_floats<n>(output_gradient + offset);
#pragma unroll
      for (unsigned i = 0; i < n; ++i) sum[i] += chosen.pixel[i] == down * window.size + across ? values[i] : 0;
    }
    store_floats<n>(sum, gradient + pack * n);
  }
};

template <class T, unsigned n>
struct AveragePool {
  nn::Shape from;
  const T* input;
  T* output;

  __device__ void operator()(std::size_t pack) const {
    const std::size_t pixels = from.height * from.width;
    const T* const first = input + from.offset(pack * n / from.channels, 0, 0) + pack * n % from.channels;
    Floats<n> mean{};
#pragma unroll 7
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      const Floats<n> values = load_floats<n>(first + pixel * from.channels);
#pragma unroll
      for (unsigned i = 0; i < n; ++i) mean[i] += values[i];
    }
#pragma unroll
    for (unsigned i = 0; i < n; ++i) mean[i] /= static_cast<float>(pixels);
    store_floats<n>(mean, output + pack * n);
  }
};

template <class T, unsigned n>
struct AveragePoolGradient {
  nn::Shape from;
  const T* output_gradient;
  T* gradient;

  __device__ void operator()(std::size_t pack) const {
    const Place at = place_of<n>(from, pack);
    Floats<n> values = load_floats<n>(output_gradient + at.image * from.channels + at.channel);
    const float share = 1 / static_cast<float>(from.height * from.width);
#pragma unroll
    for (unsigned i = 0; i < n; ++i) values[i] *= share;
    store_floats<n>(values, gradient + pack * n);
  }
};

// NOLINTBEGIN(readability-non-const-parameter): the kernels write through these pointers
template <class T>
void max_pool(const Queue& queue, const nn::Shape& shape, const nn::Window& window, const T* input, T* output,
              std::uint8_t* choices) {
  const nn::Shape pooled = window.output(shape, shape.channels);
  with_channel_packs<T>(shape.channels, are_aligned(input, output), [&]<unsigned n>(Width<n>) {
    with_window(window, [&]<class Window>(Window measures) {
      for_each_pack<n>(
          queue, pooled,
          MaxPool<T, n, Window>{shape, pooled, measures, input, output, reinterpret_cast<Choices<n>*>(choices)});
    });
  });
}
// NOLINTEND(readability-non-const-parameter)

template <class T>
void max_pool_gradient(const Queue& queue, const nn::Shape& shape, const nn::Window& window,
                       const std::uint8_t* choices, const T* output_gradient, T* gradient) {
  const nn::Shape pooled = window.output(shape, shape.channels);
  with_channel_packs<T>(shape.channels, are_aligned(output_gradient, gradient), [&]<unsigned n>(Width<n>) {
    with_window(window, [&]<class Window>(Window measures) {
      for_each_pack<n>(
          queue, shape,
          MaxPoolGradient<T, n, Window>{shape, pooled, measures, reinterpret_cast<const Choices<n>*>(choices),
                                        output_gradient, gradient});
    });
  });
}

template <class T>
void average_pool(const Queue& queue, const nn::Shape& shape, const T* input, T* output) {
  with_channel_packs<T>(shape.channels, are_aligned(input, output), [&]<unsigned n>(Width<n>) {
    for_each_index(queue, shape.batch * shape.channels / n, AveragePool<T, n>{shape, input, output});
  });
}

template <class T>
void average_pool_gradient(const Queue& queue, const nn::Shape& shape, const T* output_gradient, T* gradient) {
  with_channel_packs<T>(shape.channels, are_aligned(output_gradient, gradient), [&]<unsigned n>(Width<n>) {
    for_each_pack<n>(queue, shape, AveragePoolGradient<T, n>{shape, output_gradient, gradient});
  });
}

}  // namespace slant::cuda::ops
