#pragma once

// Grad-CAM++ (Chattopadhay et al., 2018): the places of a layer's maps that speak for one output.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "slant/core/matrix.hpp"

namespace slant::nn {

/// A value of 0 or more for each place. Both matrices have a row for each place and a column for each channel;
/// `gradients` holds the output's derivatives by `maps`. Throws `DataError` if a value is not finite.
[[nodiscard]] inline std::vector<double> grad_cam_plus_plus(MatrixView<const float> maps,
                                                            MatrixView<const float> gradients) {
  require(maps.rows() == gradients.rows() && maps.cols() == gradients.cols(), "maps of ", maps.rows(), " x ",
          maps.cols(), " do not fit gradients of ", gradients.rows(), " x ", gradients.cols());
  // Not in the paper. It is the grad-cam package's, and with gradients near 0.001 it shapes the result.
  constexpr double epsilon = 1e-6;
  std::vector<double> totals(maps.cols()), weights(maps.cols()), heat(maps.rows());
  for (std::size_t place = 0; place < maps.rows(); ++place)
    for (std::size_t c = 0; c < maps.cols(); ++c) totals[c] += maps(place, c);
  for (std::size_t place = 0; place < maps.rows(); ++place) {
    for (std::size_t c = 0; c < maps.cols(); ++c) {
      const double slope = std::max(gradients(place, c), 0.0F), cube = slope * slope * slope;
      const double divisor = 2 * slope * slope + totals[c] * cube + epsilon;
      weights[c] += divisor == 0 ? 0 : cube / divisor;
    }
  }
  for (std::size_t place = 0; place < maps.rows(); ++place) {
    for (std::size_t c = 0; c < maps.cols(); ++c) heat[place] += weights[c] * maps(place, c);
    require<DataError>(std::isfinite(heat[place]), "the network's maps or gradients are not finite");
    heat[place] = std::max(heat[place], 0.0);
  }
  return heat;
}

/// The same for an output that weighs the maps' averages, as a ResNet's does. Its gradient is known, so no backward
/// pass is needed.
[[nodiscard]] inline std::vector<double> grad_cam_plus_plus_pooled(MatrixView<const float> maps,
                                                                   std::span<const float> weights) {
  std::vector<float> gradient(weights.begin(), weights.end());
  for (float& value : gradient) value /= static_cast<float>(maps.rows());
  return grad_cam_plus_plus(maps, {gradient.data(), maps.rows(), gradient.size(), 0});
}

}  // namespace slant::nn
