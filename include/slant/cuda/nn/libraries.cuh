#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "slant/cuda/nn/cublas_plan.cuh"
#include "slant/cuda/nn/cudnn_plan.cuh"
#include "slant/cuda/nn/queue.cuh"

namespace slant::cuda {

/// Does products with cuBLAS and cuDNN, and keeps a plan for each.
template <Element T>
class Libraries {
 public:
  explicit Libraries(Queue& queue) : queue_(&queue) {
    cublasLtHandle_t cublas = nullptr;
    check(cublasLtCreate(&cublas), "start");
    cublas_.reset(cublas);
  }

  /// False if no kernel fuses this product's steps.
  [[nodiscard]] bool can_run(const Product& product) { return plan_for(product).way.has_value(); }

  void run(const Product& product, const Operands& operands) {
    require(are_aligned(operands.left, operands.right, operands.result, operands.bias, operands.addend),
            "a convolution's tensors must start at a multiple of 16 bytes");
    Plan& plan = plan_for(product);
    if (!plan.way)
      throw DeviceError(
          message("cuDNN and cuBLAS have no convolution from ", product.shapes.input, " to ", product.shapes.output));
    if (plan.cublas)
      plan.cublas->run(cublas_.get(), queue_->stream(), *plan.way, operands,
                       queue_->allocate(plan.cublas->workspace(*plan.way)).get());
    else
      plan.cudnn->run(cudnn(), queue_->stream(), *plan.way, operands,
                      queue_->allocate(plan.cudnn->workspace(*plan.way)).get());
  }

 private:
  struct Plan {
    Product product;
    std::unique_ptr<CublasPlan<T>> cublas{};
    std::unique_ptr<CudnnPlan<T>> cudnn{};
    std::optional<std::size_t> way{};
  };

  /// Each stream has its own. A network with no convolution never loads cuDNN.
  cudnnHandle_t cudnn() {
    auto& handle = cudnn_[queue_->is_aside() ? 1 : 0];
    if (!handle) {
      cudnnHandle_t made = nullptr;
      check(cudnnCreate(&made), "start");
      handle.reset(made);
    }
    return handle.get();
  }

  static std::optional<std::size_t> first_way(auto& plan) {
    for (std::size_t way = 0; way < plan.ways(); ++way)
      if (plan.prepare(way)) return way;
    return std::nullopt;
  }

  Plan& plan_for(const Product& product) {
    if (const auto found = std::ranges::find(plans_, product, &Plan::product); found != plans_.end()) return *found;
    Plan plan{product};
    if (product.is_matrix_product()) {
      plan.cublas = std::make_unique<CublasPlan<T>>(cublas_.get(), product, 1);
      plan.way = first_way(*plan.cublas);
    } else {
      plan.cudnn = std::make_unique<CudnnPlan<T>>(cudnn(), product);
      plan.way = first_way(*plan.cudnn);
    }
    return plans_.emplace_back(std::move(plan));
  }

  Queue* queue_;
  Owned<cublasLtHandle_t, cublasLtDestroy> cublas_;
  std::array<Owned<cudnnHandle_t, cudnnDestroy>, 2> cudnn_;
  std::vector<Plan> plans_;
};

}  // namespace slant::cuda
