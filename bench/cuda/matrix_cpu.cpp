// The soft-impute benchmark's matrices and its CPU side, which g++ compiles.

#include "matrix_cpu.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "slant/matrix/truncated_svd.hpp"
#include "slant/quotes/hold_out.hpp"
#include "slant/quotes/weighting.hpp"

namespace slant::bench {

namespace {

Matrix<float> normal_rows(std::size_t count, std::size_t traits, Random& random) {
  Matrix<float> result(count, traits);
  for (float& value : result.values()) value = static_cast<float>(random.normal());
  return result;
}

/// Calls `visit` for about a share of the cells, in order.
template <class Visit>
void for_share_of_cells(std::size_t rows, std::size_t cols, double share, Random& random, const Visit& visit) {
  const double scale = 1 / std::log1p(-share);
  const auto gap = [&] { return static_cast<std::size_t>(std::log(1 - random.uniform()) * scale); };
  for (std::size_t at = gap(); at < rows * cols; at += 1 + gap())
    visit(matrix::Cell{static_cast<matrix::Index>(at / cols), static_cast<matrix::Index>(at % cols)});
}

quotes::HoldOut split_quotes() {
  constexpr std::size_t outlets = 275, clusters = 53'504;
  Random random(1);
  const Matrix<float> left = normal_rows(outlets, 4, random), right = normal_rows(clusters, 4, random);
  std::vector<matrix::Cell> cites;
  for (matrix::Index i = 0; i < outlets; ++i) {
    for (matrix::Index j = 0; j < clusters; ++j) {
      const float taste = std::inner_product(&left(i, 1), &left(i, 1) + 3, &right(j, 1), 0.0F);
      if (random.uniform() < 0.0045 * std::exp(0.8F * left(i, 0) + right(j, 0) + taste / 2)) cites.push_back({i, j});
    }
  }
  return quotes::hold_out({outlets, clusters, cites}, {}, random);
}

}  // namespace

template <class T>
CompletionCase<T> quotes_case(std::size_t lambdas, std::size_t rank) {
  static const quotes::HoldOut split = split_quotes();
  matrix::SparseMatrix<T> known = quotes::weighted<T>(split.training);
  const auto singular = matrix::truncated_svd(Cpu(), known, {.count = 6, .tolerance = 1e-3}).factors.values;
  std::vector<double> path{lambdas == 1 ? singular.back() : 0.85 * singular.front()};
  while (path.size() < lambdas) path.push_back(0.85 * path.back());
  return {message("275 x 53504, ", known.values().size(), " nonzeros, 500000 hidden"),
          matrix::IncompleteMatrix<T>::few_hidden(std::move(known), split.hidden), path, rank};
}

template <class T>
CompletionCase<T> ratings_case(std::size_t rows, std::size_t cols, std::size_t rank) {
  constexpr double share = 0.01;
  Random random(2);
  const std::size_t traits = round_up(rank * 3 / 4, 8), width = simd::padded_width<float>(traits);
  const Matrix<float> left = matrix::with_width<float>(normal_rows(rows, traits, random), width);
  const Matrix<float> right = matrix::with_width<float>(normal_rows(cols, traits, random), width);
  std::vector<matrix::Cell> cells;
  std::vector<T> values;
  for_share_of_cells(rows, cols, share, random, [&](matrix::Cell cell) {
    cells.push_back(cell);
    const double noise = random.uniform(-std::numbers::sqrt3, std::numbers::sqrt3);
    values.push_back(static_cast<T>(simd::padded_dot<float>(left.row(cell.row), right.row(cell.col)) + noise));
  });
  return {message(rows, " x ", cols, ", 1% observed"),
          matrix::IncompleteMatrix<T>::few_observed({{rows, cols, cells}, std::move(values)}),
          {1.5 * std::sqrt(share) * (std::sqrt(rows) + std::sqrt(cols))},
          rank};
}

template <class T>
TimedCompletion<T> time_on_cpu(std::size_t threads, const CompletionCase<T>& problem) {
  return time_completion(Cpu(threads), problem);
}

template CompletionCase<float> quotes_case(std::size_t, std::size_t);
template CompletionCase<double> quotes_case(std::size_t, std::size_t);
template CompletionCase<float> ratings_case(std::size_t, std::size_t, std::size_t);
template CompletionCase<double> ratings_case(std::size_t, std::size_t, std::size_t);
template TimedCompletion<float> time_on_cpu(std::size_t, const CompletionCase<float>&);
template TimedCompletion<double> time_on_cpu(std::size_t, const CompletionCase<double>&);

}  // namespace slant::bench
