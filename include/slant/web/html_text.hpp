#pragma once

// The text of an element as a browser would lay it out.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "slant/core/ascii.hpp"
#include "slant/text/paragraphs.hpp"
#include "slant/text/utf8.hpp"
#include "slant/web/html_node.hpp"

namespace slant::web {

/// What separates two lines, weakest first.
enum class Gap : std::uint8_t { none, cell, line, paragraph };

[[nodiscard]] constexpr std::string_view spelling(Gap gap) {
  if (gap == Gap::none) return "";
  if (gap == Gap::cell) return " ";
  return gap == Gap::line ? "\n" : "\n\n";
}

[[nodiscard]] inline bool is_quote_mark(UChar32 code) { return text::is_one_of(code, U"\"“”„«»‘‚‹「『"); }

/// Text that no block, cell or `<br>` breaks.
struct Line {
  text::Span span;
  /// The innermost element that holds all of it.
  const Node* holder = nullptr;
  /// Its first link, and the outermost `<blockquote>` around it; either may be null.
  const Node *link = nullptr, *block_quote = nullptr;
  /// The index of its first text node.
  std::uint32_t start = 0;
  std::uint32_t link_bytes = 0;
  Gap gap_before = Gap::none;
};

/// Breaks an element's text into lines, with white space collapsed and `<q>` given its marks.
class Layout {
 public:
  /// `tags`, by node index, overrides the nodes' own.
  explicit Layout(const Node& element, std::span<const Tag> tags = {}) {
    const auto tag_of = [&](const Node& node) { return tags.empty() ? node.tag : tags[node.index]; };
    const Node* open = &element;
    const auto leave_until = [&](std::uint32_t index) {
      for (; open != &element && open->end <= index; open = open->parent()) leave(tag_of(*open));
    };
    if (element.is_text()) add_text(element);
    preformatted_ = element.tag == Tag::preformatted ? 1 : 0;
    const std::span<const Node> nodes = element.descendants();
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const Node& node = nodes[i];
      leave_until(node.index);
      if (node.is_text()) {
        add_text(node);
      } else if (tag_of(node) == Tag::unseen) {
        i += node.descendants().size();
      } else {
        enter(node, tag_of(node));
        open = &node;
      }
    }
    leave_until(element.end);
    end_line(Gap::none);
  }

  [[nodiscard]] std::span<const Line> lines() const { return lines_; }
  [[nodiscard]] std::string_view text(const Line& line) const { return line.span.of(text_); }

 private:
  /// The limit on tags bounds all other lines.
  static constexpr std::size_t most_lines = 1'000'000;

  void enter(const Node& node, Tag tag) {
    if (tag == Tag::link) links_.push_back(node.has_attribute("href") ? &node : nullptr);
    if (tag == Tag::block_quote && (block_quote_ == nullptr || !block_quote_->holds(node))) block_quote_ = &node;
    if (tag == Tag::preformatted) ++preformatted_;
    if (tag == Tag::quote) open_quote(node);
    if (tag == Tag::line_break)
      end_line(text_.size() == line_.span.begin && gap_ >= Gap::line ? Gap::paragraph : Gap::line);
    else if (tag >= Tag::block)
      end_line(tag == Tag::cell ? Gap::cell : Gap::paragraph);
  }

  void leave(Tag tag) {
    if (tag == Tag::link) links_.pop_back();
    if (tag == Tag::preformatted) --preformatted_;
    if (tag == Tag::quote) close_quote();
    if (tag >= Tag::block && tag != Tag::line_break) end_line(tag == Tag::cell ? Gap::cell : Gap::paragraph);
  }

  /// Some pages type the marks too, inside the element or around it, and turn the browser's off.
  void open_quote(const Node& quote) {
    const std::span<const Node> first =
        quote.descendants().first(std::min<std::size_t>(4, quote.end - quote.index - 1));
    const auto words = std::ranges::find_if(first, &Node::is_text);
    const bool marked = (words != first.end() && is_quote_mark(text::character_at(ascii::trim(words->text), 0).code)) ||
                        (first_ != nullptr && is_quote_mark(text::character_before(text_, text_.size()).code));
    const bool inner = quote_ends_.size() % 2 == 1;
    const std::string_view end = inner ? "’" : "”";
    if (!marked) pending_marks_ += inner ? "‘" : "“";
    quote_ends_.push_back(marked ? "" : end);
  }

