// The inner loops of neighbour search and of sparse and thin matrices.

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "slant/matrix/dense_eigen.hpp"
#include "slant/matrix/products.hpp"
#include "slant/simd/distance.hpp"
#include "slant/simd/distance_codes.hpp"
#include "slant/simd/thin_products.hpp"

#include "inputs.hpp"
#include "peak.hpp"

namespace slant::micro {
namespace {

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

void dot_code_bytes(State& state) {
  const std::size_t size = simd::code_record_size(argument(state, 0));
  const auto values = random_matrix(5, size);
  Matrix<std::int8_t> codes(5, size);
  for (std::size_t i = 0; i < codes.rows(); ++i) simd::encode(&values(i, 0), size, &codes(i, 0));
  const simd::CodeQuad others{&codes(1, 0), &codes(2, 0), &codes(3, 0), &codes(4, 0)};
  measure(state, others.size() * size, integer_peak(),
          [&] { benchmark::DoNotOptimize(simd::dot_codes(&codes(0, 0), others, size)); });
}

void exact_search_tile(State& state) {
  constexpr std::size_t width = simd::distance_panel_width<float>;
  const std::size_t dims = argument(state, 0);
  const auto rows = random_matrix(simd::distance_tile_rows, dims), panel = random_matrix(dims, width);
  std::array<const float*, simd::distance_tile_rows> starts{};
  for (std::size_t i = 0; i < starts.size(); ++i) starts[i] = &rows(i, 0);
  const std::vector<float> bounds(width, -1);
  measure(state, 2 * starts.size() * width * dims, arithmetic_peak(), [&] {
    simd::compare_with_panel<simd::Term::product, simd::distance_panel_vectors>(
        starts, &panel(0, 0), dims, 1.0F, bounds.data(),
        [](std::size_t, std::size_t, float distance) { benchmark::DoNotOptimize(distance); });
  });
}

/// Quotes by outlets, at a rank of 16.
struct SparseProduct {
  static constexpr matrix::Index quotes = 5000, outlets = 275, rank = 16;

  SparseProduct() {
    Random random(1);
    std::vector<matrix::Entry<float>> entries;
    for (matrix::Index at = 0; at < quotes * outlets; ++at)
      if (random.uniform() < 0.05) entries.push_back({{at / outlets, at % outlets}, 1});
    sparse = matrix::SparseMatrix<float>::from_entries(quotes, outlets, entries);
  }
  [[nodiscard]] simd::SparseRows<float> cells() const {
    return matrix::rows_from(0, sparse.pattern(), sparse.values().data());
  }
  [[nodiscard]] std::size_t products() const { return sparse.values().size() * rank; }

  matrix::SparseMatrix<float> sparse;
  Matrix<float> own = random_matrix(quotes, rank), other = random_matrix(outlets, rank), output = own;
};

void sparse_product(State& state) {
  SparseProduct job;
  measure(state, 2 * job.products(), arithmetic_peak(),
          [&] { simd::sparse_product<float>(job.cells(), job.other, job.output.view()); });
}

void residual_product(State& state) {
  SparseProduct job;
  const simd::Factored<float> model{job.own, &job.other(0, 0), job.other};
  measure(state, 4 * job.products(), arithmetic_peak(),
          [&] { benchmark::DoNotOptimize(simd::residual_product<float>(job.cells(), model, 1, job.output.view())); });
}

/// In double, whose peak is half that of floats. The operations are those of the tridiagonal form.
void dense_leading_eigen(State& state) {
  const std::size_t side = argument(state, 0);
  const Matrix<double> gram = matrix::gram<float>(Cpu(1), random_matrix(2 * side, round_up(side, 16)), side);
  measure(state, 2 * side * side * side, arithmetic_peak() / 2,
          [&] { benchmark::DoNotOptimize(matrix::dense_leading_eigen(gram, 16)); });
}

// NOLINTBEGIN(bugprone-throwing-static-initialization, clang-diagnostic-c2y-extensions): the library's way to register
BENCHMARK(thin_product)->Args({275, 16})->Args({275, 64});
BENCHMARK(dot_in_cache)->Arg(200)->Arg(2048);
BENCHMARK(dot_bytes_from_memory)->Arg(200)->Arg(2048);
BENCHMARK(dot_code_bytes)->Arg(200)->Arg(2048);
BENCHMARK(exact_search_tile)->Arg(200);
BENCHMARK(sparse_product);
BENCHMARK(residual_product);
BENCHMARK(dense_leading_eigen)->Arg(275);
// NOLINTEND(bugprone-throwing-static-initialization, clang-diagnostic-c2y-extensions)

}  // namespace
}  // namespace slant::micro
