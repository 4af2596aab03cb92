#pragma once

// Matrix completion: minimises |X - M|^2 / 2 over the observed cells plus lambda times M's nuclear norm, by the
// alternating least squares of Hastie, Mazumder, Lee and Zadeh (2015). Each half step fills the unknown cells from
// the current M, holds one factor and solves for the other. Two departures keep the optimum and reach it sooner:
// - The half step soft-thresholds singular values in place of a ridge, so the rank is exact at all times.
// - With few cells observed the residual is scaled up, as far as one over their share, while the objective falls.

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "slant/core/cpu.hpp"
#include "slant/core/error.hpp"
#include "slant/core/matrix.hpp"
#include "slant/core/random.hpp"
#include "slant/matrix/completion_ops.hpp"
#include "slant/matrix/incomplete.hpp"
#include "slant/matrix/low_rank.hpp"
#include "slant/matrix/orthonormal_basis.hpp"
#include "slant/matrix/symmetric_eigen.hpp"

namespace slant::matrix {

struct SoftImputeOptions {
  std::size_t max_rank = 10;
  double tolerance = 1e-5;           ///< On the squared change of M in a full-sized half step, relative to |M|^2.
  std::size_t max_iterations = 100;  ///< For each lambda. An iteration updates both factors.
  std::uint64_t seed = 0;
};

template <class T>
struct Completion {
  LowRank<T> factors;
  double lambda = 0;
  double objective = 0;
  std::size_t iterations = 0;
  bool converged = false;
  bool rank_capped = false;  ///< The rank reached `max_rank`, so a higher one might fit better.
  std::vector<bool> row_has_data;
  std::vector<bool> col_has_data;

  /// Empty when no cell of the row, or none of the column, was observed.
  [[nodiscard]] std::optional<T> estimate(std::size_t row, std::size_t col) const {
    if (!row_has_data.at(row) || !col_has_data.at(col)) return std::nullopt;
    return factors(row, col);
  }
};

/// Each `solve` starts from the last one's result, so call it with falling lambdas. One call at a time.
template <class T, CompletionDevice<T> Device = Cpu>
class SoftImpute {
 public:
  SoftImpute(const Device& device, IncompleteMatrix<T> matrix, const SoftImputeOptions& options = {})
      : options_(options),
        shape_{matrix.rows(), matrix.cols()},
        rank_(std::min({options.max_rank, matrix.rows(), matrix.cols()})),
        long_side_(matrix.rows() < matrix.cols() ? 1 : 0),
        random_(options.seed),
        ops_(device, rank_) {
    require(options.max_rank > 0 && options.max_iterations > 0, "max_rank and max_iterations must be at least 1");
    require(options.tolerance >= 0, "the tolerance must not be negative");
    require(rank_ > 0, "a matrix without rows or columns cannot be completed");
    if (!matrix.hidden()) {
      const double cells = static_cast<double>(shape_[0]) * static_cast<double>(shape_[1]);
      full_step_ = cells / std::max(1.0, static_cast<double>(matrix.stored().values().size()));
    }
    IncompleteMatrix<T> by_column = matrix.transposed();
    add_side(std::move(matrix));
    add_side(std::move(by_column));
    now_.values.resize(rank_);
    now_.strengths.resize(rank_);
    before_ = now_;
    fill_with_random_columns(now_.factors[1 - long_side_], 0);
  }

  [[nodiscard]] Completion<T> solve(double lambda) {
    require(lambda >= 0 && std::isfinite(lambda), "lambda must be finite and not negative, not ", lambda);
    std::size_t side = long_side_, half_steps = 0, calm_steps = 0;
    double step = std::max(1.0, full_step_ / 2), last_step = 1;
    for (;;) {
      now_.objective = ops_.filled_product(data_[side], now_.factors[side], now_.values, now_.factors[1 - side], step,
                                           product_[side]) /
                           2 +
                       lambda * std::accumulate(now_.values.begin(), now_.values.end(), 0.0);
      if (last_step > 1 && !(now_.objective <= before_.objective * (1 + rounding))) {
        std::swap(now_, before_);  // A step of 1 never raises the objective; a longer one may have to be taken back.
        step = std::max(1.0, std::exchange(last_step, 1) / 2);
        calm_steps = 0;
      } else {
        if (calm_steps == 2 || half_steps == 2 * options_.max_iterations) break;
        const Matrix<double> rotation = shrink(side, lambda, step);
        // The long side's change costs more to measure, and matters only once the short side is calm.
        const bool measured = side != long_side_ || calm_steps > 0;
        calm_steps = measured && is_calm(side, rotation, lambda, step) ? calm_steps + 1 : 0;
        last_step = std::exchange(step, std::min(full_step_, step * 1.1));
        ++half_steps;
      }
      side = 1 - side;
    }
    return result(lambda, divide_up(half_steps, 2), calm_steps == 2);
  }

 private:
  using Ops = CompletionOps<Device, T>;
  using Factor = Ops::Factor;

  /// M = factors[0] * diag(values) * factors[1]'. Columns whose value is 0 go on tracking the residual's strongest
  /// directions, from which the rank can grow.
  struct State {
    std::vector<Factor> factors;
    std::vector<double> values;
    std::vector<double> strengths;  ///< The singular values before shrinking, over the step.
    double objective = 0;
  };

