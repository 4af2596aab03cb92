#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "slant/core/aligned.hpp"
#include "slant/search/neighbors.hpp"
#include "slant/simd/distance_order.hpp"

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
  /// Once it is full, only the nearest `followed` count as open.
  void reset(std::size_t width, std::size_t followed) {
    distances_.assign(round_up(width + 1, cache_line / sizeof(float)), infinity);
    nodes_.resize(distances_.size());
    width_ = width;
    followed_ = std::min(followed, width);
    size_ = open_ = 0;
    bound_ = infinity;
  }

  /// Only something nearer than this may be inserted.
  [[nodiscard]] float bound() const { return bound_; }
  [[nodiscard]] bool full() const { return size_ == width_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Candidate operator[](std::size_t i) const { return {distances_[i], nodes_[i] & ~closed}; }

  void insert(Candidate candidate) {
    const std::size_t place = simd::insert_sorted(distances_.data(), nodes_.data(), std::min(size_, width_ - 1),
                                                  candidate.distance, candidate.node);
    size_ = std::min(size_ + 1, width_);
    open_ = std::min(open_, place);
    bound_ = distances_[width_ - 1];
  }

  /// The distance of the nearest open node; infinite if there is none.
  [[nodiscard]] float open_distance() const {
    return open_ < (full() ? followed_ : size_) ? distances_[open_] : infinity;
  }

  Node close_nearest() {
    const Node node = nodes_[open_];
    nodes_[open_] |= closed;
    while (open_ < size_ && (nodes_[open_] & closed) != 0) ++open_;
    return node;
  }

 private:
  static constexpr Node closed = Node{1} << 31U;

  AlignedVector<float> distances_;
  AlignedVector<Node> nodes_;
  std::size_t width_ = 0;
  std::size_t followed_ = 0;
  std::size_t size_ = 0;
  std::size_t open_ = 0;
  float bound_ = infinity;
};

}  // namespace slant::search::detail
