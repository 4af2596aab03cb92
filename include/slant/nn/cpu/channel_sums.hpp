#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "slant/core/matrix.hpp"
#include "slant/nn/cpu/workspace.hpp"
#include "slant/nn/shape.hpp"
#include "slant/simd/pack.hpp"

namespace slant::nn::cpu {

/// Two sums for each channel over all pixels, as the result's rows. `add(offset, channel, first, second)` adds one
/// pack's terms. Short runs are summed in `T` and their totals in double, so that a large batch loses no precision.
template <class T, class Add>
Matrix<double> channel_sums(Workspace<T>& space, const Shape& shape, const Add& add) {
  constexpr std::size_t run = 64;
  const std::size_t channels = shape.channels, grain = grain_for(channels);
  Matrix<double> parts(space.cpu().part_count(shape.pixels(), grain), 2 * channels);
  space.cpu().for_parts(shape.pixels(), grain, [&](std::size_t begin, std::size_t end, std::size_t part) {
    T* const sums = space.rows(part, 2 * channels);
    for (std::size_t start = begin; start < end; start += run) {
      std::fill_n(sums, 2 * channels, T{0});
      for (std::size_t pixel = start; pixel < std::min(end, start + run); ++pixel) {
        simd::for_packs<T>(channels, [=]<class P>(P, std::size_t c) {
          P first = P::load(sums + c), second = P::load(sums + channels + c);
          add(pixel * channels + c, c, first, second);
          first.store(sums + c);
          second.store(sums + channels + c);
        });
      }
      for (std::size_t i = 0; i < 2 * channels; ++i) parts(part, i) += sums[i];
    }
  });
  Matrix<double> total(2, channels);
  for (std::size_t part = 0; part < parts.rows(); ++part)
    simd::add_to(total.values().data(), &parts(part, 0), 2 * channels);
  return total;
}

/// Calls `body(zero, offset, channel)` for each pack of a tensor; the type of `zero` is the pack's.
template <class T, class Body>
void for_channel_packs(const Cpu& cpu, const Shape& shape, const Body& body) {
  cpu.for_parts(shape.pixels(), grain_for(shape.channels), [&](std::size_t begin, std::size_t end, std::size_t) {
    const Body local = body;  // A copy's captures stay in registers across vector stores.
    const std::size_t channels = shape.channels;
    for (std::size_t pixel = begin; pixel < end; ++pixel)
      simd::for_packs<T>(channels, [&](auto zero, std::size_t c) { local(zero, pixel * channels + c, c); });
  });
}

}  // namespace slant::nn::cpu
