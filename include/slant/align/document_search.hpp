#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "slant/align/packed.hpp"
#include "slant/align/sequence.hpp"
#include "slant/core/error.hpp"

namespace slant::align {

/// A hit in one document. `end` counts from the start of the whole text.
struct DocumentHit {
  std::size_t document = 0;
  Hit hit;
  bool operator==(const DocumentHit&) const = default;
};

/// One of a batch's patterns, to be looked for in the documents [first, last).
struct DocumentQuery {
  std::uint32_t pattern = 0;
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  std::uint32_t max_edits = 0;
};

/// For each query of a batch, its best hit in each document that has one, in the documents' order.
class DocumentHits {
 public:
  struct Range {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  DocumentHits() = default;
  /// `ranges` gives each query's part of `hits`.
  DocumentHits(std::vector<DocumentHit> hits, std::vector<Range> ranges)
      : hits_(std::move(hits)), ranges_(std::move(ranges)) {}

  [[nodiscard]] std::size_t size() const { return ranges_.size(); }
  [[nodiscard]] std::span<const DocumentHit> operator[](std::size_t query) const {
    return std::span(hits_).subspan(ranges_[query].begin, ranges_[query].end - ranges_[query].begin);
  }
  bool operator==(const DocumentHits& other) const {
    bool same = size() == other.size();
    for (std::size_t i = 0; same && i < size(); ++i) same = std::ranges::equal((*this)[i], other[i]);
    return same;
  }

 private:
  std::vector<DocumentHit> hits_;
  std::vector<Range> ranges_;
};

namespace detail {

inline void validate_search(std::size_t length, std::size_t first, std::size_t last, std::size_t max_edits,
                            std::size_t documents) {
  require(first <= last && last <= documents, "documents ", first, " to ", last, " are not in the index");
  require(max_edits < length, "max_edits must be below the pattern's length");
}

[[nodiscard]] inline std::span<const std::uint32_t> pattern_of(const DocumentQuery& query, const Packed<>& patterns) {
  require(query.pattern < patterns.size(), "a query names pattern ", query.pattern, ", and there are only ",
          patterns.size());
  return patterns[query.pattern];
}

}  // namespace detail
}  // namespace slant::align
