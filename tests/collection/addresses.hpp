#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "slant/web/url.hpp"

namespace slant::web {

inline Url address(const std::string& text) {
  const std::optional<Url> url = Url::parse(text);
  if (!url) throw std::invalid_argument(text);
  return *url;
}

}  // namespace slant::web
