#pragma once

#include <cstddef>
#include <utility>

#include "slant/nn/device.hpp"
#include "slant/nn/tensor.hpp"

namespace slant::nn {

/// Joins two tensors' channels, pixel by pixel.
template <Device D>
[[nodiscard]] Tensor<D> concatenate(D& device, const Tensor<D>& first, const Tensor<D>& second) {
  const std::size_t left = first.shape().channels, right = second.shape().channels;
  Shape shape = first.shape();
  shape.channels = right;
  require(shape == second.shape(), "cannot join the channels of ", first.shape(), " and ", second.shape());
  shape.channels = left + right;
  Tensor<D> joined(device, shape);
  device.copy_channels(shape.pixels(), left, first.data(), left, joined.data(), shape.channels);
  device.copy_channels(shape.pixels(), right, second.data(), right, joined.data() + left, shape.channels);
  return joined;
}

/// Copies `count` channels from `first` on. This is the backward pass of `concatenate`, for one of its inputs.
template <Device D>
[[nodiscard]] Tensor<D> take_channels(D& device, const Tensor<D>& joined, std::size_t first, std::size_t count) {
  Shape shape = joined.shape();
  require(first + count <= shape.channels, "a tensor of ", shape, " has no channel ", first + count - 1);
  shape.channels = count;
  Tensor<D> part(device, shape);
  device.copy_channels(shape.pixels(), count, joined.data() + first, joined.shape().channels, part.data(), count);
  return part;
}

}  // namespace slant::nn
