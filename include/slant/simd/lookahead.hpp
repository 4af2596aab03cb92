#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include "slant/simd/highway.hpp"

namespace slant::simd::inline SLANT_SIMD_TARGET {

/// Memory that the next product will read. This one fetches it bit by bit, so that the two overlap.
template <class T>
class Lookahead {
 public:
  Lookahead() = default;
  explicit Lookahead(std::span<const T> first, std::span<const T> second = {}) : first_(first), second_(second) {}

  /// The start of the next `count` values to fetch, or `otherwise` if none is left.
  [[nodiscard]] const T* take(std::size_t count, const T* otherwise) {
    if (first_.empty()) std::swap(first_, second_);
    if (first_.empty()) return otherwise;
    const T* const start = first_.data();
    first_ = first_.subspan(std::min(count, first_.size()));
    return start;
  }

 private:
  std::span<const T> first_, second_;
};

}  // namespace slant::simd::inline SLANT_SIMD_TARGET