  void close_quote() {
    const std::string_view mark = quote_ends_.back();
    quote_ends_.pop_back();
    if (!pending_marks_.empty()) {  // It held no text.
      pending_marks_.resize(pending_marks_.size() - std::min(mark.size(), pending_marks_.size()));
    } else if (first_ != nullptr) {
      const bool spaced = text_.ends_with(' ');
      text_.insert(text_.size() - (spaced ? 1 : 0), mark);
    } else if (!lines_.empty()) {
      text_ += mark;
      lines_.back().span.end = line_.span.begin = text_.size();
    }
  }

  void add_text(const Node& node) {
    const auto is_plain = [](char byte) { return static_cast<std::uint8_t>(byte) > ' ' && byte != '\xC2'; };
    const auto is_blank = [](std::string_view text) { return ascii::is_space(text[0]) || text.starts_with("\u00A0"); };
    for (std::string_view rest = node.text; !rest.empty();) {
      std::size_t size = 0;
      // Words with single spaces between them go in at once.
      while (size < rest.size() &&
             (is_plain(rest[size]) || !is_blank(rest.substr(size)) ||
              (size > 0 && rest[size] == ' ' && size + 1 < rest.size() && is_plain(rest[size + 1]))))
        ++size;
      if (size > 0) {
        add_words(node, rest.substr(0, size));
      } else {
        size = ascii::is_space(rest[0]) ? 1 : 2;
        if (preformatted_ > 0 && rest[0] == '\n' && lines_.size() < most_lines)
          enter(node, Tag::line_break);
        else if (first_ != nullptr && text_.back() != ' ')
          text_ += ' ';
      }
      rest.remove_prefix(size);
    }
  }

  void add_words(const Node& node, std::string_view words) {
    if (first_ == nullptr) {
      first_ = &node;
      if (block_quote_ != nullptr && block_quote_->holds(node)) line_.block_quote = block_quote_;
    }
    last_ = &node;
    if (!pending_marks_.empty()) text_ += std::exchange(pending_marks_, {});
    text_ += words;
    if (links_.empty() || links_.back() == nullptr) return;
    if (line_.link == nullptr) line_.link = links_.back();
    line_.link_bytes += words.size() + 1;
  }

  void end_line(Gap gap) {
    if (first_ != nullptr) {
      if (text_.back() == ' ') text_.pop_back();
      line_.span.end = text_.size();
      line_.holder = &common_ancestor(*first_->parent(), *last_);
      line_.start = first_->index;
      line_.link_bytes = std::min<std::uint32_t>(line_.link_bytes, line_.span.size());
      line_.gap_before = lines_.empty() ? Gap::none : gap_;
      lines_.push_back(line_);
      line_ = {.span = {text_.size(), text_.size()}};
      first_ = nullptr;
      gap_ = Gap::none;
    }
    gap_ = std::max(gap_, gap);
  }

  std::string text_;
  std::vector<Line> lines_;
  Line line_;
  const Node *first_ = nullptr, *last_ = nullptr, *block_quote_ = nullptr;
  Gap gap_ = Gap::none;
  std::vector<const Node*> links_;
  std::vector<std::string_view> quote_ends_;
  std::string pending_marks_;
  std::size_t preformatted_ = 0;
};

/// With a blank line between paragraphs.
[[nodiscard]] inline std::string text_of(const Node& node) {
  const Layout layout(node);
  std::string text;
  for (const Line& line : layout.lines()) text.append(spelling(line.gap_before)).append(layout.text(line));
  return text;
}

/// On one line.
[[nodiscard]] inline std::string line_of(const Node& node) {
  const Layout layout(node);
  std::string text;
  for (const Line& line : layout.lines()) text.append(text.empty() ? "" : " ").append(layout.text(line));
  return text;
}

}  // namespace slant::web
