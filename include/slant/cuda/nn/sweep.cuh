#pragma once

// Passes over a tensor in which a thread keeps to one pack of channels, whose constants or sums stay in registers.
// Blocks along x share out the channels, and blocks along y the pixels.

#include <algorithm>
#include <array>
#include <cstddef>

#include "slant/core/aligned.hpp"
#include "slant/cuda/nn/chain.cuh"
#include "slant/cuda/nn/pack.cuh"
#include "slant/nn/shape.hpp"

namespace slant::cuda {

inline constexpr unsigned sweep_blocks_per_multiprocessor = 2;
inline constexpr unsigned sweep_loads_in_flight = 4;
inline constexpr unsigned sweep_columns = 16;  ///< Packs of one pixel that a block takes.

struct Sweep {
  std::size_t pixels;
  unsigned channels;
  /// From the last pixel to the first. A pass that runs against the one before it starts on what is still in cache.
  bool backwards;

  Sweep(const nn::Shape& shape, bool from_end)
      : pixels(shape.pixels()), channels(static_cast<unsigned>(shape.channels)), backwards(from_end) {}

  /// Just enough blocks to fill the GPU once. They depend only on the shape and the GPU, so sums are repeatable.
  [[nodiscard]] Launch launch(const Gpu& gpu, unsigned n) const {
    const unsigned packs = channels / n, columns = std::min(packs, sweep_columns), rows = block_threads / columns;
    const unsigned slabs = blocks_for(packs, columns);
    const std::size_t room = std::max<std::size_t>(gpu.multiprocessors() * sweep_blocks_per_multiprocessor / slabs, 1);
    const auto parts =
        static_cast<unsigned>(std::min(room, divide_up(pixels, std::size_t{rows} * sweep_loads_in_flight)));
    return {{slabs, parts}, {columns, rows}};
  }

  /// This thread's first channel. It may be past the end.
  template <unsigned n>
  [[nodiscard]] __device__ static unsigned channel() {
    return (blockIdx.x * blockDim.x + threadIdx.x) * n;
  }

  /// Calls `use(load(offset), offset)` for this thread's packs, with several loads under way at once.
  template <unsigned n, class Load, class Use>
  __device__ void run(const Load& load, const Use& use) const {
    const std::size_t rows = blockDim.y, chunk = rows * sweep_loads_in_flight;
    const auto offset = [&](std::size_t pixel) {
      return (backwards ? pixels - 1 - pixel : pixel) * channels + channel<n>();
    };
    for (std::size_t first = blockIdx.y * chunk + threadIdx.y; first < pixels; first += gridDim.y * chunk) {
      std::array<decltype(load(first)), sweep_loads_in_flight> loaded;
#pragma unroll
      for (unsigned i = 0; i < sweep_loads_in_flight; ++i)
        if (first + i * rows < pixels) loaded[i] = load(offset(first + i * rows));
#pragma unroll
      for (unsigned i = 0; i < sweep_loads_in_flight; ++i)
        if (first + i * rows < pixels) use(loaded[i], offset(first + i * rows));
    }
  }
};

/// Two sums for each of `n` channels.
template <unsigned n>
struct Sums {
  Floats<n> first, second;
};

/// `job.template sums<n>(sweep)` gives a thread's sums. Each block's go to `parts`, channel by channel.
template <unsigned n, class Job>
__global__ void __launch_bounds__(block_threads, sweep_blocks_per_multiprocessor)
    block_sums_kernel(Sweep sweep, Job job, float2* parts) {
  await_chain();
  __shared__ std::array<std::array<float2, block_threads + 1>, n> held;
  const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
  const Sums<n> sums = Sweep::channel<n>() < sweep.channels ? job.template sums<n>(sweep) : Sums<n>{};
#pragma unroll
  for (unsigned i = 0; i < n; ++i) held[i][thread] = {sums.first[i], sums.second[i]};
  __syncthreads();
  const unsigned column = thread % blockDim.x, i = thread / blockDim.x;
  const unsigned channel = (blockIdx.x * blockDim.x + column) * n + i;
  if (i >= n || channel >= sweep.channels) return;
  float2 total{0, 0};
#pragma unroll 8
  for (unsigned row = 0; row < blockDim.y; ++row) {
    total.x += held[i][row * blockDim.x + column].x;
    total.y += held[i][row * blockDim.x + column].y;
  }
  parts[std::size_t{channel} * gridDim.y + blockIdx.y] = total;
}

/// A warp adds up a channel's parts, and one of its threads calls `job.finish(channel, first, second)`.
template <class Job>
__global__ void __launch_bounds__(block_threads)
    channel_totals_kernel(unsigned channels, unsigned count, const float2* parts, Job job) {
  await_chain();
  const std::size_t channel = global_thread() / warp_size;
  if (channel >= channels) return;
  double first = 0, second = 0;
#pragma unroll 9
  for (unsigned part = lane(); part < count; part += warp_size) {
    const float2 sums = parts[channel * count + part];
    first += sums.x;
    second += sums.y;
  }
  first = warp_sum(first);
  second = warp_sum(second);
  if (lane() == 0) job.finish(channel, first, second);
}

template <class T, class Job>
void sum_channels(Queue& queue, const nn::Shape& shape, bool aligned, const Job& job) {
  const Sweep sweep(shape, true);
  with_channel_packs<T>(shape.channels, aligned, [&]<unsigned n>(Width<n>) {
    const Launch blocks = sweep.launch(queue.gpu(), n);
    const auto parts = queue.scratch<float2>(shape.channels * blocks.blocks.y);
    launch_chained(queue, block_sums_kernel<n, Job>, blocks, sweep, job, parts.get());
    launch_chained(queue, channel_totals_kernel<Job>,
                   {blocks_for(shape.channels, block_threads / warp_size), block_threads}, sweep.channels,
                   blocks.blocks.y, parts.get(), job);
  });
}

template <unsigned n, class Job>
__global__ void __launch_bounds__(block_threads, sweep_blocks_per_multiprocessor)
    map_channels_kernel(Sweep sweep, Job job) {
  await_chain();
  if (Sweep::channel<n>() < sweep.channels) job.template map<n>(sweep);
}

/// Calls `job.template map<n>(sweep)` in each thread.
template <class T, class Job>
void map_channels(const Queue& queue, const nn::Shape& shape, bool aligned, const Job& job) {
  const Sweep sweep(shape, false);
  with_channel_packs<T>(shape.channels, aligned, [&]<unsigned n>(Width<n>) {
    launch_chained(queue, map_channels_kernel<n, Job>, sweep.launch(queue.gpu(), n), sweep, job);
  });
}

}  // namespace slant::cuda
