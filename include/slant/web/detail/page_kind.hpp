#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "slant/web/article.hpp"
#include "slant/web/detail/article_extent.hpp"
#include "slant/web/detail/declarations.hpp"
#include "slant/web/detail/line_cues.hpp"
#include "slant/web/url.hpp"

namespace slant::web::detail {

/// A front page, or one of a tag, category or author.
[[nodiscard]] inline bool is_listing_address(std::string_view address) {
  const std::optional<Url> url = Url::parse(address);
  if (!url) return false;
  const std::string_view path = url->path().substr(0, url->path().find_last_not_of('/') + 1);
  const std::string_view folder = path.substr(0, path.rfind('/'));
  return url->target() == "/" ||
         any_phrase("/tag|/tags|/category|/author|/page", [&](std::string_view name) { return folder == name; });
}

/// A headline may open as an error does, so on a page that declares an article those words must be the whole title.
[[nodiscard]] inline bool tells_of_failure(std::string_view title, bool declares_article) {
  const std::string words = bare_words(title);
  return any_phrase(
             "not found|access denied|forbidden|just a moment|attention required|are you a robot|"
             "service unavailable|bad gateway|too many requests|internal server error|oops",
             [&](std::string_view phrase) { return declares_article ? words == phrase : opens_with(words, phrase); }) ||
         mentions(words,
                  "page not found|404 not found|403 forbidden|error 404|404 error|page cannot be found|"
                  "page unavailable|503 service|502 bad|500 internal|seite nicht gefunden|page introuvable|"
                  "página no encontrada|t find that page|t find the page") ||
         words == "404" || words == "error" || words.starts_with("404 -") || words.starts_with("404:");
}

/// A headline that links to its story.
[[nodiscard]] inline bool is_teaser(const Passage& passage) {
  return passage.link_share > 0.9F && passage.length >= 20;
}

/// Whether most of the text is summaries, each under a teaser.
[[nodiscard]] inline bool is_summaries(const Outline& outline, const Extent& extent,
                                       std::span<const Passage* const> passages) {
  std::size_t paragraphs = 0, summaries = 0, under_headings = 0;
  std::uint32_t previous = extent.begin;
  for (const Passage* passage : passages) {
    if (passage->prose() == 0) continue;
    const auto before = outline.passages(std::exchange(previous, passage->line->start) + 1, passage->line->start);
    const auto teaser = std::ranges::find_if(before, is_teaser);
    ++paragraphs;
    if (teaser == before.end() || passage->length > 400) continue;
    ++summaries;
    under_headings += teaser->block->tag == Tag::heading ? 1 : 0;
  }
  return 4 * summaries >= 3 * paragraphs && (under_headings > 0 || summaries >= 4);
}

/// To lose an article is worse than to keep a listing, so a doubtful page is an article.
[[nodiscard]] inline PageKind kind_of(const Article& article, const Declarations& declared, const Outline& outline,
                                      const Extent& extent, const Passage* headline,
                                      std::span<const Passage* const> passages) {
  const float length = reading_length(article.text);
  const bool declares_article = declared.linked().article_count() == 1 || !declared["article:published_time"].empty();
  for (const std::string_view title : {std::string_view(article.title), std::string_view(declared.title()),
                                       headline != nullptr ? headline->text : std::string_view()})
    if (length < 1000 && tells_of_failure(title, declares_article)) return PageKind::error;
  if (declares_article) return length == 0 ? PageKind::empty : PageKind::article;
  const bool links = std::ranges::count_if(outline.passages(), is_teaser) >= 3;
  const bool is_brief = headline != nullptr && length > 0 && extent.frame->name == "article" && !links;
  if (length < 80 && !is_brief) return links ? PageKind::index : PageKind::empty;
  if (!links || declared["og:type"] == "article") return PageKind::article;
  const bool listing = length < 1500 && is_listing_address(article.url);
  return listing || is_summaries(outline, extent, passages) ? PageKind::index : PageKind::article;
}

}  // namespace slant::web::detail
