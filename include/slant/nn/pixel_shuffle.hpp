#pragma once

#include <cstddef>

#include "slant/nn/layer.hpp"
#include "slant/nn/mapping_device.hpp"

namespace slant::nn {

namespace detail {

/// Copies a pixel of the large map from its place in the small one, or back.
template <class T, bool spreading>
struct ShufflePixel {
  Shape large;
  std::size_t factor;
  const T* from;
  T* to;

  SLANT_HOST_DEVICE void operator()(std::size_t pixel) const {
    const std::size_t line = pixel / large.width, col = pixel % large.width;
    const std::size_t packed =
        (line / factor * large.width + col - col % factor + line % factor) * factor + col % factor;
    const T* const source = from + (spreading ? packed : pixel) * large.channels;
    T* const target = to + (spreading ? pixel : packed) * large.channels;
    for (std::size_t c = 0; c < large.channels; ++c) target[c] = source[c];
  }
};

}  // namespace detail

/// Upsamples by laying each pixel's channels out as a square of `factor` by `factor` pixels, row by row (Shi et al.,
/// 2016). The convolution before it then works on the small map.
template <MappingDevice D>
class PixelShuffle : public Layer<D> {
 public:
  explicit PixelShuffle(std::size_t factor) : factor_(factor) {
    require(factor > 0, "an upsampling factor must be at least 1");
  }

  [[nodiscard]] Tensor<D> forward(Pass<D>& pass, const Tensor<D>& input) const override {
    Tensor<D> output(pass.device(), enlarged(input.shape()));
    shuffle<true>(pass.device(), output.shape(), input, output);
    pass.save(input.shape());
    return output;
  }

  Tensor<D> backward(Pass<D>& pass, Tensor<D> gradient, InputGradient /*input_gradient*/) const override {
    Tensor<D> result(pass.device(), pass.template restore<Shape>());
    require_gradient_shape(gradient.shape(), enlarged(result.shape()));
    shuffle<false>(pass.device(), gradient.shape(), gradient, result);
    return result;
  }

 private:
  [[nodiscard]] Shape enlarged(const Shape& input) const {
    const std::size_t area = factor_ * factor_;
    require(input.channels % area == 0, "the channels of ", input, " do not make squares of ", area);
    return {input.batch, input.height * factor_, input.width * factor_, input.channels / area};
  }

  template <bool spreading>
  void shuffle(D& device, const Shape& large, const Tensor<D>& from, const Tensor<D>& to) const {
    device.map(large.pixels(),
               detail::ShufflePixel<typename D::Activation, spreading>{large, factor_, from.data(), to.data()});
  }

  std::size_t factor_;
};

}  // namespace slant::nn
