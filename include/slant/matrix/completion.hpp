#pragma once

// What soft-impute's methods take and give.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "slant/matrix/low_rank.hpp"

namespace slant::matrix {

enum class CompletionMethod : std::uint8_t {
  automatic,    ///< `gram` where it is allowed and its steps are cheap.
  alternating,  ///< For any matrix and device.
  gram,         ///< For the `few_hidden` form on the CPU.
};

struct SoftImputeOptions {
  std::size_t max_rank = 10;
  double tolerance = 1e-5;           ///< On the squared change of M in a full-sized step, relative to |M|^2.
  std::size_t max_iterations = 100;  ///< For each lambda. An iteration updates both factors.
  std::uint64_t seed = 0;
  CompletionMethod method = CompletionMethod::automatic;
};

template <class T>
struct Completion {
  LowRank<T> factors{};
  double lambda = 0;
  double objective = 0;
  std::size_t iterations = 0;
  bool converged = false;
  bool rank_capped = false;  ///< The rank reached `max_rank`, so a higher one might fit better.
  std::vector<bool> row_has_data{};
  std::vector<bool> col_has_data{};

  /// Empty when no cell of the row, or none of the column, was observed.
  [[nodiscard]] std::optional<T> estimate(std::size_t row, std::size_t col) const {
    if (!row_has_data.at(row) || !col_has_data.at(col)) return std::nullopt;
    return factors(row, col);
  }
};

namespace detail {

/// Whether a direction is too weak beside the first to be made orthogonal to it, given their squared singular values.
template <class T>
[[nodiscard]] bool is_rounding_noise(double squared, double first_squared) {
  constexpr double negligible = std::max(1e-6, 500.0 * std::numeric_limits<T>::epsilon());
  return !(squared > negligible * negligible * first_squared);
}

}  // namespace detail
}  // namespace slant::matrix
