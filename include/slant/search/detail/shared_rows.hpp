#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "slant/core/random_access.hpp"
#include "slant/search/detail/beam.hpp"

namespace slant::search::detail {

/// Exact distances for several queries that found many of the same nodes. They are taken node by node, so that a long
/// row comes from memory once.
class SharedRows {
 public:
  void clear() {
    found_.clear();
    pairs_.clear();
    starts_.assign(1, 0);
  }

  /// Keeps what the next query found. The first `count` will be measured.
  void add(std::span<const Candidate> found, std::size_t count) {
    const auto query = static_cast<std::uint32_t>(starts_.size() - 1);
    for (std::uint32_t rank = 0; rank < std::min(count, found.size()); ++rank)
      pairs_.push_back({found[rank].node, query, rank});
    found_.insert(found_.end(), found.begin(), found.end());
    starts_.push_back(found_.size());
  }

  /// Replaces the distances of those by exact ones.
  template <class Space>
  void measure(const Space& space, std::span<const typename Space::Probe> probes) {
    sort_by_node(space.size());
    for (auto pair = sorted_.begin(); pair != sorted_.end();) {
      const auto next = std::find_if(pair, sorted_.end(), [&](const Pair& other) { return other.node != pair->node; });
      if (next != sorted_.end()) prefetch(space.row(next->node).data(), space.row(next->node).size_bytes());
      for (; pair != next; ++pair)
        found_[starts_[pair->query] + pair->rank].distance = space.exact(probes[pair->query], pair->node);
    }
  }

  [[nodiscard]] std::span<const Candidate> operator[](std::size_t query) const {
    return std::span(found_).subspan(starts_[query], starts_[query + 1] - starts_[query]);
  }

 private:
  struct Pair {
    Node node;
    std::uint32_t query, rank;
  };

  /// A counting sort by the low bits. Nodes that share them cost only a second reading.
  void sort_by_node(std::size_t nodes) {
    ends_.assign(std::bit_ceil(std::min(nodes, pairs_.size())), 0);
    const std::size_t mask = ends_.size() - 1;
    for (const Pair& pair : pairs_) ++ends_[pair.node & mask];
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
    sorted_.resize(pairs_.size());
    for (const Pair& pair : pairs_) sorted_[--ends_[pair.node & mask]] = pair;
  }

  std::vector<Candidate> found_;
  std::vector<std::size_t> starts_, ends_;
  std::vector<Pair> pairs_, sorted_;
};

}  // namespace slant::search::detail
