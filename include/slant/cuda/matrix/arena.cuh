#pragma once

#include <cstddef>

#include "slant/core/aligned.hpp"
#include "slant/cuda/buffer.cuh"

namespace slant::cuda::completion {

/// Many arrays in one allocation, since a small completion takes no longer than a few calls of cudaMalloc.
class Arena {
 public:
  Arena() = default;
  /// `lay_out(arena)` calls `take` for each array. It runs twice: to measure, and then to get the addresses.
  template <class LayOut>
  explicit Arena(const LayOut& lay_out) {
    lay_out(*this);
    memory_ = Buffer<std::byte>(used_);
    used_ = 0;
    lay_out(*this);
  }

  template <class T>
  [[nodiscard]] T* take(std::size_t count) {
    const std::size_t first = used_;
    used_ += round_up(count * sizeof(T), 256);
    return memory_.size() == 0 ? nullptr : reinterpret_cast<T*>(memory_.data() + first);
  }

 private:
  Buffer<std::byte> memory_;
  std::size_t used_ = 0;
};

}  // namespace slant::cuda::completion
