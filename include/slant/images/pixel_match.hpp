#pragma once

// Whether two pictures are one. A network's features cannot tell a copy from a look-alike (two hockey players, two
// headlines on one template), so a suspected pair is laid one over the other and its edges are compared.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "slant/core/error.hpp"

namespace slant::images {

/// Pictures are compared squashed to this many pixels square, in RGB.
inline constexpr std::size_t thumbnail_side = 64;
inline constexpr std::size_t thumbnail_bytes = 3 * thumbnail_side * thumbnail_side;

namespace detail {

/// Takes a place on one axis of the first picture to the second. Places run from -0.5 to 0.5.
struct AxisMap {
  float scale = 1;  ///< Negative for a mirror image.
  float shift = 0;
  [[nodiscard]] float operator()(float place) const { return scale * place + shift; }
};

struct Overlay {
  AxisMap x, y;
};

/// Where to interpolate along one axis.
template <std::size_t Count>
struct Taps {
  std::array<std::uint32_t, Count> below;
  std::array<float, Count> fraction;

  /// Even places from `from` to `to`, mapped into a line of `side` pixels.
  Taps(float from, float to, AxisMap map, std::size_t side) {
    const auto pixels = static_cast<float>(side);
    for (std::size_t i = 0; i < Count; ++i) {
      const float place = map(from + (to - from) * (static_cast<float>(i) + 0.5F) / Count);
      const float pixel = std::clamp((place + 0.5F) * pixels - 0.5F, 0.0F, pixels - 1.001F);
      below[i] = static_cast<std::uint32_t>(pixel);
      fraction[i] = pixel - static_cast<float>(below[i]);
    }
  }
};

/// One channel of a square picture.
template <std::size_t Side>
struct Plane {
  std::array<float, Side * Side> values{};

  /// Each row resampled; the first half of bilinear sampling.
  template <std::size_t Count>
  [[nodiscard]] std::array<float, Side * Count> across(const Taps<Count>& taps) const {
    std::array<float, Side * Count> rows;
    for (std::size_t y = 0; y < Side; ++y) {
      for (std::size_t i = 0; i < Count; ++i) {
        const float* const pair = &values[y * Side + taps.below[i]];
        rows[y * Count + i] = pair[0] + taps.fraction[i] * (pair[1] - pair[0]);
      }
    }
    return rows;
  }
};

template <std::size_t Height, std::size_t Width, std::size_t Size>
[[nodiscard]] std::array<float, Height * Width> down(const std::array<float, Size>& rows, const Taps<Height>& taps) {
  std::array<float, Height * Width> grid;
  for (std::size_t j = 0; j < Height; ++j) {
    const float* const upper = &rows[taps.below[j] * Width];
    for (std::size_t i = 0; i < Width; ++i)
      grid[j * Width + i] = upper[i] + taps.fraction[j] * (upper[Width + i] - upper[i]);
  }
  return grid;
}

/// Grey, averaged over squares.
template <std::size_t Side>
[[nodiscard]] Plane<Side> grey_plane(std::span<const std::uint8_t> rgb) {
  constexpr std::size_t step = thumbnail_side / Side;
  Plane<Side> plane;
  for (std::size_t i = 0; i < thumbnail_side * thumbnail_side; ++i)
    plane.values[i / thumbnail_side / step * Side + i % thumbnail_side / step] +=
        static_cast<float>(rgb[3 * i] + 2 * rgb[3 * i + 1] + rgb[3 * i + 2] - 512) / (4 * step * step);
  return plane;
}

/// Scores overlays by Pearson's correlation over the first picture's middle, which a crop keeps and a caption spares.
template <std::size_t Side, std::size_t Grid>
class MiddleFit {
 public:
  static constexpr float reach = 0.3F;
  using Samples = std::array<float, Grid * Grid>;

  MiddleFit(std::span<const std::uint8_t> first, std::span<const std::uint8_t> second)
      : second_(grey_plane<Side>(second)),
        middle_(down<Grid, Grid>(grey_plane<Side>(first).across(taps({})), taps({}))) {
    const float mean = std::accumulate(middle_.begin(), middle_.end(), 0.0F) / (Grid * Grid);
    for (float& value : middle_) value -= mean;
  }

  [[nodiscard]] static Taps<Grid> taps(AxisMap map) { return {-reach, reach, map, Side}; }
  [[nodiscard]] auto rows(AxisMap x) const { return second_.across(taps(x)); }

  /// Up to a factor that is the same for every overlay.
  [[nodiscard]] float score(const std::array<float, Side * Grid>& rows, const Taps<Grid>& y) const {
    const Samples samples = down<Grid, Grid>(rows, y);
    float sum = 0, squares = 0, product = 0;
#ifdef _OPENMP
#pragma omp simd reduction(+ : sum, squares, product)
#endif
    for (std::size_t i = 0; i < Grid * Grid; ++i) {
      sum += samples[i];
      squares += samples[i] * samples[i];
      product += samples[i] * middle_[i];
    }
    return product / std::sqrt(std::max(squares - sum * sum / (Grid * Grid), 0.0F) + Grid * Grid);
  }
  [[nodiscard]] float score(const Overlay& overlay) const { return score(rows(overlay.x), taps(overlay.y)); }

  /// Moves each edge of the middle by `step`, for as long as that helps.
  [[nodiscard]] Overlay climb(Overlay overlay, float step) const {
    float best = score(overlay);
    for (std::size_t round = 0, idle = 0; round < 96 && idle < 8; ++round, ++idle) {
      Overlay moved = overlay;
      AxisMap& axis = (round & 4U) == 0 ? moved.x : moved.y;
      const float move = (round & 1U) == 0 ? step / 2 : -step / 2;
      axis.shift += move;
      axis.scale += ((round & 2U) == 0 ? move : -move) / reach;
      if (const float found = score(moved); found > best) {
        best = found;
        overlay = moved;
        idle = 0;
      }
    }
    return overlay;
  }

