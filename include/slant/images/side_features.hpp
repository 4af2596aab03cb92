#pragma once

// The fusion model (image paper, Figure 2) with any vector that a picture has at test time in the text's place.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "slant/images/heads.hpp"

namespace slant::images {

/// A vector for each picture.
struct SideFeatures {
  Source<float> values{};
  std::size_t width = 0;
  /// Whether all columns are on one scale, so that one which hardly varies is known to be noise.
  bool one_scale = true;

  [[nodiscard]] Standardiser standardiser(Rows training) const {
    return {values, width, training, one_scale ? Standardiser::usual_floor : 0};
  }
};

struct TrainedFusion {
  TrainedHead head;  ///< It takes raw features and raw side features.
  double gain = 1;   ///< What the standardised side features were multiplied by in training.
};

/// Rewrites a fusion layer that learned from scaled side features to take them raw.
inline void unscale_side_features(Network& network, const Standardiser& scaling) {
  Weights weights = network.weights();
  scaling.fold_into(weights.at("fusion.weight"), weights.at("fusion.bias"), network.spec().features());
  network.load(weights);
}

/// Gives a whole network, which takes scaled side features, what a `head` on frozen `features` has learned of them.
/// From random layers, its backbone would know the pictures by heart before it had learned the side features. The
/// picture's weights start at zero, since tuning changes its features.
inline void start_from_head(Network& network, const Network& head, const Standardiser& features,
                            const Standardiser& scaling) {
  Weights weights = head.weights();
  features.times(0).unfold_from(weights.at("fusion.weight"), weights.at("fusion.bias"));
  scaling.unfold_from(weights.at("fusion.weight"), weights.at("fusion.bias"), network.spec().features());
  weights.merge(network.weights());
  network.load(weights);
}

/// Trains the fusion layer and the last layer on a frozen backbone's `features`, which `task` gives.
///
/// A few side features among thousands of others would still be unlearned when those are known by heart. They are
/// therefore amplified, by whichever of three gains does best on the validation pictures.
[[nodiscard]] inline TrainedFusion train_fusion(Backend& backend, std::size_t features, const SideFeatures& side,
                                                std::size_t classes, Task task, std::uint64_t seed = 0,
                                                const TrainingHooks& hooks = {}) {
  const NetworkSpec spec{.given_features = features, .side_features = side.width, .outputs = classes};
  const Standardiser standardiser = side.standardiser(task.training);
  const auto loss = [](const TrainedHead& it) { return it.history.epochs[it.history.best_epoch()].validation_loss; };
  TrainedFusion best;
  for (const double variance_ratio : {1.0 / 16, 1.0, 16.0}) {
    const double gain = std::sqrt(variance_ratio * static_cast<double>(features) / static_cast<double>(side.width));
    const Standardiser scaling = standardiser.times(gain);
    task.examples.side_features = scaling.applied_to(side.values);
    TrainedHead head = train_head(backend, spec, task, head_training_for(task.training.size(), seed), hooks);
    if (best.head.network && loss(head) >= loss(best.head)) continue;
    unscale_side_features(*head.network, scaling);
    best = {std::move(head), gain};
  }
  return best;
}

/// A linear classifier on the side features alone, which its network takes as its features.
[[nodiscard]] inline TrainedHead train_on_side_alone(Backend& backend, const SideFeatures& side, std::size_t classes,
                                                     Task task, std::uint64_t seed = 0,
                                                     const TrainingHooks& hooks = {}) {
  TrainingOptions options = head_training_for(task.training.size(), seed);
  // Adam moves each weight by about its rate, so a logit with few inputs needs a higher one than with a ResNet's.
  options.adam.learning_rate = std::clamp(0.2 / static_cast<double>(side.width), options.adam.learning_rate, 0.02);
  task.examples = {.features = side.values};
  return train_standardised_head(backend, {.given_features = side.width, .outputs = classes}, task,
                                 side.standardiser(task.training), options, hooks);
}

}  // namespace slant::images