  static constexpr double rounding = std::numeric_limits<T>::epsilon();
  /// A direction this much weaker than the first is rounding noise, and could not be made orthogonal to it.
  static constexpr double negligible = std::max(1e-6, 500 * rounding);

  void add_side(IncompleteMatrix<T> matrix) {
    std::vector<bool>& has_data = has_data_[data_.size()];
    for (std::size_t i = 0; i < matrix.rows(); ++i) has_data.push_back(matrix.observed_in_row(i) > 0);
    now_.factors.push_back(ops_.zeros(matrix.rows()));
    product_.push_back(ops_.zeros(matrix.rows()));
    data_.push_back(ops_.load(std::move(matrix)));
  }

  /// Makes the soft-thresholded SVD of `product_[side]` the state, and returns how it turned the other factor.
  Matrix<double> shrink(std::size_t side, double lambda, double step) {
    std::swap(now_, before_);
    Eigenpairs pairs = symmetric_eigen(ops_.gram(product_[side]));
    Matrix<double> whitening(rank_, rank_);
    std::size_t live = 0;
    for (std::size_t k = 0; k < rank_; ++k) {
      const bool is_live = pairs.values[k] > negligible * negligible * pairs.values[0];
      const double singular = is_live ? std::sqrt(pairs.values[k]) : 0;
      now_.values[k] = std::max(0.0, singular - step * lambda);
      now_.strengths[k] = singular / step;
      if (!is_live) continue;
      ++live;
      for (std::size_t i = 0; i < rank_; ++i) whitening(i, k) = pairs.vectors(i, k) / singular;
    }
    ops_.transform(product_[side], whitening, now_.factors[side]);
    ops_.transform(before_.factors[1 - side], pairs.vectors, now_.factors[1 - side]);
    if (live < rank_) fill_with_random_columns(now_.factors[side], live);
    return std::move(pairs.vectors);
  }

  /// Whether the last half step left M nearly unchanged, with no unused direction still rising towards lambda.
  bool is_calm(std::size_t side, const Matrix<double>& rotation, double lambda, double step) {
    if (const std::size_t unused = rank(); unused < rank_) {
      const double rise = now_.strengths[unused] - before_.strengths[unused];
      if (rise > std::sqrt(options_.tolerance) * lambda) return false;
    }
    Matrix<double> turned_back(rank_, rank_);
    for (std::size_t k = 0; k < rank_; ++k)
      for (std::size_t i = 0; i < rank_; ++i) turned_back(k, i) = now_.values[k] * rotation(i, k);
    ops_.transform(now_.factors[side], turned_back, product_[side]);
    const double change = ops_.squared_distance(product_[side], before_.factors[side], before_.values);
    const double size = std::inner_product(now_.values.begin(), now_.values.end(), now_.values.begin(), 0.0);
    // A short step changes little however far the optimum is, so the change is scaled to a full one.
    return change * std::pow(full_step_ / step, 2) <= options_.tolerance * size;
  }

  /// Replaces all but the first `kept` columns, leaving the factor orthonormal.
  void fill_with_random_columns(Factor& factor, std::size_t kept) {
    Matrix<T> host = ops_.download(factor, rank_);
    OrthonormalBasis basis(host.rows(), rank_, Random(random_.bits()));
    std::vector<double> column(host.rows());
    for (std::size_t k = 0; k < rank_; ++k) {
      for (std::size_t i = 0; i < host.rows(); ++i) column[i] = k < kept ? host(i, k) : 0;
      basis.add(column);
      for (std::size_t i = 0; i < host.rows(); ++i) host(i, k) = static_cast<T>(basis.rows()(k, i));
    }
    factor = ops_.upload(host);
  }

  [[nodiscard]] std::size_t rank() const { return std::ranges::find(now_.values, 0.0) - now_.values.begin(); }

  [[nodiscard]] Completion<T> result(double lambda, std::size_t iterations, bool converged) const {
    std::vector<T> values(rank());
    for (std::size_t k = 0; k < values.size(); ++k) values[k] = static_cast<T>(now_.values[k]);
    return {.factors = {ops_.download(now_.factors[0], rank()), values, ops_.download(now_.factors[1], rank())},
            .lambda = lambda,
            .objective = now_.objective,
            .iterations = iterations,
            .converged = converged,
            .rank_capped = rank() == rank_ && rank_ < std::min(shape_[0], shape_[1]),
            .row_has_data = has_data_[0],
            .col_has_data = has_data_[1]};
  }

  SoftImputeOptions options_;
  std::array<std::size_t, 2> shape_;
  std::size_t rank_;
  std::size_t long_side_;
  double full_step_ = 1;
  Random random_;
  Ops ops_;
  // By side: 0 is the rows, 1 the columns.
  std::vector<typename Ops::Data> data_;
  std::vector<Factor> product_;
  std::array<std::vector<bool>, 2> has_data_;
  State now_;
  State before_;
};

/// Completes `matrix` at one lambda.
template <class T, CompletionDevice<T> Device>
[[nodiscard]] Completion<T> soft_impute(const Device& device, IncompleteMatrix<T> matrix, double lambda,
                                        const SoftImputeOptions& options = {}) {
  return SoftImpute<T, Device>(device, std::move(matrix), options).solve(lambda);
}

}  // namespace slant::matrix
