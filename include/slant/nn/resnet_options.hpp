#pragma once

#include <array>
#include <cstddef>

#include "slant/core/aligned.hpp"

namespace slant::nn {

/// The defaults are ResNet-50's.
struct ResNetOptions {
  std::array<std::size_t, 4> blocks{3, 4, 6, 3};  ///< In each stage.
  bool bottleneck = true;                         ///< Blocks of 1x1, 3x3 and 1x1 convolutions, or of two 3x3.
  std::size_t width = 64;                         ///< The stem's channels. Each later stage doubles them.

  [[nodiscard]] constexpr std::size_t expansion() const { return bottleneck ? 4 : 1; }
  /// The length of the pooled feature vector.
  [[nodiscard]] constexpr std::size_t features() const { return 8 * width * expansion(); }
  /// About how many values a training step keeps for each square picture.
  [[nodiscard]] constexpr std::size_t training_values(std::size_t side) const {
    const auto pixels = [&](std::size_t stride) { return divide_up(side, stride) * divide_up(side, stride); };
    std::size_t values = 3 * pixels(1) + 2 * width * pixels(2) + width * pixels(4);
    for (std::size_t stage = 0; stage < blocks.size(); ++stage) {
      // Each convolution keeps its output before and after normalisation. A stage's first block is about half again.
      const std::size_t maps = blocks[stage] * (bottleneck ? 12 : 4) + (bottleneck ? 14 : 2);
      values += maps * (width << stage) * pixels(std::size_t{4} << stage);
    }
    return values;
  }
  bool operator==(const ResNetOptions&) const = default;
};

inline constexpr ResNetOptions resnet18{.blocks = {2, 2, 2, 2}, .bottleneck = false};
inline constexpr ResNetOptions resnet50{};

}  // namespace slant::nn
