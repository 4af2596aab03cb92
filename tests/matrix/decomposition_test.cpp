#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

#include "slant/matrix/dense_eigen.hpp"
#include "slant/matrix/procrustes.hpp"
#include "slant/matrix/soft_impute.hpp"
#include "slant/matrix/truncated_svd.hpp"

#include "matrix/dense_reference.hpp"
#include "support/catch.hpp"

using namespace slant;
using namespace slant::matrix;
using reference::Dense;

namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

/// Whether the hidden cells are the listed ones, and a method that takes that form.
constexpr std::array ways{std::pair{false, CompletionMethod::automatic}, std::pair{true, CompletionMethod::alternating},
                          std::pair{true, CompletionMethod::gram}};

template <class T = double>
SparseMatrix<T> known_cells(const Dense& x, bool with_zeros) {
  std::vector<Entry<T>> entries;
  for (Index j = 0; j < x.cols(); ++j)
    for (Index i = 0; i < x.rows(); ++i)
      if (!std::isnan(x(i, j)) && (with_zeros || x(i, j) != 0)) entries.push_back({{i, j}, static_cast<T>(x(i, j))});
  return SparseMatrix<T>::from_entries(x.rows(), x.cols(), entries);
}

template <class T = double>
IncompleteMatrix<T> incomplete(const Dense& x, bool list_hidden) {
  if (!list_hidden) return IncompleteMatrix<T>::few_observed(known_cells<T>(x, true));
  std::vector<Cell> hidden;
  for (Index i = 0; i < x.rows(); ++i)
    for (Index j = 0; j < x.cols(); ++j)
      if (std::isnan(x(i, j))) hidden.push_back({i, j});
  return IncompleteMatrix<T>::few_hidden(known_cells<T>(x, false), {x.rows(), x.cols(), hidden});
}

Dense with_hidden(Dense x, double share, Random& random) {
  for (double& value : x.values())
    if (random.uniform() < share) value = unknown;
  return x;
}

Dense mostly_zero(std::size_t rows, std::size_t cols, Random& random) {
  Dense x = reference::random_low_rank(rows, cols, 3, random);
  for (double& value : x.values()) value = value > 1 ? random.uniform(0.5, 1) : 0;
  return x;
}

}  // namespace

TEMPLATE_TEST_CASE("soft-impute reaches the dense reference's optimum from both forms and by both methods", "", float,
                   double) {
  Random random(1);
  for (int trial = 0; trial < 24; ++trial) {
    const std::size_t rows = 1 + random.below(40), cols = 1 + random.below(40);
    const Dense x = with_hidden(mostly_zero(rows, cols, random), random.uniform(0, 0.5), random);
    const double lambda = random.uniform(0.8, 2);
    const reference::Fit want = reference::soft_impute(x, lambda, 200);
    for (const auto& [list_hidden, method] : ways) {
      CAPTURE(rows, cols, lambda, list_hidden, method);
      const auto fit = soft_impute(Cpu(1), incomplete<TestType>(x, list_hidden), lambda,
                                   {.max_rank = 40, .tolerance = 1e-10, .max_iterations = 2000, .method = method});
      CHECK(fit.converged);
      CHECK_FALSE(fit.rank_capped);
      CHECK(fit.objective == Approx(want.objective).epsilon(1e-5).margin(1e-9));
      CHECK(reference::relative_error(fit.factors, want.matrix) < 1e-3);
      CHECK(reference::distance_from_orthonormal(fit.factors.left) < 1e-4);
      CHECK(reference::distance_from_orthonormal(fit.factors.right) < 1e-4);
    }
  }
}

