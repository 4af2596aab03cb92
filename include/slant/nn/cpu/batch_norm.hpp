#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "slant/nn/cpu/channel_sums.hpp"
#include "slant/nn/formulas.hpp"

namespace slant::nn::cpu {

template <class T>
void use_batch_moments(Workspace<T>& space, const Shape& shape, const T* input, const NormChannels<T>& norm) {
  // One pass finds both moments. Measuring from near the mean keeps the variance from cancelling.
  constexpr std::size_t most_samples = 13;
  const std::size_t samples = std::min(most_samples, shape.pixels());
  std::vector<T> centres(shape.channels);
  for (std::size_t i = 0; i < samples; ++i)
    simd::add_to(centres.data(), input + (2 * i + 1) * shape.pixels() / (2 * samples) * shape.channels, shape.channels);
  for (T& centre : centres) centre /= static_cast<T>(samples);

  const Matrix<double> sums = channel_sums(
      space, shape, [input, centre = centres.data()]<class P>(std::size_t at, std::size_t c, P& sum, P& squares) {
        const P value = P::load(input + at) - P::load(centre + c);
        sum = sum + value;
        squares = multiply_add(value, value, squares);
      });
  const auto count = static_cast<double>(shape.pixels());
  for (std::size_t c = 0; c < shape.channels; ++c) {
    const double offset = sums(0, c) / count;
    norm.use_batch_moments(c, centres[c] + offset, std::max(sums(1, c) / count - offset * offset, 0.0), count);
  }
}

/// See `CpuDevice::norm_gradient`.
template <class T>
void norm_gradient(Workspace<T>& space, const Shape& shape, const T* input, const T* rectified,
                   const NormChannels<T>& norm, bool batch_moments, T* output_gradient, T* gain_gradient,
                   T* bias_gradient, T* input_gradient) {
  const T* const mean = norm.mean;
  const Matrix<double> sums =
      channel_sums(space, shape, [=]<class P>(std::size_t at, std::size_t c, P& sum, P& moment) {
        P gradient = P::load(output_gradient + at);
        if (rectified != nullptr) {
          gradient = where_greater(P::load(rectified + at), 0, gradient);
          gradient.store(output_gradient + at);
        }
        sum = sum + gradient;
        moment = multiply_add(gradient, P::load(input + at) - P::load(mean + c), moment);
      });

  // The batch's mean and variance depend on the input too, which adds a line in the centred input.
  Matrix<T> line(2, shape.channels);
  const double share = batch_moments ? 1 / static_cast<double>(shape.pixels()) : 0;
  for (std::size_t c = 0; c < shape.channels; ++c) {
    const double inverse = norm.inverse_deviation[c];
    bias_gradient[c] += static_cast<T>(sums(0, c));
    gain_gradient[c] += static_cast<T>(sums(1, c) * inverse);
    line(0, c) = static_cast<T>(-share * sums(0, c));
    line(1, c) = static_cast<T>(-share * sums(1, c) * inverse * inverse);
  }
  const T *const intercept = &line(0, 0), *const slope = &line(1, 0), *const scale = norm.scale;
  for_channel_packs<T>(space.cpu(), shape, [=]<class P>(P, std::size_t at, std::size_t c) {
    const P correction =
        multiply_add(P::load(input + at) - P::load(mean + c), P::load(slope + c), P::load(intercept + c));
    (P::load(scale + c) * (P::load(output_gradient + at) + correction)).store(input_gradient + at);
  });
}

}  // namespace slant::nn::cpu
