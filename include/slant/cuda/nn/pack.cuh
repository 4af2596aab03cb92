#pragma once

// Sixteen-byte accesses to tensors of float or bf16, with arithmetic in float.

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <cuda_bf16.h>

#include "slant/cuda/kernel.cuh"

namespace slant::cuda {

using Bf16 = __nv_bfloat16;

template <class T>
concept Element = std::same_as<T, float> || std::same_as<T, Bf16>;

template <unsigned n>
using Floats = std::array<float, n>;

/// `n` neighbouring values as they lie in memory: one, or a multiple of 16 bytes.
template <Element T, unsigned n>
class Pack {
  static constexpr unsigned per_word = 16 / sizeof(T), words = n / per_word;
  using Bits = std::conditional_t<n == 1, T, std::array<uint4, words>>;

 public:
  __device__ static Pack load(const T* from) {
    Pack pack;
    if constexpr (n == 1) {
      pack.bits_ = *from;
    } else {
#pragma unroll
      for (unsigned w = 0; w < words; ++w) pack.bits_[w] = reinterpret_cast<const uint4*>(from)[w];
    }
    return pack;
  }

  [[nodiscard]] __device__ Floats<n> floats() const {
    if constexpr (n == 1) {
      return {static_cast<float>(bits_)};
    } else {
      Floats<n> values;
#pragma unroll
      for (unsigned i = 0; i < n; ++i) {
        const uint4& word = bits_[i / per_word];
        const unsigned part = std::array{word.x, word.y, word.z, word.w}[i % per_word * 4 / per_word];
        if constexpr (std::same_as<T, float>)
          values[i] = __uint_as_float(part);
        else
          values[i] = __uint_as_float(i % 2 == 0 ? part << 16U : part & 0xFFFF0000U);
      }
      return values;
    }
  }

  __device__ static void store(const Floats<n>& values, T* to) {
    if constexpr (n == 1) {
      *to = static_cast<T>(values[0]);
    } else {
#pragma unroll
      for (unsigned w = 0; w < words; ++w)
        reinterpret_cast<uint4*>(to)[w] = {part(values, 4 * w), part(values, 4 * w + 1), part(values, 4 * w + 2),
                                           part(values, 4 * w + 3)};
    }
  }

 private:
  __device__ static unsigned part(const Floats<n>& values, unsigned i) {
    if constexpr (std::same_as<T, float>) {
      return __float_as_uint(values[i]);
    } else {
      const __nv_bfloat162 pair = __floats2bfloat162_rn(values[2 * i], values[2 * i + 1]);
      return *reinterpret_cast<const unsigned*>(&pair);
    }
  }

  Bits bits_;
};

template <unsigned n, Element T>
__device__ Floats<n> load_floats(const T* from) {
  return Pack<T, n>::load(from).floats();
}
template <unsigned n, Element T>
__device__ void store_floats(const Floats<n>& values, T* to) {
  Pack<T, n>::store(values, to);
}

template <Element T>
inline constexpr unsigned wide_pack = 16 / sizeof(T);

[[nodiscard]] inline bool are_aligned(const auto*... pointers) {
  return ((reinterpret_cast<std::uintptr_t>(pointers) % 16 == 0) && ...);
}

template <unsigned n>
using Width = std::integral_constant<unsigned, n>;

/// Calls `body` with the `Width` of the packs to use.
template <Element T, class Body>
void with_pack_width(bool wide, const Body& body) {
  if (wide)
    body(Width<wide_pack<T>>());
  else
    body(Width<1>());
}

/// A tensor's channels alone decide its packs, so that a backward pass reads notes as they were written.
template <Element T>
[[nodiscard]] constexpr unsigned channel_pack(std::size_t channels) {
  return channels % wide_pack<T> == 0 ? wide_pack<T> : 1;
}

template <Element T, class Body>
void with_channel_packs(std::size_t channels, bool aligned, const Body& body) {
  const bool wide = channel_pack<T>(channels) > 1;
  require(aligned || !wide, "a tensor of ", channels, " channels must start at a multiple of 16 bytes");
  with_pack_width<T>(wide, body);
}

}  // namespace slant::cuda
