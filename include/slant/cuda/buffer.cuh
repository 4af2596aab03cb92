#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "slant/cuda/gpu.cuh"

namespace slant::cuda {

/// Values in the current GPU's memory.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  /// The values start undefined.
  explicit Buffer(std::size_t size) : size_(size) {
    void* memory = nullptr;
    if (size > 0) check(cudaMalloc(&memory, bytes()), message("allocate ", bytes() / 1'000'000, " MB"));
    data_.reset(static_cast<T*>(memory));
  }
  Buffer(const Gpu& gpu, std::span<const T> values) : Buffer(values.size()) { upload(gpu, values); }

  [[nodiscard]] T* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return data_ ? size_ : 0; }

  /// Makes room for `count` values. Growing loses the contents.
  void reserve(std::size_t count) {
    if (count <= size()) return;
    data_.reset();
    *this = Buffer(count);
  }
  void clear(const Gpu& gpu) const { gpu.clear(data(), size() * sizeof(T)); }
  void upload(const Gpu& gpu, std::span<const T> values, std::size_t first = 0) const {
    require_range(first, values.size());
    gpu.upload(values.data(), data() + first, values.size_bytes());
  }
  void download(const Gpu& gpu, std::span<T> values, std::size_t first = 0) const {
    require_range(first, values.size());
    gpu.download(data() + first, values.data(), values.size_bytes());
  }
  [[nodiscard]] std::vector<T> download(const Gpu& gpu) const {
    std::vector<T> values(size());
    download(gpu, values);
    return values;
  }

 private:
  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }
  void require_range(std::size_t first, std::size_t count) const {
    require(first + count <= size(), "a copy ends at ", first + count, ", past a buffer of ", size());
  }

  Owned<T*, cudaFree> data_;
  std::size_t size_ = 0;
};

/// Host memory that the GPU copies at full speed, while the host goes on.
template <class T>
class PinnedBuffer {
 public:
  PinnedBuffer() = default;
  explicit PinnedBuffer(std::size_t size) : size_(size) {
    void* memory = nullptr;
    if (size > 0) check(cudaHostAlloc(&memory, size * sizeof(T), cudaHostAllocDefault), "pin host memory");
    data_.reset(static_cast<T*>(memory));
  }

  [[nodiscard]] T* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return data_ ? size_ : 0; }
  [[nodiscard]] std::span<T> values() const { return {data(), size()}; }

 private:
  Owned<T*, cudaFreeHost> data_;
  std::size_t size_ = 0;
};

}  // namespace slant::cuda
