#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "slant/core/error.hpp"

namespace slant {

/// Rows from the top, without padding; three bytes a pixel: red, green, blue.
struct Picture {
  static constexpr std::size_t channels = 3;

  std::size_t width = 0;
  std::size_t height = 0;
  std::vector<std::uint8_t> rgb;

  bool operator==(const Picture&) const = default;
};

/// Throws `InvalidArgument` unless `bytes` is the size of a picture of these sides, and not 0.
inline void require_picture_size(std::size_t width, std::size_t height, std::size_t bytes) {
  require(width > 0 && height > 0, "a picture needs at least one pixel");
  require(bytes / Picture::channels / width == height && bytes == width * height * Picture::channels, "a picture of ",
          width, " x ", height, " pixels cannot have ", bytes, " bytes");
}

[[nodiscard]] inline Picture black_picture(std::size_t width, std::size_t height) {
  require(width == 0 || height <= PTRDIFF_MAX / Picture::channels / width, "a picture of ", width, " x ", height,
          " pixels cannot fit in memory");
  return {width, height, std::vector<std::uint8_t>(width * height * Picture::channels)};
}

}  // namespace slant
