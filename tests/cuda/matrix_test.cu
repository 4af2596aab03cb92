#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

#include "slant/cuda/matrix.cuh"

#include "matrix/dense_reference.hpp"
#include "support/catch.hpp"

namespace {

using namespace slant;
using matrix::Completion;
using matrix::IncompleteMatrix;
using reference::Dense;

enum class Form : std::uint8_t { few_observed, few_hidden };

/// NaN marks an unknown cell.
template <class T>
IncompleteMatrix<T> incomplete(const Dense& x, Form form) {
  std::vector<matrix::Entry<T>> stored;
  std::vector<matrix::Cell> hidden;
  for (matrix::Index i = 0; i < x.rows(); ++i) {
    for (matrix::Index j = 0; j < x.cols(); ++j) {
      if (std::isnan(x(i, j)))
        hidden.push_back({i, j});
      else if (form == Form::few_observed || x(i, j) != 0)
        stored.push_back({{i, j}, static_cast<T>(x(i, j))});
    }
  }
  auto values = matrix::SparseMatrix<T>::from_entries(x.rows(), x.cols(), stored);
  return form == Form::few_observed ? IncompleteMatrix<T>::few_observed(std::move(values))
                                    : IncompleteMatrix<T>::few_hidden(std::move(values), {x.rows(), x.cols(), hidden});
}

/// A noisy matrix of rank 3 that lists about `share` of its cells in that form, but all of row 1 and column 2.
Dense uneven(std::size_t rows, std::size_t cols, double share, Form form) {
  Random random(rows + cols);
  Dense x = reference::random_low_rank(rows, cols, 3, random);
  for (std::size_t at = 0; at < rows * cols; ++at) {
    double& value = x.values()[at];
    value += random.normal();
    if (at / cols != 1 && at % cols != 2 && random.uniform() > share)
      value = form == Form::few_observed ? NAN : 0;
    else if (form == Form::few_hidden && random.uniform() < 0.3)
      value = NAN;
  }
  return x;
}

template <class T>
Dense cells_of(const Completion<T>& fit) {
  Dense result(fit.row_has_data.size(), fit.col_has_data.size());
  for (std::size_t at = 0; at < result.values().size(); ++at)
    result.values()[at] = fit.factors(at / result.cols(), at % result.cols());
  return result;
}

template <class T>
void require_same_fit(const Completion<T>& gpu, const Completion<T>& cpu) {
  constexpr double rounding = std::is_same_v<T, float> ? 2e-4 : 1e-9;
  REQUIRE(gpu.factors.rank() == cpu.factors.rank());
  REQUIRE(gpu.iterations == cpu.iterations);
  REQUIRE(gpu.converged == cpu.converged);
  REQUIRE(gpu.row_has_data == cpu.row_has_data);
  REQUIRE(gpu.col_has_data == cpu.col_has_data);
  REQUIRE(std::abs(gpu.objective - cpu.objective) <= rounding / 10 * cpu.objective);
  REQUIRE(reference::relative_error(gpu.factors, cells_of(cpu)) <= rounding);
  REQUIRE(reference::distance_from_orthonormal(gpu.factors.left) <= 10 * rounding);
  REQUIRE(reference::distance_from_orthonormal(gpu.factors.right) <= 10 * rounding);
}

template <class T>
void require_same_steps(const cuda::Gpu& gpu, const Dense& x, Form form, matrix::SoftImputeOptions options) {
  options.method = matrix::CompletionMethod::alternating;
  const IncompleteMatrix<T> data = incomplete<T>(x, form);
  const Completion<T> expected = matrix::soft_impute(Cpu(1), data, 1.5, options);
  REQUIRE(expected.factors.rank() > 0);
  require_same_fit(matrix::soft_impute(gpu, data, 1.5, options), expected);
}

}  // namespace