 private:
  Plane<Side> second_;
  Samples middle_;
};

/// The best of a grid of zooms and shifts, for the picture as it is (`side` 1) or mirrored (-1).
[[nodiscard]] inline Overlay rough_overlay(const MiddleFit<16, 16>& fit, float side) {
  std::vector<AxisMap> maps;
  std::vector<Taps<16>> taps;
  for (const float scale : {1.0F, 0.89F, 1.12F, 0.78F, 1.26F}) {
    for (const float shift : {0.0F, -0.05F, 0.05F, -0.1F, 0.1F, -0.15F, 0.15F}) {
      maps.push_back({scale, shift});
      taps.push_back(MiddleFit<16, 16>::taps(maps.back()));
    }
  }
  Overlay overlay{{side, 0}, {}};
  float best = fit.score(overlay);
  for (AxisMap x : maps) {
    x.scale *= side;
    const auto rows = fit.rows(x);
    for (std::size_t j = 0; j < maps.size(); ++j) {
      if (const float found = fit.score(rows, taps[j]); found > best) {
        best = found;
        overlay = {x, maps[j]};
      }
    }
  }
  return overlay;
}

struct EdgeSums {
  /// Sums start at the noise of compression, so that two blank pictures agree unless their colours differ.
  static constexpr float noise = 3000;
  float product = noise, first = noise, second = noise;

  void add(float a, float b) {
    product += a * b;
    first += a * a;
    second += b * b;
  }
  [[nodiscard]] float correlation(float penalty) const { return product / (std::sqrt(first * second) + penalty); }
  [[nodiscard]] bool blank() const { return std::max(first, second) < 2 * noise; }
};

struct EdgeMatch {
  float correlation = 0;
  bool blank = false;  ///< Neither picture has an edge where they were compared.
};

/// Correlates the colour edges where the pictures overlap, within `height` of the middle row of both.
[[nodiscard]] inline EdgeMatch match_edges(std::span<const std::uint8_t> first, std::span<const std::uint8_t> second,
                                           const Overlay& overlay, float height) {
  constexpr std::size_t cols = 56, rows = 32;
  const auto shared = [](AxisMap map, float reach) {
    const float one = (-reach - map.shift) / map.scale, other = (reach - map.shift) / map.scale;
    return std::pair(std::max(std::min(one, other), -reach), std::min(std::max(one, other), reach));
  };
  const auto across = shared(overlay.x, 0.5F), along = shared(overlay.y, height);
  if (across.second - across.first < 0.5F || along.second - along.first < height) return {};
  const auto sample = [&](std::span<const std::uint8_t> rgb, std::size_t channel, const Overlay& map) {
    Plane<thumbnail_side> plane;
    for (std::size_t i = 0; i < plane.values.size(); ++i) plane.values[i] = rgb[3 * i + channel];
    return down<rows, cols>(plane.across(Taps<cols>(across.first, across.second, map.x, thumbnail_side)),
                            Taps<rows>(along.first, along.second, map.y, thumbnail_side));
  };
  std::array<EdgeSums, 2> sums;  // Across and down, kept apart because any two lines of text agree downwards.
  float tint = 0;
  for (std::size_t channel = 0; channel < 3; ++channel) {
    const auto a = sample(first, channel, {}), b = sample(second, channel, overlay);
    float gap = 0;
    for (std::size_t i = 0; i + cols < a.size(); ++i) {
      if (i % cols == cols - 1) continue;
      sums[0].add(a[i + 1] - a[i], b[i + 1] - b[i]);
      sums[1].add(a[i + cols] - a[i], b[i + cols] - b[i]);
      gap += a[i] - b[i];
    }
    tint += 0.01F * gap * gap / (rows * cols);
  }
  return {std::min({sums[0].correlation(tint), sums[1].correlation(tint), 1.0F}), sums[0].blank() && sums[1].blank()};
}

/// Lays one picture over the other's middle.
[[nodiscard]] inline float match_middle(std::span<const std::uint8_t> below, std::span<const std::uint8_t> above) {
  const MiddleFit<16, 16> rough(below, above);
  const MiddleFit<32, 16> finer(below, above);
  const MiddleFit<64, 32> finest(below, above);
  Overlay overlay = finer.climb(rough_overlay(rough, 1), 0.02F);
  const Overlay mirrored = finer.climb(rough_overlay(rough, -1), 0.02F);
  if (finest.score(mirrored) > finest.score(overlay)) overlay = mirrored;
  const EdgeMatch middle = match_edges(below, above, finest.climb(finest.climb(overlay, 0.008F), 0.003F), 0.3F);
  return middle.blank ? 0 : middle.correlation;
}

}  // namespace detail

/// Up to 1 for two thumbnails of one picture, also when it is cropped by a fifth, mirrored, or has a caption bar over
/// its top or bottom fifth. Unrelated pictures score about 0.
[[nodiscard]] inline float pixel_match(std::span<const std::uint8_t> first, std::span<const std::uint8_t> second) {
  require(first.size() == thumbnail_bytes && second.size() == thumbnail_bytes, "a thumbnail is ", thumbnail_side,
          " pixels square, in RGB");
  if (std::ranges::equal(first, second)) return 1;
  const float whole = detail::match_edges(first, second, {}, 0.5F).correlation;
  if (whole > 0.98F) return whole;
  // A search that loses its way from one side mostly finds it from the other.
  return std::max({whole, detail::match_middle(first, second), detail::match_middle(second, first)});
}

}  // namespace slant::images
