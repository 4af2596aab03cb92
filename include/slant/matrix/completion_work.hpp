#pragma once

// Soft-impute on a device that is chosen at run time.

#include <functional>
#include <memory>
#include <string_view>
#include <utility>

#include "slant/matrix/soft_impute.hpp"

namespace slant::matrix {

class CompletionWork {
 public:
  static constexpr std::string_view work_name = "matrix completion";
  /// `SoftImpute::solve` of one solver, which holds the matrix for as long as this lasts.
  using Solve = std::function<Completion<float>(double lambda)>;

  CompletionWork() = default;
  CompletionWork(const CompletionWork&) = delete;
  CompletionWork& operator=(const CompletionWork&) = delete;
  virtual ~CompletionWork() = default;

  [[nodiscard]] virtual Solve start(IncompleteMatrix<float> matrix, const SoftImputeOptions& options) const = 0;
};

/// The device must outlive it.
template <CompletionDevice<float> Device>
class CompletionOn : public CompletionWork {
 public:
  explicit CompletionOn(const Device& device) : device_(&device) {}

  [[nodiscard]] Solve start(IncompleteMatrix<float> matrix, const SoftImputeOptions& options) const final {
    const auto solver = std::make_shared<SoftImpute<float, Device>>(*device_, std::move(matrix), options);
    return [solver](double lambda) { return solver->solve(lambda); };
  }

 private:
  const Device* device_;
};

}  // namespace slant::matrix
