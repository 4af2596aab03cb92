#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "slant/nn/batch_norm.hpp"
#include "slant/nn/convolution.hpp"

namespace slant::nn {

struct ConvNormOptions {
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  Window window{};
  bool relu = true;
  bool after_relu = false;  ///< See `ConvolutionOptions`.
};

/// Convolution, batch norm, an optional residual sum and ReLU. In inference they are one pass over memory.
template <Device D>
class ConvNorm : public Layer<D> {
 public:
  ConvNorm(ParameterLayout& layout, const std::string& convolution_name, const std::string& norm_name,
           const ConvNormOptions& options)
      : convolution_(layout, convolution_name,
                     {options.inputs, options.outputs, options.window, false, options.after_relu}),
        norm_(layout, norm_name, options.outputs, {.relu = options.relu}) {}

  [[nodiscard]] Tensor<D> forward(Pass<D>& pass, const Tensor<D>& input) const override {
    return forward_adding(pass, input, {});
  }
  Tensor<D> backward(Pass<D>& pass, Tensor<D> gradient, InputGradient input_gradient) const override {
    return backward_onto(pass, gradient, input_gradient, {});
  }

  /// Adds `addend`, unless it is empty, before the ReLU.
  [[nodiscard]] Tensor<D> forward_adding(Pass<D>& pass, const Tensor<D>& input, const Tensor<D>& addend) const {
    if (pass.mode() != Mode::inference) return norm_.forward_adding(pass, convolution_.forward(pass, input), addend);
    return convolution_.infer(pass, input, addend, norm_.rectifies(), [&] { return norm_.running_map(pass); });
  }

  /// Leaves any addend's gradient in `gradient`, and adds the input's to `sum` unless that is empty.
  Tensor<D> backward_onto(Pass<D>& pass, const Tensor<D>& gradient, InputGradient input_gradient, Tensor<D> sum) const {
    return convolution_.backward_onto(pass, norm_.backward_over_input(pass, gradient), input_gradient, std::move(sum),
                                      true);
  }

 private:
  Conv2d<D> convolution_;
  BatchNorm<D> norm_;
};

/// He et al.'s residual block: the input, or its projection, joins the path's last step before the ReLU.
template <Device D>
class ResidualBlock : public Layer<D> {
 public:
  explicit ResidualBlock(std::vector<ConvNorm<D>> path, std::optional<ConvNorm<D>> projection = {})
      : path_(std::move(path)), projection_(std::move(projection)) {
    require(!path_.empty(), "a residual block needs at least one convolution");
  }

  [[nodiscard]] Tensor<D> forward(Pass<D>& pass, const Tensor<D>& input) const override {
    const Tensor<D> shortcut = projection_ ? projection_->forward(pass, input) : input;
    Tensor<D> value = input;
    for (std::size_t i = 0; i + 1 < path_.size(); ++i) value = path_[i].forward(pass, value);
    return path_.back().forward_adding(pass, value, shortcut);
  }

  Tensor<D> backward(Pass<D>& pass, Tensor<D> gradient, InputGradient input_gradient) const override {
    // The path's last step turns `gradient` into the shortcut's.
    Tensor<D> inner = gradient;
    for (std::size_t i = path_.size() - 1; i > 0; --i)
      inner = path_[i].backward_onto(pass, inner, InputGradient::wanted, {});
    if (!projection_) return path_.front().backward_onto(pass, inner, input_gradient, std::move(gradient));
    inner = path_.front().backward_onto(pass, inner, input_gradient, {});
    return projection_->backward_onto(pass, gradient, input_gradient, std::move(inner));
  }

 private:
  std::vector<ConvNorm<D>> path_;
  std::optional<ConvNorm<D>> projection_;
};

}  // namespace slant::nn
