#pragma once

// The one trainer of multi-label predictors: words, concepts, attributes. Each output is a score from 0 to 1.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "slant/images/heads.hpp"

namespace slant::images {

/// Each output's logit without a picture. A last layer that starts from them spends no epochs on how rare labels are.
[[nodiscard]] inline std::vector<float> log_odds(const Source<float>& scores, std::size_t outputs, Rows rows) {
  std::vector<double> sums(outputs, 0.5);
  std::vector<float> values(outputs);
  for (const std::size_t row : rows) {
    scores(row, values);
    for (std::size_t j = 0; j < outputs; ++j) sums[j] += values[j];
  }
  for (std::size_t j = 0; j < outputs; ++j)
    values[j] = static_cast<float>(std::log(sums[j] / (static_cast<double>(rows.size()) + 1 - sums[j])));
  return values;
}

/// Learns `task.scores` from the features of a frozen backbone, and from side features if `spec` has any.
[[nodiscard]] inline TrainedHead train_label_head(Backend& backend, const NetworkSpec& spec, const Task& task,
                                                  std::uint64_t seed = 0, const TrainingHooks& hooks = {}) {
  return train_head(backend, spec, task, head_training_for(task.training.size(), seed), hooks,
                    log_odds(task.scores, spec.outputs, task.training));
}

/// A whole network for `train` to learn `task.scores` with. Its backbone starts from `backbone`, unless that is empty.
[[nodiscard]] inline std::unique_ptr<Network> label_network(Backend& backend, const NetworkSpec& spec,
                                                            const Weights& backbone, const Task& task,
                                                            std::uint64_t seed = 0) {
  auto network = backend.network(spec, seed);
  if (!backbone.empty()) network->load_backbone(backbone);
  Weights weights = network->weights();
  weights.at("fc.bias").values = log_odds(task.scores, spec.outputs, task.training);
  network->load(weights);
  return network;
}

[[nodiscard]] inline float score_of(float logit) { return 1 / (1 + std::exp(-logit)); }

/// A row of scores for each of `rows`.
[[nodiscard]] inline Matrix<float> label_scores(Network& network, const Examples& examples, Rows rows,
                                                const ProgressCallback& progress = {}) {
  Matrix<float> scores = logits_of(network, examples, rows, "scoring pictures", progress);
  for (float& value : scores.values()) value = score_of(value);
  return scores;
}

}  // namespace slant::images
