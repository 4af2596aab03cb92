#pragma once

// A warp searches an HNSW graph for one query, step for step as search/detail/walk.hpp and ranking.hpp do.

#include <cstddef>
#include <cstdint>

#include "slant/cuda/search/beam.cuh"
#include "slant/cuda/search/probe.cuh"
#include "slant/search/detail/items.hpp"

namespace slant::cuda::knn {

inline constexpr Node no_node = search::detail::Items::none;

/// The tables of `search::detail::Graph` and `Items`.
struct Graph {
  const Node *base, *upper;
  const std::size_t* first_upper_list;
  const float* crowded_beyond;
  const std::uint32_t *first_item, *next_item;
  unsigned size, degree, top_level;
  Node entry;

  [[nodiscard]] __device__ unsigned capacity(unsigned level) const { return level == 0 ? 2 * degree : degree; }

  /// This lane's link among those from `first` on, or `no_node`.
  [[nodiscard]] __device__ Node link(Node node, unsigned level, unsigned first) const {
    const Node* list = level == 0 ? base + std::size_t{node} * (capacity(0) + 1)
                                  : upper + (first_upper_list[node] + level - 1) * (capacity(1) + 1);
    const unsigned slot = first + lane();
    const Node target = slot < capacity(level) ? __ldg(list + 1 + slot) : no_node;
    return slot < __ldg(list) ? target : no_node;
  }
};

struct GraphSearch {
  Formula formula;
  Graph graph;
  Space nodes, queries;
  unsigned k;
  unsigned width;         ///< Of the beam; 0 to scan every node instead.
  unsigned recent_nodes;  ///< A power of two.
  Key* out;               ///< For each query, k distances and items.

  [[nodiscard]] std::size_t shared_bytes() const {
    return nodes.code_size * sizeof(int4) + (warp_size + 2 * width + k) * sizeof(Key) +
           (warp_size + recent_nodes) * sizeof(Node);
  }
};

template <unsigned team, unsigned depth>
class Walk {
 public:
  __device__ explicit Walk(const GraphSearch& search)
      : search_(search),
        incoming_(reinterpret_cast<Key*>(shared_memory<int4>() + search.nodes.code_size)),
        beams_(incoming_ + warp_size),
        recent_(reinterpret_cast<Node*>(beams_ + std::size_t{2} * search.width + search.k) + warp_size),
        probe_(search.formula, search.nodes, search.queries, blockIdx.x, shared_memory<int4>(), recent_ - warp_size),
        beam_(beams_, search.width, incoming_),
        crowd_(beams_ + search.width, search.width, incoming_) {}

  __device__ __forceinline__ void run() {
    const unsigned k = search_.k, width = search_.width;
    Key* keys = beams_ + std::size_t{2} * width;
    Beam nearest(keys, k, incoming_);
    if (width > 0) {
      explore(descend());
      const float bound = beam_.bound();
      for (unsigned first = 0; first < 2 * width; first += warp_size) {
        const unsigned i = first + lane();
        const Key key = i < 2 * width ? beams_[i] : no_key;
        const Node node = Beam::entry_of(key);
        const bool found = key != no_key && (i < width || distance_of(key) < bound);
        rank(found && probe_.lower_bound(node, distance_of(key)) <= nearest.bound(), node, nearest);
      }
    }
    if (!nearest.full())
      for (Node first = 0; first < search_.graph.size; first += warp_size)
        rank(first + lane() < search_.graph.size, first + lane(), nearest);
    for (unsigned i = lane(); i < k; i += warp_size)
      search_.out[std::size_t{blockIdx.x} * k + i] = make_key(distance_of(keys[i]), Beam::entry_of(keys[i]));
  }

