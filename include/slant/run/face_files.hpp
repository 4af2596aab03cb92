#pragma once

// Where `images faces` puts its pictures, which the report needs to know too.

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "slant/core/error.hpp"

namespace slant::run {

/// All but the first are drawn by the model.
inline constexpr auto face_views =
    std::to_array<std::string_view>({"original", "reconstruction", "far_left", "left", "right", "far_right"});

[[nodiscard]] inline std::string face_file(std::size_t number, std::string_view view) {
  return message("pictures/", number, view == face_views[0] ? "-" : "-synthetic-", view, ".png");
}

}  // namespace slant::run
