#pragma once

#include <cstdint>
#include <utility>

#include "slant/nn/layer.hpp"

namespace slant::nn {

template <Device D>
class MaxPool : public Layer<D> {
 public:
  explicit MaxPool(const Window& window) : window_(window) {
    require(window.padding < window.size, "a pooling window must be larger than its padding");
  }

  [[nodiscard]] Tensor<D> forward(Pass<D>& pass, const Tensor<D>& input) const override {
    Tensor<D> output(pass.device(), window_.output(input.shape(), input.shape().channels));
    const Bytes choices(pass.device(), pass.mode() == Mode::inference ? 0 : pass.device().choice_bytes(output.shape()));
    pass.device().max_pool(input.shape(), window_, input.data(), output.data(), choices.data());
    pass.save(Saved{input, output, choices});
    return output;
  }

  Tensor<D> backward(Pass<D>& pass, Tensor<D> gradient, InputGradient /*input_gradient*/) const override {
    const auto [input, output, choices] = pass.template restore<Saved>();
    require_gradient_shape(gradient.shape(), output.shape());
    Tensor<D> result(pass.device(), input.shape());
    pass.device().max_pool_gradient(input.shape(), window_, input.data(), output.data(), choices.data(),
                                    gradient.data(), result.data());
    return result;
  }

 private:
  using Bytes = Array<D, std::uint8_t>;
  struct Saved {
    Tensor<D> input;
    Tensor<D> output;
    Bytes choices;
  };

  Window window_;
};

/// Averages each channel over the whole map.
template <Device D>
class GlobalAveragePool : public Layer<D> {
 public:
  [[nodiscard]] Tensor<D> forward(Pass<D>& pass, const Tensor<D>& input) const override {
    Tensor<D> output(pass.device(), pooled(input.shape()));
    pass.device().average_pool(input.shape(), input.data(), output.data());
    pass.save(input.shape());
    return output;
  }

  Tensor<D> backward(Pass<D>& pass, Tensor<D> gradient, InputGradient /*input_gradient*/) const override {
    Tensor<D> result(pass.device(), pass.template restore<Shape>());
    require_gradient_shape(gradient.shape(), pooled(result.shape()));
    pass.device().average_pool_gradient(result.shape(), gradient.data(), result.data());
    return result;
  }

 private:
  static Shape pooled(const Shape& input) { return {input.batch, 1, 1, input.channels}; }
};

}  // namespace slant::nn
