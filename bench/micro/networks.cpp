// The inner loops of networks and of pictures.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "slant/nn/cpu/device.hpp"
#include "slant/simd/masked_gemm.hpp"
#include "slant/simd/resize.hpp"
#include "slant/simd/transformer.hpp"
#include "slant/simd/winograd.hpp"

#include "inputs.hpp"
#include "peak.hpp"

namespace slant::micro {
namespace {

/// With the right operand packed beforehand, as weights are. `depth` and `cols` are its shape.
struct Product {
  explicit Product(const State& state)
      : rows(argument(state, 0)),
        depth(argument(state, 1)),
        cols(argument(state, 2)),
        packed(simd::Panels<float>::size(depth, cols)),
        panels{packed.data(), depth, cols} {
    simd::pack<float>(random_matrix(depth, cols), panels);
  }

  /// As after a ReLU, half are zero.
  [[nodiscard]] Matrix<float> rectified() const {
    auto matrix = random_matrix(rows, depth);
    for (float& value : matrix.values()) value = std::max(value, 0.0F);
    return matrix;
  }

  std::size_t rows, depth, cols;
  AlignedVector<float> packed;
  simd::Panels<float> panels;
  simd::ProductScratch<float> scratch;
};

void multiply(State& state) {
  const Product job(state);
  const auto left = random_matrix(job.rows, job.depth);
  Matrix<float> output(job.rows, job.cols);
  measure(state, 2 * job.rows * job.depth * job.cols, arithmetic_peak(),
          [&] { simd::multiply<float>(left, job.panels, output.view()); });
}

/// Here and in the next, the operations on zeros do not count.
void multiply_sparse(State& state) {
  Product job(state);
  const auto left = job.rectified();
  Matrix<float> output(job.rows, job.cols);
  measure(state, job.rows * job.depth * job.cols, arithmetic_peak(),
          [&] { simd::multiply_sparse<float>(left, job.panels, output.view(), {}, job.scratch); });
}

void multiply_masked(State& state) {
  Product job(state);
  const auto left = random_matrix(job.rows, job.cols), mask = job.rectified();
  Matrix<float> output(job.rows, job.depth);
  measure(state, job.rows * job.depth * job.cols, arithmetic_peak(),
          [&] { simd::multiply_masked<float>(left, job.panels, mask, output.view(), false, job.scratch); });
}

void multiply_transposed(State& state) {
  const std::size_t inputs = argument(state, 0), pixels = argument(state, 1), outputs = argument(state, 2);
  const auto left = random_matrix(pixels, inputs), right = random_matrix(pixels, outputs);
  Matrix<float> output(inputs, outputs);
  simd::ProductScratch<float> scratch;
  measure(state, 2 * inputs * pixels * outputs, arithmetic_peak(),
          [&] { simd::multiply_transposed<float>(left, right, output.view(), false, scratch); });
}

void softmax_values(State& state) {
  auto row = random_matrix(1, argument(state, 0));
  measure(state, row.cols(), no_peak, [&] { simd::softmax({&row(0, 0), row.cols()}, 0.125F); });
}

void resize_source_pixels(State& state) {
  constexpr std::size_t side = 224;
  const Picture source = black_picture(argument(state, 0), argument(state, 1));
  std::vector<std::uint8_t> rgb(side * side * Picture::channels);
  measure(state, source.width * source.height, no_peak, [&] { simd::resize(source, side, side, rgb); });
}

/// `Operations` are those of one row or column of a tile. The tile's channels are in cache.
template <class Transform, std::size_t Operations>
void winograd_transform(State& state) {
  const std::size_t channels = argument(state, 0);
  const auto input = random_matrix(Transform::from * Transform::from, channels);
  Matrix<float> output(Transform::to * Transform::to, channels);
  measure(state, (Transform::from + Transform::to) * Operations * channels, arithmetic_peak(), [&] {
    simd::for_packs<float>(channels, [channels, from = &input(0, 0), to = &output(0, 0)]<class P>(P, std::size_t c) {
      simd::winograd::transform_square<Transform>(
          [=](std::size_t i, std::size_t j) { return P::load(from + (i * Transform::from + j) * channels + c); },
          [=](std::size_t i, std::size_t j, P pack) { pack.store(to + (i * Transform::to + j) * channels + c); });
    });
  });
}

/// Maps too large for the caches. Bytes count each pass over a map, reading or writing.
struct LargeMaps {
  explicit LargeMaps(const State& state)
      : shape{uncached / 2 / (std::size_t{56} * 56 * argument(state, 0)), 56, 56, argument(state, 0)},
        input(random_matrix(shape.pixels(), shape.channels)),
        output(input),
        channels(random_matrix(8, shape.channels)) {}

