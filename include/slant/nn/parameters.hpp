#pragma once

#include <atomic>
#include <concepts>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "slant/nn/device.hpp"
#include "slant/nn/parameter_layout.hpp"
#include "slant/nn/tensor.hpp"

namespace slant::nn {

/// A network's values on a device: one flat buffer of weights, one of their gradients and one of statistics.
/// The device must outlive it.
template <Device D>
class Parameters {
 public:
  using Scalar = D::Scalar;

  Parameters(D& device, ParameterLayout layout, std::uint64_t seed = 0)
      : device_(&device),
        layout_(std::move(layout)),
        weights_(Array<D>::zeros(device, layout_.size(Role::weight))),
        statistics_(Array<D>::zeros(device, layout_.size(Role::statistic))) {
    for (const ParameterInfo& entry : layout_.entries()) write(entry.slot, entry.initial_values<Scalar>(seed));
  }
  Parameters(const Parameters&) = delete;
  Parameters& operator=(const Parameters&) = delete;
  Parameters(Parameters&&) noexcept = default;
  Parameters& operator=(Parameters&&) noexcept = default;
  ~Parameters() = default;

  [[nodiscard]] D& device() const { return *device_; }
  [[nodiscard]] const ParameterLayout& layout() const { return layout_; }
  /// The slot that spans a whole flat buffer.
  [[nodiscard]] Slot all(Role role = Role::weight) const { return {0, layout_.size(role), role}; }

  /// Copies between the host and the device.
  [[nodiscard]] std::vector<Scalar> read(Slot slot) const { return part(slot).download(*device_); }
  [[nodiscard]] std::vector<Scalar> read_gradient(Slot slot) { return gradient_part(slot).download(*device_); }
  void write(Slot slot, std::span<const Scalar> values) {
    note_change(slot);
    part(slot).assign(*device_, values);
  }

  /// Pointers into the device's memory. Call `edit` anew for each change: it tells layers that what they derived from
  /// the values is stale.
  [[nodiscard]] const Scalar* values(Slot slot) const { return part(slot).data(); }
  [[nodiscard]] Scalar* edit(Slot slot) {
    note_change(slot);
    return part(slot).data();
  }
  /// Weights in the type of the activations. If that is narrower, all are rounded at the first call after a change.
  [[nodiscard]] const D::Activation* working(Slot slot) {
    if constexpr (std::same_as<Scalar, typename D::Activation>) {
      return values(slot);
    } else {
      require(slot.role == Role::weight, "statistics keep their precision");
      if (rounded_.empty()) rounded_ = {*device_, weights_.size()};
      if (!std::exchange(rounded_is_current_, true))
        device_->convert(weights_.size(), weights_.data(), rounded_.data());
      return rounded_.slice(slot.offset, slot.size).data();
    }
  }
  /// Backward passes add to the gradients, and an optimiser's step zeroes them.
  [[nodiscard]] Scalar* gradient(Slot slot) { return gradient_part(slot).data(); }
  void zero_gradients() { gradients_.clear(*device_); }

  /// Differs between any two states of the values, of this object or another.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }

  /// Shares a slot's values, for reading.
  [[nodiscard]] Array<D> part(Slot slot) const {
    return (slot.role == Role::weight ? weights_ : statistics_).slice(slot.offset, slot.size);
  }

 private:
  [[nodiscard]] Array<D> gradient_part(Slot slot) {
    require(slot.role == Role::weight, "statistics have no gradient");
    if (gradients_.empty()) gradients_ = Array<D>::zeros(*device_, weights_.size());  // Inference never pays for them.
    return gradients_.slice(slot.offset, slot.size);
  }
  void note_change(Slot slot) {
    static std::atomic<std::uint64_t> revisions = 0;
    revision_ = ++revisions;
    if (slot.role == Role::weight) rounded_is_current_ = false;
  }

  D* device_;
  ParameterLayout layout_;
  Array<D> weights_;
  Array<D> statistics_;
  Array<D> gradients_;
  Array<D, typename D::Activation> rounded_;
  bool rounded_is_current_ = false;
  std::uint64_t revision_ = 0;
};

}  // namespace slant::nn
