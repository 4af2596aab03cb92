#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>
#include <memory>
#include <vector>

#include "slant/core/pending.hpp"
#include "slant/cuda/buffer.cuh"

namespace slant::cuda {

/// Copies between pageable host memory and a GPU, in the order of its stream, without waiting for earlier work.
class Transfers {
 public:
  explicit Transfers(const Gpu& gpu) : gpu_(&gpu) {}
  Transfers(const Transfers&) = delete;
  Transfers& operator=(const Transfers&) = delete;
  ~Transfers() { static_cast<void>(cudaStreamSynchronize(gpu_->stream())); }

  /// A large upload crosses the bus at once, beside the kernels that are running, and waits in a depot for its turn.
  void upload(const void* from, void* to, std::size_t bytes) {
    if (bytes == 0 || bytes > largest) {
      gpu_->upload(from, to, bytes);
      return;
    }
    const std::shared_ptr<Slot> slot = take(bytes);
    std::memcpy(slot->host.data(), from, bytes);
    if (bytes < smallest_beside) {
      gpu_->upload(slot->host.data(), to, bytes);
    } else {
      slot->depot.reserve(slot->host.size());
      copy(slot->depot.data(), slot->host.data(), bytes, cudaMemcpyHostToDevice, bus_.get());
      mark(*slot, bus_.get());
      check(cudaStreamWaitEvent(gpu_->stream(), slot->used.get(), 0), "join a stream");
      copy(to, slot->depot.data(), bytes, cudaMemcpyDeviceToDevice, gpu_->stream());
    }
    mark(*slot, gpu_->stream());
  }

  template <class T>
  [[nodiscard]] Pending<std::vector<T>> fetch(const T* from, std::size_t count) {
    const std::shared_ptr<Slot> slot = take(count * sizeof(T));
    copy(slot->host.data(), from, count * sizeof(T), cudaMemcpyDeviceToHost, gpu_->stream());
    mark(*slot, gpu_->stream());
    return [slot, count] {
      check(cudaEventSynchronize(slot->used.get()), "finish its work");
      const auto* const values = reinterpret_cast<const T*>(slot->host.data());
      return std::vector<T>(values, values + count);
    };
  }

 private:
  static constexpr std::size_t smallest_slot = 4096;
  static constexpr std::size_t smallest_beside = std::size_t{1} << 18U;
  static constexpr std::size_t largest = std::size_t{64} << 20U;

  struct Slot {
    PinnedBuffer<std::byte> host;
    Buffer<std::byte> depot{};
    Event used = make_event();
  };

  static void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
    check(cudaMemcpyAsync(to, from, bytes, kind, stream), "copy memory");
  }
  static void mark(const Slot& slot, cudaStream_t stream) {
    check(cudaEventRecord(slot.used.get(), stream), "mark a stream");
  }

  /// A slot that neither the GPU nor a pending result is using. A host that runs far ahead is made to wait.
  std::shared_ptr<Slot> take(std::size_t bytes) {
    const std::size_t size = std::bit_ceil(std::max(bytes, smallest_slot));
    const std::ptrdiff_t most_in_flight = size < smallest_beside ? 32 : 3;
    const auto fits = [&](const std::shared_ptr<Slot>& slot) {
      return slot.use_count() == 1 && slot->host.size() == size;
    };
    const auto oldest = std::ranges::find_if(slots_, fits);
    if (oldest == slots_.end() || (cudaEventQuery((*oldest)->used.get()) == cudaErrorNotReady &&
                                   std::ranges::count_if(slots_, fits) < most_in_flight))
      return slots_.emplace_back(std::make_shared<Slot>(Slot{PinnedBuffer<std::byte>(size)}));
    check(cudaEventSynchronize((*oldest)->used.get()), "finish its work");
    std::rotate(oldest, oldest + 1, slots_.end());
    return slots_.back();
  }

  const Gpu* gpu_;
  Stream bus_ = make_stream();
  std::vector<std::shared_ptr<Slot>> slots_;  // Least recently used first.
};

}  // namespace slant::cuda
