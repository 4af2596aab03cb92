#pragma once

#include <cstddef>

namespace slant::web {

inline constexpr std::size_t max_page_bytes = std::size_t{32} << 20U;

/// A large news page has 2 MB, 20,000 tags and a depth of 50.
struct PageLimits {
  std::size_t bytes = max_page_bytes;
  std::size_t depth = 1024;
  /// Start and end tags together.
  std::size_t tags = 1'000'000;
  /// In the whole page, and in one tag.
  std::size_t attributes = 2'000'000, tag_attributes = 1024;
};

}  // namespace slant::web
