#pragma once

#include <cmath>
#include <cstddef>
#include <ranges>

#include "slant/core/error.hpp"
#include "slant/core/matrix.hpp"

namespace slant::stats {

namespace detail {
[[nodiscard]] inline double ratio_or_zero(double part, double whole) { return whole == 0 ? 0 : part / whole; }
[[nodiscard]] inline double share(std::size_t part, std::size_t whole) {
  return ratio_or_zero(static_cast<double>(part), static_cast<double>(whole));
}
}  // namespace detail

/// The outcomes of yes-or-no decisions. A measure whose denominator is zero is 0, as in scikit-learn.
struct BinaryCounts {
  std::size_t true_positives = 0;
  std::size_t false_positives = 0;
  std::size_t false_negatives = 0;
  std::size_t true_negatives = 0;

  void add(bool truth, bool predicted) {
    if (truth)
      ++(predicted ? true_positives : false_negatives);
    else
      ++(predicted ? false_positives : true_negatives);
  }

  [[nodiscard]] std::size_t positives() const { return true_positives + false_negatives; }
  [[nodiscard]] std::size_t negatives() const { return true_negatives + false_positives; }
  [[nodiscard]] double precision() const { return detail::share(true_positives, true_positives + false_positives); }
  [[nodiscard]] double recall() const { return detail::share(true_positives, positives()); }
  [[nodiscard]] double f1() const {
    return detail::share(2 * true_positives, 2 * true_positives + false_positives + false_negatives);
  }
  /// Matthews' correlation coefficient.
  [[nodiscard]] double mcc() const {
    const auto tp = static_cast<double>(true_positives), fp = static_cast<double>(false_positives);
    const auto fn = static_cast<double>(false_negatives), tn = static_cast<double>(true_negatives);
    return detail::ratio_or_zero(tp * tn - fp * fn, std::sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)));
  }
  bool operator==(const BinaryCounts&) const = default;
};

/// How often each true class was given each predicted class. Classes are numbered from 0.
class ConfusionMatrix {
 public:
  explicit ConfusionMatrix(std::size_t classes) : counts_(classes, classes) {}

  template <std::ranges::sized_range Truth, std::ranges::sized_range Predicted>
  ConfusionMatrix(std::size_t classes, const Truth& truth, const Predicted& predicted) : ConfusionMatrix(classes) {
    require(std::ranges::size(truth) == std::ranges::size(predicted), std::ranges::size(truth), " labels but ",
            std::ranges::size(predicted), " predictions");
    auto guess = std::ranges::begin(predicted);
    for (const auto label : truth) add(static_cast<std::size_t>(label), static_cast<std::size_t>(*guess++));
  }

  void add(std::size_t truth, std::size_t predicted) {
    require(truth < classes() && predicted < classes(), "classes ", truth, " and ", predicted, " must be below ",
            classes());
    ++counts_(truth, predicted);
    ++total_;
  }

  [[nodiscard]] std::size_t classes() const { return counts_.rows(); }
  [[nodiscard]] std::size_t total() const { return total_; }
  [[nodiscard]] std::size_t count(std::size_t truth, std::size_t predicted) const { return counts_(truth, predicted); }

  /// One class as the positive and all the others as the negative: its precision, recall and F1.
  [[nodiscard]] BinaryCounts against_rest(std::size_t positive) const {
    require(positive < classes(), "class ", positive, " must be below ", classes());
    BinaryCounts result{.true_positives = count(positive, positive)};
    for (std::size_t other = 0; other < classes(); ++other) {
      if (other == positive) continue;
      result.false_positives += count(other, positive);
      result.false_negatives += count(positive, other);
    }
    result.true_negatives = total_ - result.positives() - result.false_positives;
    return result;
  }

  [[nodiscard]] double accuracy() const {
    std::size_t right = 0;
    for (std::size_t label = 0; label < classes(); ++label) right += count(label, label);
    return detail::share(right, total_);
  }

  /// The mean recall of the classes that occur.
  [[nodiscard]] double balanced_accuracy() const {
    double recalls = 0, present = 0;
    for (std::size_t label = 0; label < classes(); ++label) {
      const BinaryCounts counts = against_rest(label);
      recalls += counts.recall();
      if (counts.positives() > 0) ++present;
    }
    return detail::ratio_or_zero(recalls, present);
  }

  /// Matthews' correlation coefficient for any number of classes.
  [[nodiscard]] double mcc() const {
    double chance = 0, truth_squares = 0, predicted_squares = 0;
    for (std::size_t label = 0; label < classes(); ++label) {
      const BinaryCounts counts = against_rest(label);
      const double truth = detail::share(counts.positives(), total_);
      const double predicted = detail::share(counts.true_positives + counts.false_positives, total_);
      chance += truth * predicted;
      truth_squares += truth * truth;
      predicted_squares += predicted * predicted;
    }
    return detail::ratio_or_zero(accuracy() - chance, std::sqrt((1 - truth_squares) * (1 - predicted_squares)));
  }

 private:
  Matrix<std::size_t> counts_;
  std::size_t total_ = 0;
};

}  // namespace slant::stats
