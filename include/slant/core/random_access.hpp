#pragma once

// Help for large tables that are read at random.

#include <cstddef>
#include <new>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "slant/core/aligned.hpp"

namespace slant {

/// Asks for huge pages under large blocks: with small ones, most random reads also miss the TLB.
template <class T>
struct HugePageAllocator {
  using value_type = T;

  HugePageAllocator() = default;
  template <class U>
  explicit HugePageAllocator(const HugePageAllocator<U>& /*other*/) {}

  [[nodiscard]] T* allocate(std::size_t count) {
    void* block = ::operator new(count * sizeof(T), alignment(count));
#ifdef MADV_HUGEPAGE
    if (count * sizeof(T) >= huge_page) madvise(block, count * sizeof(T), MADV_HUGEPAGE);  // Advice; may be refused.
#endif
    return static_cast<T*>(block);
  }
  void deallocate(T* block, std::size_t count) { ::operator delete(block, alignment(count)); }
  bool operator==(const HugePageAllocator&) const = default;

 private:
  static constexpr std::size_t huge_page = std::size_t{2} << 20U;
  static std::align_val_t alignment(std::size_t count) {
    return std::align_val_t{count * sizeof(T) >= huge_page ? huge_page : cache_line};
  }
};

template <class T>
using HugeVector = std::vector<T, HugePageAllocator<T>>;

/// Starts loading the cache lines of `size` bytes. Always inlined, or GCC drops the call as having no effect.
[[gnu::always_inline]] inline void prefetch(const void* start, std::size_t size) {
  const auto* bytes = static_cast<const char*>(start);
  for (std::size_t offset = 0; offset < size; offset += cache_line) __builtin_prefetch(bytes + offset);
}

}  // namespace slant
