#pragma once

// Temperature scaling (Guo et al., 2017). Every class weighs the same, as in training: a probability assumes that the
// classes are equally common, since their shares of a collected corpus say nothing about a new outlet.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "slant/core/matrix.hpp"
#include "slant/nn/cross_entropy.hpp"

namespace slant::images {

/// The softmax of each row of logits times `sharpness`.
[[nodiscard]] inline Matrix<double> probabilities_of(MatrixView<const float> logits, double sharpness = 1) {
  Matrix<double> probabilities(logits.rows(), logits.cols());
  for (std::size_t i = 0; i < logits.rows(); ++i) {
    const std::span<double> row = probabilities.row(i);
    std::ranges::transform(logits.row(i), row.begin(), [&](float logit) { return logit * sharpness; });
    require<DataError>(std::isfinite(nn::softmax(row.data(), row.size(), row.data())),
                       "the model gives a score that is not finite");
  }
  return probabilities;
}

/// The likeliest class; of equals, the first.
[[nodiscard]] inline std::size_t likeliest(std::span<const double> probabilities) {
  return static_cast<std::size_t>(std::ranges::max_element(probabilities) - probabilities.begin());
}

/// The factor on the logits that fits the labels best. It is positive, so no decision changes. As in Platt's method
/// the targets stop short of certainty, which a few pictures that are all right cannot prove.
[[nodiscard]] inline double fit_sharpness(MatrixView<const float> logits, std::span<const std::uint32_t> labels) {
  require(logits.rows() == labels.size(), logits.rows(), " rows of logits do not fit ", labels.size(), " labels");
  const auto classes = static_cast<double>(logits.cols());
  const std::vector<double> weights = nn::balanced_class_weights(labels, logits.cols());
  const auto loss_slope = [&](double sharpness) {
    const Matrix<double> probabilities = probabilities_of(logits, sharpness);
    double slope = 0;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      const double weight = weights[labels[i]], class_size = static_cast<double>(labels.size()) / (classes * weight);
      const double doubt = 1 / (class_size + classes);
      for (std::size_t c = 0; c < logits.cols(); ++c) {
        const double target = c == labels[i] ? 1 - doubt * (classes - 1) : doubt;
        slope += weight * (probabilities(i, c) - target) * logits(i, c);
      }
    }
    return slope;
  };
  double low = 0.01, high = 100;
  while (high / low > 1.0001) {
    const double middle = std::sqrt(low * high);
    (loss_slope(middle) > 0 ? high : low) = middle;
  }
  return low;
}

struct ReliabilityBin {
  double low = 0, high = 0;  ///< Of the likeliest class's probability.
  std::size_t pictures = 0;
  double confidence = 0;  ///< Its mean.
  double accuracy = 0;
};

/// How often the likeliest class is right, by its probability. Empty bins are left out.
[[nodiscard]] inline std::vector<ReliabilityBin> reliability(MatrixView<const double> probabilities,
                                                             std::span<const std::uint32_t> labels,
                                                             std::size_t bins = 10) {
  require(probabilities.rows() == labels.size() && bins > 0, "each row of probabilities needs a label");
  std::vector<double> class_sizes(probabilities.cols()), weights(bins);
  for (const std::uint32_t label : labels) ++class_sizes.at(label);
  std::vector<ReliabilityBin> result(bins);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const std::size_t guess = likeliest(probabilities.row(i));
    const double confidence = probabilities(i, guess), weight = 1 / class_sizes[labels[i]];
    const std::size_t bin = std::min(static_cast<std::size_t>(confidence * static_cast<double>(bins)), bins - 1);
    ++result[bin].pictures;
    result[bin].confidence += weight * confidence;
    result[bin].accuracy += guess == labels[i] ? weight : 0;
    weights[bin] += weight;
  }
  for (std::size_t bin = 0; bin < bins; ++bin) {
    if (result[bin].pictures == 0) continue;
    result[bin].low = static_cast<double>(bin) / static_cast<double>(bins);
    result[bin].high = static_cast<double>(bin + 1) / static_cast<double>(bins);
    result[bin].confidence /= weights[bin];
    result[bin].accuracy /= weights[bin];
  }
  std::erase_if(result, [](const ReliabilityBin& bin) { return bin.pictures == 0; });
  return result;
}

}  // namespace slant::images
