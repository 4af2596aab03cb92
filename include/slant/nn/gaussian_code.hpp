#pragma once

#include <cmath>
#include <cstddef>
#include <utility>

#include "slant/nn/layer.hpp"
#include "slant/nn/mapping_device.hpp"

namespace slant::nn {

namespace detail {

template <class Scalar, class T>
struct Gaussian {
  std::size_t channels;
  Scalar weight;
  const T* input;
  const Scalar* noise;

  struct Unit {
    std::size_t at;  ///< Of its mean in the input.
    Scalar mean, deviation, log_deviation;
  };
  [[nodiscard]] SLANT_HOST_DEVICE Unit unit(std::size_t i) const {
    const std::size_t at = i + i / channels * channels;
    Scalar deviation = 0;  // Against a target of 0, the gradient is the logistic function.
    const auto logit = static_cast<Scalar>(input[at + channels]);
    const Scalar softplus = binary_cross_entropy(logit, Scalar{0}, Scalar{1}, deviation);
    return {at, static_cast<Scalar>(input[at]), deviation, logit - softplus};
  }
};

template <class Scalar, class T>
struct DrawCode {
  Gaussian<Scalar, T> gaussian;
  T* output;
  Scalar* divergences;

  SLANT_HOST_DEVICE void operator()(std::size_t i) const {
    const auto [at, mean, deviation, log_deviation] = gaussian.unit(i);
    output[i] = static_cast<T>(mean + deviation * gaussian.noise[i]);
    divergences[i] = gaussian.weight * ((mean * mean + deviation * deviation - 1) / 2 - log_deviation);
  }
};

template <class Scalar, class T>
struct CodeGradient {
  Gaussian<Scalar, T> gaussian;
  const T* output_gradient;
  T* gradient;

  SLANT_HOST_DEVICE void operator()(std::size_t i) const {
    const auto [at, mean, deviation, log_deviation] = gaussian.unit(i);
    const auto incoming = static_cast<Scalar>(output_gradient[i]);
    gradient[at] = static_cast<T>(incoming + gaussian.weight * mean);
    gradient[at + gaussian.channels] = static_cast<T>(
        (1 - deviation) * (incoming * gaussian.noise[i] * deviation + gaussian.weight * (deviation * deviation - 1)));
  }
};

}  // namespace detail

/// A variational autoencoder's code (Kingma and Welling, 2014). The first half of the input's channels are means, and
/// the second the logits of deviations; the output is mean + deviation * noise. The backward pass also adds the
/// gradient of a loss of its own: `weight` times the divergence from a standard normal.
template <MappingDevice D>
class GaussianCode : public Layer<D> {
  using Scalar = D::Scalar;
  using Activation = D::Activation;

 public:
  /// It shares `noise`, a value for each output, which the caller refills between steps.
  GaussianCode(D& device, Array<D> noise, double weight)
      : noise_(std::move(noise)), divergences_(device, noise_.size()), weight_(static_cast<Scalar>(weight)) {}

  /// The terms of the last forward pass's loss.
  [[nodiscard]] const Array<D>& divergences() const { return divergences_; }

  [[nodiscard]] Tensor<D> forward(Pass<D>& pass, const Tensor<D>& input) const override {
    Tensor<D> output(pass.device(), halved(input.shape()));
    pass.device().map(output.size(),
                      detail::DrawCode<Scalar, Activation>{gaussian(input), output.data(), divergences_.data()});
    pass.save(input);
    return output;
  }

  Tensor<D> backward(Pass<D>& pass, Tensor<D> gradient, InputGradient /*input_gradient*/) const override {
    const auto input = pass.template restore<Tensor<D>>();
    require_gradient_shape(gradient.shape(), halved(input.shape()));
    Tensor<D> result(pass.device(), input.shape());
    pass.device().map(gradient.size(),
                      detail::CodeGradient<Scalar, Activation>{gaussian(input), gradient.data(), result.data()});
    return result;
  }

 private:
  [[nodiscard]] Shape halved(const Shape& input) const {
    require(input.channels % 2 == 0 && input.size() == 2 * noise_.size(), "an input of ", input,
            " is not a mean and a deviation for each of ", noise_.size(), " values of noise");
    return {input.batch, input.height, input.width, input.channels / 2};
  }
  [[nodiscard]] detail::Gaussian<Scalar, Activation> gaussian(const Tensor<D>& input) const {
    return {input.shape().channels / 2, weight_, input.data(), noise_.data()};
  }

  Array<D> noise_, divergences_;
  Scalar weight_;
};

}  // namespace slant::nn
