#pragma once

// Thin matrices on the GPU. A row is a whole number of 32-byte sectors, padded with zeros, and is read in packs.

#include <array>
#include <cstddef>

#include "slant/core/aligned.hpp"
#include "slant/cuda/kernel.cuh"

namespace slant::cuda::completion {

inline constexpr unsigned block_threads = 256;

/// What one thread loads at once.
template <class T>
struct alignas(16) Pack {
  static constexpr unsigned size = 16 / sizeof(T);
  std::array<T, size> at;

  __device__ void add(T scale, const Pack& other) {
#pragma unroll
    for (unsigned k = 0; k < size; ++k) at[k] += scale * other.at[k];
  }
  [[nodiscard]] __device__ Pack times(const Pack& other) const {
    Pack result = *this;
#pragma unroll
    for (unsigned k = 0; k < size; ++k) result.at[k] *= other.at[k];
    return result;
  }
  /// sum + the dot product.
  [[nodiscard]] __device__ T dot(const Pack& other, T sum) const {
#pragma unroll
    for (unsigned k = 0; k < size; ++k) sum += at[k] * other.at[k];
    return sum;
  }
};

template <class T>
[[nodiscard]] unsigned packs_for(std::size_t columns) {
  return static_cast<unsigned>(round_up(divide_up(columns, Pack<T>::size), 2));
}

/// Borrowed rows. Their number of packs is the same throughout a completion, and is kept apart.
template <class T>
struct Thin {
  Pack<T>* packs = nullptr;
  std::size_t rows = 0;
};

/// Sums in a fixed order, and leaves the sum at `out`. All `block_threads` threads call it, once in a kernel.
__device__ inline void store_block_sum(double value, double* out) {
  __shared__ std::array<double, block_threads / warp_size> sums;
  value = warp_sum(value);
  if (lane() == 0) sums[threadIdx.x / warp_size] = value;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (unsigned warp = 1; warp < sums.size(); ++warp) value += sums[warp];
  *out = value;
}

}  // namespace slant::cuda::completion
