#pragma once

// Chooses the article's lines within its element, and joins them.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "slant/web/detail/article_body.hpp"
#include "slant/web/detail/line_cues.hpp"

namespace slant::web::detail {

class LineChooser {
 public:
  /// `outlet` is the site's domain, if that is known.
  LineChooser(const Outline& outline, const Body& body, const Passage* headline, std::string_view outlet)
      : outline_(&outline), body_(&body), headline_(headline), outlet_(outlet) {}

  [[nodiscard]] std::vector<const Passage*> choose() const {
    std::span<const Passage> all = outline_->passages(*body_->container);
    const auto first_prose = std::ranges::find_if(all, [&](const Passage& p) { return is_own(p) && p.prose() > 60; });
    if (headline_ != nullptr && headline_ >= all.data() && headline_ < std::to_address(first_prose))
      all = all.subspan(headline_ + 1 - all.data());
    std::vector<const Passage*> kept;
    for (const Passage& passage : all) {
      if (!is_own(passage) || is_page_label(passage) || is_appeal(passage)) continue;
      if (!is_pointer(passage))
        kept.push_back(&passage);
      else if (!kept.empty() && kept.back() + 1 == &passage && introduces_links(*kept.back()))
        kept.pop_back();
    }
    trim(kept);
    return kept;
  }

 private:
  [[nodiscard]] bool is_own(const Passage& passage) const {
    return &passage != headline_ && body_->role(passage.holder()) <= Role::body;
  }

  /// Whether the line only sends the reader to another page of the site. A link to another site is a source.
  [[nodiscard]] bool is_pointer(const Passage& passage) const {
    if (passage.link_share < 0.5F || passage.line->link == nullptr) return false;
    const std::string_view href = passage.line->link->attribute("href").substr(0, 300);
    const bool outward = !outlet_.empty() && href.starts_with("http") && href.find(outlet_) == std::string_view::npos;
    if (has_label(passage) && !outward) return true;
    if (passage.link_share < 0.75F || (passage.text.ends_with('.') && passage.link_share < 1)) return false;
    return (!outward || passage.length <= 15) && !passage.text.starts_with("http");
  }

  /// Bylines before the text, and headings, labels and italic notes with links after it, belong to the page.
  static void trim(std::vector<const Passage*>& kept) {
    const auto is_prose = [](const Passage* passage) { return passage->prose() > 0; };
    if (std::ranges::none_of(kept, is_prose)) return;
    const auto is_loose_end = [](const Passage& last) {
      const bool italic = last.holder().name == "em" || last.holder().name == "i";
      if (italic && last.link_share > 0 && last.length < 300 && last.line->block_quote == nullptr) return true;
      if (last.block->tag == Tag::heading || last.text.ends_with(':')) return last.prose() < 30;
      return last.prose() == 0 && !ends_sentence(last.text) && last.block->tag == Tag::block &&
             last.line->gap_before != Gap::line;
    };
    while (kept.size() > 1 && is_loose_end(*kept.back())) kept.pop_back();
    const auto text =
        std::ranges::find_if(kept, [](const Passage* p) { return p->prose() > 0 && ends_sentence(p->text); });
    const auto head_end = kept.begin() + std::min<std::ptrdiff_t>(text - kept.begin(), text == kept.end() ? 0 : 6);
    kept.erase(std::remove_if(kept.begin(), head_end, [](const Passage* p) { return is_byline(*p); }), head_end);
  }

  const Outline* outline_;
  const Body* body_;
  const Passage* headline_;
  std::string_view outlet_;
};

/// Whether a line of a `<blockquote>` is quoted words that lack their marks, as its attribution is not.
[[nodiscard]] inline bool needs_quote_marks(const Passage& passage) {
  const UChar32 first = text::character_at(passage.text, 0).code;
  const UChar32 last = text::character_before(passage.text, passage.text.size()).code;
  const bool attribution = text::is_one_of(first, U"—–―-") || passage.holder().name == "cite";
  const bool marked = is_quote_mark(first) || (is_quote_mark(last) && passage.line->gap_before == Gap::line);
  return !attribution && !marked;
}

/// A block quotation gets quote marks, paragraph by paragraph, so that the text alone shows what is quoted.
[[nodiscard]] inline std::string joined_text(std::span<const Passage* const> passages, const Body& body) {
  std::string text;
  bool open = false;
  const Passage* previous = nullptr;
  for (const Passage* passage : passages) {
    Gap gap = Gap::none;
    for (const Passage* between = passage; previous != nullptr && between > previous; --between)
      gap = std::max(gap, between->line->gap_before);
    const Node* quote = passage->line->block_quote;
    const bool quoted = quote != nullptr && !quote->holds(*body.container) && needs_quote_marks(*passage);
    if (open && (gap == Gap::paragraph || !quoted)) text += "”";
    text += spelling(gap);
    if (quoted && (gap == Gap::paragraph || !open)) text += "“";
    open = quoted;
    text += passage->text;
    previous = passage;
  }
  return open ? text + "”" : text;
}

/// JSON-LD's `articleBody`, which may be plain text or HTML.
[[nodiscard]] inline std::string stated_text(std::string_view stated) {
  std::string markup;
  for (const char c : stated) c == '\n' ? markup += "<p>" : markup += c;
  return text_of(Page(markup).root());
}

}  // namespace slant::web::detail
