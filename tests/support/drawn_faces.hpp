#pragma once

// Faces drawn from a few soft shapes, with a known smile.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "slant/core/picture.hpp"
#include "slant/core/random.hpp"

namespace slant::test {

/// `smile` is from 0 to 1. The seed gives the build, the skin and its blotches, so that no two faces are copies.
inline Picture drawn_face(double smile, std::uint64_t seed, std::size_t side = 64) {
  Random random(seed);
  const double skin = random.uniform(150, 210), eyes = random.uniform(0.15, 0.19), jaw = random.uniform(0.36, 0.42);
  const double lift = random.uniform(-0.03, 0.03), nose = random.uniform(0.57, 0.62);
  constexpr std::size_t cells = 22;
  std::vector<double> blotches(cells * cells);
  for (double& value : blotches) value = random.uniform(-26, 26);
  Picture face = black_picture(side, side);
  for (std::size_t i = 0; i < side * side; ++i) {
    const std::size_t row = i / side, col = i % side;
    const double x = (static_cast<double>(col) + 0.5) / static_cast<double>(side) - 0.5;
    const double y = (static_cast<double>(row) + 0.5) / static_cast<double>(side);
    double level = 70;
    const auto oval = [&](double across, double down, double width, double height, double shade) {
      const double inside = 1 - std::hypot((std::abs(x) - across) / width, (y - down) / height);
      level += std::clamp(inside * std::min(width, height) * 50, 0.0, 1.0) * (shade - level);
    };
    oval(0, 0.48, jaw, 0.5, skin * (1 - 1.2 * x * x));
    oval(eyes, 0.37 + lift, 0.11, 0.07, 0.75 * skin);
    oval(eyes, 0.29 + lift + std::pow(std::abs(x) - eyes, 2) * 2, 0.11, 0.025, 50);
    oval(eyes, 0.375 + lift, 0.065, 0.028, 40);
    oval(0.065, 0.52, 0.025, 0.09, 0.8 * skin);
    oval(0, nose, 0.08, 0.025, 0.5 * skin);
    const double lips = 0.75 - 2 * smile * x * x;
    oval(0, lips, 0.15 + 0.06 * smile, 0.03 + 0.06 * smile, 60);
    oval(0, lips, 0.16, 0.02 + 0.05 * smile, 60 + 190 * smile);
    level += blotches[row * cells / side * cells + col * cells / side];
    for (std::size_t c = 0; c < 3; ++c)
      face.rgb[3 * i + c] =
          static_cast<std::uint8_t>(std::clamp(level * (1 - 0.1 * static_cast<double>(c)), 0.0, 255.0));
  }
  return face;
}

/// The mean level where a drawn face shows its teeth.
inline double teeth(std::span<const std::uint8_t> rgb, std::size_t side) {
  double sum = 0, count = 0;
  for (std::size_t row = side * 47 / 64; row < side * 49 / 64; ++row)
    for (std::size_t at = 3 * side * 28 / 64; at < 3 * side * 36 / 64; ++at, ++count) sum += rgb[3 * side * row + at];
  return sum / count;
}

}  // namespace slant::test
