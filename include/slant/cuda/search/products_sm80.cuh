#pragma once

// The products of a sweep by mma.sync and cp.async, for any GPU from compute capability 8.0 on.

#include <array>
#include <cstddef>
#include <cstdint>

#include "slant/cuda/search/sieve.cuh"

namespace slant::cuda::knn::sm80 {

/// A block takes a quarter of a tile, and each of its four warps takes 64 queries by 64 rows.
inline constexpr unsigned threads = 128, warp_rows = 64, stages = 2;
inline constexpr std::size_t shared_bytes = std::size_t{stages} * 2 * slab_bytes;
using WarpProducts = std::array<Products<warp_rows / 8>, warp_rows / 16>;

#ifdef __CUDACC__

__device__ inline void start_copy(const __half* from, __half* to) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"l"(__cvta_generic_to_shared(to)), "l"(from) : "memory");
}
__device__ inline void await_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }

/// Four 8 x 8 matrices. Each group of eight lanes gives the addresses of one's rows.
__device__ inline std::array<unsigned, 4> load_matrices(const __half* row) {
  std::array<unsigned, 4> m;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(m[0]), "=r"(m[1]), "=r"(m[2]), "=r"(m[3])
               : "l"(__cvta_generic_to_shared(row))
               : "memory");
  return m;
}

__device__ inline void mma(Products<warp_rows / 8>& all, std::size_t eight, const std::array<unsigned, 4>& a,
                           unsigned b_low, unsigned b_high) {
  float* sums = &all[4 * eight];
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b_low), "r"(b_high));
}

/// Adds the products of 64 queries and 64 rows over one slab.
__device__ inline void multiply(const __half* queries, const __half* rows, WarpProducts& products) {
#pragma unroll
  for (unsigned dim = 0; dim < slab_dims; dim += 16) {
    const auto load = [&](const __half* slab, unsigned sixteen) {
      return load_matrices(slab + slab_offset(16 * sixteen + lane() % 16, dim + lane() / 16 * 8));
    };
    std::array<std::array<unsigned, 4>, warp_rows / 16> a;
#pragma unroll
    for (unsigned i = 0; i < a.size(); ++i) a[i] = load(queries, i);
#pragma unroll
    for (unsigned j = 0; j < warp_rows / 16; ++j) {
      const std::array<unsigned, 4> b = load(rows, j);
#pragma unroll
      for (unsigned i = 0; i < a.size(); ++i) {
        mma(products[i], std::size_t{2} * j, a[i], b[0], b[2]);
        mma(products[i], std::size_t{2} * j + 1, a[i], b[1], b[3]);
      }
    }
  }
}

#else

inline void start_copy(const __half* from, __half* to) { std::copy_n(from, 8, to); }
inline void await_copies() {}

inline void multiply(const __half* queries, const __half* rows, WarpProducts& products) {
  const auto widen = [](const __half* slab, unsigned row) {
    std::array<float, slab_dims> values;
    for (unsigned dim = 0; dim < slab_dims; ++dim) values[dim] = __half2float(slab[slab_offset(row, dim)]);
    return values;
  };
  std::array<std::array<float, slab_dims>, warp_rows / 8> own_queries;
  for (unsigned i = 0; i < own_queries.size(); ++i) own_queries[i] = widen(queries, 8 * i + lane() / 4);
  for (unsigned value = 0; value < products[0].size(); ++value) {
    if (query_in_share(value) != 0) continue;
    const auto row = widen(rows, row_in_share(value) + lane() % 4 * 2);
    for (unsigned i = 0; i < own_queries.size(); ++i)
      products[i / 2][value + i % 2 * 2] += simd::dot(own_queries[i].data(), row.data(), slab_dims);
  }
}

#endif

static __global__ void __launch_bounds__(threads, 2) sweep_tiles(const Sweep sweep) {
  Tile tile = sweep.tile(blockIdx.x / 4);
  tile.first_query += blockIdx.x % 2 * slab_rows;
  tile.first_row += blockIdx.x / 2 % 2 * slab_rows;
  if (tile.first_query >= sweep.queries.count || tile.first_row >= sweep.rows.count) return;
  auto* shared = shared_memory<__half>();
  const auto stage_of = [&](unsigned slab) { return shared + std::size_t{slab % stages} * 2 * slab_values; };
  const auto load = [&](unsigned slab) {
    const __half* queries = sweep.queries.slabs_at(tile.first_query) + std::size_t{slab} * slab_values;
    const __half* rows = sweep.rows.slabs_at(tile.first_row) + std::size_t{slab} * slab_values;
#pragma unroll
    for (unsigned first = 0; first < slab_values; first += 8 * threads) {
      const unsigned at = first + 8 * threadIdx.x;
      start_copy(queries + at, stage_of(slab) + at);
      start_copy(rows + at, stage_of(slab) + slab_values + at);
    }
  };

  const unsigned warp = threadIdx.x / warp_size, query = warp % 2 * warp_rows, row = warp / 2 * warp_rows;
  WarpProducts products{};
  load(0);
  for (unsigned slab = 0; slab < sweep.rows.slabs; ++slab) {
    await_copies();
    __syncthreads();
    if (slab + 1 < sweep.rows.slabs) load(slab + 1);
    multiply(stage_of(slab) + slab_offset(query, 0), stage_of(slab) + slab_values + slab_offset(row, 0), products);
  }
  __syncthreads();  // The queues take the slabs' place.

#pragma unroll
  for (unsigned i = 0; i < products.size(); ++i) {
    const Tile part{tile.first_query + query + 16 * i, tile.first_row + row, tile.both_ways};
    sift<warp_rows / 8>(sweep, part, products[i], query_marks(sweep, part.first_query),
                        reinterpret_cast<const float4*>(sweep.rows.marks + part.first_row),
                        shared_memory<Hit>() + std::size_t{warp} * warp_size * hits_per_thread);
  }
}

inline void run(const Gpu& gpu, const Sweep& sweep) {
  launch(gpu.stream(), sweep_tiles, {4 * sweep.tiles(), threads, shared_bytes}, sweep);
}

}  // namespace slant::cuda::knn::sm80
