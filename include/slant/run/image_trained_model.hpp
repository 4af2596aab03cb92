#pragma once

// A model of an image study, as its tables take it.

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "slant/images/calibration.hpp"
#include "slant/images/heads.hpp"

namespace slant::run {

struct TrainedModel {
  std::string name;
  Matrix<double> probabilities{};  ///< A row for each picture.
  double sharpness = 1;            ///< Calibration's factor on the logits.
  images::History history{};
  std::string left_out{};               ///< The outlet that its training lacked.
  bool frozen = true;                   ///< Whether `history` is that of a head alone.
  std::vector<std::string> controls{};  ///< Models to test it against, beside the saved one.
};

/// Calibrates a network that takes features on the task's validation rows, and scores all `count` pictures. Gives its
/// weights too, with the calibration folded in.
[[nodiscard]] inline std::pair<TrainedModel, images::Weights> calibrated(std::string name,
                                                                         const images::TrainedHead& head,
                                                                         const images::Task& task, std::size_t count) {
  const double sharpness = images::fit_sharpness(images::logits_of(*head.network, task.examples, task.validation),
                                                 images::labels_at(task.labels, task.validation));
  const Matrix<float> logits = images::logits_of(*head.network, task.examples, images::all_rows(count));
  images::Weights weights = head.network->weights();
  for (const char* tensor : {"fc.weight", "fc.bias"})
    for (float& value : weights.at(tensor).values) value = static_cast<float>(value * sharpness);
  return {TrainedModel{std::move(name), images::probabilities_of(logits, sharpness), sharpness, head.history},
          std::move(weights)};
}

}  // namespace slant::run
