#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "slant/run/image_prediction.hpp"

namespace slant::app {

/// The options of `images predict` that only a baseline takes.
struct BaselineOptions {
  std::filesystem::path features, tessdata;
};

/// If `model` is a baseline, prints its verdicts and returns true.
bool predict_with_baseline(const run::Context& context, const std::filesystem::path& model,
                           std::span<const run::NamedPicture> pictures, std::optional<run::Pooling> pooling,
                           const BaselineOptions& options);

}  // namespace slant::app