TEMPLATE_TEST_CASE("the GPU takes the CPU's steps on uneven rows, in both forms", "[matrix]", float, double) {
  const cuda::Gpu gpu;
  const Form form = GENERATE(Form::few_observed, Form::few_hidden);
  require_same_steps<TestType>(gpu, uneven(67, 301, 0.1, form), form, {.max_rank = 3, .max_iterations = 2});
  require_same_steps<TestType>(gpu, uneven(131, 37, 0.3, form), form, {.max_rank = 10, .max_iterations = 2});
}

TEST_CASE("a row that spans several blocks is summed whole", "[matrix]") {
  require_same_steps<double>(cuda::Gpu(), uneven(5, 4500, 0.02, Form::few_hidden), Form::few_hidden,
                             {.max_rank = 2, .max_iterations = 1});
}

TEMPLATE_TEST_CASE("every width of kernel agrees with the CPU", "[matrix]", float, double) {
#ifdef __SANITIZE_THREAD__
  const std::size_t rank = GENERATE(17, 34);
#else
  const std::size_t rank = GENERATE(1, 8, 16, 17, 33, 50, 65, 91, 129, 256);
#endif
#ifdef __CUDACC__
  const std::size_t rows = 9 * rank + 41, cols = 11 * rank + 50;
#else
  const std::size_t rows = rank + 3, cols = rank + 10;
#endif
  CAPTURE(rank);
  const Form form = rank % 2 == 0 ? Form::few_observed : Form::few_hidden;
  require_same_steps<TestType>(cuda::Gpu(), uneven(rows, cols, 0.55, form), form,
                               {.max_rank = rank, .max_iterations = 1});
}

TEST_CASE("a path on the GPU stops where the CPU's does, and repeats bit for bit", "[matrix]") {
  const cuda::Gpu gpu;
  const auto data = incomplete<double>(uneven(23, 31, 0.4, Form::few_observed), Form::few_observed);
  const matrix::SoftImputeOptions options{.max_rank = 4, .tolerance = 1e-3};
  matrix::SoftImpute<double> on_cpu(Cpu(1), data, options);
  matrix::SoftImpute<double, cuda::Gpu> first(gpu, data, options), second(gpu, data, options);
  for (const double lambda : {14.0, 9.0}) {
    const Completion<double> fit = first.solve(lambda), again = second.solve(lambda);
    REQUIRE(fit.converged);
    require_same_fit(fit, on_cpu.solve(lambda));
    REQUIRE(fit.objective == again.objective);
    REQUIRE(fit.factors.left == again.factors.left);
    REQUIRE(fit.factors.right == again.factors.right);
  }
}

TEST_CASE("the GPU gives rank 0 for a zero matrix, an unknown one, or too high a lambda", "[matrix]") {
  const cuda::Gpu gpu;
  const Form form = GENERATE(Form::few_observed, Form::few_hidden);
  const double value = GENERATE(0.0, 1.0, std::nan(""));
  Dense x(3, 3);
  std::ranges::fill(x.values(), value);
  const Completion<float> fit = matrix::soft_impute(gpu, incomplete<float>(x, form), 3.5);
  CHECK(fit.factors.rank() == 0);
  CHECK(fit.converged);
  CHECK(fit.objective == (value == 1 ? 4.5 : 0));
  CHECK(fit.estimate(1, 2) == (std::isnan(value) ? std::nullopt : std::optional(0.0F)));
}

TEST_CASE("the GPU has no estimate for a row or column with no observed cell", "[matrix]") {
  const Form form = GENERATE(Form::few_observed, Form::few_hidden);
  Dense x = uneven(9, 12, 0.8, form);
  std::ranges::fill(x.row(8), NAN);
  for (std::size_t i = 0; i < x.rows(); ++i) x(i, 0) = NAN;
  const auto fit = matrix::soft_impute(cuda::Gpu(), incomplete<float>(x, form), 1, {.max_iterations = 1});
  for (std::size_t i = 0; i < x.rows(); ++i)
    for (std::size_t j = 0; j < x.cols(); ++j) REQUIRE(fit.estimate(i, j).has_value() == (i != 8 && j != 0));
}

