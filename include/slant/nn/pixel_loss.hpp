#pragma once

#include <cstddef>

#include "slant/nn/cross_entropy.hpp"
#include "slant/nn/mapping_device.hpp"

namespace slant::nn {

struct PixelLossOptions {
  double edges = 0;  ///< The weight of errors in the steps between neighbouring pixels, which a blurred picture has.
};

namespace detail {

template <class Scalar, class T>
struct PixelError {
  Shape shape;
  Scalar edges, weight;
  const T* output;
  const T* target;
  Scalar* losses;
  T* gradient;

  [[nodiscard]] SLANT_HOST_DEVICE Scalar error(std::size_t at) const {
    return static_cast<Scalar>(output[at]) - static_cast<Scalar>(target[at]);
  }

  SLANT_HOST_DEVICE void operator()(std::size_t pixel) const {
    const std::size_t col = pixel % shape.width, row = pixel / shape.width % shape.height;
    // Past an edge, the neighbour is the pixel itself, and adds nothing.
    const std::size_t across = shape.channels, down = shape.width * across;
    const std::size_t left = col > 0 ? across : 0, right = col + 1 < shape.width ? across : 0;
    const std::size_t above = row > 0 ? down : 0, below = row + 1 < shape.height ? down : 0;
    Scalar loss = 0;
    for (std::size_t at = pixel * across; at < (pixel + 1) * across; ++at) {
      const Scalar own = error(at), to_right = own - error(at + right), to_below = own - error(at + below);
      const Scalar steps = to_right + to_below + 2 * own - error(at - left) - error(at - above);
      loss += own * own + edges * (to_right * to_right + to_below * to_below);
      gradient[at] = static_cast<T>(2 * weight * (own + edges * steps));
    }
    losses[pixel] = weight * loss;
  }
};

}  // namespace detail

/// The summed squares of the errors, and of their steps across and down, over the number of values. It has a term for
/// each pixel.
template <MappingDevice D>
[[nodiscard]] Loss<D> pixel_loss(D& device, const Tensor<D>& output, const Tensor<D>& target,
                                 const PixelLossOptions& options = {}) {
  using Scalar = D::Scalar;
  const Shape& shape = output.shape();
  require(shape == target.shape(), "a target of ", target.shape(), " does not fit an output of ", shape);
  require(options.edges >= 0, "the weight of edges must not be negative");
  Loss<D> loss{Array<D>(device, shape.pixels()), Tensor<D>(device, shape)};
  device.map(shape.pixels(), detail::PixelError<Scalar, typename D::Activation>{
                                 shape, static_cast<Scalar>(options.edges), 1 / static_cast<Scalar>(shape.size()),
                                 output.data(), target.data(), loss.terms.data(), loss.gradient.data()});
  return loss;
}

}  // namespace slant::nn
