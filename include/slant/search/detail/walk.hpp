#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "slant/search/detail/beam.hpp"
#include "slant/search/detail/graph.hpp"
#include "slant/search/detail/route.hpp"

namespace slant::search::detail {

/// The nodes that a walk has met: a bit for each, small enough to stay in cache, and a trail for clearing them.
class Visited {
 public:
  void reset(std::size_t nodes) {
    if (count_ > bits_.size() / 4) {
      std::ranges::fill(bits_, 0);
    } else {
      for (const Node node : since(0)) bits_[node / 64] = 0;
    }
    bits_.resize(divide_up(nodes, 64));
    count_ = 0;
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::span<const Node> since(std::size_t mark) const { return {trail_.data() + mark, count_ - mark}; }

  /// Puts the nodes that are new on the trail.
  void visit(std::span<const Node> nodes) {
    if (trail_.size() < count_ + nodes.size()) trail_.resize(2 * (count_ + nodes.size()));
    std::uint64_t* bits = bits_.data();
    Node* end = trail_.data() + count_;
    for (const Node& slot : nodes) {
      const Node node = peek(slot);
      const std::uint64_t word = bits[node / 64];
      bits[node / 64] = word | (std::uint64_t{1} << (node % 64));
      *end = node;
      end += (~word >> (node % 64)) & 1U;
    }
    count_ = static_cast<std::size_t>(end - trail_.data());
  }

 private:
  std::vector<std::uint64_t> bits_;
  std::vector<Node> trail_;
  std::size_t count_ = 0;
};

/// One thread's memory for walks.
struct WalkScratch {
  Visited visited;
  Beam beam;
  Beam crowd;
  std::vector<Candidate> detours;
  std::vector<float> distances;
  std::vector<Candidate> near;
  std::vector<Node> nodes;
  std::vector<Candidate> found;
};

struct Exploration {
  std::size_t level = 0;
  std::size_t width = 0;
  std::size_t followed = std::numeric_limits<std::size_t>::max();
  std::size_t restart_below = 0;  ///< Nodes below this may restart a walk that ends with room in its beam.
  std::size_t budget = std::numeric_limits<std::size_t>::max();  ///< Give up after meeting this many nodes.
};

/// Best-first search of one level (Malkov and Yashunin's algorithm 2). Near copies would fill the beam and end the
/// search early, so nodes that look crowded from the probe get a second beam, and take no room in the first.
template <class Space>
class Walk {
 public:
  Walk(const Graph& graph, const Space& space, Space::Probe probe, WalkScratch& scratch)
      : graph_(graph), space_(space), probe_(probe), scratch_(scratch) {}

  /// Goes greedily down from `node`, to where a search of `level` starts.
  [[nodiscard]] Route descend(Node node, std::size_t level) {
    Route route;
    Candidate best{infinity, node};
    scratch_.visited.reset(graph_.size());
    scratch_.visited.visit({&node, 1});
    std::size_t measured = 0;
    for (std::size_t at = graph_.level(node); at > level;) {
      const Node from = best.node;
      scratch_.visited.visit(graph_.links(from, at));
      const auto fresh = scratch_.visited.since(measured);
      measured += fresh.size();
      for (const Node next : fresh) space_.prefetch_measure(next);
      const float* distances = measure(fresh, best.distance);
      for (std::size_t i = 0; i < fresh.size(); ++i)
        if (distances[i] < best.distance) best = {distances[i], fresh[i]};
      if (best.node != from) continue;
      const std::size_t levels_left = --at - level;
      if (levels_left < route.stops.size()) route.stops[route.stops.size() - 1 - levels_left] = from;
    }
    route.stops.back() = best.node;
    return route;
  }

  /// The nearest nodes that `wanted` accepts, in order; none if the budget ran out.
  template <class Wanted>
  [[nodiscard]] std::span<const Candidate> explore(Node start, const Exploration& plan, const Wanted& wanted) {
    scratch_.visited.reset(graph_.size());
    scratch_.beam.reset(plan.width, plan.followed);
    scratch_.crowd.reset(plan.width, plan.followed);
    scratch_.detours.clear();
    follow({&start, 1}, plan, wanted);
    if (!scratch_.beam.full()) follow(spread_nodes(plan), plan, wanted);
    return scratch_.visited.count() > plan.budget ? std::span<const Candidate>{} : merge_beams();
  }

