#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "slant/web/article.hpp"
#include "slant/web/detail/article_extent.hpp"
#include "slant/web/detail/declarations.hpp"
#include "slant/web/detail/line_cues.hpp"
#include "slant/web/url.hpp"

namespace slant::web::detail {

/// A front page, or one of a tag, category, author or search.
[[nodiscard]] inline bool is_listing_address(std::string_view address) {
  const std::optional<Url> url = Url::parse(address);
  return url &&
         (url->target() == "/" || any_phrase("/tag/|/tags/|/category/|/author/|/search/|/page/",
                                             [&](std::string_view start) { return url->path().starts_with(start); }));
}

[[nodiscard]] inline bool tells_of_failure(std::string_view title) {
  const std::string words = bare_words(title);
  return opens_with(words,
                    "not found|access denied|forbidden|just a moment|attention required|are you a robot|"
                    "service unavailable|bad gateway|too many requests|internal server error|oops") ||
         mentions(words,
                  "page not found|404 not found|403 forbidden|error 404|404 error|page cannot be found|"
                  "page unavailable|503 service|502 bad|500 internal|seite nicht gefunden|page introuvable|"
                  "página no encontrada") ||
         words == "404" || words == "error" || words.starts_with("404 -") || words.starts_with("404:");
}

/// Whether the text is the summaries under headlines that link to other pages.
[[nodiscard]] inline bool is_teasers(const Outline& outline, const Extent& extent,
                                     std::span<const Passage* const> passages, float length) {
  const auto teasers = [&](std::uint32_t begin, std::uint32_t end) {
    return std::ranges::count_if(outline.passages(begin, end),
                                 [](const Passage& p) { return p.link_share > 0.9F && p.length >= 20; });
  };
  if (teasers(0, outline.nodes().front().end) < 3) return false;
  if (length < 80) return true;
  const auto paragraphs = std::ranges::count_if(passages, [](const Passage* p) { return p->prose() > 0; });
  if (length < 400 && paragraphs <= 2) return teasers(extent.begin + 1, extent.text_begin) > 0;
  const auto among = teasers(extent.begin + 1, extent.end);
  return among >= 3 && 3 * among >= 2 * paragraphs && length < 300.F * static_cast<float>(among);
}

[[nodiscard]] inline PageKind kind_of(const Article& article, const Declarations& declared, const Outline& outline,
                                      const Extent& extent, std::span<const Passage* const> passages) {
  const float length = reading_length(article.text);
  if (length < 1000 && (tells_of_failure(article.title) || tells_of_failure(declared.title()))) return PageKind::error;
  if (declared.linked().article_count() == 1 || !declared["article:published_time"].empty())
    return length == 0 ? PageKind::empty : PageKind::article;
  const bool doubted = declared["og:type"] != "article" || length < 80;
  if (doubted && (is_teasers(outline, extent, passages, length) ||
                  (is_listing_address(article.url) && is_teasers(outline, extent, passages, 0))))
    return PageKind::index;
  return length < 80 ? PageKind::empty : PageKind::article;
}

}  // namespace slant::web::detail
