#pragma once

// A page as lines of text, with the measures by which the article is told from the rest.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "slant/text/paragraphs.hpp"
#include "slant/text/utf8.hpp"
#include "slant/web/detail/element_roles.hpp"
#include "slant/web/html.hpp"
#include "slant/web/html_text.hpp"

namespace slant::web::detail {

/// In Latin letters. A character of three bytes, as in Chinese, says about twice as much.
[[nodiscard]] inline float reading_length(std::string_view text) {
  const auto wide = std::ranges::count_if(text, [](char byte) { return static_cast<std::uint8_t>(byte) > 0xE2; });
  return static_cast<float>(text::count_code_points(text) + wide);
}

[[nodiscard]] inline bool ends_sentence(std::string_view line) {
  return text::is_one_of(text::character_before(line, line.size()).code, U".?!…\"”“’'»。！？」।؟");
}

struct Passage {
  const Line* line;
  std::string_view text;
  /// The innermost block element around it.
  const Node* block;
  float length, link_share;

  [[nodiscard]] const Node& holder() const { return *line->holder; }
  /// How much running text it has. Labels and links have none.
  [[nodiscard]] float prose() const {
    if (block->tag == Tag::heading || link_share > 0.7F) return 0;
    const float plain = length * (1 - link_share);
    return ends_sentence(text) ? std::max(0.F, plain - 10) : std::max(0.F, plain - 40) / 2;
  }
};

/// The page must outlive it.
class Outline {
 public:
  explicit Outline(const Page& page)
      : nodes_(page.nodes()), roles_(nodes_.size()), layout_(page.root(), assign_roles()) {
    std::vector<std::uint32_t> blocks(nodes_.size());
    for (const Node& node : nodes_)
      blocks[node.index] = node.tag >= Tag::block ? node.index : blocks[node.parent_index];
    passages_.reserve(layout_.lines().size());
    for (const Line& line : layout_.lines()) {
      const std::string_view text = layout_.text(line);
      passages_.push_back({&line, text, &nodes_[blocks[line.holder->index]], reading_length(text),
                           static_cast<float>(line.link_bytes) / static_cast<float>(text.size())});
    }
  }
  Outline(const Outline&) = delete;
  Outline& operator=(const Outline&) = delete;
  ~Outline() = default;

  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  [[nodiscard]] Role role(const Node& node) const { return roles_[node.index]; }
  [[nodiscard]] std::span<const Passage> passages() const { return passages_; }

  /// Those that start among the nodes [first, end).
  [[nodiscard]] std::span<const Passage> passages(std::uint32_t first, std::uint32_t end) const {
    const auto from = [&](std::uint32_t index) {
      return std::ranges::lower_bound(passages_, index, {}, [](const Passage& passage) { return passage.line->start; });
    };
    return {from(first), from(std::max(first, end))};
  }
  [[nodiscard]] std::span<const Passage> passages(const Node& node) const { return passages(node.index, node.end); }

  /// For each node, the sum of a measure over the passages within it.
  template <class Measure>
  [[nodiscard]] std::vector<float> totals(const Measure& measure) const {
    std::vector<float> sums(nodes_.size());
    for (const Passage& passage : passages_) sums[passage.holder().index] += measure(passage);
    for (std::size_t i = nodes_.size() - 1; i > 0; --i) sums[nodes_[i].parent_index] += sums[i];
    return sums;
  }

 private:
  /// A span of nothing but links, with no comma or word between them, is a menu that opens over the text.
  static bool is_hover_card(const Node& node) {
    std::size_t links = 0;
    for (const Node& child : node.children()) {
      if (child.tag == Tag::link)
        links += child.descendants().empty() || child.descendants().back().text.size() < 20 ? 0 : 1;
      else if (child.tag != Tag::image && !(child.is_text() && ascii::trim(child.text).empty()))
        return false;
    }
    return links >= 3 && node.name == "span";
  }

  /// Returns how each element is to be laid out: a caption stays apart from the text that follows it.
  std::vector<Tag> assign_roles() {
    std::vector<Tag> tags(nodes_.size(), Tag::text);
    for (const Node& node : nodes_) {
      if (node.is_text()) continue;
      const Role role = roles_[node.index] = role_of(node);
      tags[node.index] = node.tag;
      if (node.tag != Tag::phrase && node.tag != Tag::link) continue;
      if (role == Role::hidden || is_hover_card(node)) tags[node.index] = Tag::unseen;
      if (role == Role::caption || node.name == "noscript") tags[node.index] = Tag::block;
      if (node.name == "noscript") roles_[node.index] = Role::media;
    }
    return tags;
  }

  std::span<const Node> nodes_;
  std::vector<Role> roles_;
  Layout layout_;
  std::vector<Passage> passages_;
};

}  // namespace slant::web::detail
