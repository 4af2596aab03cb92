#pragma once

// The products of a sweep by wgmma and the copy engine, for code built for sm_90a.
// A cluster of two blocks takes a tile. Each has half the queries, and loads half the rows for both. In a block, one
// thread fills a ring of stages, and two warpgroups multiply and sift. These drift apart, so that one keeps the tensor
// cores busy while the other sifts.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "slant/cuda/search/hopper.cuh"
#include "slant/cuda/search/sieve.cuh"

namespace slant::cuda::knn::sm90 {

inline constexpr unsigned warpgroup = 128, threads = 3 * warpgroup, multiplying_warps = 8;
inline constexpr unsigned stages = 4, stage_bytes = 3 * slab_bytes, swizzle_period = 1024;

struct WarpScratch {
  std::array<float4, tile_rows / 2> row_marks;
  std::array<Hit, std::size_t{warp_size} * hits_per_thread> queues;
};
inline constexpr std::size_t shared_bytes =
    multiplying_warps * sizeof(WarpScratch) + swizzle_period + std::size_t{stages} * stage_bytes;

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

/// A thread's place in the ring.
struct Ring {
  unsigned start, barriers, turn = 0;

  [[nodiscard]] __device__ unsigned stage() const { return start + turn % stages * stage_bytes; }
  [[nodiscard]] __device__ unsigned filled() const { return barriers + turn % stages * 16; }
  [[nodiscard]] __device__ unsigned emptied() const { return filled() + 8; }
  [[nodiscard]] __device__ unsigned parity() const { return turn / stages % 2; }
};

__device__ inline void load_tiles(const Sweep& sweep, Ring ring) {
  const unsigned half = blockIdx.x % 2;
  for (unsigned index = blockIdx.x / 2; index < sweep.tiles(); index += gridDim.x / 2) {
    const Tile tile = sweep.tile(index);
    const __half* queries = sweep.queries.slabs_at(tile.first_query + half * slab_rows);
    const __half* rows = sweep.rows.slabs_at(tile.first_row + half * slab_rows);
    for (unsigned slab = 0; slab < sweep.rows.slabs; ++slab, ++ring.turn) {
      await(ring.emptied(), ring.parity() ^ 1U);
      arrive_expecting(ring.filled(), stage_bytes);
      start_copy(queries + slab * slab_values, ring.stage(), slab_bytes, ring.filled());
      start_copy_to_both(rows + slab * slab_values, ring.stage() + (1 + half) * slab_bytes, slab_bytes, ring.filled());
    }
  }
}

__device__ __forceinline__ void multiply_tiles(const Sweep& sweep, Ring ring, unsigned warp) {
  WarpScratch& scratch = shared_memory<WarpScratch>()[warp];
  const auto release = [](unsigned emptied) {
    if (lane() < 2) arrive_in_block(emptied, lane());
  };
  Products<tile_rows / 8> products{};
  for (unsigned index = blockIdx.x / 2; index < sweep.tiles(); index += gridDim.x / 2) {
    Tile part = sweep.tile(index);
    part.first_query += blockIdx.x % 2 * slab_rows + 16 * warp;
    // The marks arrive while the products run.
    const std::array<Mark, 2> queries = query_marks(sweep, part.first_query);
    std::array<float4, tile_rows / 2 / warp_size> marks;
#pragma unroll
    for (unsigned i = 0; i < marks.size(); ++i)
      marks[i] = __ldg(reinterpret_cast<const float4*>(sweep.rows.marks + part.first_row) + i * warp_size + lane());

    unsigned previous = 0;
    for (unsigned slab = 0; slab < sweep.rows.slabs; ++slab, ++ring.turn) {
      const std::uint64_t a = describe(ring.stage() + warp / 4 * (slab_bytes / 2));
      const std::uint64_t b = describe(ring.stage() + slab_bytes);
      await(ring.filled(), ring.parity());
      begin_products();
#pragma unroll
      for (unsigned i = 0; i < slab_dims / 16; ++i) start_products(products, a + 2 * i, b + 2 * i, i > 0 || slab > 0);
      commit_products();
      await_products<1>();
      if (slab > 0) release(previous);
      previous = ring.emptied();
    }
#pragma unroll
    for (unsigned i = 0; i < marks.size(); ++i) scratch.row_marks[i * warp_size + lane()] = marks[i];
    __syncwarp();
    await_products<0>();
    settle(products);
    release(previous);
    sift<tile_rows / 8>(sweep, part, products, queries, scratch.row_marks.data(), scratch.queues.data());
    __syncwarp();
  }
}

static __global__ void __cluster_dims__(2, 1, 1) __launch_bounds__(threads, 1) sweep_tiles(const Sweep sweep) {
  __shared__ std::array<std::uint64_t, 2 * stages> barriers;
  const unsigned after_scratch = address_of(shared_memory<WarpScratch>() + multiplying_warps);
  const Ring ring{static_cast<unsigned>(round_up(after_scratch, swizzle_period)), address_of(barriers.data())};
  if (threadIdx.x < stages) {
    const Ring own{ring.start, ring.barriers, threadIdx.x};
    make_barrier(own.filled(), 1);
    make_barrier(own.emptied(), 2 * multiplying_warps);
  }
  sync_cluster();
  const unsigned warp = __shfl_sync(whole_warp, threadIdx.x / warp_size, 0);  // Known to be uniform this way.
  if (warp >= multiplying_warps) {
    shrink_registers<40>();
    if (threadIdx.x == 2 * warpgroup) load_tiles(sweep, ring);
    sync_cluster();  // A block must outlive the other's arrivals at its barriers.
  } else {
    grow_registers<232>();
    multiply_tiles(sweep, ring, warp);
    sync_cluster();
  }
}

#else

static __global__ void sweep_tiles(const Sweep /*sweep*/) {}

#endif

/// Whether the code loaded for the current GPU was built for sm_90a.
[[nodiscard]] inline bool available() {
#ifdef __CUDACC__
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, sweep_tiles), "describe a kernel");
  return attributes.maxThreadsPerBlock == int{threads};  // The empty stand-in has no such bound.
#else
  return false;
#endif
}

inline void run(const Gpu& gpu, const Sweep& sweep) {
  const unsigned clusters = std::min(sweep.tiles(), static_cast<unsigned>(gpu.multiprocessors() / 2));
  launch(gpu.stream(), sweep_tiles, {2 * clusters, threads, shared_bytes}, sweep);
}

}  // namespace slant::cuda::knn::sm90
