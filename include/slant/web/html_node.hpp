#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "slant/web/detail/keywords.hpp"

namespace slant::web {

/// The elements that reading a page has to tell apart. Those from `block` on break the line.
enum class Tag : std::uint8_t {
  phrase,  ///< Any element that is not named here.
  text,
  link,
  quote,
  image,
  unseen,  ///< Holds nothing that a reader takes for text.
  block,
  paragraph,
  heading,
  item,
  block_quote,
  preformatted,
  cell,
  line_break
};

struct Attribute {
  std::string_view name, value;
};

/// An element or a run of text. A page's nodes lie in one array, in document order, so a copy of one cannot be walked.
struct Node {
  /// In lower case; empty for text.
  std::string_view name{};
  /// Of a text node, with character references replaced.
  std::string_view text{};
  std::span<const Attribute> attributes{};
  /// The places in the array of this node, of its parent, and of the first node that is not within it.
  std::uint32_t index = 0, parent_index = 0, end = 0;
  Tag tag = Tag::text;

  [[nodiscard]] bool is_text() const { return tag == Tag::text; }

  [[nodiscard]] bool has_attribute(std::string_view wanted) const {
    return std::ranges::find(attributes, wanted, &Attribute::name) != attributes.end();
  }
  /// Empty if there is none.
  [[nodiscard]] std::string_view attribute(std::string_view wanted) const {
    const auto found = std::ranges::find(attributes, wanted, &Attribute::name);
    return found == attributes.end() ? std::string_view() : found->value;
  }
  [[nodiscard]] bool has_class(std::string_view wanted) const { return detail::has_token(attribute("class"), wanted); }

  /// Null for the root.
  [[nodiscard]] const Node* parent() const { return index == 0 ? nullptr : this - (index - parent_index); }
  /// Whether the other is this node or lies within it.
  [[nodiscard]] bool holds(const Node& other) const { return other.index >= index && other.index < end; }
  [[nodiscard]] std::span<const Node> descendants() const { return {this + 1, end - index - 1}; }

  /// The first descendant of this name, or null.
  [[nodiscard]] const Node* find(std::string_view wanted) const {
    const auto found = std::ranges::find(descendants(), wanted, &Node::name);
    return found == descendants().end() ? nullptr : &*found;
  }

  struct Children {
    struct Iterator {
      const Node* node;
      const Node& operator*() const { return *node; }
      void operator++() { node += node->end - node->index; }
      bool operator==(const Iterator&) const = default;
    };
    const Node* parent;
    [[nodiscard]] Iterator begin() const { return {parent + 1}; }
    [[nodiscard]] Iterator end() const { return {parent + (parent->end - parent->index)}; }
  };
  /// For a range-based `for`.
  [[nodiscard]] Children children() const { return {this}; }
};

/// The innermost node that holds both.
[[nodiscard]] inline const Node& common_ancestor(const Node& one, const Node& other) {
  const Node* ancestor = &one;
  while (!ancestor->holds(other)) ancestor = ancestor->parent();
  return *ancestor;
}

}  // namespace slant::web
