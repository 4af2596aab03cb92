#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "slant/images/backend.hpp"
#include "slant/nn/adam.hpp"
#include "slant/nn/concatenate.hpp"
#include "slant/nn/cross_entropy.hpp"
#include "slant/nn/resnet.hpp"

namespace slant::images {

template <nn::Device D>
class DeviceNetwork final : public Network {
  using Tensor = nn::Tensor<D>;
  using Pass = nn::Pass<D>;

 public:
  DeviceNetwork(D& device, const NetworkSpec& spec, std::uint64_t seed)
      : device_(&device), spec_(spec), parameters_(device, build_layers(), seed) {}

  [[nodiscard]] const NetworkSpec& spec() const override { return spec_; }

  [[nodiscard]] Matrix<float> maps(const Batch& batch) override {
    Pass pass(parameters_, nn::Mode::inference);
    return download(forward_maps(pass, batch));
  }
  [[nodiscard]] Matrix<float> features(const Batch& batch) override {
    Pass pass(parameters_, nn::Mode::inference);
    return download(forward_features(pass, batch));
  }
  [[nodiscard]] Matrix<float> logits(const Batch& batch) override {
    Pass pass(parameters_, nn::Mode::inference);
    return download(forward_logits(pass, batch));
  }

  void start_training(const nn::AdamOptions& options, const nn::AdamState<float>& state) override {
    optimiser_.emplace(parameters_, options);
    if (state.steps > 0) optimiser_->restore(state);
  }

  double train_step(const Batch& batch, const BatchTargets& targets) override {
    if (!optimiser_) throw InvalidArgument("call start_training before train_step");
    nn::Adam<D>& optimiser = *optimiser_;
    Pass pass(parameters_, nn::Mode::training);
    const Tensor outputs = forward_logits(pass, batch);
    const nn::Loss<D> loss = targets.labels.empty()
                                 ? nn::binary_cross_entropy(*device_, outputs, targets.scores)
                                 : nn::cross_entropy(*device_, outputs, targets.labels, {targets.class_weights});
    Tensor gradient =
        head_.backward(pass, loss.gradient, spec_.backbone ? nn::InputGradient::wanted : nn::InputGradient::unwanted);
    if (spec_.backbone) {
      gradient = nn::take_channels(*device_, gradient, 0, spec_.features());
      trunk_.backward(pass, pool_.backward(pass, gradient, nn::InputGradient::wanted), nn::InputGradient::unwanted);
    }
    optimiser.step(parameters_);
    return loss.value(*device_);
  }

  [[nodiscard]] nn::AdamState<float> optimiser_state() const override {
    return optimiser_ ? optimiser_->state() : nn::AdamState<float>{};
  }
  void stop_training() override {
    optimiser_.reset();
    device_->trim();
  }

  [[nodiscard]] Weights weights() const override { return nn::save_state(parameters_); }
  void load(const Weights& weights) override { nn::load_state(parameters_, weights); }
  void load_backbone(const Weights& weights) override {
    nn::load_state(parameters_, weights, [](const std::string& name) { return !in_head(name); });
  }

 private:
  nn::ParameterLayout build_layers() {
    require(spec_.features() > 0, "a network needs a backbone or given features");
    nn::ParameterLayout layout;
    if (spec_.backbone) trunk_ = nn::resnet_trunk<D>(layout, *spec_.backbone);
    if (spec_.outputs == 0) return layout;
    const bool fused = spec_.side_features > 0;
    if (fused) head_.add(nn::Linear<D>(layout, "fusion", spec_.features() + spec_.side_features, spec_.fused_features));
    head_.add(nn::Linear<D>(layout, "fc", fused ? spec_.fused_features : spec_.features(), spec_.outputs));
    return layout;
  }

  Tensor forward_maps(Pass& pass, const Batch& batch) {
    require(spec_.backbone.has_value(), "a network without a backbone has no maps");
    const Tensor input(*device_, {batch.size, spec_.picture_side, spec_.picture_side, 3});
    require(batch.pictures.size() == input.size(), batch.pictures.size(), " bytes are not pictures of ", input.shape());
    require(batch.mirrored.empty() || batch.mirrored.size() == batch.size, "each picture needs one flip flag");
    using Bytes = nn::Array<D, std::uint8_t>;
    const Bytes pictures(*device_, batch.pictures);
    const Bytes mirrored = batch.mirrored.empty() ? Bytes() : Bytes(*device_, batch.mirrored);
    device_->load_pictures(input.shape(), pictures.data(), mirrored.data(), nn::ColourScale{}, input.data());
    return trunk_.forward(pass, input);
  }

  Tensor forward_features(Pass& pass, const Batch& batch) {
    if (spec_.backbone) return pool_.forward(pass, forward_maps(pass, batch));
    return Tensor(*device_, {batch.size, 1, 1, spec_.features()}, batch.features);
  }

  Tensor forward_logits(Pass& pass, const Batch& batch) {
    require(spec_.outputs > 0, "this network has no outputs");
    const Tensor features = forward_features(pass, batch);
    if (spec_.side_features == 0) return head_.forward(pass, features);
    const Tensor side(*device_, {batch.size, 1, 1, spec_.side_features}, batch.side_features);
    return head_.forward(pass, nn::concatenate(*device_, features, side));
  }

  Matrix<float> download(const Tensor& tensor) {
    Matrix<float> result(tensor.shape().pixels(), tensor.shape().channels);
    std::ranges::copy(tensor.download(*device_), result.values().begin());
    return result;
  }

  D* device_;
  NetworkSpec spec_;
  nn::Sequential<D> trunk_;
  nn::GlobalAveragePool<D> pool_;
  nn::Sequential<D> head_;
  nn::Parameters<D> parameters_;
  std::optional<nn::Adam<D>> optimiser_;
};

}  // namespace slant::images
