#pragma once

// Layers trained on the features of a frozen backbone: the paper's stage 2, and its kin.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "slant/images/training.hpp"

namespace slant::images {

/// Gives each feature mean 0 and variance 1 over the training rows.
class Standardiser {
 public:
  /// A feature that is almost silent in training must not shout on a new picture, so this share of the features' mean
  /// variance is added to each one's.
  static constexpr double usual_floor = 0.01;

  Standardiser(const Source<float>& features, std::size_t width, Rows rows, double floor = usual_floor)
      : means_(width), scales_(width) {
    std::vector<float> values(width);
    std::vector<double> squares(width);
    double count = 0;
    for (const std::size_t row : rows) {
      features(row, values);
      ++count;
      for (std::size_t j = 0; j < width; ++j) {
        const double step = values[j] - means_[j];
        means_[j] += step / count;
        squares[j] += step * (values[j] - means_[j]);
      }
    }
    const double typical = std::accumulate(squares.begin(), squares.end(), 0.0) / static_cast<double>(width);
    typical_deviation_ = std::sqrt(typical / count);
    for (std::size_t j = 0; j < width; ++j)
      if (const double spread = squares[j] + floor * typical; spread > 0) scales_[j] = std::sqrt(count / spread);
  }

  /// The root of the raw features' mean variance.
  [[nodiscard]] double typical_deviation() const { return typical_deviation_; }

  /// One whose results are `gain` times as large.
  [[nodiscard]] Standardiser times(double gain) const {
    Standardiser louder = *this;
    for (double& scale : louder.scales_) scale *= gain;
    return louder;
  }

  /// It lasts as long as this object.
  [[nodiscard]] Source<float> applied_to(Source<float> raw) const {
    return [this, raw = std::move(raw)](std::size_t row, std::span<float> values) {
      raw(row, values);
      apply(values);
    };
  }

  void apply(std::span<float> values) const {
    for (std::size_t j = 0; j < means_.size(); ++j)
      values[j] = static_cast<float>((values[j] - means_[j]) * scales_[j]);
  }

  /// Rewrites a linear layer, whose inputs from `first` on were standardised, to take them raw.
  void fold_into(nn::StoredTensor<float>& weight, nn::StoredTensor<float>& bias, std::size_t first = 0) const {
    const MatrixView<float> rows(weight.values, weight.shape.back());
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      double shift = 0;
      for (std::size_t j = 0; j < means_.size(); ++j) {
        rows(i, first + j) = static_cast<float>(rows(i, first + j) * scales_[j]);
        shift += rows(i, first + j) * means_[j];
      }
      bias.values[i] -= static_cast<float>(shift);
    }
  }

  /// The reverse. An input whose scale is 0 loses its weights, and the biases take over what its mean gave.
  void unfold_from(nn::StoredTensor<float>& weight, nn::StoredTensor<float>& bias, std::size_t first = 0) const {
    const MatrixView<float> rows(weight.values, weight.shape.back());
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      double shift = 0;
      for (std::size_t j = 0; j < means_.size(); ++j) {
        shift += rows(i, first + j) * means_[j];
        rows(i, first + j) = scales_[j] > 0 ? static_cast<float>(rows(i, first + j) / scales_[j]) : 0.0F;
      }
      bias.values[i] += static_cast<float>(shift);
    }
  }

 private:
  std::vector<double> means_, scales_;
  double typical_deviation_ = 0;
};

/// Epochs over stored features are cheap, so there may be many.
inline constexpr TrainingOptions head_training{.max_epochs = 200, .patience = 5};

/// With millions of weights, a step of 64 pictures is mostly Adam's work. A large corpus can afford fewer steps.
[[nodiscard]] inline TrainingOptions head_training_for(std::size_t examples, std::uint64_t seed) {
  TrainingOptions options = head_training;
  options.seed = seed;
  options.batch = std::clamp<std::size_t>(examples / 200, options.batch, 1024);
  options.max_epochs = std::clamp<std::size_t>(2'000'000 / std::max<std::size_t>(examples, 1), 5, options.max_epochs);
  return options;
}

struct TrainedHead {
  std::unique_ptr<Network> network;  ///< It takes raw features.
  History history;
};

/// Trains a network without a backbone on standardised features. Its last layer starts at zero, so that early stopping
/// leaves a smaller classifier, not a partly random one. That layer's first `biases` may be given.
[[nodiscard]] inline TrainedHead train_standardised_head(Backend& backend, const NetworkSpec& spec, Task task,
                                                         const Standardiser& standardiser,
                                                         const TrainingOptions& options, const TrainingHooks& hooks,
                                                         std::span<const float> biases = {}) {
  task.examples.features = standardiser.applied_to(task.examples.features);
  constexpr double passes = 20;  // A step takes about three, and early stopping about seven epochs.
  backend.expect(spec, passes * static_cast<double>(task.training.size()));
  TrainedHead head{backend.network(spec, options.seed), {}};
  Weights weights = head.network->weights();
  std::ranges::fill(weights.at("fc.weight").values, 0.0F);
  if (!biases.empty()) weights.at("fc.bias").values.assign(biases.begin(), biases.end());
  head.network->load(weights);
  head.history = train(*head.network, task, options, hooks);

  weights = head.network->weights();
  const std::string first_layer = spec.side_features > 0 ? "fusion" : "fc";
  standardiser.fold_into(weights.at(first_layer + ".weight"), weights.at(first_layer + ".bias"));
  head.network->load(weights);
  return head;
}

/// The same, with the features standardised over the training rows.
[[nodiscard]] inline TrainedHead train_head(Backend& backend, const NetworkSpec& spec, const Task& task,
                                            const TrainingOptions& options = head_training,
                                            const TrainingHooks& hooks = {}, std::span<const float> biases = {}) {
  require(!spec.backbone, "a head takes features, not pictures");
  return train_standardised_head(backend, spec, task, {task.examples.features, spec.features(), task.training}, options,
                                 hooks, biases);
}

}  // namespace slant::images
