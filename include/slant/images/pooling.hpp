#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "slant/images/calibration.hpp"
#include "slant/stats/student.hpp"

namespace slant::images {

struct PooledScore {
  std::size_t pictures = 0;
  std::vector<double> probabilities{};  ///< The mean for each class.
  std::size_t label = 0;                ///< The likeliest class.
  std::optional<double> low{}, high{};  ///< The 95% interval of its mean. One picture gives none.
};

/// Pools the probabilities of one outlet's or folder's pictures. The interval covers the choice of pictures, not the
/// model's own errors about an outlet.
class ScorePool {
 public:
  void add(std::span<const double> probabilities) {
    means_.resize(probabilities.size());
    squares_.resize(probabilities.size());
    ++count_;
    for (std::size_t c = 0; c < means_.size(); ++c) {
      const double step = probabilities[c] - means_[c];
      means_[c] += step / static_cast<double>(count_);
      squares_[c] += step * (probabilities[c] - means_[c]);
    }
  }

  [[nodiscard]] PooledScore score() const {
    require(count_ > 0, "a pool needs a picture");
    PooledScore score{.pictures = count_, .probabilities = means_, .label = likeliest(means_)};
    if (count_ < 2) return score;
    const auto n = static_cast<double>(count_);
    const double reach = stats::student_reach(0.95, count_ - 1) * std::sqrt(squares_[score.label] / (n * (n - 1)));
    score.low = std::max(means_[score.label] - reach, 0.0);
    score.high = std::min(means_[score.label] + reach, 1.0);
    return score;
  }

 private:
  std::size_t count_ = 0;
  std::vector<double> means_, squares_;
};

}  // namespace slant::images
