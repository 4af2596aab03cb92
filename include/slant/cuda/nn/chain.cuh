#pragma once

// A step is hundreds of short kernels. From compute capability 9.0 each can be set up while the one before it ends.

#include <cstddef>
#include <utility>

#include "slant/cuda/kernel.cuh"
#include "slant/cuda/nn/queue.cuh"

namespace slant::cuda {

/// The first statement of a chained kernel: waits until all earlier work is done and visible.
__device__ inline void await_chain() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

template <class Kernel, class... Arguments>
void launch_chained(const Queue& queue, Kernel kernel, Launch shape, Arguments&&... arguments) {
  shape.early = queue.gpu().properties().major >= 9;
  launch(queue.stream(), kernel, shape, std::forward<Arguments>(arguments)...);
}

inline constexpr unsigned block_threads = 256;

template <class Job>
__global__ void __launch_bounds__(block_threads) each_index_kernel(std::size_t count, Job job) {
  await_chain();
  if (global_thread() < count) job(global_thread());
}

/// Calls `job(i)` on the GPU, a thread for each index below `count`.
template <class Job>
void for_each_index(const Queue& queue, std::size_t count, const Job& job) {
  launch_chained(queue, each_index_kernel<Job>, {blocks_for(count, block_threads), block_threads}, count, job);
}

}  // namespace slant::cuda
