#pragma once

#include "slant/nn/layer.hpp"

namespace slant::nn {

template <Device D>
class Relu : public Layer<D> {
 public:
  [[nodiscard]] Tensor<D> forward(Pass<D>& pass, const Tensor<D>& input) const override {
    Tensor<D> output(pass.device(), input.shape());
    pass.device().finish(input.shape(), input.data(), {.relu = true}, output.data());
    pass.save(output);
    return output;
  }

  Tensor<D> backward(Pass<D>& pass, Tensor<D> gradient, InputGradient /*input_gradient*/) const override {
    const auto output = pass.template restore<Tensor<D>>();
    require_gradient_shape(gradient.shape(), output.shape());
    pass.device().relu_gradient(output.size(), output.data(), gradient.data());
    return gradient;
  }
};

}  // namespace slant::nn
