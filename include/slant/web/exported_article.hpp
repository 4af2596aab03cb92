#pragma once

#include <string>

#include "slant/web/article.hpp"

namespace slant::web {

/// One document of a news database's export. Its outlet is the name of the source.
struct ExportedArticle {
  Article article{};
  /// The database's own, if it gives one.
  std::string id{};
  /// Why it cannot be used; empty if it can.
  std::string problem{};
};

}  // namespace slant::web
