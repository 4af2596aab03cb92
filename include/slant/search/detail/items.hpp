#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "slant/core/binary.hpp"
#include "slant/core/hash.hpp"
#include "slant/search/detail/beam.hpp"

namespace slant::search::detail {

/// What callers added, in their order. Exact copies share a node, so that they cost the graph nothing.
class Items {
 public:
  using Item = std::uint32_t;
  static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

  [[nodiscard]] std::size_t size() const { return ids_.size(); }
  [[nodiscard]] Id id(std::size_t item) const { return ids_[item]; }
  /// A node's items, oldest first, end at `none`.
  [[nodiscard]] Item first(Node node) const { return first_[node]; }
  [[gnu::always_inline]] void prefetch(Node node) const { __builtin_prefetch(&first_[node]); }
  [[nodiscard]] Item next(Item item) const { return next_[item]; }

  [[nodiscard]] std::span<const Id> ids() const { return ids_; }
  [[nodiscard]] std::span<const Item> firsts() const { return first_; }
  [[nodiscard]] std::span<const Item> nexts() const { return next_; }

  void append(Id id, Node node, std::size_t node_count) {
    const auto item = static_cast<Item>(size());
    first_.resize(node_count, none);
    last_.resize(node_count, none);
    ids_.push_back(id);
    next_.push_back(none);
    (last_[node] == none ? first_[node] : next_[last_[node]]) = item;
    last_[node] = item;
  }

  void save(BinaryWriter& out) const {
    std::vector<Node> nodes(size());
    for (Node node = 0; node < first_.size(); ++node)
      for (Item item = first(node); item != none; item = next(item)) nodes[item] = node;
    out.array(ids_);
    out.array(nodes);
  }

  [[nodiscard]] static Items load(BinaryReader& in, std::size_t node_count) {
    const auto ids = in.array<std::vector<Id>>();
    const auto nodes = in.array<std::vector<Node>>();
    in.expect(ids.size() == nodes.size() && ids.size() >= node_count && ids.size() < none, "wrong number of ids");
    Items items;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      in.expect(nodes[i] < node_count, "an id has no vector");
      items.append(ids[i], nodes[i], node_count);
    }
    return items;
  }

 private:
  std::vector<Id> ids_;
  std::vector<Item> next_;
  std::vector<Item> first_;
  std::vector<Item> last_;
};

/// Finds the node that holds given values: a hash table with open addressing.
class CopyFinder {
 public:
  /// Makes room for `extra` more nodes.
  template <class Space>
  void reserve(const Space& space, std::size_t extra) {
    if (2 * (space.size() + extra) <= slots_.size()) return;
    slots_.assign(std::bit_ceil(2 * (space.size() + extra)), Slot{});
    for (Node node = 0; node < space.size(); ++node) find(space, space.row(node)).node = node;
  }

  /// The node with these values, which is appended to the space if there is none.
  template <class Space, class T>
  Node intern(Space& space, std::span<const T> prepared) {
    Slot& slot = find(space, prepared);
    if (slot.node == Items::none) {
      space.append(prepared);
      slot.node = static_cast<Node>(space.size() - 1);
    }
    return slot.node;
  }

 private:
  struct Slot {
    Node node = Items::none;
    std::uint32_t tag = 0;
  };

  template <class Space, class T>
  Slot& find(const Space& space, std::span<const T> values) {
    const std::uint64_t hash = hash_bytes(std::as_bytes(values));
    const auto tag = static_cast<std::uint32_t>(hash >> 32U);
    for (std::size_t place = hash;; ++place) {
      Slot& slot = slots_[place & (slots_.size() - 1)];
      if (slot.node == Items::none) slot.tag = tag;
      if (slot.tag == tag && (slot.node == Items::none || std::ranges::equal(space.row(slot.node), values)))
        return slot;
    }
  }

  std::vector<Slot> slots_;
};

}  // namespace slant::search::detail
