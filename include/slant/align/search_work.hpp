#pragma once

// Searches on a device that the caller knows nothing about.

#include <functional>
#include <span>
#include <string_view>

#include "slant/align/substring_index.hpp"

namespace slant::align {

/// Gives what some `SubstringIndex` would give for a batch.
using BatchSearch = std::function<DocumentHits(const Packed<>& patterns, std::span<const DocumentQuery> queries)>;

class SearchWork {
 public:
  static constexpr std::string_view work_name = "alignment";

  SearchWork() = default;
  SearchWork(const SearchWork&) = delete;
  SearchWork& operator=(const SearchWork&) = delete;
  virtual ~SearchWork() = default;

  /// Copies an index to the device, where it stays as long as the result does. Call that from one thread at a time.
  [[nodiscard]] virtual BatchSearch load(const SubstringIndex& index) = 0;
};

}  // namespace slant::align