 private:
  static constexpr auto farther = [](const Candidate& a, const Candidate& b) { return b < a; };

  const float* measure(std::span<const Node> nodes, float bound) {
    if (scratch_.distances.size() < round_up(nodes.size(), 4)) {
      scratch_.distances.resize(4 * nodes.size());
      scratch_.near.resize(4 * nodes.size());
    }
    space_.measure(probe_, nodes, bound, scratch_.distances.data());
    return scratch_.distances.data();
  }

  /// Each round asks memory for the next node's neighbours, then measures those asked for in the round before.
  template <class Wanted>
  void follow(std::span<const Node> starts, const Exploration& plan, const Wanted& wanted) {
    Visited& visited = scratch_.visited;
    std::size_t measured = visited.count();
    visited.visit(starts);
    while (visited.count() <= plan.budget) {
      const std::size_t asked = visited.count();
      Node node = 0;
      if (close_nearest(node)) {
        visited.visit(graph_.links(node, plan.level));
        for (const Node next : visited.since(asked)) space_.prefetch_measure(next);
      } else if (measured == asked) {
        return;
      }
      admit(visited.since(measured).first(asked - measured), plan.level, wanted);
      measured = asked;
    }
  }

  template <class Wanted>
  void admit(std::span<const Node> nodes, std::size_t level, const Wanted& wanted) {
    const float bound = scratch_.beam.bound();
    const float* distances = measure(nodes, bound);
    Candidate* end = scratch_.near.data();
    for (std::size_t i = 0; i < nodes.size(); ++i) {  // Without a branch, which would often be mispredicted.
      *end = {distances[i], nodes[i]};
      end += distances[i] < bound ? 1 : 0;
    }
    for (const Candidate met : std::span(scratch_.near.data(), end)) {
      if (met.distance >= scratch_.beam.bound()) continue;
      graph_.prefetch_links(met.node, level);
      if (!wanted(met.node)) {
        scratch_.detours.push_back(met);
        std::ranges::push_heap(scratch_.detours, farther);
      } else if (met.distance <= graph_.crowded_beyond(met.node)) {
        scratch_.beam.insert(met);
      } else if (met.distance < scratch_.crowd.bound()) {
        scratch_.crowd.insert(met);
      }
    }
  }

  /// Takes the nearest node whose links are still worth following.
  bool close_nearest(Node& node) {
    Beam &beam = scratch_.beam, &crowd = scratch_.crowd;
    std::vector<Candidate>& detours = scratch_.detours;
    const float detour = detours.empty() ? infinity : detours.front().distance;
    const float aside = std::min(crowd.open_distance(), detour);
    if (aside >= std::min(beam.open_distance(), beam.bound())) {
      if (beam.open_distance() == infinity) return false;
      node = beam.close_nearest();
    } else if (aside < detour) {
      node = crowd.close_nearest();
    } else {
      std::ranges::pop_heap(detours, farther);
      node = detours.back().node;
      detours.pop_back();
    }
    return true;
  }

  /// Evenly spaced nodes, from the newest back: a way out of a crowd whose links all lead inwards.
  std::span<const Node> spread_nodes(const Exploration& plan) {
    std::vector<Node>& nodes = scratch_.nodes;
    nodes.resize(std::min(plan.width, plan.restart_below));
    for (std::size_t i = 0; i < nodes.size(); ++i)
      nodes[i] = static_cast<Node>(plan.restart_below - 1 - i * plan.restart_below / nodes.size());
    return nodes;
  }

  std::span<const Candidate> merge_beams() {
    const Beam &beam = scratch_.beam, &crowd = scratch_.crowd;
    std::vector<Candidate>& found = scratch_.found;
    found.clear();
    std::size_t taken = 0;
    const auto take_crowd_below = [&](float distance) {
      while (taken < crowd.size() && crowd[taken].distance < distance) found.push_back(crowd[taken++]);
    };
    for (std::size_t i = 0; i < beam.size(); ++i) {
      take_crowd_below(beam[i].distance);
      found.push_back(beam[i]);
    }
    take_crowd_below(beam.bound());
    return found;
  }

  const Graph& graph_;
  const Space& space_;
  Space::Probe probe_;
  WalkScratch& scratch_;
};

}  // namespace slant::search::detail
