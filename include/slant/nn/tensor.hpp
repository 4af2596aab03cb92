#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "slant/core/error.hpp"
#include "slant/nn/shape.hpp"

namespace slant::nn {

/// Values in the memory of a device `D`. Copies share them, and the last one gives the memory back.
template <class D, class T = D::Scalar>
class Array {
 public:
  Array() = default;
  /// The values start undefined.
  Array(D& device, std::size_t size)
      : data_(size == 0 ? nullptr : std::static_pointer_cast<T>(device.allocate(size * sizeof(T)))), size_(size) {}
  Array(D& device, std::span<const T> values) : Array(device, values.size()) { assign(device, values); }

  [[nodiscard]] static Array zeros(D& device, std::size_t size) {
    Array array(device, size);
    array.clear(device);
    return array;
  }

  /// A pointer into the device's memory, which the host may not be able to read.
  [[nodiscard]] T* data() const { return data_.get(); }
  /// Keeps the memory alive.
  [[nodiscard]] std::shared_ptr<void> owner() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  [[nodiscard]] Array slice(std::size_t first, std::size_t count) const {
    require(first + count <= size_, "a slice ends at ", first + count, ", past an array of ", size_);
    return Array(std::shared_ptr<T>(data_, data() + first), count);
  }

  void clear(D& device) const { device.clear(data(), size_ * sizeof(T)); }
  void assign(D& device, std::span<const T> values) const {
    require(values.size() == size_, "expected ", size_, " values, not ", values.size());
    device.upload(values.data(), data(), values.size_bytes());
  }
  /// Like `assign`, but takes new memory if the size differs.
  void refill(D& device, std::span<const T> values) {
    if (values.size() != size_) *this = Array(device, values.size());
    assign(device, values);
  }
  [[nodiscard]] std::vector<T> download(D& device) const {
    std::vector<T> values(size_);
    device.download(data(), values.data(), size_ * sizeof(T));
    return values;
  }

 private:
  Array(std::shared_ptr<T> data, std::size_t size) : data_(std::move(data)), size_(size) {}

  std::shared_ptr<T> data_;
  std::size_t size_ = 0;
};

/// A batch of activations or of their gradients. An empty tensor stands for "none" where one is optional.
template <class D>
class Tensor : public Array<D, typename D::Activation> {
  using Values = Array<D, typename D::Activation>;

 public:
  Tensor() = default;
  Tensor(D& device, const Shape& shape) : Tensor(Values(device, shape.size()), shape) {}
  Tensor(D& device, const Shape& shape, std::span<const typename D::Activation> values)
      : Tensor(Values(device, values), shape) {}
  /// Rounds the values, for a device whose activations are narrower.
  Tensor(D& device, const Shape& shape, std::span<const typename D::Scalar> values)
    requires(!std::same_as<typename D::Scalar, typename D::Activation>)
      : Tensor(Values(device, values.size()), shape) {
    device.convert(values.size(), Array<D>(device, values).data(), this->data());
  }
  /// Gives a shape to values that exist.
  Tensor(Values values, const Shape& shape) : Values(std::move(values)), shape_(shape) {
    require(shape.size() > 0, "a tensor of ", shape, " holds nothing");
    require(this->size() == shape.size(), this->size(), " values do not fill a tensor of ", shape);
  }

  [[nodiscard]] const Shape& shape() const { return shape_; }
  /// Downloads the values at full precision, whatever the activations are kept in.
  [[nodiscard]] std::vector<typename D::Scalar> read(D& device) const {
    const Array<D> wide(device, this->size());
    device.convert(wide.size(), this->data(), wide.data());
    return wide.download(device);
  }

 private:
  Shape shape_;
};

}  // namespace slant::nn
