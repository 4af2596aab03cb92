#pragma once

// Operations that need no cooperation between threads.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "slant/cuda/nn/chain.cuh"
#include "slant/cuda/nn/pack.cuh"
#include "slant/cuda/nn/places.cuh"
#include "slant/nn/device.hpp"

namespace slant::cuda::ops {

template <class From, class To, unsigned n>
struct Convert {
  const From* from;
  To* to;
  bool accumulate;

  __device__ void operator()(std::size_t pack) const {
    Floats<n> values = load_floats<n>(from + pack * n);
    if (accumulate) {
      const Floats<n> held = load_floats<n>(to + pack * n);
#pragma unroll
      for (unsigned i = 0; i < n; ++i) values[i] += held[i];
    }
    store_floats<n>(values, to + pack * n);
  }
};

/// Copies the values, or adds them to those there.
template <Element From, Element To>
void convert(const Queue& queue, std::size_t count, const From* from, To* to, bool accumulate = false) {
  with_pack_width<Bf16>(count % wide_pack<Bf16> == 0 && are_aligned(from, to), [&]<unsigned n>(Width<n>) {
    for_each_index(queue, count / n, Convert<From, To, n>{from, to, accumulate});
  });
}

/// Multiplies each output's weights by its scale, if there is one.
template <class T>
struct ScaleFilter {
  const float* weights;
  const float* scale;
  std::size_t patch;
  T* scaled;

  __device__ void operator()(std::size_t i) const {
    scaled[i] = static_cast<T>(scale == nullptr ? weights[i] : weights[i] * scale[i / patch]);
  }
};

template <class T>
struct ReluGradient {
  const T* output;
  T* gradient;

  __device__ void operator()(std::size_t i) const {
    if (!(static_cast<float>(output[i]) > 0)) gradient[i] = static_cast<T>(0.0F);
  }
};

template <class T>
struct CopyChannels {
  std::size_t channels;
  const T* from;
  std::size_t from_stride;
  T* to;
  std::size_t to_stride;

  __device__ void operator()(std::size_t i) const {
    to[i / channels * to_stride + i % channels] = from[i / channels * from_stride + i % channels];
  }
};

/// Adds each pixel of a small map to every `stride`th pixel of a large one.
template <class T, unsigned n>
struct AddSpread {
  nn::Shape small, large;
  std::size_t stride;
  const T* from;
  T* to;

  __device__ void operator()(std::size_t pack) const {
    const Place at = place_of<n>(small, pack);
    Convert<T, T, n>{from + pack * n, to + large.offset(at.image, at.row * stride, at.col * stride) + at.channel,
                     true}(0);
  }
};

template <class T>
struct LoadPictures {
  nn::Shape shape;
  const std::uint8_t* bytes;
  const std::uint8_t* mirrored;
  Floats<3> scale, shift;
  T* output;

  __device__ void operator()(std::size_t pixel) const {
    const Place at = place_of<3>(shape, pixel);
    const bool mirror = mirrored != nullptr && mirrored[at.image] != 0;
    const std::uint8_t* const from = bytes + shape.offset(at.image, at.row, mirror ? shape.width - 1 - at.col : at.col);
#pragma unroll
    for (unsigned c = 0; c < 3; ++c)
      output[3 * pixel + c] = static_cast<T>(static_cast<float>(from[c]) * scale[c] + shift[c]);
  }
};

template <class T>
void load_pictures(const Queue& queue, const nn::Shape& shape, const std::uint8_t* bytes, const std::uint8_t* mirrored,
                   const nn::ColourScale& colours, T* output) {
  LoadPictures<T> job{shape, bytes, mirrored, {}, {}, output};
  for (std::size_t c = 0; c < 3; ++c) {
    job.scale[c] = static_cast<float>(colours(c, 1) - colours(c, 0));
    job.shift[c] = static_cast<float>(colours(c, 0));
  }
  for_each_pack<3>(queue, shape, job);
}

}  // namespace slant::cuda::ops
