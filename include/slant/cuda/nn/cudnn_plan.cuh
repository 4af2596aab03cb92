#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <unordered_map>
#include <vector>

#include <cudnn_frontend.h>

#include "slant/cuda/nn/pack.cuh"
#include "slant/cuda/nn/products.cuh"

namespace slant::cuda {

inline void check(cudnnStatus_t status, const char* action) {
  require<DeviceMemoryError>(status != CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED,
                             "the GPU is out of memory: cuDNN cannot ", action);
  require<DeviceError>(status == CUDNN_STATUS_SUCCESS, "cuDNN cannot ", action, ": ", cudnnGetErrorString(status));
}

/// The ways in which cuDNN's graph API can do a convolution, best first by its heuristics. Those that are not
/// repeatable, or that round more than the type does, are left out.
template <Element T>
class CudnnPlan {
 public:
  CudnnPlan(cudnnHandle_t handle, const Product& product, bool compile = false) {
    namespace fe = cudnn_frontend;
    graph_.set_io_data_type(type)
        .set_intermediate_data_type(fe::DataType_t::FLOAT)
        .set_compute_data_type(fe::DataType_t::FLOAT);
    describe(product);
    if (graph_.validate().is_bad() || graph_.build_operation_graph(handle).is_bad() ||
        graph_.create_execution_plans({fe::HeurMode_t::A, fe::HeurMode_t::FALLBACK}).is_bad())
      return;
    using Note = fe::NumericalNote_t;
    graph_.deselect_numeric_notes(
        {Note::NONDETERMINISTIC, Note::DOWN_CONVERT_INPUTS, Note::REDUCED_PRECISION_REDUCTION, Note::FFT});
    if (std::same_as<T, float>) graph_.deselect_numeric_notes({Note::TENSOR_CORE});  // They would round to TF32.
    if (!compile) graph_.deselect_behavior_notes({fe::BehaviorNote_t::RUNTIME_COMPILATION});
    graph_.deselect_workspace_greater_than(std::int64_t{256} << 20U);
    ways_ = static_cast<std::size_t>(graph_.get_execution_plan_count());
  }

  [[nodiscard]] std::size_t ways() const { return ways_; }
  [[nodiscard]] bool prepare(std::size_t way) { return graph_.build_plan_at_index(signed_size(way)).is_good(); }
  [[nodiscard]] std::size_t workspace(std::size_t way) const {
    return static_cast<std::size_t>(graph_.get_workspace_size_plan_at_index(signed_size(way)));
  }
  std::string name(std::size_t way) const {
    std::string n;
    (void)graph_.get_plan_name_at_index(way, n);
    return n;
  }

  void run(cudnnHandle_t handle, cudaStream_t stream, std::size_t way, const Operands& operands, void* scratch) {
    check(cudnnSetStream(handle, stream), "choose a stream");
    std::unordered_map<std::int64_t, void*> pointers;
    std::int64_t id = 0;
    for (const void* pointer :
         {operands.left, operands.right, static_cast<const void*>(operands.result), operands.bias, operands.addend})
      if (++id, pointer != nullptr) pointers[id] = const_cast<void*>(pointer);
    auto status = graph_.execute_plan_at_index(handle, pointers, scratch, signed_size(way));
    require<DeviceError>(status.is_good(), "cuDNN cannot convolve: ", status.get_message());
  }

 private:
  using Node = std::shared_ptr<cudnn_frontend::graph::Tensor_attributes>;
  enum Id : std::uint8_t { left = 1, right, result, bias, addend };
  static constexpr auto type =
      std::same_as<T, float> ? cudnn_frontend::DataType_t::FLOAT : cudnn_frontend::DataType_t::BFLOAT16;

  static std::int64_t signed_size(std::size_t size) { return static_cast<std::int64_t>(size); }

  /// cuDNN lists dimensions as NCHW whatever their order in memory.
  static Node shaped(Node node, const nn::Shape& shape, Id id) {
    const std::int64_t c = signed_size(shape.channels), h = signed_size(shape.height), w = signed_size(shape.width);
    node->set_dim({signed_size(shape.batch), c, h, w})
        .set_stride({h * w * c, 1, w * c, c})
        .set_uid(id)
        .set_data_type(type);
    return node;
  }
  Node given(const nn::Shape& shape, Id id) { return shaped(graph_.tensor({}), shape, id); }

  template <class Attributes>
  static Attributes sliding(const nn::Window& window) {
    const std::int64_t padding = signed_size(window.padding), stride = signed_size(window.stride);
    return Attributes().set_padding({padding, padding}).set_stride({stride, stride}).set_dilation({1, 1});
  }

  void describe(const Product& product) {
    namespace fe = cudnn_frontend;
    const auto& [input, output, window] = product.shapes;
    const nn::Shape filter = product.shapes.filter();
    const auto pointwise = [](fe::PointwiseMode_t mode) { return fe::graph::Pointwise_attributes().set_mode(mode); };
    Node value;
    nn::Shape shape = output;
    if (product.direction == Direction::forward) {
      value = graph_.conv_fprop(given(input, left), given(filter, right),
                                sliding<fe::graph::Conv_fprop_attributes>(window));
    } else if (product.direction == Direction::input_gradient) {
      value = graph_.conv_dgrad(given(output, left), given(filter, right),
                                sliding<fe::graph::Conv_dgrad_attributes>(window));
      shape = input;
    } else {
      value = graph_.conv_wgrad(given(output, right), given(input, left),
                                sliding<fe::graph::Conv_wgrad_attributes>(window));
      shape = filter;
    }
    // In the order of cuDNN's precompiled fusion.
    if (product.addend) value = graph_.pointwise(value, given(shape, addend), pointwise(fe::PointwiseMode_t::ADD));
    if (product.bias)
      value = graph_.pointwise(value, given({1, 1, 1, shape.channels}, bias), pointwise(fe::PointwiseMode_t::ADD));
    if (product.relu) value = graph_.pointwise(value, pointwise(fe::PointwiseMode_t::RELU_FWD));
    shaped(value, shape, result)->set_output(true);
  }

  cudnn_frontend::graph::Graph graph_;
  std::size_t ways_ = 0;
};

}  // namespace slant::cuda