TEST_CASE("a warm path gives the cold results in fewer iterations, and its rank grows") {
  Random random(2);
  const auto x = incomplete(with_hidden(mostly_zero(60, 200, random), 0.3, random), true);
  const CompletionMethod method = GENERATE(CompletionMethod::alternating, CompletionMethod::gram);
  const SoftImputeOptions options{.max_rank = 12, .tolerance = 1e-9, .max_iterations = 500, .method = method};
  SoftImpute<double> path(Cpu(1), x, options);
  std::size_t warm_iterations = 0, cold_iterations = 0;
  std::vector<std::size_t> ranks;
  for (const double lambda : {30.0, 14.0, 12.0, 10.0, 8.0, 6.0}) {
    const auto warm = path.solve(lambda), cold = soft_impute(Cpu(1), x, lambda, options);
    CHECK(warm.objective == Approx(cold.objective).epsilon(1e-6));
    warm_iterations += warm.iterations;
    cold_iterations += cold.iterations;
    ranks.push_back(warm.factors.rank());
  }
  CHECK(warm_iterations < cold_iterations);
  CHECK(std::ranges::is_sorted(ranks));
  CHECK(ranks.front() == 0);
  CHECK(ranks.back() >= 3);
  CHECK(path.solve(0.5).rank_capped);
}

TEST_CASE("a zero matrix, or a lambda above the top singular value, gives rank 0") {
  Dense ones(3, 3);
  std::ranges::fill(ones.values(), 1);
  for (const auto& [list_hidden, method] : ways) {
    for (const auto& [x, lambda, objective] :
         {std::tuple{Dense(3, 3), 0.0, 0.0}, {Dense(3, 3), 1.0, 0.0}, {ones, 3.01, 4.5}}) {
      const auto fit = soft_impute(Cpu(1), incomplete(x, list_hidden), lambda, {.method = method});
      CHECK(fit.converged);
      CHECK(fit.factors.rank() == 0);
      CHECK(fit.objective == Approx(objective));
      CHECK(fit.estimate(1, 1) == 0.0);
    }
  }
}

TEST_CASE("a direction just above lambda is found from a random start") {
  std::vector<Entry<double>> diagonal(2000);
  for (Index i = 0; i < 2000; ++i) diagonal[i] = {{i, i}, i == 7 ? 1.5 : i / 2000.0};
  const auto x =
      IncompleteMatrix<double>::few_hidden(SparseMatrix<double>::from_entries(2000, 2000, diagonal), {2000, 2000, {}});
  CHECK(soft_impute(Cpu(1), x, 1.4, {.max_rank = 2}).factors(7, 7) == Approx(0.1).epsilon(0.01));
}

TEST_CASE("a row or column with no observed cell has no estimate") {
  Random random(3);
  Dense x = reference::random_low_rank(5, 6, 1, random);
  for (std::size_t i = 0; i < 5; ++i) x(i, 2) = unknown;
  std::ranges::fill(x.row(4), unknown);
  x(0, 0) = unknown;
  for (const auto& [list_hidden, method] : ways) {
    const auto fit = soft_impute(Cpu(1), incomplete(x, list_hidden), 0.01, {.method = method});
    CHECK_FALSE(fit.estimate(0, 2).has_value());
    CHECK_FALSE(fit.estimate(4, 0).has_value());
    CHECK(fit.estimate(0, 0).has_value());
  }
}

TEST_CASE("with 90% hidden the fit matches the reference, and a run cut short says so") {
  Random random(4);
  const Dense x = with_hidden(reference::random_low_rank(50, 50, 2, random), 0.9, random);
  const reference::Fit want = reference::soft_impute(x, 1, 600);
  const auto fit = soft_impute(Cpu(1), incomplete(x, false), 1, {.max_rank = 15, .max_iterations = 1000});
  CHECK(fit.converged);
  CHECK(fit.objective == Approx(want.objective).epsilon(1e-3));
  const auto close = soft_impute(Cpu(1), incomplete(x, false), 1, {15, 1e-10, 5000});
  CHECK(reference::relative_error(close.factors, want.matrix) < 2e-3);
  CHECK_FALSE(soft_impute(Cpu(1), incomplete(x, false), 1, {.max_rank = 15, .max_iterations = 5}).converged);
}

