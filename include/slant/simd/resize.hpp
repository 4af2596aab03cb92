#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "slant/core/picture.hpp"
#include "slant/simd/highway.hpp"

namespace slant::simd::inline SLANT_SIMD_TARGET {

/// The part of a picture to resize, in pixels from its top left corner. A pixel partly inside counts in part.
struct Extent {
  double width = 0;
  double height = 0;
};

namespace resizing {

/// A triangle filter along one axis, widened when shrinking so that every source pixel counts.
struct Filter {
  std::size_t taps = 0;            // the most source pixels that one result reads
  std::vector<std::size_t> first;  // by result
  std::vector<std::size_t> count;
  std::vector<float> weights;  // `taps` for each result, padded with zeros

  Filter(double extent, std::size_t results) : first(results), count(results) {
    const double step = extent / static_cast<double>(results), radius = std::max(step, 1.0);
    const auto centre = [&](std::size_t result) { return (static_cast<double>(result) + 0.5) * step; };
    for (std::size_t i = 0; i < results; ++i) {
      first[i] = static_cast<std::size_t>(std::max(centre(i) - radius + 0.5, 0.0));
      count[i] = static_cast<std::size_t>(std::min(centre(i) + radius + 0.5, std::ceil(extent))) - first[i];
      taps = std::max(taps, count[i]);
    }
    weights.resize(results * taps);
    for (std::size_t i = 0; i < results; ++i) {
      const auto weight = [&](std::size_t tap) {
        const auto pixel = static_cast<double>(first[i] + tap);
        const double inside = std::min(extent - pixel, 1.0);
        return inside * (radius - std::abs(pixel + inside / 2 - centre(i)));
      };
      double sum = 0;
      for (std::size_t tap = 0; tap < count[i]; ++tap) sum += weight(tap);
      for (std::size_t tap = 0; tap < count[i]; ++tap) weights[i * taps + tap] = static_cast<float>(weight(tap) / sum);
    }
  }
};

/// Sums weighted rows over `Vectors` vectors of columns.
template <std::size_t Vectors, class D>
HWY_INLINE void blend_columns(D d, const std::uint8_t* top, std::size_t stride, std::span<const float> weights,
                              float* out) {
  const hn::Rebind<std::uint8_t, D> bytes;
  const hn::Rebind<std::int32_t, D> integers;
  constexpr std::size_t width = hn::MaxLanes(D{});
  std::array<hn::Vec<D>, Vectors> sums;
  sums.fill(hn::Zero(d));
  for (std::size_t row = 0; row < weights.size(); ++row) {
    const auto weight = hn::Set(d, weights[row]);
#pragma GCC unroll 4
    for (std::size_t v = 0; v < Vectors; ++v) {
      const auto levels = hn::PromoteTo(integers, hn::LoadU(bytes, top + row * stride + v * width));
      sums[v] = hn::MulAdd(weight, hn::ConvertTo(d, levels), sums[v]);
    }
  }
#pragma GCC unroll 4
  for (std::size_t v = 0; v < Vectors; ++v) hn::StoreU(sums[v], d, out + v * width);
}

inline void blend_rows(const std::uint8_t* top, std::size_t size, std::span<const float> weights, float* out) {
  constexpr std::size_t vectors = 4, block = vectors * lanes<float>;
  if (size < block) {
    for (std::size_t i = 0; i < size; ++i) blend_columns<1>(hn::CappedTag<float, 1>{}, top + i, size, weights, out + i);
    return;
  }
  for (std::size_t i = 0; i < size; i += block) {
    const std::size_t at = std::min(i, size - block);  // The last block overlaps the one before it.
    blend_columns<vectors>(Tag<float>{}, top + at, size, weights, out + at);
  }
}

/// Results filtered together, so that their additions overlap.
inline constexpr std::size_t pixel_group = 4;

/// Filters `Pixels` results along a row. A pixel is one short vector, whose spare lane the next pixel overwrites.
template <std::size_t Pixels>
HWY_INLINE void blend_pixels(const float* row, const Filter& filter, std::size_t x, float* out) {
  using D = hn::CappedTag<float, 4>;
  const D d;
  const std::size_t taps = filter.taps;
  const float* weights = &filter.weights[x * taps];
  for (std::size_t channel = 0; channel < Picture::channels; channel += hn::MaxLanes(d)) {
    std::array<hn::Vec<D>, Pixels> sums;
    sums.fill(hn::Zero(d));
    for (std::size_t tap = 0; tap < taps; ++tap) {
#pragma GCC unroll 4
      for (std::size_t p = 0; p < Pixels; ++p) {
        const auto pixel = hn::LoadU(d, row + (filter.first[x + p] + tap) * Picture::channels + channel);
        sums[p] = hn::MulAdd(hn::Set(d, weights[p * taps + tap]), pixel, sums[p]);
      }
    }
#pragma GCC unroll 4
    for (std::size_t p = 0; p < Pixels; ++p) hn::StoreU(sums[p], d, out + (x + p) * Picture::channels + channel);
  }
}

inline void round_to_bytes(const float* values, std::span<std::uint8_t> out) {
  const auto convert = [&]<class D>(D d, std::size_t i) {
    const hn::Rebind<std::uint8_t, D> bytes;
    const auto levels = hn::ConvertTo(hn::Rebind<std::int32_t, D>{}, hn::LoadU(d, values + i) + hn::Set(d, 0.5F));
    hn::StoreU(hn::DemoteTo(bytes, levels), bytes, &out[i]);
  };
  std::size_t i = 0;
  for (; i + lanes<float> <= out.size(); i += lanes<float>) convert(Tag<float>{}, i);
  for (; i < out.size(); ++i) convert(hn::CappedTag<float, 1>{}, i);
}

}  // namespace resizing

/// Antialiased bilinear resizing of `extent` into `rgb`, within one level of Pillow's. Calls may run concurrently.
inline void resize(const Picture& source, Extent extent, std::size_t width, std::size_t height,
                   std::span<std::uint8_t> rgb) {
  require_picture_size(source.width, source.height, source.rgb.size());
  require_picture_size(width, height, rgb.size());
  require(extent.width > 0 && extent.width <= static_cast<double>(source.width) && extent.height > 0 &&
              extent.height <= static_cast<double>(source.height),
          "the part to resize must lie within the picture");
  const resizing::Filter across(extent.width, width), down(extent.height, height);
  const std::size_t source_row = source.width * Picture::channels, result_row = width * Picture::channels;
  std::vector<float> blended(source_row + across.taps * Picture::channels + 1), result(result_row + 1);
  // Rows go first: that pass fills whole vectors, and when shrinking it leaves fewer rows for the slower one.
  for (std::size_t y = 0; y < height; ++y) {
    resizing::blend_rows(&source.rgb[down.first[y] * source_row], source_row,
                         {&down.weights[y * down.taps], down.count[y]}, blended.data());
    std::size_t x = 0;
    for (; x + resizing::pixel_group <= width; x += resizing::pixel_group)
      resizing::blend_pixels<resizing::pixel_group>(blended.data(), across, x, result.data());
    for (; x < width; ++x) resizing::blend_pixels<1>(blended.data(), across, x, result.data());
    resizing::round_to_bytes(result.data(), rgb.subspan(y * result_row, result_row));
  }
}

/// Resizes the whole picture into `rgb`.
inline void resize(const Picture& source, std::size_t width, std::size_t height, std::span<std::uint8_t> rgb) {
  resize(source, {static_cast<double>(source.width), static_cast<double>(source.height)}, width, height, rgb);
}

[[nodiscard]] inline Picture resize(const Picture& source, std::size_t width, std::size_t height) {
  Picture result = black_picture(width, height);
  resize(source, width, height, result.rgb);
  return result;
}

}  // namespace slant::simd::inline SLANT_SIMD_TARGET
