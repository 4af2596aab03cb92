// The inner loops, on one core. Items are operations on floats unless a name says otherwise.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include "slant/align/levenshtein.hpp"
#include "slant/core/matrix.hpp"
#include "slant/core/random.hpp"
#include "slant/simd/distance.hpp"
#include "slant/simd/distance_codes.hpp"
#include "slant/simd/doc2vec.hpp"
#include "slant/simd/masked_gemm.hpp"
#include "slant/simd/resize.hpp"
#include "slant/simd/thin_products.hpp"
#include "slant/simd/transformer.hpp"

#include "peak.hpp"

namespace slant::micro {
namespace {

using benchmark::State;
constexpr double no_peak = 0;

std::size_t argument(const State& state, std::size_t index) { return static_cast<std::size_t>(state.range(index)); }

Matrix<float> random_matrix(std::size_t rows, std::size_t cols) {
  Random random(rows + cols);
  Matrix<float> matrix(rows, cols);
  std::generate_n(&matrix(0, 0), rows * cols, [&] { return static_cast<float>(random.uniform(-0.1, 0.1)); });
  return matrix;
}

void multiply(State& state) {
  const std::size_t rows = argument(state, 0), depth = argument(state, 1), cols = argument(state, 2);
  const auto left = random_matrix(rows, depth), right = random_matrix(depth, cols);
  Matrix<float> output(rows, cols);
  AlignedVector<float> packed(simd::Panels<float>::size(depth, cols));
  const simd::Panels<float> panels{packed.data(), depth, cols};
  simd::pack<float>(right, panels);
  measure(state, 2 * rows * depth * cols, arithmetic_peak(),
          [&] { simd::multiply<float>(left, panels, output.view()); });
}

void multiply_transposed(State& state) {
  const std::size_t inputs = argument(state, 0), pixels = argument(state, 1), outputs = argument(state, 2);
  const auto left = random_matrix(pixels, inputs), right = random_matrix(pixels, outputs);
  Matrix<float> output(inputs, outputs);
  simd::ProductScratch<float> scratch;
  measure(state, 2 * inputs * pixels * outputs, arithmetic_peak(),
          [&] { simd::multiply_transposed<float>(left, right, output.view(), false, scratch); });
}

void thin_product(State& state) {
  const std::size_t side = argument(state, 0), width = simd::padded_width<float>(argument(state, 1));
  const auto square = random_matrix(side, side), thin = random_matrix(side, width);
  Matrix<float> output(side, width);
  measure(state, 2 * side * side * width, arithmetic_peak(),
          [&] { simd::thin_product<float>(&square(0, 0), side, 1, thin, output.view()); });
}

void dot_in_cache(State& state) {
  const std::size_t dims = argument(state, 0);
  const auto rows = random_matrix(2, dims);
  measure(state, 2 * dims, arithmetic_peak(),
          [&] { benchmark::DoNotOptimize(simd::dot(&rows(0, 0), &rows(1, 0), dims)); });
}

void dot_bytes_from_memory(State& state) {
  const std::size_t dims = argument(state, 0);
  const auto rows = random_matrix(uncached / dims, dims);
  measure(state, rows.rows() * dims * sizeof(float), memory_peak(), [&] {
    for (std::size_t i = 0; i < rows.rows(); ++i) benchmark::DoNotOptimize(simd::dot(&rows(0, 0), &rows(i, 0), dims));
  });
}

void dot_code_pairs(State& state) {
  const std::size_t size = simd::code_record_size(argument(state, 0));
  const auto values = random_matrix(5, size);
  Matrix<std::int8_t> codes(5, size);
  for (std::size_t i = 0; i < codes.rows(); ++i) simd::encode(&values(i, 0), size, &codes(i, 0));
  const simd::CodeQuad others{&codes(1, 0), &codes(2, 0), &codes(3, 0), &codes(4, 0)};
  measure(state, others.size(), no_peak,
          [&] { benchmark::DoNotOptimize(simd::dot_codes(&codes(0, 0), others, size)); });
}

void train_nodes(State& state) {
  constexpr std::size_t path = 10;
  const std::size_t width = argument(state, 0);
  auto rows = random_matrix(path + 2, width);
  std::array<float*, path> nodes{};
  for (std::size_t i = 0; i < path; ++i) nodes[i] = &rows(i + 2, 0);
  std::uint32_t sides = 0;
  measure(state, 6 * path * width, arithmetic_peak(),
          [&] { simd::train_nodes(&rows(0, 0), nodes, sides = ~sides, 0.025F, width, &rows(1, 0)); });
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

void edit_distance_cells(State& state) {
  Random random(1);
  std::vector<std::uint32_t> first(argument(state, 0)), second(first.size());
  for (auto* words : {&first, &second}) std::ranges::generate(*words, [&] { return random.below(1000); });
  measure(state, first.size() * second.size(), no_peak,
          [&] { benchmark::DoNotOptimize(align::levenshtein(first, second)); });
}

// NOLINTBEGIN(bugprone-throwing-static-initialization, clang-diagnostic-c2y-extensions): the library's way to register
BENCHMARK(multiply)->Args({3136, 64, 256})->Args({196, 1024, 256})->Args({49, 2048, 512})->Args({101, 333, 77});
BENCHMARK(multiply_transposed)->Args({64, 12'544, 256})->Args({1024, 784, 256});
BENCHMARK(thin_product)->Args({275, 16})->Args({275, 64});
BENCHMARK(dot_in_cache)->Arg(200)->Arg(2048);
BENCHMARK(dot_bytes_from_memory)->Arg(200)->Arg(2048);
BENCHMARK(dot_code_pairs)->Arg(200)->Arg(2048);
BENCHMARK(train_nodes)->Arg(112)->Arg(208)->Arg(304);
BENCHMARK(softmax_values)->Arg(128);
BENCHMARK(resize_source_pixels)->Args({800, 533});
BENCHMARK(edit_distance_cells)->Arg(800);
// NOLINTEND(bugprone-throwing-static-initialization, clang-diagnostic-c2y-extensions)

}  // namespace
}  // namespace slant::micro

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext("Peak GFLOP/s", std::to_string(slant::micro::arithmetic_peak() / 1e9));
  benchmark::AddCustomContext("Peak GB/s", std::to_string(slant::micro::memory_peak() / 1e9));
  benchmark::RunSpecifiedBenchmarks();
}
