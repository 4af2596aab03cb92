#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <map>
#include <mutex>
#include <utility>

#include "cuda_runtime.h"

namespace {

constexpr std::size_t kibibyte = 1024, shared_without_asking = 48 * kibibyte, most_shared = 163 * kibibyte;

struct Device {
  std::mutex mutex;
  std::map<std::uintptr_t, std::size_t> allocations;
  std::map<const void*, std::size_t> shared_allowed;
  std::size_t used = 0, capacity = std::size_t{1} << 30U;
};

Device& device() {
  static auto* const state = new Device;  // It must outlast static buffers.
  return *state;
}

thread_local cudaError_t last_error = cudaSuccess;
cudaError_t failure(cudaError_t status) { return last_error = status; }

std::size_t free_bytes() { return device().capacity - std::min(device().used, device().capacity); }

bool on_device(const void* memory, std::size_t bytes) {
  const std::scoped_lock lock(device().mutex);
  const auto address = reinterpret_cast<std::uintptr_t>(memory);
  const auto after = device().allocations.upper_bound(address);
  if (after == device().allocations.begin()) return false;
  const auto [start, size] = *std::prev(after);
  return address + bytes <= start + size;
}

cudaError_t allocate(void** memory, std::size_t bytes) {
  if (posix_memalign(memory, 256, bytes) != 0) return failure(cudaErrorMemoryAllocation);
  std::memset(*memory, emulator::poison, bytes);
  return cudaSuccess;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage): CUDA's names
struct CUstream_st {};
struct CUevent_st {
  std::chrono::steady_clock::time_point time;
};
// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)

const char* cudaGetErrorString(cudaError_t status) {
  switch (status) {
    case cudaSuccess:
      return "no error";
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorInvalidConfiguration:
      return "invalid configuration argument";
    case cudaErrorInvalidDevice:
      return "invalid device ordinal";
    default:
      return "invalid argument";
  }
}

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int ordinal) { return ordinal == 0 ? cudaSuccess : failure(cudaErrorInvalidDevice); }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int ordinal) {
  *properties = {.name = "Emulated GPU",
                 .major = 8,
                 .minor = 0,
                 .multiProcessorCount = emulator::multiprocessors,
                 .maxThreadsPerBlock = emulator::most_threads,
                 .maxThreadsPerMultiProcessor = 2 * emulator::most_threads,
                 .l2CacheSize = 1 << 20,
                 .totalGlobalMem = device().capacity,
                 .sharedMemPerBlock = shared_without_asking,
                 .sharedMemPerBlockOptin = most_shared,
                 .sharedMemPerMultiprocessor = most_shared + kibibyte};
  return cudaSetDevice(ordinal);
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  const std::scoped_lock lock(device().mutex);
  *free = free_bytes();
  *total = device().capacity;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  const std::scoped_lock lock(device().mutex);
  if (bytes > free_bytes() || allocate(memory, bytes) != cudaSuccess) return failure(cudaErrorMemoryAllocation);
  device().allocations[reinterpret_cast<std::uintptr_t>(*memory)] = bytes;
  device().used += bytes;
  return cudaSuccess;
}

cudaError_t cudaFree(void* memory) {
  if (memory == nullptr) return cudaSuccess;
  const std::scoped_lock lock(device().mutex);
  const auto allocation = device().allocations.extract(reinterpret_cast<std::uintptr_t>(memory));
  if (allocation.empty()) return failure(cudaErrorInvalidValue);
  device().used -= allocation.mapped();
  std::free(memory);
  return cudaSuccess;
}

cudaError_t cudaHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) { return allocate(memory, bytes); }

cudaError_t cudaFreeHost(void* memory) {
  std::free(memory);
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t /*stream*/) {
  if (bytes == 0) return cudaSuccess;
  if (!on_device(memory, bytes)) return failure(cudaErrorInvalidValue);
  return emulator::enqueue([=] {
    std::memset(memory, value, bytes);
    return cudaSuccess;
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t /*stream*/) {
  if (bytes == 0) return cudaSuccess;
  if (on_device(to, bytes) != (kind != cudaMemcpyDeviceToHost) ||
      on_device(from, bytes) != (kind != cudaMemcpyHostToDevice)) {
    return failure(cudaErrorInvalidValue);
  }
  std::memcpy(to, from, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                              std::size_t width, std::size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  if (width > to_pitch || width > from_pitch) return failure(cudaErrorInvalidValue);
  cudaError_t status = cudaSuccess;
  for (std::size_t row = 0; row < height && status == cudaSuccess; ++row) {
    status = cudaMemcpyAsync(static_cast<char*>(to) + row * to_pitch, static_cast<const char*>(from) + row * from_pitch,
                             width, kind, stream);
  }
  return status;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  *stream = new CUstream_st;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  *event = new CUevent_st;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t /*stream*/) {
  event->time = std::chrono::steady_clock::now();
  return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  *milliseconds = std::chrono::duration<float, std::milli>(end->time - start->time).count();
  return cudaSuccess;
}

namespace emulator {

MemoryLimit::MemoryLimit(std::size_t bytes) : previous_(std::exchange(device().capacity, bytes)) {}
MemoryLimit::~MemoryLimit() { device().capacity = previous_; }

cudaError_t allow_shared_memory(const void* kernel, int bytes) {
  if (std::cmp_greater(bytes, most_shared) || bytes < 0) return failure(cudaErrorInvalidValue);
  const std::scoped_lock lock(device().mutex);
  device().shared_allowed[kernel] = static_cast<std::size_t>(bytes);
  return cudaSuccess;
}

cudaError_t launch(const void* kernel, const Grid& grid) {
  const auto within = [](dim3 size, dim3 most) {
    return size.x - 1 < most.x && size.y - 1 < most.y && size.z - 1 < most.z;
  };
  if (!within(grid.blocks, {0x7FFFFFFF, 0xFFFF, 0xFFFF}) || !within(grid.threads, {most_threads, most_threads, 64}) ||
      grid.threads.x * grid.threads.y * grid.threads.z > most_threads) {
    return failure(cudaErrorInvalidConfiguration);
  }
  {
    const std::scoped_lock lock(device().mutex);
    const std::size_t allowed = device().shared_allowed.try_emplace(kernel, shared_without_asking).first->second;
    if (grid.shared_bytes > allowed) return failure(cudaErrorInvalidValue);
  }
  run(grid);
  return cudaSuccess;
}

}  // namespace emulator
