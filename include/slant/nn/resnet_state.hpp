#pragma once

// Recognises the ResNets that timm, torchvision and Hugging Face's transformers save.

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "slant/nn/resnet_options.hpp"
#include "slant/nn/state.hpp"

namespace slant::nn {

/// timm's and torchvision's name for one of transformers' ResNet tensors. Other names come back unchanged.
[[nodiscard]] inline std::string standard_resnet_name(std::string name) {
  const auto replace = [&](std::string_view part, std::string_view with) {
    if (const std::size_t at = name.find(part); at != std::string::npos) name.replace(at, part.size(), with);
  };
  if (name.starts_with("resnet.")) replace("resnet.", "");
  replace("embedder.embedder.convolution", "conv1");
  replace("embedder.embedder.normalization", "bn1");
  replace("shortcut.convolution", "downsample.0");
  replace("shortcut.normalization", "downsample.1");
  replace("classifier.1.", "fc.");
  for (std::size_t i = 0; i < 4; ++i) {
    const std::string from = std::to_string(i), to = std::to_string(i + 1);
    replace("encoder.stages." + from + ".layers", "layer" + to);
    replace(".layer." + from + ".convolution", ".conv" + to);
    replace(".layer." + from + ".normalization", ".bn" + to);
  }
  return name;
}

template <class T>
[[nodiscard]] State<T> with_standard_resnet_names(State<T> state) {
  State<T> renamed;
  for (auto& [name, tensor] : state) renamed[standard_resnet_name(name)] = std::move(tensor);
  return renamed;
}

/// The ResNet whose tensors, under standard names, these are. Throws `DataError` for another network.
template <class T>
[[nodiscard]] ResNetOptions resnet_options_of(const State<T>& state) {
  const auto stem = state.find("conv1.weight");
  require<DataError>(stem != state.end() && stem->second.shape.size() == 4 && !stem->second.values.empty(),
                     "the weights are not a plain ResNet's: they have no tensor conv1.weight");
  ResNetOptions options{
      .blocks = {}, .bottleneck = state.contains("layer1.0.conv3.weight"), .width = stem->second.shape[0]};
  // Checking the sizes here keeps a small file from describing a network too large to build.
  for (std::size_t stage = 0; stage < options.blocks.size(); ++stage) {
    const std::size_t width = options.width << stage;
    for (std::size_t& block = options.blocks[stage];; ++block) {
      const std::string name = message("layer", stage + 1, '.', block, ".conv2.weight");
      const auto found = state.find(name);
      if (found == state.end() && block > 0) break;
      require<DataError>(found != state.end() && found->second.shape == std::vector<std::size_t>{width, width, 3, 3},
                         "the weights are not a plain ResNet's: they have no tensor ", name, " of ", width, 'x', width,
                         "x3x3");
    }
  }
  // A variant's extra tensors, such as squeeze-and-excitation gates, must not be ignored.
  constexpr std::array known{"conv1.", "conv2.", "conv3.", "bn1.", "bn2.", "bn3.", "downsample.0.", "downsample.1."};
  for (const auto& entry : state) {
    const std::string& name = entry.first;
    if (!name.starts_with("layer")) continue;
    const std::string_view part = std::string_view(name).substr(name.find('.', name.find('.') + 1) + 1);
    require<DataError>(std::ranges::any_of(known, [&](const char* start) { return part.starts_with(start); }),
                       "the weights are not a plain ResNet's: they have a tensor ", name);
  }
  return options;
}

}  // namespace slant::nn
