#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "slant/core/picture.hpp"

namespace slant::images {

namespace detail {

inline constexpr auto synthetic_word = std::to_array<std::string_view>({
    " #### #   # #   # ##### #   # ##### ##### ###  ####",
    "#     #   # ##  #   #   #   # #       #    #  #    ",
    "#      # #  ##  #   #   #   # #       #    #  #    ",
    " ###    #   # # #   #   ##### ####    #    #  #    ",
    "    #   #   #  ##   #   #   # #       #    #  #    ",
    "    #   #   #  ##   #   #   # #       #    #  #    ",
    "####    #   #   #   #   #   # #####   #   ###  ####",
});

}  // namespace detail

/// Writes SYNTHETIC on a yellow band over the top of a face, and again more faintly across its middle, where a crop
/// that keeps the eyes and the mouth cannot lose it.
inline void mark_synthetic(Picture& face) {
  using detail::synthetic_word;
  using Colour = std::array<double, 3>;
  const std::size_t letters = synthetic_word[0].size(), lines = synthetic_word.size(), dot = face.width / (letters + 2);
  require_picture_size(face.width, face.height, face.rgb.size());
  require(dot > 0 && face.height >= face.width, "a face of ", face.width, " x ", face.height, " cannot be marked");
  const auto paint = [&](std::size_t x, std::size_t y, const Colour& colour, double opacity) {
    for (std::size_t c = 0; c < 3; ++c) {
      std::uint8_t& level = face.rgb[3 * (y * face.width + x) + c];
      level = static_cast<std::uint8_t>(std::lround(level + opacity * (colour[c] - level)));
    }
  };
  constexpr Colour yellow{255, 214, 0}, black{}, amber{255, 140, 0};
  for (std::size_t y = 0; y < (lines + 1) * dot; ++y)
    for (std::size_t x = 0; x < face.width; ++x) paint(x, y, yellow, 1);
  const std::size_t left = (face.width - letters * dot) / 2;
  for (std::size_t y = 0; y < lines * dot; ++y) {
    for (std::size_t x = 0; x < letters * dot; ++x) {
      if (synthetic_word.at(y / dot)[x / dot] == ' ') continue;
      paint(left + x, dot / 2 + y, black, 1);
      paint(left + x, face.height * 2 / 5 + y, amber, 0.35);
    }
  }
}

}  // namespace slant::images
