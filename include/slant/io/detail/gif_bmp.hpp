#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <vector>

#include <stb_image.h>

#include "slant/io/detail/stored_picture.hpp"
#include "slant/io/file.hpp"

namespace slant::io::detail {

/// stb_image reads zeros past the end of a file and reports success, so its input is watched.
struct StbSource {
  Bytes unread;
  bool overrun = false;

  static int read(void* self, char* out, int wanted) {
    StbSource& source = *static_cast<StbSource*>(self);
    const std::size_t count = std::min(static_cast<std::size_t>(wanted), source.unread.size());
    source.overrun |= count == 0 && wanted > 0;
    std::ranges::copy(source.unread.first(count), out);
    source.unread = source.unread.subspan(count);
    return static_cast<int>(count);
  }
  static void skip(void* self, int count) {
    Bytes& rest = static_cast<StbSource*>(self)->unread;
    rest = rest.subspan(std::min(static_cast<std::size_t>(count), rest.size()));
  }
  static int at_end(void* self) { return static_cast<int>(static_cast<StbSource*>(self)->unread.empty()); }
};

[[nodiscard]] inline StoredPicture decode_with_stb(Bytes bytes, std::string_view format) {
  int width = 0, height = 0, channels = 0;
  require<DataError>(
      stbi_info_from_memory(bytes.data(), static_cast<int>(bytes.size()), &width, &height, &channels) != 0,
      "unreadable ", format, ": its header is damaged or of an unsupported kind");
  // A BMP stored from the top has a negative height.
  require_picture_limits(static_cast<std::size_t>(width), static_cast<std::size_t>(std::llabs(height)));

  StbSource source{bytes};
  const stbi_io_callbacks callbacks{StbSource::read, StbSource::skip, StbSource::at_end};
  const Handle<stbi_uc, stbi_image_free> rgba(
      stbi_load_from_callbacks(&callbacks, &source, &width, &height, &channels, STBI_rgb_alpha));
  require<DataError>(!source.overrun, "the ", format, " is cut short");
  require<DataError>(rgba != nullptr, "unreadable ", format, ": its pixels are damaged");
  return {over_white(rgba.get(), static_cast<std::size_t>(width), static_cast<std::size_t>(height))};
}

[[nodiscard]] inline StoredPicture decode_bmp(Bytes bytes) { return decode_with_stb(bytes, "BMP"); }

[[nodiscard]] inline StoredPicture decode_gif(Bytes bytes) {
  // Browsers leave the page showing around a small first frame. stb_image does so only for background colour 0.
  constexpr std::size_t background_index = 11;
  std::vector<std::uint8_t> copy(bytes.begin(), bytes.end());
  if (copy.size() > background_index) copy[background_index] = 0;
  return decode_with_stb(copy, "GIF");
}

}  // namespace slant::io::detail
