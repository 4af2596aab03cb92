#pragma once

// The losses and Adam, by the formulas that the CPU uses.

#include <cstddef>
#include <cstdint>

#include "slant/cuda/nn/elementwise.cuh"
#include "slant/nn/formulas.hpp"

namespace slant::cuda::ops {

template <class T>
struct CrossEntropy {
  std::size_t classes;
  const T* logits;
  const std::uint32_t* labels;
  const float* class_weights;
  float* scratch;  ///< Two floats for each logit.
  float* losses;
  T* gradient;

  __device__ void operator()(std::size_t i) const {
    float *const wide = scratch + 2 * i * classes, *const wide_gradient = wide + classes;
    for (std::size_t c = 0; c < classes; ++c) wide[c] = static_cast<float>(logits[i * classes + c]);
    losses[i] = nn::cross_entropy(wide, classes, labels[i], class_weights[labels[i]], wide_gradient);
    for (std::size_t c = 0; c < classes; ++c) gradient[i * classes + c] = static_cast<T>(wide_gradient[c]);
  }
};

template <class T>
struct BinaryCrossEntropy {
  const T* logits;
  const float* targets;
  float weight;
  float* losses;
  T* gradient;

  __device__ void operator()(std::size_t i) const {
    float slope = 0;
    losses[i] = nn::binary_cross_entropy(static_cast<float>(logits[i]), targets[i], weight, slope);
    gradient[i] = static_cast<T>(slope);
  }
};

/// Threads take four values each, and the last ones take any that are left, one each.
struct AdamUpdate {
  nn::AdamStep<float> step;
  std::size_t packs;
  float *values, *gradients, *means, *squares;

  __device__ void operator()(std::size_t i) const {
    if (i < packs)
      update<4>(4 * i);
    else
      update<1>(3 * packs + i);
  }

  template <unsigned n>
  __device__ void update(std::size_t at) const {
    Floats<n> value = load_floats<n>(values + at), mean = load_floats<n>(means + at),
              square = load_floats<n>(squares + at);
    const Floats<n> gradient = load_floats<n>(gradients + at);
#pragma unroll
    for (unsigned i = 0; i < n; ++i) step.apply(value[i], gradient[i], mean[i], square[i]);
    store_floats<n>(value, values + at);
    store_floats<n>(mean, means + at);
    store_floats<n>(square, squares + at);
    store_floats<n>({}, gradients + at);
  }
};

inline void adam(const Queue& queue, std::size_t size, const nn::AdamStep<float>& step, float* values, float* gradients,
                 float* means, float* squares) {
  const std::size_t packs = are_aligned(values, gradients, means, squares) ? size / 4 : 0;
  for_each_index(queue, size - 3 * packs, AdamUpdate{step, packs, values, gradients, means, squares});
}

}  // namespace slant::cuda::ops
