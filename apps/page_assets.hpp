#pragma once

// The files under pages/, which cmake/embed_pages.cmake compiles in.

#include <optional>
#include <string_view>

namespace slant::app {

/// A folder's files of each kind, joined in the order of their names.
struct PageAssets {
  std::string_view style, script;
};

[[nodiscard]] std::string_view page_template();
[[nodiscard]] std::optional<PageAssets> page_assets(std::string_view page);

}  // namespace slant::app
