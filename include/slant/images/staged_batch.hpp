#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "slant/images/backend.hpp"
#include "slant/nn/device.hpp"
#include "slant/nn/tensor.hpp"

namespace slant::images {

/// Examples in a device's memory, at addresses that stay put, so that a recorded pass can read each new batch.
template <nn::Device D>
class StagedBatch {
 public:
  StagedBatch() = default;
  StagedBatch(D& device, const NetworkSpec& spec, std::size_t capacity, Outputs outputs)
      : capacity_(capacity),
        side_(spec.picture_side),
        pictures_(Bytes::zeros(device, capacity * spec.picture_bytes())),
        mirrored_(Bytes::zeros(device, spec.backbone ? capacity : 0)),
        features_(Values::zeros(device, spec.backbone ? 0 : capacity * spec.features())),
        side_features_(Values::zeros(device, outputs == Outputs::logits ? capacity * spec.side_features : 0)) {}

  /// Throws unless the batch has what these outputs need.
  static void check(const NetworkSpec& spec, const Batch& batch, Outputs outputs) {
    require(batch.size > 0, "a batch holds at least 1 example");
    const auto require_part = [&](std::size_t size, std::size_t each, const char* name) {
      require(each == 0 || size == batch.size * each, size, ' ', name, " are not ", each, " for each of ", batch.size,
              " examples");
    };
    require_part(batch.pictures.size(), spec.picture_bytes(), "bytes of pictures");
    require_part(batch.mirrored.size(), batch.mirrored.empty() ? 0 : 1, "flip flags");
    require_part(batch.features.size(), spec.backbone ? 0 : spec.features(), "features");
    require_part(batch.side_features.size(), outputs == Outputs::logits ? spec.side_features : 0, "side features");
  }

  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  /// Uploads as many examples from `first` on as fit, and returns their number. Any rest keeps earlier examples.
  std::size_t assign(D& device, const Batch& batch, std::size_t first) {
    const std::size_t count = std::min(capacity_, batch.size - first);
    const auto upload = [&](const auto& array, auto values) {
      const std::size_t each = array.size() / capacity_;
      if (count * each > 0)
        array.slice(0, count * each).assign(device, values.subspan(first * each).first(count * each));
    };
    upload(pictures_, batch.pictures);
    if (batch.mirrored.empty())
      mirrored_.clear(device);
    else
      upload(mirrored_, batch.mirrored);
    upload(features_, batch.features);
    upload(side_features_, batch.side_features);
    return count;
  }

  [[nodiscard]] nn::Tensor<D> pictures(D& device) const {
    nn::Tensor<D> input(device, {capacity_, side_, side_, 3});
    device.load_pictures(input.shape(), pictures_.data(), mirrored_.data(), nn::ColourScale{}, input.data());
    return input;
  }
  [[nodiscard]] nn::Tensor<D> features(D& device) const { return tensor_of(device, features_); }
  [[nodiscard]] nn::Tensor<D> side_features(D& device) const { return tensor_of(device, side_features_); }

 private:
  using Bytes = nn::Array<D, std::uint8_t>;
  using Values = nn::Array<D>;

  nn::Tensor<D> tensor_of(D& device, const Values& values) const {
    nn::Tensor<D> tensor(device, {capacity_, 1, 1, values.size() / capacity_});
    device.convert(values.size(), values.data(), tensor.data());
    return tensor;
  }

  std::size_t capacity_ = 0;
  std::size_t side_ = 0;
  Bytes pictures_, mirrored_;
  Values features_, side_features_;
};

}  // namespace slant::images
