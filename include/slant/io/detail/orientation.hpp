#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <vector>

#include <libexif/exif-data.h>

#include "slant/io/detail/stored_picture.hpp"
#include "slant/io/file.hpp"

namespace slant::io::detail {

inline constexpr std::array<std::uint8_t, 6> exif_prefix{'E', 'x', 'i', 'f', 0, 0};

[[nodiscard]] inline bool has_exif_prefix(Bytes block) {
  return block.size() >= exif_prefix.size() && std::ranges::equal(block.first(exif_prefix.size()), exif_prefix);
}

/// From an EXIF block, with or without its prefix. A missing or invalid tag means upright, as it does to a browser.
[[nodiscard]] inline int exif_orientation(Bytes block) {
  if (has_exif_prefix(block)) block = block.subspan(exif_prefix.size());
  if (block.empty()) return 1;
  std::vector<std::uint8_t> prefixed(exif_prefix.size() + block.size());
  std::ranges::copy(block, std::ranges::copy(exif_prefix, prefixed.begin()).out);

  const Handle<ExifData, exif_data_unref> exif(exif_data_new());
  if (!exif) throw std::bad_alloc();
  exif_data_unset_option(exif.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
  exif_data_load_data(exif.get(), prefixed.data(), static_cast<unsigned>(prefixed.size()));
  const ExifEntry* entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  const int value = exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
  return value >= 1 && value <= 8 ? value : 1;
}

/// Turns and mirrors stored pixels as an EXIF orientation asks.
[[nodiscard]] inline Picture upright(Picture stored, int orientation) {
  if (orientation == 1) return stored;
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Picture shown = transposed ? black_picture(stored.height, stored.width) : black_picture(stored.width, stored.height);
  constexpr std::size_t band = 32;  // Columns copied together, so that transposed writes stay in the cache.
  for (std::size_t left = 0; left < stored.width; left += band) {
    for (std::size_t y = 0; y < stored.height; ++y) {
      const std::size_t v = from_bottom ? stored.height - 1 - y : y;
      for (std::size_t x = left; x < std::min(left + band, stored.width); ++x) {
        const std::size_t u = from_right ? stored.width - 1 - x : x;
        const std::size_t target = transposed ? u * shown.width + v : v * shown.width + u;
        std::memcpy(&shown.rgb[target * Picture::channels], &stored.rgb[(y * stored.width + x) * Picture::channels],
                    Picture::channels);
      }
    }
  }
  return shown;
}

}  // namespace slant::io::detail
