#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <cublasLt.h>

#include "slant/cuda/nn/tuning.cuh"

namespace slant::cuda {

inline void check(cublasStatus_t status, const char* action) {
  require<DeviceMemoryError>(status != CUBLAS_STATUS_ALLOC_FAILED, "the GPU is out of memory: cuBLAS cannot ", action);
  require<DeviceError>(status == CUBLAS_STATUS_SUCCESS, "cuBLAS cannot ", action, ": ",
                       cublasLtGetStatusString(status));
}

/// Starts the library when it is first needed.
class Cublas {
 public:
  [[nodiscard]] cublasLtHandle_t handle() {
    cublasLtHandle_t made = handle_.get();
    if (made == nullptr) {
      check(cublasLtCreate(&made), "start");
      handle_.reset(made);
    }
    return made;
  }

 private:
  Owned<cublasLtHandle_t, cublasLtDestroy> handle_;
};

/// The ways in which cuBLAS can do a matrix product. All sum in fp32, in a fixed order.
/// cuBLAS is column-major, so it sees each matrix transposed and the operands swapped.
template <Element T>
class CublasWays final : public Ways {
 public:
  CublasWays(Cublas& cublas, const Product& product)
      : handle_(cublas.handle()),
        addend_(product.addend),
        addend_apart_(addend_ && product.direction == Direction::forward) {
    const std::size_t pixels = product.shapes.input.pixels();
    const std::size_t inputs = product.shapes.input.channels, outputs = product.shapes.output.channels;
    cublasLtMatmulDesc_t operation = nullptr;
    check(cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F), "describe a product");
    operation_.reset(operation);
    swapped_ = product.direction != Direction::weight_gradient;
    a_ = layout(type, inputs, swapped_ ? outputs : pixels);
    b_ = layout(type, product.direction == Direction::forward ? inputs : outputs, pixels);
    result_ = layout(product.gives_floats() ? CUDA_R_32F : type,
                     product.direction == Direction::forward ? outputs : inputs, swapped_ ? pixels : outputs);
    if (product.direction == Direction::forward) set(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
    if (product.direction == Direction::weight_gradient) set(CUBLASLT_MATMUL_DESC_TRANSB, CUBLAS_OP_T);
    const cublasLtEpilogue_t rectified = product.bias ? CUBLASLT_EPILOGUE_RELU_BIAS : CUBLASLT_EPILOGUE_RELU;
    const cublasLtEpilogue_t plain = product.bias ? CUBLASLT_EPILOGUE_BIAS : CUBLASLT_EPILOGUE_DEFAULT;
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, product.relu ? rectified : plain);
    find_ways();
  }

  [[nodiscard]] std::size_t count() const override { return ways_.size(); }
  [[nodiscard]] bool prepare(std::size_t way) override {
    if (ways_[way].state != CUBLAS_STATUS_SUCCESS) return false;
    std::int32_t supported = 1;
    if (addend_apart_) {
      std::size_t written = 0;
      check(cublasLtMatmulAlgoCapGetAttribute(&ways_[way].algo, CUBLASLT_ALGO_CAP_OUT_OF_PLACE_RESULT_SUPPORT,
                                              &supported, sizeof(supported), &written),
            "describe a kernel");
    }
    return supported != 0;
  }

  void run(Queue& queue, std::size_t way, const Operands& operands) override {
    const std::size_t room = ways_[way].workspaceSize;
    if (operands.bias != nullptr) set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, operands.bias);
    const float alpha = 1, beta = addend_ ? 1 : 0;
    check(cublasLtMatmul(handle_, operation_.get(), &alpha, swapped_ ? operands.right : operands.left, a_.get(),
                         swapped_ ? operands.left : operands.right, b_.get(), &beta,
                         addend_ ? operands.addend : operands.result, result_.get(), operands.result, result_.get(),
                         &ways_[way].algo, queue.allocate(room).get(), room, queue.stream()),
          "multiply");
  }

 private:
  using Layout = Owned<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>;
  static constexpr cudaDataType type = std::same_as<T, float> ? CUDA_R_32F : CUDA_R_16BF;

  static Layout layout(cudaDataType values, std::size_t rows, std::size_t cols) {
    cublasLtMatrixLayout_t made = nullptr;
    check(cublasLtMatrixLayoutCreate(&made, values, rows, cols, static_cast<std::int64_t>(rows)), "describe a matrix");
    return Layout(made);
  }
  template <class Value>
  void set(cublasLtMatmulDescAttributes_t attribute, Value value) {
    check(cublasLtMatmulDescSetAttribute(operation_.get(), attribute, static_cast<const void*>(&value), sizeof(Value)),
          "describe a product");
  }

  void find_ways() {
    constexpr int most = 8;
    cublasLtMatmulPreference_t made = nullptr;
    check(cublasLtMatmulPreferenceCreate(&made), "plan a product");
    const Owned<cublasLtMatmulPreference_t, cublasLtMatmulPreferenceDestroy> preference(made);
    const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
      check(cublasLtMatmulPreferenceSetAttribute(made, attribute, &value, sizeof(value)), "plan a product");
    };
    prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, std::uint64_t{32} << 20U);
    prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
    for (const auto operand : {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
                               CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES})
      prefer(operand, std::uint32_t{16});
    ways_.resize(most);
    int found = 0;
    const cublasStatus_t status = cublasLtMatmulAlgoGetHeuristic(
        handle_, operation_.get(), a_.get(), b_.get(), result_.get(), result_.get(), made, most, ways_.data(), &found);
    if (status != CUBLAS_STATUS_NOT_SUPPORTED) check(status, "plan a product");
    ways_.resize(status == CUBLAS_STATUS_SUCCESS ? static_cast<std::size_t>(found) : 0);
  }

  cublasLtHandle_t handle_;
  bool addend_;
  bool addend_apart_;  // Gradients are added to in place.
  bool swapped_ = false;
  Owned<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy> operation_;
  Layout a_, b_, result_;
  std::vector<cublasLtMatmulHeuristicResult_t> ways_;
};

}  // namespace slant::cuda
