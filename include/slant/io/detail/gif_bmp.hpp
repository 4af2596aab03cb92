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

[[nodiscard]] inline StoredPicture decode_with_stb(Bytes bytes, std::string_view format, std::size_t max_pixels) {
  int width = 0, height = 0, channels = 0;
  require<DataError>(
      stbi_info_from_memory(bytes.data(), static_cast<int>(bytes.size()), &width, &height, &channels) != 0,
      "unreadable ", format, ": its header is damaged or of an unsupported kind");
  // A BMP stored from the top has a negative height.
  require_picture_limits(static_cast<std::size_t>(width), static_cast<std::size_t>(std::llabs(height)), max_pixels);

  StbSource source{bytes};
  const stbi_io_callbacks callbacks{StbSource::read, StbSource::skip, StbSource::at_end};
  const Handle<stbi_uc, stbi_image_free> rgba(
      stbi_load_from_callbacks(&callbacks, &source, &width, &height, &channels, STBI_rgb_alpha));
  require<DataError>(!source.overrun, "the ", format, " is cut short");
  require<DataError>(rgba != nullptr, "unreadable ", format, ": its pixels are damaged");
  return {over_white(rgba.get(), static_cast<std::size_t>(width), static_cast<std::size_t>(height))};
}

[[nodiscard]] inline StoredPicture decode_bmp(Bytes bytes) {
  constexpr std::size_t offset_field = 10, file_header = 14, oldest_header = 12;
  require<DataError>(bytes.size() >= 30, "the BMP is cut short");
  const auto number = [&](std::size_t at, std::size_t size) {
    std::size_t value = 0;
    while (size > 0) value = value << 8U | bytes[at + --size];
    return value;
  };
  const std::size_t offset = number(offset_field, 4), header = number(file_header, 4);
  const std::size_t bits = number(header == oldest_header ? 24 : 28, 2);
  if (bits >= 16) return decode_with_stb(bytes, "BMP", max_picture_pixels);

  // stb_image would show uninitialised memory for a colour past the palette's end, so the palette is filled up.
  require<DataError>(file_header + header <= offset, "unreadable BMP: its header is damaged");
  require<DataError>(offset <= bytes.size(), "the BMP is cut short");
  const std::size_t new_offset = file_header + (header == oldest_header ? 24 + 256UL * 3 : header + 256UL * 4);
  std::vector<std::uint8_t> copy(new_offset + bytes.size() - offset);
  std::ranges::copy(bytes.first(std::min(offset, new_offset)), copy.data());
  std::ranges::copy(bytes.subspan(offset), copy.data() + new_offset);
  for (std::size_t i = 0; i < 4; ++i) copy[offset_field + i] = static_cast<std::uint8_t>(new_offset >> (8 * i));
  return decode_with_stb(copy, "BMP", max_picture_pixels);
}

[[nodiscard]] inline StoredPicture decode_gif(Bytes bytes) {
  // Browsers leave the page showing around a small first frame. stb_image does so only for background colour 0.
  constexpr std::size_t background_index = 11;
  std::vector<std::uint8_t> copy(bytes.begin(), bytes.end());
  if (copy.size() > background_index) copy[background_index] = 0;
  return decode_with_stb(copy, "GIF", max_gif_pixels);
}

}  // namespace slant::io::detail
