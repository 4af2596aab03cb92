#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <type_traits>

#include <cuda_runtime.h>

#include "slant/core/error.hpp"

namespace slant::cuda {

/// Throws `DeviceMemoryError` or `DeviceError` if a call to the CUDA runtime failed.
inline void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // Or the next launch would report it again.
  require<DeviceMemoryError>(status != cudaErrorMemoryAllocation, "the GPU is out of memory: cannot ", action);
  throw DeviceError(message("CUDA cannot ", action, ": ", cudaGetErrorString(status)));
}

template <auto destroy>
struct Destroy {
  void operator()(auto* handle) const { static_cast<void>(destroy(handle)); }
};
/// Owns a handle of the runtime or of a library.
template <class Handle, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy<destroy>>;

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;

[[nodiscard]] inline Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "make a stream");
  return Stream(stream);
}

[[nodiscard]] inline Event make_event(unsigned flags = cudaEventDisableTiming) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "make an event");
  return Event(event);
}

/// One GPU, and the stream that orders the work on it. It becomes the current device of the thread that makes it.
/// Use it from one thread at a time; it must outlive what is made with it.
class Gpu {
 public:
  explicit Gpu(int ordinal = 0) : ordinal_(ordinal) {
    check(cudaSetDevice(ordinal), "open the GPU");
    check(cudaGetDeviceProperties(&properties_, ordinal), "describe the GPU");
    require<DeviceError>(properties_.major >= 8, "Slant needs a GPU of compute capability 8.0 or later, and ",
                         properties_.name, " has ", properties_.major, '.', properties_.minor);
    stream_ = make_stream();
  }

  [[nodiscard]] int ordinal() const { return ordinal_; }
  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
  [[nodiscard]] const cudaDeviceProp& properties() const { return properties_; }
  [[nodiscard]] std::size_t multiprocessors() const {
    return static_cast<std::size_t>(properties_.multiProcessorCount);
  }
  [[nodiscard]] static std::size_t free_memory() {
    std::size_t free = 0, total = 0;
    check(cudaMemGetInfo(&free, &total), "read the free memory");
    return free;
  }

  /// Returns when the queued work is done, and throws if some of it failed.
  void wait() const { check(cudaStreamSynchronize(stream()), "finish its work"); }

  void clear(void* memory, std::size_t bytes) const {
    if (bytes > 0) check(cudaMemsetAsync(memory, 0, bytes, stream()), "clear memory");
  }
  /// Pageable memory at `from` may change as soon as this returns; pinned memory, only after `wait`.
  void upload(const void* from, void* to, std::size_t bytes) const {
    if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream()), "copy to the GPU");
  }
  /// Waits for the queued work.
  void download(const void* from, void* to, std::size_t bytes) const {
    if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream()), "copy from the GPU");
    wait();
  }

 private:
  int ordinal_;
  cudaDeviceProp properties_{};
  Stream stream_;
};

}  // namespace slant::cuda
