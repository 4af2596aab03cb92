#pragma once

// A thread for each pack of a tensor's channels.

#include <cstddef>
#include <cstdint>
#include <limits>

#include "slant/cuda/nn/chain.cuh"
#include "slant/nn/shape.hpp"

namespace slant::cuda {

struct Place {
  unsigned image, row, col, channel;
};

/// Where the pack of `n` channels with this number starts. It divides in 32 bits, which is several times quicker.
template <unsigned n>
__device__ Place place_of(const nn::Shape& shape, std::size_t pack) {
  const auto packs = static_cast<unsigned>(shape.channels) / n;
  const auto width = static_cast<unsigned>(shape.width), height = static_cast<unsigned>(shape.height);
  const unsigned pixel = static_cast<unsigned>(pack) / packs, line = pixel / width;
  return {line / height, line % height, pixel % width, static_cast<unsigned>(pack) % packs * n};
}

template <unsigned n, class Job>
void for_each_pack(const Queue& queue, const nn::Shape& shape, const Job& job) {
  require<DeviceMemoryError>(shape.size() / n <= std::numeric_limits<unsigned>::max(), "a tensor of ", shape,
                             " is too large for the GPU");
  for_each_index(queue, shape.size() / n, job);
}

}  // namespace slant::cuda
