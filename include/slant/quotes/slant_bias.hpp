#pragma once

// The slant axis is biased, and resampling cannot see it. Rewiring keeps each quote's citations, to which a large
// outlet adds much, so it takes more of a large outlet's preference for chance than of a small one's. It also
// compares an outlet only with those that cover the same speeches.

#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "slant/quotes/co_citation.hpp"
#include "slant/quotes/position_intervals.hpp"

namespace slant::quotes::detail {

/// Scales the values to a mean square of 1, each weighted by its squared norm, unless they are all zero.
inline bool to_unit_spread(std::vector<double>& values, std::span<const double> norms) {
  double total = 0, squares = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    total += std::pow(norms[i], 2);
    squares += std::pow(norms[i] * values[i], 2);
  }
  if (!(squares > 0)) return false;
  for (double& value : values) value *= std::sqrt(total / squares);
  return true;
}

/// The positions less their bias, which is taken to be how far the axis would stray from them if they were true.
inline std::vector<double> without_bias(const CoCitation& excess, const std::vector<double>& positions,
                                        std::span<const double> norms) {
  std::vector<double> expected = excess.response_to(positions);
  for (std::size_t i = 0; i < expected.size(); ++i)
    expected[i] = norms[i] > 0 ? expected[i] / std::pow(norms[i], 2) : 0;
  if (!to_unit_spread(expected, norms)) return positions;
  std::vector<double> corrected(positions.size());
  double total = 0, sum = 0;
  for (std::size_t i = 0; i < corrected.size(); ++i) {
    corrected[i] = positions[i] - (expected[i] - positions[i]);
    total += std::pow(norms[i], 2);
    sum += std::pow(norms[i], 2) * corrected[i];
  }
  for (double& value : corrected) value -= sum / total;
  return to_unit_spread(corrected, norms) ? corrected : positions;
}

/// Moves the end of each interval that is on the side of the corrected position. The other end stays, since the
/// correction is an estimate too.
inline void allow_for_bias(const CoCitation& excess, const std::vector<double>& positions,
                           std::span<const double> norms, Intervals& intervals) {
  const std::vector<double> corrected = without_bias(excess, positions, norms);
  for (std::size_t i = 0; i < intervals.size(); ++i) {
    std::optional<stats::Interval>& interval = intervals[i];
    const double shift = corrected[i] - positions[i];
    if (interval) (shift < 0 ? interval->low : interval->high) += shift;
  }
}

}  // namespace slant::quotes::detail
