#pragma once

// The two kinds of product that NVIDIA's libraries do for a network. Plans are cached by these descriptions.

#include <cstddef>
#include <cstdint>

#include "slant/nn/device.hpp"

namespace slant::cuda {

enum class Direction : std::uint8_t { forward, input_gradient, weight_gradient };

/// One of a convolution's three passes. It is a matrix product if its window is one pixel with stride 1.
///
///     direction        left              right             result
///     forward          input             weights           output
///     input_gradient   output gradient   weights           input gradient
///     weight_gradient  input             output gradient   weight gradient
struct Product {
  nn::Convolution shapes;
  Direction direction = Direction::forward;
  bool bias = false;
  bool addend = false;  ///< Laid out like the result. For a matrix product it may be the result.
  bool relu = false;

  [[nodiscard]] bool is_matrix_product() const { return shapes.window == nn::Window{}; }
  [[nodiscard]] std::size_t weights() const { return shapes.filter().size(); }
  [[nodiscard]] std::size_t left_size() const {
    return (direction == Direction::input_gradient ? shapes.output : shapes.input).size();
  }
  [[nodiscard]] std::size_t right_size() const {
    return direction == Direction::weight_gradient ? shapes.output.size() : weights();
  }
  [[nodiscard]] std::size_t result_size() const {
    if (direction == Direction::weight_gradient) return weights();
    return (direction == Direction::forward ? shapes.output : shapes.input).size();
  }
  /// Everything is in the type of the activations, but for a matrix product's weight gradient.
  [[nodiscard]] bool gives_floats() const { return is_matrix_product() && direction == Direction::weight_gradient; }
  bool operator==(const Product&) const = default;
};

struct Operands {
  const void* left;
  const void* right;
  void* result;
  const void* bias = nullptr;
  const void* addend = nullptr;
};

}  // namespace slant::cuda
