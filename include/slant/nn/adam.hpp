#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "slant/nn/adam_options.hpp"
#include "slant/nn/parameters.hpp"

namespace slant::nn {

/// Adam (Kingma and Ba, 2015) over one flat buffer, step for step as `torch.optim.Adam`. The device must outlive it.
template <Device D>
class Adam {
 public:
  using Scalar = D::Scalar;

  Adam(D& device, std::size_t size, const AdamOptions& options = {})
      : device_(&device),
        options_(options),
        means_(Array<D>::zeros(device, size)),
        squares_(Array<D>::zeros(device, size)) {
    set_learning_rate(options.learning_rate);
    require(options.beta1 >= 0 && options.beta1 < 1 && options.beta2 >= 0 && options.beta2 < 1,
            "Adam's betas must be in [0, 1)");
    require(options.epsilon > 0, "Adam's epsilon must be positive");
    require(options.weight_decay >= 0, "Adam's weight decay must not be negative");
  }
  explicit Adam(const Parameters<D>& parameters, const AdamOptions& options = {})
      : Adam(parameters.device(), parameters.all().size, options) {}
  Adam(const Adam&) = delete;
  Adam& operator=(const Adam&) = delete;
  Adam(Adam&&) noexcept = default;
  Adam& operator=(Adam&&) noexcept = default;
  ~Adam() = default;

  /// Updates all the weights and zeroes their gradients.
  void step(Parameters<D>& parameters) {
    const Slot all = parameters.all();
    step({parameters.edit(all), all.size}, {parameters.gradient(all), all.size});
  }

  /// The same for buffers of your own, in the device's memory.
  void step(std::span<Scalar> values, std::span<Scalar> gradients) {
    require(values.size() == means_.size() && gradients.size() == means_.size(), "this optimiser was made for ",
            means_.size(), " values, not ", values.size(), " with ", gradients.size(), " gradients");
    const auto time = static_cast<double>(++steps_);
    const auto scalar = [](double value) { return static_cast<Scalar>(value); };
    const AdamStep<Scalar> constants{scalar(options_.learning_rate / (1 - std::pow(options_.beta1, time))),
                                     scalar(1 - options_.beta1),
                                     scalar(1 - options_.beta2),
                                     scalar(options_.beta2),
                                     scalar(std::sqrt(1 - std::pow(options_.beta2, time))),
                                     scalar(options_.epsilon),
                                     scalar(options_.weight_decay)};
    device_->adam(values.size(), constants, values.data(), gradients.data(), means_.data(), squares_.data());
  }

  void set_learning_rate(double rate) {
    require(rate >= 0 && std::isfinite(rate), "Adam's learning rate must be a number of at least 0, not ", rate);
    options_.learning_rate = rate;
  }
  [[nodiscard]] std::uint64_t steps() const { return steps_; }

  [[nodiscard]] AdamState<Scalar> state() const {
    return {steps_, means_.download(*device_), squares_.download(*device_)};
  }
  void restore(const AdamState<Scalar>& state) {
    require(state.means.size() == means_.size() && state.squares.size() == means_.size(),
            "the state is that of an optimiser of another size");
    means_.assign(*device_, state.means);
    squares_.assign(*device_, state.squares);
    steps_ = state.steps;
  }

 private:
  D* device_;
  AdamOptions options_;
  Array<D> means_;
  Array<D> squares_;
  std::uint64_t steps_ = 0;
};

}  // namespace slant::nn
