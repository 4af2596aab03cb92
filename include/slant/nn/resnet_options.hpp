#pragma once

#include <array>
#include <cstddef>

namespace slant::nn {

/// The defaults are ResNet-50's.
struct ResNetOptions {
  std::array<std::size_t, 4> blocks{3, 4, 6, 3};  ///< In each stage.
  bool bottleneck = true;                         ///< Blocks of 1x1, 3x3 and 1x1 convolutions, or of two 3x3.
  std::size_t width = 64;                         ///< The stem's channels. Each later stage doubles them.

  [[nodiscard]] constexpr std::size_t expansion() const { return bottleneck ? 4 : 1; }
  /// The length of the pooled feature vector.
  [[nodiscard]] constexpr std::size_t features() const { return 8 * width * expansion(); }
  bool operator==(const ResNetOptions&) const = default;
};

inline constexpr ResNetOptions resnet18{.blocks = {2, 2, 2, 2}, .bottleneck = false};
inline constexpr ResNetOptions resnet50{};

}  // namespace slant::nn
