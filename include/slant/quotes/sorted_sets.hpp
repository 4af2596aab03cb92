#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace slant::quotes::detail {

template <class T>
void sort_unique(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

/// The number of values that two sorted ranges share.
template <class Range>
[[nodiscard]] std::size_t count_shared(const Range& a, const Range& b) {
  std::size_t shared = 0;
  for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    const auto x = a[i], y = b[j];
    shared += x == y ? 1 : 0;
    i += x <= y ? 1 : 0;
    j += y <= x ? 1 : 0;
  }
  return shared;
}

}  // namespace slant::quotes::detail
