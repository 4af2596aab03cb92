#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "slant/web/detail/article_body.hpp"

namespace slant::web::detail {

/// Where the article lies among the page's nodes.
struct Extent {
  /// Its headline or else the start of its element, its first line of text, and the end of its element.
  std::uint32_t begin = 0, text_begin = 0, end = 0;
  /// The innermost element that holds headline and text.
  const Node* frame;

  Extent(const Body& body, const Passage* headline, std::span<const Passage* const> passages) : frame(body.container) {
    if (passages.empty()) return;
    text_begin = passages.front()->line->start;
    begin = body.container->index;
    end = body.container->end;
    if (headline == nullptr || headline->line->start > text_begin) return;
    begin = headline->line->start;
    frame = &common_ancestor(*body.container, headline->holder());
  }
};

}  // namespace slant::web::detail
