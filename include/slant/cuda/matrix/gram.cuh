#pragma once

// thin' * thin, in double and in a fixed order. A thread sums a 4 x 4 tile of the upper triangle over some rows.

#include <algorithm>
#include <array>
#include <cstddef>

#include "slant/core/aligned.hpp"
#include "slant/core/matrix.hpp"
#include "slant/cuda/kernel.cuh"
#include "slant/cuda/matrix/filled_product.cuh"
#include "slant/cuda/matrix/thin.cuh"

namespace slant::cuda::completion {

/// The tiles are numbered column by column, and an entry is `place in the tile * tiles + tile`.
struct GramTiles {
  static constexpr unsigned side = 4, area = side * side, max_blocks = 256;
  static constexpr unsigned shared_values = area * block_threads;
  struct Corner {
    unsigned row = 0, col = 0;
  };

  unsigned count = 0;

  [[nodiscard]] static GramTiles for_rank(std::size_t rank) {
    const auto across = static_cast<unsigned>(divide_up(rank, side));
    return {across * (across + 1) / 2};
  }
  [[nodiscard]] static unsigned blocks(std::size_t rows) { return std::min(blocks_for(rows, 32), +max_blocks); }
  [[nodiscard]] __host__ __device__ unsigned entries() const { return count * area; }
  [[nodiscard]] __host__ __device__ static Corner corner(unsigned tile) {
    unsigned col = 0;
    while (tile > col) tile -= ++col;
    return {tile * side, col * side};
  }

  [[nodiscard]] Matrix<double> unpack(const double* values, std::size_t rank) const {
    Matrix<double> result(rank, rank);
    for (unsigned tile = 0; tile < count; ++tile) {
      const Corner first = corner(tile);
      for (unsigned at = 0; at < area; ++at) {
        const std::size_t i = first.row + at / side, j = first.col + at % side;
        if (i <= j && j < rank) result(i, j) = result(j, i) = values[at * count + tile];
      }
    }
    return result;
  }
};

template <class T>
struct GramJob {
  Thin<T> thin;
  unsigned packs = 0;
  Carries<T> carries;  ///< Added to `thin` on the way.
  GramTiles tiles;
  double* parts = nullptr;  ///< Each block's entries.
};

template <class T>
__device__ void stage_rows(const GramJob<T>& job, std::size_t first, unsigned rows, bool add_carries) {
  auto* shared = shared_memory<double>();
  Pack<T>* packs = job.thin.packs + first * job.packs;
  for (unsigned at = threadIdx.x; at < rows * job.packs; at += block_threads) {
    Pack<T> pack = packs[at];
    if (add_carries && job.carries.add_to(pack, first + at / job.packs, at % job.packs, job.packs)) packs[at] = pack;
#pragma unroll
    for (unsigned k = 0; k < Pack<T>::size; ++k) shared[at * Pack<T>::size + k] = pack.at[k];
  }
}

using TileSums = std::array<double, GramTiles::area>;

__device__ inline void add_outer_product(const double* row, GramTiles::Corner corner, TileSums& sums) {
  struct alignas(16) Side {
    std::array<double, GramTiles::side> at;
  };
  const Side left = *reinterpret_cast<const Side*>(row + corner.row);
  const Side right = *reinterpret_cast<const Side*>(row + corner.col);
#pragma unroll
  for (unsigned at = 0; at < GramTiles::area; ++at)
    sums[at] += left.at[at / GramTiles::side] * right.at[at % GramTiles::side];
}

/// With fewer tiles than threads, several slices of the block share a tile's rows; with more, it takes turns.
template <class T>
__global__ void __launch_bounds__(block_threads) sum_gram_parts(GramJob<T> job) {
  auto* shared = shared_memory<double>();
  const unsigned width = job.packs * Pack<T>::size, rows_at_once = GramTiles::shared_values / width;
  const std::size_t begin = job.thin.rows * blockIdx.x / gridDim.x, end = job.thin.rows * (blockIdx.x + 1) / gridDim.x;
  double* part = job.parts + std::size_t{blockIdx.x} * job.tiles.entries();
  for (unsigned first_tile = 0; first_tile < job.tiles.count; first_tile += block_threads) {
    const unsigned tiles = std::min(job.tiles.count - first_tile, +block_threads);
    const unsigned slices = block_threads / tiles, slice = threadIdx.x / tiles;
    const GramTiles::Corner corner = GramTiles::corner(first_tile + threadIdx.x % tiles);
    TileSums sums{};
    for (std::size_t first = begin; first < end; first += rows_at_once) {
      const auto rows = static_cast<unsigned>(std::min<std::size_t>(rows_at_once, end - first));
      stage_rows(job, first, rows, first_tile == 0);
      __syncthreads();
      for (unsigned row = slice; row < rows && slice < slices; row += slices)
        add_outer_product(shared + std::size_t{row} * width, corner, sums);
      __syncthreads();
    }
#pragma unroll
    for (unsigned at = 0; at < GramTiles::area; ++at) shared[at * block_threads + threadIdx.x] = sums[at];
    __syncthreads();
    for (unsigned entry = threadIdx.x; entry < tiles * GramTiles::area; entry += block_threads) {
      const unsigned at = entry / tiles, tile = entry % tiles;
      double sum = 0;
      for (unsigned s = 0; s < slices; ++s) sum += shared[at * block_threads + s * tiles + tile];
      part[at * job.tiles.count + first_tile + tile] = sum;
    }
    __syncthreads();
  }
}

/// `count` rows of `width` values, which blocks wrote and whose sum is wanted.
struct Parts {
  const double* values = nullptr;
  unsigned count = 0;
  unsigned width = 1;
};

/// Writes the sums of two lists of single values, and then the Gram matrix's entries. Two blocks take the lists, and
/// each of the others a warp's width of the entries.
template <class T>
__global__ void __launch_bounds__(block_threads)
    sum_parts(Parts first_list, Parts second_list, Parts gram, double* out) {
  double sum = 0;
  if (blockIdx.x < 2) {
    const Parts list = blockIdx.x == 0 ? first_list : second_list;
#pragma unroll 8
    for (unsigned at = threadIdx.x; at < list.count; at += block_threads) sum += list.values[at];
    store_block_sum(sum, out + blockIdx.x);
    return;
  }
  __shared__ std::array<double, block_threads> sums;
  const unsigned entry = (blockIdx.x - 2) * warp_size + lane();
  if (entry < gram.width) {
#pragma unroll 16
    for (std::size_t part = threadIdx.x / warp_size; part < gram.count; part += block_threads / warp_size)
      sum += gram.values[part * gram.width + entry];
  }
  sums[threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.x >= warp_size || entry >= gram.width) return;
  for (unsigned at = threadIdx.x + warp_size; at < block_threads; at += warp_size) sum += sums[at];
  out[2 + entry] = sum;
}

}  // namespace slant::cuda::completion
