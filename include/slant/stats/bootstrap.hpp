#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "slant/core/error.hpp"
#include "slant/core/random.hpp"

namespace slant::stats {

struct Interval {
  double low = 0;
  double high = 0;

  [[nodiscard]] bool contains(double value) const { return low <= value && value <= high; }
  bool operator==(const Interval&) const = default;
};

/// The central `level` of the replicates. The k-th of n stands for the quantile k / (n + 1), which a new draw falls
/// below that often.
[[nodiscard]] inline Interval percentile_interval(std::vector<double> replicates, double level) {
  require(!replicates.empty() && level > 0 && level < 1, "an interval needs replicates and a level between 0 and 1");
  require(std::ranges::none_of(replicates, [](double value) { return std::isnan(value); }),
          "a replicate is not a number");
  std::ranges::sort(replicates);
  const auto count = static_cast<double>(replicates.size());
  const auto quantile = [&](double share) {
    const double place = std::clamp(share * (count + 1) - 1, 0.0, count - 1);
    const auto below = static_cast<std::size_t>(place);
    return std::lerp(replicates[below], replicates[std::min(below + 1, replicates.size() - 1)],
                     place - std::floor(place));
  };
  return {quantile((1 - level) / 2), quantile((1 + level) / 2)};
}

/// A binomial draw, by inversion outwards from the mode, in time that grows as the standard deviation.
[[nodiscard]] inline std::size_t binomial(std::size_t trials, double chance, Random& random) {
  if (chance <= 0 || chance >= 1) return chance <= 0 ? 0 : trials;
  const auto n = static_cast<double>(trials);
  const double odds = chance / (1 - chance), mode = std::min(n, std::floor((n + 1) * chance));
  const double peak = std::exp(std::lgamma(n + 1) - std::lgamma(mode + 1) - std::lgamma(n - mode + 1) +
                               mode * std::log(chance) + (n - mode) * std::log1p(-chance));
  double left = random.uniform() - peak, low = mode, high = mode, at_low = peak, at_high = peak;
  while (left > 0 && at_low + at_high > 1e-18) {
    at_low *= low / (n - low + 1) / odds;
    low = std::max(0.0, low - 1);
    left -= at_low;
    if (left <= 0) return static_cast<std::size_t>(low);
    at_high *= (n - high) / (high + 1) * odds;
    high = std::min(n, high + 1);
    left -= at_high;
    if (left <= 0) return static_cast<std::size_t>(high);
  }
  return static_cast<std::size_t>(mode);
}

/// One bootstrap resample of items that are known only by how many fall in each class.
[[nodiscard]] inline std::vector<std::size_t> resample_counts(std::span<const std::size_t> counts, Random& random) {
  std::size_t items = std::accumulate(counts.begin(), counts.end(), std::size_t{0}), draws = items;
  std::vector<std::size_t> result(counts.size());
  for (std::size_t k = 0; k < counts.size() && items > 0; ++k) {
    result[k] = binomial(draws, static_cast<double>(counts[k]) / static_cast<double>(items), random);
    draws -= result[k];
    items -= counts[k];
  }
  return result;
}

}  // namespace slant::stats
