#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "slant/nn/pooling.hpp"
#include "slant/nn/residual.hpp"
#include "slant/nn/resnet_options.hpp"
#include "slant/nn/sequential.hpp"

namespace slant::nn {

namespace detail {

template <Device D>
ResidualBlock<D> resnet_block(ParameterLayout& layout, const std::string& name, const ResNetOptions& options,
                              std::size_t inputs, std::size_t width, std::size_t stride) {
  const std::size_t outputs = width * options.expansion();
  std::vector<ConvNorm<D>> path;
  const auto add = [&](ConvNormOptions step) {
    step.after_relu = true;
    const std::string number = std::to_string(path.size() + 1);
    path.emplace_back(layout, name + ".conv" + number, name + ".bn" + number, step);
  };
  if (options.bottleneck) {
    add({inputs, width});
    add({width, width, {3, stride, 1}});
    add({width, outputs});
  } else {
    add({inputs, width, {3, stride, 1}});
    add({width, outputs, {3, 1, 1}});
  }
  std::optional<ConvNorm<D>> projection;
  if (stride != 1 || inputs != outputs)
    projection.emplace(layout, name + ".downsample.0", name + ".downsample.1",
                       ConvNormOptions{inputs, outputs, {1, stride, 0}, /*relu=*/false, /*after_relu=*/true});
  return ResidualBlock<D>(std::move(path), std::move(projection));
}

}  // namespace detail

/// A ResNet (He et al., 2016) from RGB images to its last maps. As in torchvision and timm, whose parameter names it
/// uses, a bottleneck strides in its 3x3 convolution.
template <Device D>
[[nodiscard]] Sequential<D> resnet_trunk(ParameterLayout& layout, const ResNetOptions& options = {}) {
  Sequential<D> network;
  network.add(ConvNorm<D>(layout, "conv1", "bn1", {3, options.width, {7, 2, 3}})).add(MaxPool<D>({3, 2, 1}));
  std::size_t channels = options.width;
  for (std::size_t stage = 0; stage < options.blocks.size(); ++stage) {
    require(options.blocks[stage] > 0, "each stage of a ResNet needs at least one block");
    const std::size_t width = options.width << stage;
    for (std::size_t block = 0; block < options.blocks[stage]; ++block) {
      const std::size_t stride = stage > 0 && block == 0 ? 2 : 1;
      network.add(
          detail::resnet_block<D>(layout, message("layer", stage + 1, '.', block), options, channels, width, stride));
      channels = width * options.expansion();
    }
  }
  return network;
}

/// A ResNet from RGB images to pooled features; add a `Linear` to classify.
template <Device D>
[[nodiscard]] Sequential<D> resnet(ParameterLayout& layout, const ResNetOptions& options = {}) {
  Sequential<D> network = resnet_trunk<D>(layout, options);
  network.add(GlobalAveragePool<D>());
  return network;
}

}  // namespace slant::nn
