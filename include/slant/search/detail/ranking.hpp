#pragma once

#include <cstddef>
#include <span>

#include "slant/search/detail/items.hpp"
#include "slant/search/neighbors.hpp"

namespace slant::search::detail {

/// Turns nodes into the k nearest items that a filter keeps, by exact distance. Ties go to the item added first.
template <class Space, class Keep>
class Ranking {
 public:
  Ranking(const Space& space, const Items& items, Space::Probe probe, const Keep& keep, Nearest& nearest)
      : space_(space), items_(items), probe_(probe), keep_(keep), nearest_(nearest) {}

  [[nodiscard]] bool wanted(Node node) const {
    if constexpr (!std::same_as<Keep, KeepAll>)
      for (auto item = items_.first(node); item != Items::none; item = items_.next(item))
        if (keep_(items_.id(item))) return true;
    return std::same_as<Keep, KeepAll>;
  }

  /// Ranks what a walk found, skipping nodes that the error of their codes cannot bring among the k nearest.
  /// The distances of the first `measured` are exact already.
  void rank(std::span<const Candidate> found, std::size_t k, std::size_t measured) {
    constexpr std::size_t ahead = 2;
    const auto may_enter = [&](std::size_t i) {
      return i < found.size() && space_.lower_bound(probe_, found[i]) <= nearest_.bound();
    };
    nearest_.reset(k);
    for (std::size_t i = measured; i-- > 0;) offer(found[i].node, found[i].distance);  // A heap takes these fastest.
    found = found.subspan(measured);
    for (std::size_t i = 0; i < found.size() + ahead; ++i) {
      if (may_enter(i)) {
        space_.prefetch_exact(found[i].node);
        items_.prefetch(found[i].node);
      }
      if (i >= ahead && may_enter(i - ahead)) offer(found[i - ahead].node);
    }
  }

  void rank_all(std::size_t k) {
    nearest_.reset(k);
    const std::size_t count = space_.size();
    for (Node node = 0; node < count; ++node)
      if (wanted(node)) offer(node);
  }

  [[nodiscard]] std::span<const Neighbor> result() {
    const auto neighbors = nearest_.sorted();
    for (Neighbor& neighbor : neighbors) neighbor.id = items_.id(neighbor.id);
    return neighbors;
  }

 private:
  void offer(Node node) { offer(node, space_.exact(probe_, node)); }
  void offer(Node node, float distance) {
    for (auto item = items_.first(node); item != Items::none; item = items_.next(item))
      if (keep_(items_.id(item)) && !nearest_.offer({item, distance})) return;
  }

  const Space& space_;
  const Items& items_;
  Space::Probe probe_;
  const Keep& keep_;
  Nearest& nearest_;
};

}  // namespace slant::search::detail
