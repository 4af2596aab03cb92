#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "slant/search/neighbors.hpp"

namespace slant::search::detail {

/// A distinct vector's place in the index. The top bit is never used.
using Node = std::uint32_t;

struct Candidate {
  float distance;
  Node node;
  bool operator<(const Candidate& other) const {
    return distance < other.distance || (distance == other.distance && node < other.node);
  }
};

/// The nearest nodes met so far, in order, and which of them still have links to follow.
class Beam {
 public:
  void reset(std::size_t width) {
    entries_.resize(width + 1);
    width_ = width;
    size_ = open_ = 0;
    bound_ = infinity;
  }

  /// Only something nearer than this may be inserted.
  [[nodiscard]] float bound() const { return bound_; }
  [[nodiscard]] bool full() const { return size_ == width_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Candidate operator[](std::size_t i) const { return {entries_[i].distance, entries_[i].node & ~closed}; }

  void insert(Candidate candidate) {
    Candidate* entries = entries_.data();
    std::size_t place = 0;
    for (std::size_t left = size_ + 1; left > 1; left -= left / 2)  // A binary search with no branch to mispredict.
      place += entries[place + left / 2 - 1].distance <= candidate.distance ? left / 2 : 0;
    std::memmove(entries + place + 1, entries + place, (size_ - place) * sizeof(Candidate));
    entries[place] = candidate;
    size_ = std::min(size_ + 1, width_);
    open_ = std::min(open_, place);
    if (full()) bound_ = entries[size_ - 1].distance;
  }

  /// The distance of the nearest open node; infinite if there is none.
  [[nodiscard]] float open_distance() const { return open_ < size_ ? entries_[open_].distance : infinity; }

  Node close_nearest() {
    const Node node = entries_[open_].node;
    entries_[open_].node |= closed;
    while (open_ < size_ && (entries_[open_].node & closed) != 0) ++open_;
    return node;
  }

 private:
  static constexpr Node closed = Node{1} << 31U;

  std::vector<Candidate> entries_;
  std::size_t width_ = 0;
  std::size_t size_ = 0;
  std::size_t open_ = 0;
  float bound_ = infinity;
};

}  // namespace slant::search::detail
