#pragma once

// Soft-impute by the alternating least squares of Hastie, Mazumder, Lee and Zadeh (2015). Each half step fills the
// unknown cells from the current M, holds one factor and solves for the other. Two departures keep the optimum and
// reach it sooner:
// - The half step soft-thresholds singular values in place of a ridge, so the rank is exact at all times.
// - With few cells observed the residual is scaled up, as far as one over their share, while the objective falls.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "slant/core/matrix.hpp"
#include "slant/core/random.hpp"
#include "slant/matrix/completion.hpp"
#include "slant/matrix/completion_ops.hpp"
#include "slant/matrix/incomplete.hpp"
#include "slant/matrix/symmetric_eigen.hpp"

namespace slant::matrix::detail {

template <class T, CompletionDevice<T> Device>
class AlternatingImpute {
 public:
  /// `SoftImpute` has checked the options, and capped the rank at the shorter side.
  template <class Data>
  AlternatingImpute(const Device& device, Data&& matrix, const SoftImputeOptions& options)
      : options_(options),
        rank_(options.max_rank),
        long_side_(matrix.rows() < matrix.cols() ? 1 : 0),
        full_step_(full_step(matrix)),
        random_(options.seed),
        ops_(device, std::forward<Data>(matrix), rank_),
        has_data_{ops_.has_data(0), ops_.has_data(1)},
        now_{ops_.zero_factors(), std::vector<double>(rank_), std::vector<double>(rank_)},
        before_{ops_.zero_factors(), now_.values, now_.strengths} {
    fill_with_random_columns(1 - long_side_, 0);
  }

  [[nodiscard]] Completion<T> solve(double lambda) {
    std::size_t side = long_side_, half_steps = 0, calm_steps = 0;
    double step = std::max(1.0, full_step_ / 2), last_step = 1;
    bool measured = false;
    for (;;) {
      now_.objective = ops_.filled_product(side, now_, step) / 2 +
                       lambda * std::accumulate(now_.values.begin(), now_.values.end(), 0.0);
      if (last_step > 1 && !(now_.objective <= before_.objective * (1 + rounding))) {
        std::swap(now_, before_);  // A step of 1 never raises the objective; a longer one may have to be taken back.
        step = std::max(1.0, std::exchange(last_step, 1) / 2);
        measured = false;
      } else {
        // The last half step is judged only now, so that the host waits for a device once in each.
        calm_steps = measured && changed_little(last_step) ? calm_steps + 1 : 0;
        if (calm_steps == 2 || half_steps == 2 * options_.max_iterations) break;
        HalfStep half_step = shrink(side, lambda, step);
        // The long side's change costs more to measure, and matters only once the short side is calm.
        half_step.measured = measured = (side != long_side_ || calm_steps > 0) && !rank_may_grow(lambda);
        take(half_step);
        last_step = std::exchange(step, std::min(full_step_, step * 1.1));
        ++half_steps;
      }
      side = 1 - side;
    }
    return result(lambda, divide_up(half_steps, 2), calm_steps == 2);
  }

 private:
  using Ops = CompletionOps<Device, T>;
  using State = CompletionState<typename Ops::Factor>;

  static constexpr double rounding = std::numeric_limits<T>::epsilon();

  static double full_step(const IncompleteMatrix<T>& matrix) {
    const double cells = static_cast<double>(matrix.rows()) * static_cast<double>(matrix.cols());
    return matrix.hidden() ? 1 : cells / std::max(1.0, static_cast<double>(matrix.stored().values().size()));
  }

  /// Starts a new state from the soft-thresholded singular values of the last product. `take` gives it its factors.
  HalfStep shrink(std::size_t side, double lambda, double step) {
    std::swap(now_, before_);
    Eigenpairs pairs = symmetric_eigen(ops_.product_gram(side));
    HalfStep half_step{side, std::move(pairs.vectors)};
    for (std::size_t k = 0; k < rank_; ++k) {
      const bool is_live = !is_rounding_noise<T>(pairs.values[k], pairs.values[0]);
      const double singular = is_live ? std::sqrt(pairs.values[k]) : 0;
      now_.values[k] = std::max(0.0, singular - step * lambda);
      now_.strengths[k] = singular / step;
      if (is_live) half_step.singular.push_back(singular);
    }
    return half_step;
  }

  void take(const HalfStep& half_step) {
    ops_.update_factors(half_step, before_, now_);
    if (half_step.singular.size() < rank_) fill_with_random_columns(half_step.side, half_step.singular.size());
  }

  /// Whether an unused direction is still rising towards lambda.
  [[nodiscard]] bool rank_may_grow(double lambda) const {
    const std::size_t unused = rank();
    return unused < rank_ &&
           now_.strengths[unused] - before_.strengths[unused] > std::sqrt(options_.tolerance) * lambda;
  }

  [[nodiscard]] bool changed_little(double step) const {
    const double size = std::inner_product(now_.values.begin(), now_.values.end(), now_.values.begin(), 0.0);
    // A short step changes little however far the optimum is, so the change is scaled to a full one.
    return ops_.squared_change() * std::pow(full_step_ / step, 2) <= options_.tolerance * size;
  }

  void fill_with_random_columns(std::size_t side, std::size_t kept) {
    ops_.fill_with_random_columns(now_.factors[side], kept, Random(random_.bits()));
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
            .row_has_data = has_data_[0],
            .col_has_data = has_data_[1]};
  }

  SoftImputeOptions options_;
  std::size_t rank_;
  std::size_t long_side_;
  double full_step_;
  Random random_;
  Ops ops_;
  std::array<std::vector<bool>, 2> has_data_;
  State now_;
  State before_;
};

}  // namespace slant::matrix::detail
