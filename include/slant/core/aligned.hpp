#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace slant {

inline constexpr std::size_t cache_line = 64;

[[nodiscard]] constexpr std::size_t divide_up(std::size_t count, std::size_t step) { return (count + step - 1) / step; }
[[nodiscard]] constexpr std::size_t round_up(std::size_t count, std::size_t step) {
  return divide_up(count, step) * step;
}

/// Starts every block on a cache line, so that vector loads do not straddle two.
template <class T>
struct AlignedAllocator {
  using value_type = T;

  AlignedAllocator() = default;
  template <class U>
  explicit AlignedAllocator(const AlignedAllocator<U>& /*other*/) {}

  [[nodiscard]] T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), std::align_val_t{cache_line}));
  }
  void deallocate(T* block, std::size_t /*count*/) { ::operator delete(block, std::align_val_t{cache_line}); }
  bool operator==(const AlignedAllocator&) const = default;
};

template <class T>
using AlignedVector = std::vector<T, AlignedAllocator<T>>;

}  // namespace slant
