#pragma once

// Matrix completion: minimises |X - M|^2 / 2 over the observed cells plus lambda times M's nuclear norm.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <variant>

#include "slant/core/cpu.hpp"
#include "slant/core/error.hpp"
#include "slant/matrix/alternating_impute.hpp"
#include "slant/matrix/completion.hpp"
#include "slant/matrix/gram_impute.hpp"
#include "slant/matrix/incomplete.hpp"

namespace slant::matrix {

/// Each `solve` starts from the last one's result, so call it with falling lambdas. One call at a time.
template <class T, CompletionDevice<T> Device = Cpu>
class SoftImpute {
 public:
  /// The CPU keeps the matrix, so moving it in saves a copy. A GPU only reads it.
  SoftImpute(const Device& device, IncompleteMatrix<T>&& matrix, const SoftImputeOptions& options = {})
      : SoftImpute(options, device, std::move(matrix)) {}
  SoftImpute(const Device& device, const IncompleteMatrix<T>& matrix, const SoftImputeOptions& options = {})
      : SoftImpute(options, device, matrix) {}

  [[nodiscard]] Completion<T> solve(double lambda) {
    require(lambda >= 0 && std::isfinite(lambda), "lambda must be finite and not negative, not ", lambda);
    Completion<T> fit = std::visit([&](auto& method) { return method.solve(lambda); }, method_);
    fit.rank_capped = fit.factors.rank() == max_rank_ && max_rank_ < short_side_;
    return fit;
  }

 private:
  using Alternating = detail::AlternatingImpute<T, Device>;
  static constexpr bool on_cpu = std::same_as<Device, Cpu>;
  using Method =
      std::conditional_t<on_cpu, std::variant<Alternating, detail::GramImpute<T>>, std::variant<Alternating>>;

  template <class Data>
  SoftImpute(const SoftImputeOptions& options, const Device& device, Data&& matrix)
      : max_rank_(options.max_rank),
        short_side_(std::min(matrix.rows(), matrix.cols())),
        method_(start(options, device, std::forward<Data>(matrix))) {}

  template <class Data>
  static Method start(SoftImputeOptions options, const Device& device, Data&& matrix) {
    require(options.max_rank > 0 && options.max_iterations > 0, "max_rank and max_iterations must be at least 1");
    require(options.tolerance >= 0, "the tolerance must not be negative");
    require(matrix.rows() > 0 && matrix.cols() > 0, "a matrix without rows or columns cannot be completed");
    require(options.method != CompletionMethod::gram || (on_cpu && matrix.hidden()),
            "the Gram method needs the CPU, and a matrix in the few_hidden form");
    options.max_rank = std::min({options.max_rank, matrix.rows(), matrix.cols()});
    if constexpr (on_cpu)
      if (takes_gram(options.method, matrix))
        return Method(std::in_place_index<1>, device, std::forward<Data>(matrix), options);
    return Method(std::in_place_index<0>, device, std::forward<Data>(matrix), options);
  }

  static bool takes_gram(CompletionMethod method, const IncompleteMatrix<T>& matrix) {
    const auto& hidden = matrix.hidden();
    if (method != CompletionMethod::automatic) return method == CompletionMethod::gram;
    return hidden && detail::suits_gram(matrix.stored().pattern(), *hidden);
  }

  std::size_t max_rank_;
  std::size_t short_side_;
  Method method_;
};

/// Completes `matrix` at one lambda.
template <class T, CompletionDevice<T> Device>
[[nodiscard]] Completion<T> soft_impute(const Device& device, IncompleteMatrix<T>&& matrix, double lambda,
                                        const SoftImputeOptions& options = {}) {
  return SoftImpute<T, Device>(device, std::move(matrix), options).solve(lambda);
}
template <class T, CompletionDevice<T> Device>
[[nodiscard]] Completion<T> soft_impute(const Device& device, const IncompleteMatrix<T>& matrix, double lambda,
                                        const SoftImputeOptions& options = {}) {
  return SoftImpute<T, Device>(device, matrix, options).solve(lambda);
}

}  // namespace slant::matrix
