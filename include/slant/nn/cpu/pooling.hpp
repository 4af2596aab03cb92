#pragma once

#include <algorithm>
#include <cstddef>

#include "slant/nn/cpu/patches.hpp"
#include "slant/nn/cpu/workspace.hpp"
#include "slant/simd/pack.hpp"

namespace slant::nn::cpu {

/// Calls `visit(offset in the input)` for each pixel of a window, row by row.
template <class Visit>
void for_each_pixel(const Shape& input, const Overlap& overlap, const Visit& visit) {
  for (std::size_t i = 0; i < overlap.rows; ++i) {
    for (std::size_t j = 0; j < overlap.cols; ++j) visit(overlap.input_offset + (i * input.width + j) * input.channels);
  }
}

template <class T>
void max_pool(const Cpu& cpu, const Shape& shape, const Window& window, const T* input, T* output) {
  const Convolution shapes{shape, window.output(shape, shape.channels), window};
  cpu.for_parts(shapes.output.pixels(), grain_for(shapes.patch()),
                [&](std::size_t begin, std::size_t end, std::size_t) {
                  for (std::size_t pixel = begin; pixel < end; ++pixel) {
                    const Overlap overlap(shapes, pixel);
                    T* const result = output + pixel * shape.channels;
                    std::copy_n(input + overlap.input_offset, shape.channels, result);
                    for_each_pixel(shape, overlap, [&](std::size_t at) {
                      simd::for_packs<T>(shape.channels, [result, from = input + at]<class P>(P, std::size_t c) {
                        larger(P::load(result + c), P::load(from + c)).store(result + c);
                      });
                    });
                  }
                });
}

/// Of equal maxima the first takes the whole gradient, as in PyTorch.
template <class T>
void max_pool_gradient(Workspace<T>& space, const Shape& shape, const Window& window, const T* input, const T* output,
                       const T* output_gradient, T* gradient) {
  const Convolution shapes{shape, window.output(shape, shape.channels), window};
  const std::size_t pixels = shapes.output.height * shapes.output.width, channels = shape.channels;
  space.cpu().for_each(shape.batch, [&](std::size_t image, std::size_t worker) {
    std::fill(gradient + shape.offset(image, 0, 0), gradient + shape.offset(image + 1, 0, 0), T{0});
    T* const unclaimed = space.rows(worker, channels);
    for (std::size_t pixel = image * pixels; pixel < (image + 1) * pixels; ++pixel) {
      std::copy_n(output_gradient + pixel * channels, channels, unclaimed);
      const T* const maxima = output + pixel * channels;
      for_each_pixel(shape, Overlap(shapes, pixel), [&](std::size_t at) {
        simd::for_packs<T>(channels, [unclaimed, maxima, from = input + at, to = gradient + at]<class P>(
                                         P, std::size_t c) {
          const P left = P::load(unclaimed + c), claimed = where_equal(P::load(from + c), P::load(maxima + c), left);
          (P::load(to + c) + claimed).store(to + c);
          (left - claimed).store(unclaimed + c);
        });
      });
    }
  });
}

template <class T>
void average_pool(const Cpu& cpu, const Shape& shape, const T* input, T* output) {
  const std::size_t pixels = shape.height * shape.width, channels = shape.channels;
  cpu.for_parts(shape.batch, grain_for(pixels * channels), [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t image = begin; image < end; ++image) {
      T* const mean = output + image * channels;
      std::fill_n(mean, channels, T{0});
      for (std::size_t i = 0; i < pixels; ++i) simd::add_to(mean, input + (image * pixels + i) * channels, channels);
      simd::for_packs<T>(
          channels, [&]<class P>(P, std::size_t c) { (P::load(mean + c) / static_cast<T>(pixels)).store(mean + c); });
    }
  });
}

template <class T>
void average_pool_gradient(const Cpu& cpu, const Shape& shape, const T* output_gradient, T* gradient) {
  const std::size_t pixels = shape.height * shape.width, channels = shape.channels;
  cpu.for_parts(shape.pixels(), grain_for(channels), [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t pixel = begin; pixel < end; ++pixel) {
      const T* const from = output_gradient + pixel / pixels * channels;
      simd::for_packs<T>(channels, [=]<class P>(P, std::size_t c) {
        (P::load(from + c) / static_cast<T>(pixels)).store(gradient + pixel * channels + c);
      });
    }
  });
}

}  // namespace slant::nn::cpu
