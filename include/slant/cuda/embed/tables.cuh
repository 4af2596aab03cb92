#pragma once

// A model's vectors and tree, as the kernels read them.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "slant/core/host_device.hpp"
#include "slant/cuda/buffer.cuh"
#include "slant/cuda/kernel.cuh"
#include "slant/embed/huffman.hpp"
#include "slant/embed/vector_table.hpp"

namespace slant::cuda::doc2vec {

/// A branch is stored as `2 * node + side`. Only a path's first is at the root, so past that, 0 marks its end.
[[nodiscard]] SLANT_HOST_DEVICE constexpr bool on_path(std::uint32_t branch, unsigned depth) {
  return branch != 0 || depth == 0;
}
/// Training takes this many branches of a path at once.
inline constexpr unsigned path_group = 16;

struct RowsView {
  float4* values;
  unsigned row_bytes;  ///< In bytes, so that finding a row takes one instruction.

  __device__ float4* operator[](std::size_t row) const {
    return reinterpret_cast<float4*>(reinterpret_cast<char*>(values) + row * row_bytes);
  }
  /// The rows from one of their quads on.
  [[nodiscard]] __device__ RowsView from(unsigned quad) const {
    RowsView part{values + quad, row_bytes};
#ifdef __CUDA_ARCH__
    asm("" : "+l"(part.values));  // Or the compiler adds the quad anew for each row.
    __builtin_assume(__isGlobal(part.values));
#endif
    return part;
  }
};

/// Rows of a `VectorTable`, in its layout.
class Rows {
 public:
  Rows(std::size_t rows, std::size_t width) : stride_(width / 4), values_(rows * stride_) {}
  Rows(const Gpu& gpu, const embed::VectorTable& table) : Rows(table.rows(), table.width()) {
    upload(gpu, table, 0, table.rows());
  }

  /// The GPU's first row stands for the table's row `first`.
  void upload(const Gpu& gpu, const embed::VectorTable& table, std::size_t first, std::size_t count) const {
    values_.upload(gpu, {reinterpret_cast<const float4*>(table[first]), count * stride_});
  }
  void download(const Gpu& gpu, embed::VectorTable& table, std::size_t first, std::size_t count) const {
    values_.download(gpu, {reinterpret_cast<float4*>(table[first]), count * stride_});
  }
  void clear(const Gpu& gpu) const { values_.clear(gpu); }
  [[nodiscard]] RowsView view() const { return {values_.data(), static_cast<unsigned>(stride_ * sizeof(float4))}; }

 private:
  std::size_t stride_;
  Buffer<float4> values_;
};

struct PathsView {
  const std::uint32_t* branches;
  unsigned stride;
  __device__ const std::uint32_t* operator[](embed::WordId word) const { return branches + std::size_t{word} * stride; }
};

[[nodiscard]] inline std::uint32_t stored(embed::Branch branch) {
  return static_cast<std::uint32_t>(2 * branch.node() + branch.side());
}

/// Each word's branches from the root down, filled up to whole groups with zeros.
class Paths {
 public:
  Paths(const Gpu& gpu, const embed::HuffmanTree& tree) {
    const std::size_t words = tree.nodes() + 1;
    for (embed::WordId word = 0; word < words; ++word) longest_ = std::max(longest_, tree.path(word).size());
    std::vector<std::uint32_t> branches(words * stride());
    for (embed::WordId word = 0; word < words; ++word)
      std::ranges::transform(tree.path(word), &branches[word * stride()], stored);
    branches_ = Buffer<std::uint32_t>(gpu, branches);
  }

  [[nodiscard]] std::size_t longest() const { return longest_; }
  [[nodiscard]] PathsView view() const { return {branches_.data(), static_cast<unsigned>(stride())}; }

 private:
  [[nodiscard]] std::size_t stride() const { return round_up(longest_, path_group); }

  std::size_t longest_ = 0;
  Buffer<std::uint32_t> branches_;
};

/// How many blocks of a kernel the GPU runs at once.
template <class Kernel>
[[nodiscard]] std::size_t resident_blocks(const Gpu& gpu, Kernel kernel, unsigned threads, std::size_t shared_bytes) {
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(shared_bytes)),
        "reserve shared memory");
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, static_cast<int>(threads), shared_bytes),
        "size a launch");
  return static_cast<std::size_t>(blocks) * gpu.multiprocessors();
}

/// The block's next number from a counter that all blocks share. The whole block calls it.
__device__ inline unsigned next_turn(unsigned* counter) {
  __shared__ unsigned turn;
  __syncthreads();
  if (threadIdx.x == 0) turn = atomicAdd(counter, 1U);
  __syncthreads();
  return turn;
}

}  // namespace slant::cuda::doc2vec
