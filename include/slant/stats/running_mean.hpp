#pragma once

#include <cmath>
#include <cstddef>
#include <optional>

namespace slant::stats {

/// The mean of values that come one at a time, and its standard error (Welford, 1962).
class RunningMean {
 public:
  void add(double value) {
    const double before = mean().value_or(value);
    sum_ += value;
    squares_ += (value - before) * (value - sum_ / static_cast<double>(++count_));
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::optional<double> mean() const {
    return count_ == 0 ? std::nullopt : std::optional(sum_ / static_cast<double>(count_));
  }
  /// Empty for fewer than two values.
  [[nodiscard]] std::optional<double> standard_error() const {
    if (count_ < 2) return std::nullopt;
    return std::sqrt(std::fmax(squares_, 0.0) / static_cast<double>(count_ - 1) / static_cast<double>(count_));
  }

 private:
  std::size_t count_ = 0;
  double sum_ = 0, squares_ = 0;
};

}  // namespace slant::stats
