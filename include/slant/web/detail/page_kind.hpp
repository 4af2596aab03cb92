#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>

#include "slant/web/article.hpp"
#include "slant/web/detail/article_body.hpp"
#include "slant/web/detail/declarations.hpp"

namespace slant::web::detail {

[[nodiscard]] inline PageKind kind_of(const Article& article, const Declarations& /*declared*/,
                                      const Outline& /*outline*/, const Body& /*body*/,
                                      std::span<const Passage* const> /*passages*/) {
  return article.text.empty() ? PageKind::empty : PageKind::article;
}

}  // namespace slant::web::detail
