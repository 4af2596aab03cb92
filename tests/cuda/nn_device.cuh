#pragma once

// The GPU devices under test. The emulator cannot run cuDNN or cuBLAS, so plain loops stand in for them.

#include <concepts>

#include "slant/cuda/nn/device.cuh"

#ifdef __CUDACC__
#include "slant/cuda/nn/libraries.cuh"
#endif

namespace slant::cuda::testing {

#ifdef __CUDACC__
template <class T>
using Device = BasicDevice<T, Libraries<T>>;
#else

/// Calls `visit(input, weight, output)` with the offsets of each term of a convolution.
template <class Visit>
void for_each_term(const nn::Convolution& shapes, const Visit& visit) {
  const auto& [in, out, window] = shapes;
  for (std::size_t pixel = 0; pixel < out.pixels(); ++pixel) {
    for (std::size_t tap = 0; tap < window.size * window.size; ++tap) {
      const std::size_t row = pixel / out.width % out.height * window.stride + tap / window.size - window.padding;
      const std::size_t col = pixel % out.width * window.stride + tap % window.size - window.padding;
      if (row >= in.height || col >= in.width) continue;
      const std::size_t first = in.offset(pixel / out.width / out.height, row, col);
      for (std::size_t o = 0; o < out.channels; ++o)
        for (std::size_t c = 0; c < in.channels; ++c)
          visit(first + c, o * shapes.patch() + tap * in.channels + c, pixel * out.channels + o);
    }
  }
}

template <class T>
std::vector<float> widened(const void* values, std::size_t count) {
  std::vector<float> wide(values == nullptr ? 0 : count);
  for (std::size_t i = 0; i < wide.size(); ++i) wide[i] = static_cast<float>(static_cast<const T*>(values)[i]);
  return wide;
}

template <class T, class Result>
void product_by_loops(Product product, Operands operands) {
  const auto left = widened<T>(operands.left, product.left_size()),
             right = widened<T>(operands.right, product.right_size());
  const auto bias = widened<T>(operands.bias, product.shapes.output.channels);
  auto sums = widened<Result>(operands.addend, product.result_size());
  sums.resize(product.result_size());
  for_each_term(product.shapes, [&](std::size_t input, std::size_t weight, std::size_t output) {
    if (product.direction == Direction::forward) sums[output] += left[input] * right[weight];
    if (product.direction == Direction::input_gradient) sums[input] += left[output] * right[weight];
    if (product.direction == Direction::weight_gradient) sums[weight] += left[input] * right[output];
  });
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const float value = sums[i] + (product.bias ? bias[i % bias.size()] : 0);
    static_cast<Result*>(operands.result)[i] = static_cast<Result>(product.relu && value < 0 ? 0 : value);
  }
}

template <class T>
class LoopProducts {
 public:
  explicit LoopProducts(Queue& queue) : queue_(&queue) {}

  /// Like cuDNN, it does not fuse every shape.
  [[nodiscard]] static bool can_run(const Product& product) { return product.shapes.output.channels % 8 == 0; }
  void run(const Product& product, const Operands& operands) {
    launch(queue_->stream(), product.gives_floats() ? product_by_loops<T, float> : product_by_loops<T, T>, {1, 1},
           product, operands);
  }

 private:
  Queue* queue_;
};

template <class T>
using Device = BasicDevice<T, LoopProducts<T>>;
#endif

}  // namespace slant::cuda::testing
