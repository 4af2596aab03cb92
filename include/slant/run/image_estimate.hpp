#pragma once

// What training will cost, told before it starts.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <iomanip>
#include <vector>

#include "slant/core/memory_limit.hpp"
#include "slant/images/training.hpp"
#include "slant/run/image_model_file.hpp"

namespace slant::run {

/// The peak, in bytes. The factors were measured with ResNet-18 and ResNet-50.
[[nodiscard]] inline double training_memory(const images::NetworkSpec& spec, std::size_t batch) {
  const nn::ResNetOptions shape = spec.backbone.value_or(nn::resnet50);
  const double weights = shape.bottleneck ? 94e6 : 45e6;
  return 9 * weights + 1.2 * sizeof(float) * static_cast<double>(batch * shape.training_values(spec.picture_side));
}

/// Throws, naming a batch size that fits, if training would not fit in the machine's memory.
inline void require_memory(const images::NetworkSpec& spec, std::size_t batch) {
  const double available = memory_limit();
  std::size_t fitting = batch;
  while (fitting > 1 && training_memory(spec, fitting) > 0.85 * available) fitting /= 2;
  require<Error>(fitting == batch, std::fixed, std::setprecision(1), "training with batches of ", batch,
                 " needs about ", training_memory(spec, batch) / 1e9, " GB of memory, and this machine has ",
                 available / 1e9, " GB; use --batch ", fitting, " or --quick");
}

struct TrainingLoad {
  std::size_t trainings = 1, training_pictures = 0, validation_pictures = 0;
};

/// Times a few pictures, and scales that to the study.
inline void tell_estimate(const Context& context, images::Backend& backend, const Backbone& backbone,
                          const images::TrainingOptions& options, const TrainingLoad& load) {
  if (!context.notice || load.trainings == 0) return;
  constexpr std::size_t probe = 8;
  constexpr double step_to_inference = 3.3;
  const std::size_t side = backbone.spec().picture_side;
  const std::vector<std::uint8_t> grey(probe * 3 * side * side, 128);
  const auto network = backbone.network(backend);
  std::chrono::duration<double> time{};
  for (int round = 0; round < 2; ++round) {  // The first prepares the weights.
    const auto start = std::chrono::steady_clock::now();
    static_cast<void>(network->features({.size = probe, .pictures = grey}));
    time = std::chrono::steady_clock::now() - start;
  }
  const double epoch =
      time.count() / probe *
      (step_to_inference * static_cast<double>(load.training_pictures) + static_cast<double>(load.validation_pictures));
  const auto total = [&](std::size_t epochs) {
    return duration_text(epoch * static_cast<double>(load.trainings * std::min(epochs, options.max_epochs)));
  };
  const double memory = training_memory(backbone.spec(), std::min(options.batch, load.training_pictures));
  context.tell(message("training ", load.trainings, load.trainings == 1 ? " network" : " networks", " on ",
                       load.training_pictures, " pictures: about ", duration_text(epoch), " an epoch, ",
                       total(options.patience_for(load.training_pictures) + 1), " to ", total(options.max_epochs),
                       " in all, and ", std::fixed, std::setprecision(1), memory / 1e9, " GB of memory"));
}

}  // namespace slant::run
