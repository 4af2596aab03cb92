#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "slant/nn/layer.hpp"

namespace slant::nn {

/// Layers applied one after another.
template <Device D>
class Sequential : public Layer<D> {
 public:
  template <std::derived_from<Layer<D>> Next>
  Sequential& add(Next layer) {
    layers_.push_back(std::make_unique<Next>(std::move(layer)));
    return *this;
  }

  [[nodiscard]] Tensor<D> forward(Pass<D>& pass, const Tensor<D>& input) const override {
    Tensor<D> value = input;
    for (const auto& layer : layers_) value = layer->forward(pass, value);
    return value;
  }

  Tensor<D> backward(Pass<D>& pass, Tensor<D> gradient, InputGradient input_gradient) const override {
    for (std::size_t i = layers_.size(); i-- > 0;)
      gradient = layers_[i]->backward(pass, std::move(gradient), i == 0 ? input_gradient : InputGradient::wanted);
    return gradient;
  }

 private:
  std::vector<std::unique_ptr<Layer<D>>> layers_;
};

}  // namespace slant::nn
