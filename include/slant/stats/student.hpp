#pragma once

// Student's t distribution, for whole degrees of freedom.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>

#include "slant/core/error.hpp"

namespace slant::stats {

/// The chance of a t at least this far from zero, by the finite series in the angle atan(t / sqrt(freedom)).
[[nodiscard]] inline double student_p_value(double t, std::size_t freedom) {
  require(freedom > 0 && !std::isnan(t), "a p-value needs a number and at least 1 degree of freedom");
  freedom = std::min<std::size_t>(freedom, 10'000);  // Past this the distribution is normal to four places.
  const double angle = std::atan(std::abs(t) / std::sqrt(static_cast<double>(freedom))), cosine = std::cos(angle);
  const bool odd = freedom % 2 == 1;
  double sum = 0, term = odd ? cosine : 1;
  for (std::size_t k = odd ? 3 : 2; k <= freedom; k += 2) {
    sum += term;
    term *= cosine * cosine * static_cast<double>(k - 1) / static_cast<double>(k);
  }
  const double inside = odd ? (angle + std::sin(angle) * sum) * 2 / std::numbers::pi : std::sin(angle) * sum;
  return std::clamp(1 - inside, 0.0, 1.0);
}

/// How many standard errors an interval of this level reaches on each side.
[[nodiscard]] inline double student_reach(double level, std::size_t freedom) {
  require(level > 0 && level < 1, "a confidence level must be between 0 and 1");
  double low = 1e-9, high = 1e9;
  while (high / low > 1 + 1e-10) {
    const double middle = std::sqrt(low * high);
    (student_p_value(middle, freedom) > 1 - level ? low : high) = middle;
  }
  return high;
}

}  // namespace slant::stats