TEST_CASE("soft-impute gives the same bytes on any number of threads") {
  Random random(5);
  const Dense x = with_hidden(mostly_zero(30, 9000, random), 0.2, random);
  for (const auto& [list_hidden, method] : ways) {
    const auto matrix = incomplete<float>(x, list_hidden);
    const auto one = soft_impute(Cpu(1), matrix, 20, {.method = method});
    const auto three = soft_impute(Cpu(3), matrix, 20, {.method = method});
    CHECK(one.factors.rank() > 0);
    CHECK((one.factors.right == three.factors.right));
    CHECK(one.objective == three.objective);
  }
}

TEST_CASE("bad cells and settings are refused by name") {
  const std::vector<Cell> corner{{1, 1}}, twice{{1, 1}, {0, 0}, {1, 1}};
  const SparsePattern pattern(2, 2, corner);
  CHECK_THROWS_WITH(SparsePattern(2, 2, twice), ContainsSubstring("(1, 1) is given twice"));
  CHECK_THROWS_WITH(SparsePattern(2, 1, corner), ContainsSubstring("outside"));
  CHECK_THROWS_WITH(SparseMatrix<double>(pattern, {unknown}), ContainsSubstring("(1, 1) is not a finite"));
  CHECK_THROWS_WITH(IncompleteMatrix<double>::few_hidden({pattern, {1.0}}, pattern), ContainsSubstring("hidden"));
  const auto x = IncompleteMatrix<double>::few_observed({pattern, {1.0}});
  CHECK_THROWS_WITH(soft_impute(Cpu(1), x, -1), ContainsSubstring("lambda"));
  CHECK_THROWS_WITH(soft_impute(Cpu(1), x, 1, {.max_rank = 0}), ContainsSubstring("max_rank"));
  CHECK_THROWS_WITH(soft_impute(Cpu(1), x, 1, {.method = CompletionMethod::gram}), ContainsSubstring("few_hidden"));
}

TEST_CASE("a short, wide matrix with few cells hidden reaches its optimum at the default tolerance") {
  Random random(8);
  Dense x(24, 300);
  for (double& value : x.values()) value = random.uniform() < 0.1 ? 1 : 0;
  x = with_hidden(x, 0.04, random);
  constexpr double lambda = 5.6;  // Among the crowded singular values of the noise.
  const reference::Fit want = reference::soft_impute(x, lambda, 8);
  const auto fit = soft_impute(Cpu(1), incomplete(x, true), lambda);
  CHECK(fit.converged);
  CHECK(fit.factors.rank() > 1);
  CHECK_FALSE(fit.rank_capped);
  CHECK(fit.objective == Approx(want.objective).epsilon(1e-9));
  const auto cut_short = soft_impute(Cpu(1), incomplete(x, true), lambda, {.max_rank = 1, .max_iterations = 1});
  CHECK_FALSE(cut_short.converged);
  CHECK(cut_short.rank_capped);
  CHECK(cut_short.iterations == 1);
}

