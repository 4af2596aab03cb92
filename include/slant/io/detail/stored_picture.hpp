#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "slant/core/picture.hpp"

namespace slant::io {

inline constexpr std::size_t max_picture_pixels = 150'000'000;
inline constexpr std::size_t max_gif_pixels = 40'000'000;  ///< Lower, as decoding one takes 9 bytes a pixel.
inline constexpr std::size_t max_picture_side = 65'535;
inline constexpr std::size_t max_picture_bytes = std::size_t{512} << 20U;

namespace detail {

using Bytes = std::span<const std::uint8_t>;

/// What every decoder gives: the pixels as the file stores them, before any turn.
struct StoredPicture {
  Picture picture;
  int orientation = 1;  // as EXIF numbers it
  // The true sides over the decoded ones, if decoding shrank the picture and rounded its sides up.
  double filled_width = 1;
  double filled_height = 1;
};

/// Decoders call this with the header's figures, before they allocate.
inline void require_picture_limits(std::size_t width, std::size_t height, std::size_t max_pixels = max_picture_pixels) {
  require<DataError>(width > 0 && height > 0, "the picture has no pixels");
  require<DataError>(width <= max_picture_side && height <= max_picture_side && width * height <= max_pixels,
                     "the picture is too large: ", width, " x ", height, " pixels, where the limit is ",
                     max_pixels / 1'000'000, " million, and ", max_picture_side, " a side");
}

/// `a * b / 255`, rounded.
[[nodiscard]] constexpr unsigned scale_level(unsigned a, unsigned b) { return (a * b + 127) / 255; }

/// Lays RGBA pixels over a white page. `rgb` may be `rgba` itself.
inline void lay_over_white(const std::uint8_t* rgba, std::size_t pixels, std::uint8_t* rgb) {
  for (std::size_t i = 0; i < pixels; ++i, rgba += 4, rgb += Picture::channels) {
    const unsigned alpha = rgba[3];
    const auto blend = [&](unsigned level) {
      return static_cast<std::uint8_t>(alpha == 255 ? level : 255 - scale_level(255 - level, alpha));
    };
    rgb[0] = blend(rgba[0]);
    rgb[1] = blend(rgba[1]);
    rgb[2] = blend(rgba[2]);
  }
}

[[nodiscard]] inline Picture over_white(const std::uint8_t* rgba, std::size_t width, std::size_t height) {
  Picture picture = black_picture(width, height);
  lay_over_white(rgba, width * height, picture.rgb.data());
  return picture;
}

/// Room for a decoder to write RGB or RGBA into; `drop_alpha` then makes it a proper picture.
[[nodiscard]] inline Picture picture_buffer(std::size_t width, std::size_t height, std::size_t channels) {
  return {width, height, std::vector<std::uint8_t>(width * height * channels)};
}

inline void drop_alpha(Picture& picture) {
  const std::size_t pixels = picture.width * picture.height;
  if (picture.rgb.size() == pixels * Picture::channels) return;
  lay_over_white(picture.rgb.data(), pixels, picture.rgb.data());
  picture.rgb.resize(pixels * Picture::channels);
}

}  // namespace detail
}  // namespace slant::io
