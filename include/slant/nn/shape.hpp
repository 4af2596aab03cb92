#pragma once

#include <cstddef>
#include <ostream>

#include "slant/core/error.hpp"

namespace slant::nn {

/// The extent of a tensor stored as NHWC: channels vary fastest. A batch of vectors has height and width 1.
struct Shape {
  std::size_t batch = 0;
  std::size_t height = 1;
  std::size_t width = 1;
  std::size_t channels = 1;

  [[nodiscard]] constexpr std::size_t pixels() const { return batch * height * width; }
  [[nodiscard]] constexpr std::size_t size() const { return pixels() * channels; }
  /// Where a pixel's first channel is.
  [[nodiscard]] constexpr std::size_t offset(std::size_t image, std::size_t row, std::size_t col) const {
    return ((image * height + row) * width + col) * channels;
  }
  bool operator==(const Shape&) const = default;

  friend std::ostream& operator<<(std::ostream& out, const Shape& shape) {
    return out << shape.batch << 'x' << shape.height << 'x' << shape.width << 'x' << shape.channels;
  }
};

/// A square window that slides over a padded map, as in convolution and pooling.
struct Window {
  std::size_t size = 1;
  std::size_t stride = 1;
  std::size_t padding = 0;

  [[nodiscard]] Shape output(const Shape& input, std::size_t channels) const {
    require(size > 0 && stride > 0, "a window's size and stride must be positive");
    require(input.height + 2 * padding >= size && input.width + 2 * padding >= size, "a window of ", size,
            " does not fit an input of ", input);
    const auto side = [&](std::size_t length) { return (length + 2 * padding - size) / stride + 1; };
    return {input.batch, side(input.height), side(input.width), channels};
  }
  bool operator==(const Window&) const = default;
};

}  // namespace slant::nn