TEST_CASE("the leading eigenpairs of a dense matrix are its planted ones, repeats and all") {
  Random random(9);
  for (int trial = 0; trial < 200; ++trial) {
    const std::size_t size = 1 + random.below(40), count = 1 + random.below(size);
    const double scale = std::pow(10.0, random.uniform(-30, 30)), blur = std::pow(10.0, -random.uniform(0, 20));
    std::vector<double> planted(size);
    for (double& value : planted) value = scale * (static_cast<double>(random.below(4)) - 1 + blur * random.normal());
    Dense basis(size, size), x(size, size);
    for (std::size_t i = 0; i < size; ++i) basis(i, i) = 1;
    for (std::size_t turns = random.below(4) * size; turns > 0; --turns)
      if (const std::size_t a = random.below(size), b = random.below(size); a != b)
        reference::turn(basis, a, b, random.uniform(0, 6));
    for (std::size_t at = 0; at < size * size; ++at)
      for (std::size_t k = 0; k < size; ++k) x.values()[at] += planted[k] * (basis(at / size, k) * basis(at % size, k));
    std::ranges::sort(planted, std::greater{});

    CAPTURE(trial, size, count, scale, blur);
    const Eigenpairs pairs = dense_leading_eigen(x, count);
    REQUIRE(reference::distance_from_orthonormal(pairs.vectors) < 1e-12);
    for (std::size_t k = 0; k < count; ++k) {
      double squares = 0;
      for (std::size_t i = 0; i < size; ++i) {
        double residual = -pairs.values[k] * pairs.vectors(i, k);
        for (std::size_t j = 0; j < size; ++j) residual += x(i, j) * pairs.vectors(j, k);
        squares += residual * residual;
      }
      REQUIRE(std::sqrt(squares) < 1e-11 * scale);
      REQUIRE(std::abs(pairs.values[k] - planted[k]) < 1e-12 * scale);
    }
  }
}

TEST_CASE("the truncated SVD equals the dense one, wide or tall, small or restarted") {
  Random random(6);
  for (const auto& [rows, cols] : {std::pair{1, 7}, {2, 3}, {9, 4}, {57, 60}, {120, 90}, {90, 120}}) {
    Dense x(rows, cols);
    x(0, 0) = 1;
    for (double& value : x.values())
      if (random.uniform() < 0.3) value = random.normal();
    std::vector<double> want = reference::svd(x).values;
    std::ranges::sort(want, std::greater{});
    const auto [factors, converged] = truncated_svd(Cpu(2), known_cells(x, false), {.count = 5});
    CHECK(converged);
    REQUIRE(std::cmp_equal(factors.rank(),
                           std::min<long>(5, std::ranges::count_if(want, [](double value) { return value > 1e-4; }))));
    double left_out = 0, all = 0;
    for (std::size_t k = 0; k < want.size(); ++k) {
      if (k < factors.rank()) CHECK(factors.values[k] == Approx(want[k]).epsilon(1e-8));
      left_out += k < factors.rank() ? 0 : want[k] * want[k];
      all += want[k] * want[k];
    }
    CHECK(reference::relative_error(factors, x) == Approx(std::sqrt(left_out / all)).margin(1e-5));
    CHECK(reference::distance_from_orthonormal(factors.left) < 1e-7);
    CHECK(reference::distance_from_orthonormal(factors.right) < 1e-7);
  }
}

TEST_CASE("the truncated SVD finds repeated values in a matrix too large for a Gram matrix") {
  constexpr Index size = 30000;
  std::vector<Entry<double>> entries(size);
  for (Index i = 0; i < size; ++i) entries[i] = {{i, (i * 7) % size}, i < 3 ? 2.0 : 1.0 * i / size};
  const auto svd = truncated_svd(Cpu(1), SparseMatrix<double>::from_entries(size, size, entries), {.count = 3});
  REQUIRE(svd.factors.rank() == 3);
  CHECK(svd.factors.values[0] == Approx(2));
  CHECK(svd.factors.values[2] == Approx(2));
  CHECK(truncated_svd(Cpu(1), known_cells(Dense(4, 4), false), {.count = 3}).factors.rank() == 0);
}

TEST_CASE("alignment undoes a turn and a mirroring") {
  Random random(7);
  const Dense target = reference::random_low_rank(9, 3, 3, random);
  Dense moved = target;
  reference::turn(moved, 0, 1, 0.7);
  reference::turn(moved, 1, 2, 2.5);
  for (std::size_t i = 0; i < moved.rows(); ++i) moved(i, 0) = -moved(i, 0);
  const Dense aligned = aligned_to(target, moved);
  for (std::size_t at = 0; at < target.values().size(); ++at)
    CHECK(aligned.values()[at] == Approx(target.values()[at]));
}