 private:
  [[nodiscard]] __device__ __forceinline__ Node descend() const {
    const Graph& graph = search_.graph;
    Node best = graph.entry;
    float nearest = probe_.measure(lane() == 0, best, infinity);
    nearest = __shfl_sync(whole_warp, nearest, 0);
    for (unsigned level = graph.top_level; level > 0;) {
      const Node from = best;
      for (unsigned first = 0; first < graph.degree; first += warp_size) {
        const Node node = graph.link(from, level, first);
        const float distance = probe_.measure(node != no_node, node, nearest);
        const std::uint32_t bits = ordered_bits(node != no_node ? distance : infinity);
        const std::uint32_t least = __reduce_min_sync(whole_warp, bits);
        if (least >= ordered_bits(nearest)) continue;
        nearest = distance_of(Key{least} << 32U);
        best = __reduce_min_sync(whole_warp, bits == least ? node : no_node);
      }
      if (best == from) --level;
    }
    return best;
  }

  /// Each round asks memory for the next node's links, then measures those of the round before.
  __device__ __forceinline__ void explore(Node start) {
    const Graph& graph = search_.graph;
    for (unsigned i = lane(); i < search_.recent_nodes; i += warp_size) recent_[i] = no_node;
    __syncwarp();
    Node pending = unmet(lane() == 0 ? start : no_node), from = 0;
    unsigned slot = graph.capacity(0), restarts = 0;
    for (;;) {
      Node next = no_node;
      if (slot >= graph.capacity(0) && close_nearest(from)) slot = 0;
      if (slot < graph.capacity(0)) {
        next = graph.link(from, 0, slot);
        slot += warp_size;
      } else if (!__any_sync(whole_warp, pending != no_node)) {
        if (beam_.full() || restarts >= search_.width) return;
        // Evenly spaced nodes are a way out of a crowd whose links all lead inwards.
        const std::size_t i = restarts + lane();
        if (i < search_.width) next = static_cast<Node>(graph.size - 1 - i * graph.size / search_.width);
        restarts += warp_size;
      }
      admit(pending);
      pending = unmet(next);
    }
  }

  /// The node, or `no_node` if it was met lately. One that is forgotten is measured again, and the beams know it.
  __device__ Node unmet(Node node) const {
    if (node == no_node) return no_node;
    return atomicExch(&recent_[node & (search_.recent_nodes - 1)], node) == node ? no_node : node;
  }

  __device__ __forceinline__ void admit(Node node) {
    const bool met = node != no_node;
    const float bound = beam_.bound(), crowded_beyond = met ? __ldg(search_.graph.crowded_beyond + node) : 0;
    const float distance = probe_.measure(met, node, bound);
    const bool near = met && distance < bound;
    beam_.insert(near && distance <= crowded_beyond, distance, node);
    crowd_.insert(near && distance > crowded_beyond, distance, node);
  }

  __device__ __forceinline__ bool close_nearest(Node& node) {
    const float open = beam_.open_distance();
    if (crowd_.open_distance() < fminf(open, beam_.bound())) {
      node = crowd_.close_nearest();
      return true;
    }
    if (open == infinity) return false;
    node = beam_.close_nearest();
    return true;
  }

  /// Offers the nodes' items at their exact distances.
  __device__ __forceinline__ void rank(bool wanted, Node node, Beam& nearest) const {
    if (!__any_sync(whole_warp, wanted)) return;
    std::uint32_t item = wanted ? search_.graph.first_item[node] : no_node;
    const float distance = probe_.exact(wanted, node);
    while (__any_sync(whole_warp, item != no_node)) {
      const bool offers = item != no_node;
      nearest.insert(offers, distance, item);
      item = offers && make_key(distance, 2 * item) < nearest[search_.k - 1] ? search_.graph.next_item[item] : no_node;
    }
  }

  const GraphSearch& search_;
  Key *incoming_, *beams_;
  Node* recent_;
  Probe<team, depth> probe_;
  Beam beam_, crowd_;
};

/// A block of one warp for each query.
template <unsigned team, unsigned depth>
__global__ void __launch_bounds__(warp_size, depth <= 4 ? 28 : 16) search_graph(const GraphSearch search) {
  Walk<team, depth>(search).run();
}

}  // namespace slant::cuda::knn