  [[nodiscard]] std::size_t bytes(std::size_t passes) const { return passes * shape.size() * sizeof(float); }
  [[nodiscard]] nn::NormChannels<float> norm() {
    const auto row = [&](std::size_t i) { return &channels(i, 0); };
    return {row(0), row(1), row(2), row(3), row(4), row(5), row(6), row(7), row(6), row(7), 1e-5, 0.1};
  }

  nn::CpuDevice<float> device{Cpu(1)};
  nn::Shape shape;
  Matrix<float> input, output, channels;
};

void batch_norm_moments_bytes(State& state) {
  LargeMaps maps(state);
  measure(state, maps.bytes(1), memory_peak(),
          [&] { maps.device.use_batch_moments(maps.shape, &maps.input(0, 0), maps.norm()); });
}

void batch_norm_rows_bytes(State& state) {
  LargeMaps maps(state);
  const nn::NormChannels<float> norm = maps.norm();
  measure(state, maps.bytes(2), memory_peak(), [&] {
    maps.device.finish(maps.shape, &maps.input(0, 0), {norm.scale, norm.shift, nullptr, true}, &maps.output(0, 0));
  });
}

void batch_norm_gradient_bytes(State& state) {
  LargeMaps maps(state);
  Matrix<float> result = maps.input, sums(2, maps.shape.channels);
  measure(state, maps.bytes(5), memory_peak(), [&] {
    maps.device.norm_gradient(maps.shape, &maps.input(0, 0), {}, maps.norm(), true, &maps.output(0, 0), &sums(0, 0),
                              &sums(1, 0), &result(0, 0));
  });
}

void max_pool_bytes(State& state) {
  LargeMaps maps(state);
  measure(state, maps.bytes(5) / 4, memory_peak(),
          [&] { maps.device.max_pool(maps.shape, {3, 2, 1}, &maps.input(0, 0), &maps.output(0, 0), nullptr); });
}

void layer_norm(State& state) {
  auto rows = random_matrix(3, argument(state, 0));
  measure(state, 8 * rows.cols(), arithmetic_peak(),
          [&] { simd::layer_norm(rows.row(0), &rows(1, 0), &rows(2, 0), 1e-12F); });
}

void gelu_values(State& state) {
  const auto start = random_matrix(1, argument(state, 0));
  auto row = start;
  measure(state, row.cols(), no_peak, [&] { simd::gelu((row = start).row(0)); });
}

// NOLINTBEGIN(bugprone-throwing-static-initialization, clang-diagnostic-c2y-extensions): the library's way to register
BENCHMARK(multiply)->Args({3136, 64, 256})->Args({196, 1024, 256})->Args({49, 2048, 512})->Args({101, 333, 77});
BENCHMARK(multiply_sparse)->Args({196, 1024, 256});
BENCHMARK(multiply_masked)->Args({196, 256, 1024});
BENCHMARK(multiply_transposed)->Args({64, 12'544, 256})->Args({1024, 784, 256});
BENCHMARK(softmax_values)->Arg(128);
BENCHMARK(resize_source_pixels)->Args({800, 533});
BENCHMARK(winograd_transform<simd::winograd::InputTransform, 24>)->Name("winograd_input")->Arg(64);
BENCHMARK(winograd_transform<simd::winograd::OutputTransform, 16>)->Name("winograd_output")->Arg(64);
BENCHMARK(winograd_transform<simd::winograd::OutputGradientTransform, 14>)->Name("winograd_output_gradient")->Arg(64);
BENCHMARK(winograd_transform<simd::winograd::FilterTransform, 13>)->Name("winograd_filter")->Arg(64);
BENCHMARK(winograd_transform<simd::winograd::FilterGradientTransform, 16>)->Name("winograd_filter_gradient")->Arg(64);
BENCHMARK(batch_norm_moments_bytes)->Arg(256);
BENCHMARK(batch_norm_rows_bytes)->Arg(256);
BENCHMARK(batch_norm_gradient_bytes)->Arg(256);
BENCHMARK(max_pool_bytes)->Arg(64);
BENCHMARK(layer_norm)->Arg(768);
BENCHMARK(gelu_values)->Arg(3072);
// NOLINTEND(bugprone-throwing-static-initialization, clang-diagnostic-c2y-extensions)

}  // namespace
}  // namespace slant::micro
