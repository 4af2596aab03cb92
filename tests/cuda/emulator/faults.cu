// Kernels that are wrong on purpose. CTest expects each to be reported, which shows that the emulator can fail.

#include <map>
#include <string_view>

#include "slant/cuda/buffer.cuh"
#include "slant/cuda/kernel.cuh"

namespace {

using namespace slant::cuda;
constexpr unsigned blocks = 2, threads = 64;

__global__ void missing_barrier(unsigned* out) {
  __shared__ unsigned values[threads];
  values[threadIdx.x] = threadIdx.x;
  __syncwarp();
  out[global_thread()] = values[threadIdx.x ^ warp_size];
}

__global__ void shuffle_as_barrier(unsigned* out) {
  auto* values = shared_memory<unsigned>();
  values[threadIdx.x] = threadIdx.x;
  const unsigned partner = __shfl_xor_sync(whole_warp, threadIdx.x, 1);
  out[global_thread()] = values[partner];
}

__global__ void blocks_collide(unsigned* out) { out[threadIdx.x] = blockIdx.x; }
__global__ void past_global(unsigned* out) { out[global_thread() + 1] = 1; }
__global__ void past_shared(unsigned* out) { out[global_thread()] = shared_memory<unsigned>()[threadIdx.x + 1]; }
__global__ void misaligned(unsigned* out) { *reinterpret_cast<uint4*>(out + 1) = make_uint4(1, 2, 3, 4); }

__global__ void divergent_barrier(unsigned* out) {
  if (threadIdx.x < warp_size) {
    __syncthreads();
    out[global_thread()] = 1;
  }
  __syncthreads();
}

__global__ void absent_lane(unsigned* out) {
  if (lane() > 0) out[global_thread()] = warp_sum(1U);
  __syncthreads();
}

}  // namespace

// Outside the namespace, as a header's kernels are.
template <unsigned size>
__global__ void past_fixed_shared(unsigned* out) {  // NOLINT(misc-use-internal-linkage)
  __shared__ unsigned values[size];
  unsigned* const row = values;
  row[threadIdx.x + 1] = 1;
  out[global_thread()] = row[threadIdx.x];
}

int main(int count, char** arguments) try {
  const std::map<std::string_view, void (*)(unsigned*)> kernels{
      {"missing_barrier", missing_barrier}, {"shuffle_as_barrier", shuffle_as_barrier},
      {"blocks_collide", blocks_collide},   {"past_global", past_global},
      {"past_shared", past_shared},         {"past_fixed_shared", past_fixed_shared<threads>},
      {"misaligned", misaligned},           {"divergent_barrier", divergent_barrier},
      {"absent_lane", absent_lane}};
  const Gpu gpu;
  const Buffer<unsigned> out(std::size_t{blocks} * threads);
  launch(gpu.stream(), kernels.at(arguments[count - 1]), {blocks, threads, threads * sizeof(unsigned)}, out.data());
  gpu.wait();
} catch (const std::exception&) {
  return 2;
}
