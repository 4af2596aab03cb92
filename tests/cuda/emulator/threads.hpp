#pragma once

// Runs a grid on the CPU, with a user-level thread for each CUDA thread. ThreadSanitizer sees each as a thread of its
// own, ordered only where CUDA promises it: by a launch, __syncthreads, __syncwarp and fences, but not by a shuffle.

#include <array>
#include <cstddef>
#include <cstdint>

#include "vector_types.hpp"

// NOLINTBEGIN(readability-identifier-naming): CUDA's names
extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;
inline constexpr int warpSize = 32;
// NOLINTEND(readability-identifier-naming)

/// The block's dynamic shared memory, of exactly the size that the launch asked for.
void* emulated_shared_memory();

namespace emulator {

/// Blocks take turns among them. Races between blocks are seen where the two are on different ones.
inline constexpr unsigned multiprocessors = 2;
inline constexpr unsigned most_threads = 1024;
/// Fills new memory. It is NaN in every floating-point type, and a far index in every unsigned one.
inline constexpr int poison = 0xFF;

struct Grid {
  dim3 blocks, threads;
  std::size_t shared_bytes;
  void (*body)(const void* arguments);
  const void* arguments;
};
void run(const Grid& grid);

/// Reports what would hang or be undefined on a GPU, and ends the program.
[[noreturn]] void fail(const char* problem);

struct Votes {
  unsigned yes, no;
};
/// Waits for the block's other live threads, which must wait on the same line.
Votes block_barrier(bool vote, int line);
void warp_barrier(unsigned mask);
void fence();
/// An atomic operation sees what others wrote before their fences.
void follow_fences();
/// Lets the block's other threads run.
void yield();

unsigned lane();
/// The value of lane `source`, or poison if it takes no part.
std::uint64_t shuffle(unsigned mask, std::uint64_t value, unsigned source);
/// The lanes of `mask` that gave `wanted`.
unsigned lanes_with(unsigned mask, std::uint64_t value, std::uint64_t wanted);

using Payload = std::array<std::uint64_t, 4>;
struct Gathered {
  unsigned lanes;
  std::array<Payload, warpSize> values;
};
/// What each lane of `mask` gave. It lasts until the caller next waits.
const Gathered& gather(unsigned mask, const Payload& value);

}  // namespace emulator
