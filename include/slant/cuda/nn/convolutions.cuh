#pragma once

// Turns a layer's convolutions into products that the libraries do well.

#include <concepts>
#include <cstddef>
#include <memory>

#include "slant/cuda/nn/batch_norm.cuh"
#include "slant/cuda/nn/elementwise.cuh"
#include "slant/cuda/nn/folding.cuh"
#include "slant/cuda/nn/products.cuh"

namespace slant::cuda {

template <Element T, class Products>
class Convolutions {
 public:
  /// Weights with the scale multiplied in, and the shift in both types.
  struct Filter {
    std::shared_ptr<T> weights, bias;
    std::shared_ptr<float> shift;
  };

  explicit Convolutions(Queue& queue) : queue_(&queue), products_(queue) {}

  void prepare_filter(const nn::Convolution& shapes, const float* weights, const float* scale, const float* shift,
                      Filter& filter) {
    const std::size_t outputs = shapes.output.channels, size = shapes.filter().size();
    filter = {};
    filter.weights = queue_->lasting<T>(size);
    for_each_index(*queue_, size, ops::ScaleFilter<T>{weights, scale, shapes.patch(), filter.weights.get()});
    if (shift == nullptr) return;
    filter.bias = queue_->lasting<T>(outputs);
    filter.shift = queue_->lasting<float>(outputs);
    ops::convert(*queue_, outputs, shift, filter.bias.get());
    ops::convert(*queue_, outputs, shift, filter.shift.get());
  }

  void forward(const nn::Convolution& shapes, const T* input, const Filter& filter, const T* addend, bool relu,
               T* output) {
    const Recast cast = recast(shapes, input, filter.weights.get());
    const Product fused{cast.shapes, Direction::forward, filter.bias != nullptr, addend != nullptr, relu};
    if (products_.can_run(fused))
      return products_.run(fused, {cast.input, cast.weights, output, filter.bias.get(), addend});
    products_.run({cast.shapes}, {cast.input, cast.weights, output});
    ops::finish<T>(*queue_, shapes.output, output, {nullptr, filter.shift.get(), addend, relu}, output);
  }

  void forward(const nn::Convolution& shapes, const T* input, const T* weights, const float* bias, T* output) {
    const Recast cast = recast(shapes, input, weights);
    products_.run({cast.shapes}, {cast.input, cast.weights, output});
    if (bias != nullptr) ops::finish<T>(*queue_, shapes.output, output, {.shift = bias}, output);
  }

  void input_gradient(const nn::Convolution& shapes, const T* output_gradient, const T* weights, bool accumulate,
                      T* gradient) {
    const Product product{shapes, Direction::input_gradient};
    if (!accumulate) return products_.run(product, {output_gradient, weights, gradient});
    if (product.is_matrix_product())
      return products_.run({.shapes = shapes, .direction = Direction::input_gradient, .addend = true},
                           {output_gradient, weights, gradient, nullptr, gradient});
    // A window of one pixel reaches only every `stride`th input, so the product is made at the output's size.
    const bool pointwise = shapes.window.size == 1 && shapes.window.padding == 0;
    nn::Shape reached = pointwise ? shapes.output : shapes.input;
    reached.channels = shapes.input.channels;
    const auto term = queue_->scratch<T>(reached.size());
    products_.run({{reached, shapes.output, pointwise ? nn::Window{} : shapes.window}, Direction::input_gradient},
                  {output_gradient, weights, term.get()});
    with_channel_packs<T>(reached.channels, are_aligned(gradient), [&]<unsigned n>(Width<n>) {
      for_each_pack<n>(
          *queue_, reached,
          ops::AddSpread<T, n>{reached, shapes.input, pointwise ? shapes.window.stride : 1, term.get(), gradient});
    });
  }

  void weight_gradient(const nn::Convolution& shapes, const T* input, const T* output_gradient, float* gradient) {
    const Recast cast = recast(shapes, input, nullptr);
    Product product{cast.shapes, Direction::weight_gradient};
    if (product.gives_floats()) {
      product.addend = true;
      return products_.run(product, {cast.input, output_gradient, gradient, nullptr, gradient});
    }
    const auto term = queue_->scratch<T>(product.weights());
    products_.run(product, {cast.input, output_gradient, term.get()});
    if (folding::pays<T>(shapes))
      for_each_pack<1>(*queue_, shapes.filter(),
                       folding::AddUnfolded<T>{cast.shapes.filter(), shapes.filter(), term.get(), gradient});
    else
      ops::convert(*queue_, product.weights(), term.get(), gradient, true);
  }

 private:
  /// A convolution with the same output, in the form that is quickest.
  struct Recast {
    nn::Convolution shapes;
    const T *input, *weights;
    std::shared_ptr<T> own_input{}, own_weights{};
  };

  Recast recast(const nn::Convolution& shapes, const T* input, const T* weights) {
    if (!folding::pays<T>(shapes)) return {shapes, input, weights};
    const nn::Convolution folded = folding::folded(shapes);
    const auto squares = folding::fold(*queue_, shapes.input, folded.input, shapes.window.padding, input);
    const auto filter =
        weights == nullptr ? nullptr : folding::fold(*queue_, shapes.filter(), folded.filter(), 0, weights);
    return {folded, squares.get(), filter.get(), squares, filter};
  }

  Queue* queue_;
  Products products_;
};

}  // namespace slant::cuda
