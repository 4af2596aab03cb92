#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <ranges>
#include <string_view>

#include "slant/core/host_device.hpp"

namespace slant {

/// SplitMix64's finaliser: every input bit changes about half the output bits.
[[nodiscard]] SLANT_HOST_DEVICE constexpr std::uint64_t mix_bits(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xBF58476D1CE4E5B9U;
  x = (x ^ (x >> 27U)) * 0x94D049BB133111EBU;
  return x ^ (x >> 31U);
}

/// A seeded SplitMix64 stream (Steele, Lea and Flood, 2014). Unlike <random>'s distributions, its draws are the
/// same with every standard library. Give each task its own `stream`, and results do not depend on scheduling.
class Random {
 public:
  SLANT_HOST_DEVICE constexpr explicit Random(std::uint64_t seed) : state_(mix_bits(seed + increment)) {}

  /// An independent stream, named by a number or a purpose. This one does not advance.
  [[nodiscard]] SLANT_HOST_DEVICE constexpr Random stream(std::uint64_t index) const {
    return Random(state_ ^ mix_bits(index + increment));
  }
  [[nodiscard]] constexpr Random stream(std::string_view purpose) const {
    Random result = stream(purpose.size());
    for (const char letter : purpose) result = result.stream(static_cast<unsigned char>(letter));
    return result;
  }

  SLANT_HOST_DEVICE constexpr std::uint64_t bits() { return mix_bits(state_ += increment); }
  /// The stream as it will be after `draws` calls of `bits` or `uniform`.
  [[nodiscard]] SLANT_HOST_DEVICE constexpr Random after(std::uint64_t draws) const {
    Random result = *this;
    result.state_ += draws * increment;
    return result;
  }
  /// Uniform in [0, 1).
  SLANT_HOST_DEVICE constexpr double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }
  SLANT_HOST_DEVICE constexpr double uniform(double low, double high) { return low + (high - low) * uniform(); }
  /// Uniform in [0, bound), with a bias below bound / 2^64.
  SLANT_HOST_DEVICE constexpr std::size_t below(std::size_t bound) {
    return static_cast<std::size_t>((static_cast<__uint128_t>(bits()) * bound) >> 64U);
  }
  /// Standard normal, by the Box-Muller transform.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  template <std::ranges::random_access_range Range>
  void shuffle(Range&& items) {
    const auto first = std::ranges::begin(items);
    for (auto left = std::ranges::distance(items); left > 1; --left)
      std::ranges::iter_swap(first + (left - 1), first + static_cast<std::ptrdiff_t>(below(left)));
  }

 private:
  static constexpr std::uint64_t increment = 0x9E3779B97F4A7C15U;
  std::uint64_t state_;
};

}  // namespace slant
