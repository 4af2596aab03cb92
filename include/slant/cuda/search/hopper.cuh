#pragma once

// The instructions of sm_90a that the products need. Addresses are those of shared memory.

#include <array>
#include <cstdint>

#include "slant/cuda/kernel.cuh"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

namespace slant::cuda::knn::sm90 {

__device__ inline unsigned address_of(const void* shared) {
  return static_cast<unsigned>(__cvta_generic_to_shared(shared));
}

__device__ inline void make_barrier(unsigned barrier, unsigned arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}
__device__ inline void sync_cluster() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

/// Waits for the end of the barrier's phase of this parity. A wait without end becomes an error.
__device__ inline void await(unsigned barrier, unsigned parity) {
  asm volatile(
      "{ .reg .pred done; .reg .u32 tries; mov.u32 tries, 0;\n"
      "AGAIN: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1; @done bra DONE;\n"
      "add.u32 tries, tries, 1; setp.lt.u32 done, tries, 0x4000000; @done bra AGAIN; trap;\n"
      "DONE: }" ::"r"(barrier),
      "r"(parity)
      : "memory");
}
/// Arrives at the barrier of this address in a block of the cluster.
__device__ inline void arrive_in_block(unsigned barrier, unsigned block) {
  asm volatile(
      "{ .reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1;"
      "mbarrier.arrive.shared::cluster.b64 _, [remote]; }" ::"r"(barrier),
      "r"(block)
      : "memory");
}
__device__ inline void arrive_expecting(unsigned barrier, unsigned bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

__device__ inline void start_copy(const void* from, unsigned to, unsigned bytes, unsigned barrier) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(to),
               "l"(from), "r"(bytes), "r"(barrier)
               : "memory");
}
/// Copies to the same address, and tells the same barrier, in both blocks of the cluster.
__device__ inline void start_copy_to_both(const void* from, unsigned to, unsigned bytes, unsigned barrier) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], %2, [%3], "
      "%4;" ::"r"(to),
      "l"(from), "r"(bytes), "r"(barrier), "h"(std::uint16_t{3})
      : "memory");
}

template <unsigned Count>
__device__ void shrink_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}
template <unsigned Count>
__device__ void grow_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}

/// Describes rows of 128 bytes under the 128-byte swizzle, with 1,024 bytes from one group of eight to the next.
__device__ inline std::uint64_t describe(unsigned address) {
  constexpr std::uint64_t layout = std::uint64_t{1} << 62U | std::uint64_t{1024 / 16} << 32U | 1U << 16U;
  return layout | (address & 0x3FFFFU) / 16;
}

__device__ inline void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ inline void commit_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
/// Waits until at most this many committed groups are under way.
template <unsigned Pending>
__device__ void await_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}
/// Keeps the compiler from reading the sums before this point.
__device__ inline void settle(std::array<float, 128>& sums) {
#pragma unroll
  for (float& sum : sums) asm volatile("" : "+f"(sum)::"memory");
}

#define SLANT_SUMS_4(i) "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3])
#define SLANT_SUMS_16(i) SLANT_SUMS_4(i), SLANT_SUMS_4((i) + 4), SLANT_SUMS_4((i) + 8), SLANT_SUMS_4((i) + 12)
#define SLANT_SUMS_64(i) SLANT_SUMS_16(i), SLANT_SUMS_16((i) + 16), SLANT_SUMS_16((i) + 32), SLANT_SUMS_16((i) + 48)

/// A warpgroup starts the products of 64 rows with 256 over 16 dimensions. They add to the sums, or replace them.
__device__ inline void start_products(std::array<float, 128>& sums, std::uint64_t a, std::uint64_t b, bool add) {
  asm volatile(
      "{ .reg .pred add; setp.ne.b32 add, %130, 0; wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 {"
      "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22, "
      "%23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, "
      "%44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, "
      "%65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, %82, %83, %84, %85, "
      "%86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, %98, %99, %100, %101, %102, %103, %104, %105, "
      "%106, %107, %108, %109, %110, %111, %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, "
      "%124, %125, %126, %127 "
      "}, %128, %129, add, 1, 1, 0, 0; }"
      : SLANT_SUMS_64(0), SLANT_SUMS_64(64)
      : "l"(a), "l"(b), "r"(static_cast<unsigned>(add)));
}

#undef SLANT_SUMS_4
#undef SLANT_SUMS_16
#undef SLANT_SUMS_64

}  // namespace slant::cuda::knn::sm90

#endif