TEST_CASE("with 90% hidden the GPU matches a dense reference, and a run cut short says so", "[matrix]") {
  const cuda::Gpu gpu;
  Random random(4);
  Dense x = reference::random_low_rank(50, 50, 2, random);
  for (double& value : x.values())
    if (random.uniform() < 0.9) value = NAN;
  const auto data = incomplete<double>(x, Form::few_observed);
  CHECK_FALSE(matrix::soft_impute(gpu, data, 3, {.max_iterations = 2}).converged);
#ifdef __CUDACC__  // Too slow for the emulator.
  const auto fit = matrix::soft_impute(gpu, data, 3, {.max_rank = 20, .tolerance = 1e-13, .max_iterations = 5000});
  CHECK(fit.converged);
  CHECK(reference::relative_error(fit.factors, reference::soft_impute(x, 3, 1500).matrix) < 1e-4);
#endif
}

TEST_CASE("the GPU refuses a rank past its limit", "[matrix]") {
  const auto data = IncompleteMatrix<float>::few_observed({{300, 300, {}}, {}});
  CHECK_THROWS_WITH(matrix::soft_impute(cuda::Gpu(), data, 1, {.max_rank = 257}),
                    "on a GPU the highest rank is 256, not 257");
}

TEST_CASE("the GPU reaches the fit of the CPU's Gram method, which it refuses itself", "[matrix]") {
  const cuda::Gpu gpu;
  const auto data = incomplete<double>(uneven(9, 40, 0.4, Form::few_hidden), Form::few_hidden);
  const matrix::SoftImputeOptions close{.max_rank = 9, .tolerance = 1e-12};
  matrix::SoftImputeOptions by_gram = close;
  by_gram.method = matrix::CompletionMethod::gram;
  const Dense expected = cells_of(matrix::soft_impute(Cpu(1), data, 6, by_gram));
  CHECK(reference::relative_error(matrix::soft_impute(gpu, data, 6, close).factors, expected) < 1e-4);
  CHECK_THROWS_WITH(matrix::soft_impute(gpu, data, 6, by_gram), ContainsSubstring("needs the CPU"));
}

#ifndef __CUDACC__
TEST_CASE("a matrix too large for the GPU is refused, and the paper's shape takes under 50 MB", "[matrix]") {
  const cuda::Gpu gpu;
  const emulator::MemoryLimit limit(50'000'000);
  const auto too_long = IncompleteMatrix<float>::few_observed({{275, 1'000'000, {}}, {}});
  CHECK_THROWS_AS(matrix::soft_impute(gpu, too_long, 1), DeviceMemoryError);
#ifndef __SANITIZE_THREAD__
  std::vector<matrix::Cell> ones, hidden;
  for (matrix::Index at = 0; at < 729'000; ++at) (at % 729 < 229 ? ones : hidden).push_back({at % 275, at * 20 / 275});
  const auto paper = IncompleteMatrix<float>::few_hidden({{275, 53'504, ones}, std::vector<float>(ones.size(), 1)},
                                                         {275, 53'504, hidden});
  CHECK_NOTHROW(matrix::SoftImpute<float, cuda::Gpu>(gpu, paper));
#endif
}
#else
TEST_CASE("columns past 2^16 are sorted, and a large fit repeats bit for bit", "[matrix][large]") {
  const cuda::Gpu gpu;
  const Dense x = uneven(45, 70'001, 0.1, Form::few_hidden);
  require_same_steps<double>(gpu, x, Form::few_hidden, {.max_iterations = 3});
  const auto data = incomplete<float>(x, Form::few_hidden);
  const Completion<float> fit = matrix::soft_impute(gpu, data, 50), again = matrix::soft_impute(gpu, data, 50);
  CHECK(fit.factors.rank() > 0);
  CHECK(fit.objective == again.objective);
  CHECK(fit.factors.right == again.factors.right);
}
#endif
