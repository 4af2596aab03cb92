#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "slant/cuda/nn/cublas_ways.cuh"
#include "slant/cuda/nn/cudnn_ways.cuh"

namespace slant::cuda {

/// Does products with cuBLAS and cuDNN, and keeps a plan for each.
template <Element T>
class Libraries {
 public:
  explicit Libraries(Queue& queue) : queue_(&queue) {}

  /// False if no kernel fuses this product's steps.
  [[nodiscard]] bool can_run(const Product& product) { return plan_for(product).way.has_value(); }

  void run(const Product& product, const Operands& operands) {
    require(are_aligned(operands.left, operands.right, operands.result, operands.bias, operands.addend),
            "a convolution's tensors must start at a multiple of 16 bytes");
    const Plan& plan = plan_for(product);
    if (!plan.way)
      throw DeviceError(
          message("cuDNN and cuBLAS have no convolution from ", product.shapes.input, " to ", product.shapes.output));
    plan.ways->run(*queue_, *plan.way, operands);
  }

 private:
  struct Plan {
    Product product;
    std::unique_ptr<Ways> ways;
    std::optional<std::size_t> way;
  };

  const Plan& plan_for(const Product& product) {
    if (const auto found = std::ranges::find(plans_, product, &Plan::product); found != plans_.end()) return *found;
    std::unique_ptr<Ways> ways;
    if (product.is_matrix_product())
      ways = std::make_unique<CublasWays<T>>(cublas_, product);
    else
      ways = std::make_unique<CudnnWays<T>>(cudnn_, product);
    std::optional<std::size_t> way = ways->usable_from(0);
    if (way) way = quickest_twin<T>(queue_->gpu(), product, *ways, *way);
    return plans_.emplace_back(Plan{product, std::move(ways), way});
  }

  Queue* queue_;
  Cublas cublas_;
  Cudnn cudnn_;
  std::vector<Plan> plans_;
};

}  // namespace slant::cuda
