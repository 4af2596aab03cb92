#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

#include "slant/core/random.hpp"
#include "slant/nn/nn.hpp"

namespace slant::nn::testing {

using Double = CpuDevice<double>;
using Float = CpuDevice<float>;

template <class T = double>
std::vector<T> normals(Random& random, std::size_t count) {
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(random.normal());
  return values;
}

/// Relative L2 error. It is infinite when the sizes differ and NaN when a value is, so neither passes a bound.
template <class A, class B>
double relative_error(const std::vector<A>& actual, const std::vector<B>& expected) {
  if (actual.size() != expected.size()) return std::numeric_limits<double>::infinity();
  double error = 0, norm = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    error += std::pow(static_cast<double>(actual[i]) - expected[i], 2);
    norm += std::pow(static_cast<double>(expected[i]), 2);
  }
  return error == 0 ? 0 : std::sqrt(error / norm);
}

/// Moves every value off its initial one, so that gains of 1 and means of 0 hide nothing.
template <class D>
void perturb(Parameters<D>& parameters, Random& random) {
  for (const ParameterInfo& entry : parameters.layout().entries()) {
    if (entry.initial == Initial::xavier) continue;
    auto values = parameters.read(entry.slot);
    for (auto& value : values) value += static_cast<D::Scalar>(random.uniform(-0.4, 0.4));
    parameters.write(entry.slot, values);
  }
}

inline constexpr ResNetOptions tiny_bottleneck{.blocks = {2, 1, 1, 1}, .bottleneck = true, .width = 4};
inline constexpr ResNetOptions tiny_basic{.blocks = {1, 2, 1, 1}, .bottleneck = false, .width = 4};

}  // namespace slant::nn::testing
