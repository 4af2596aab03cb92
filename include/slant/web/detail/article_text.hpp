#pragma once

// Chooses the article's lines within its element, and joins them.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "slant/web/detail/article_body.hpp"

namespace slant::web::detail {

[[nodiscard]] inline std::vector<const Passage*> article_passages(const Outline& outline, const Body& body,
                                                                  const Passage* headline) {
  std::vector<const Passage*> kept;
  for (const Passage& passage : outline.passages(*body.container)) {
    if (&passage == headline || body.role(passage.holder()) > Role::body) continue;
    if (passage.link_share > 0.7F) continue;
    kept.push_back(&passage);
  }
  return kept;
}

[[nodiscard]] inline std::string joined_text(std::span<const Passage* const> passages, const Body& /*body*/) {
  std::string text;
  for (const Passage* passage : passages) text.append(text.empty() ? "" : "\n\n").append(passage->text);
  return text;
}

}  // namespace slant::web::detail
