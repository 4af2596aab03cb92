#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <unordered_map>
#include <utility>

#include <cudnn_frontend.h>

#include "slant/cuda/nn/tuning.cuh"

namespace slant::cuda {

inline void check(cudnnStatus_t status, const char* action) {
  require<DeviceMemoryError>(status != CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED,
                             "the GPU is out of memory: cuDNN cannot ", action);
  require<DeviceError>(status == CUDNN_STATUS_SUCCESS, "cuDNN cannot ", action, ": ", cudnnGetErrorString(status));
}

/// Starts the library when it is first needed, so that a network with no convolution never loads its kernels.
class Cudnn {
 public:
  Cudnn() = default;
  /// Plans for the GPU described, which need not be present.
  explicit Cudnn(std::shared_ptr<const cudnn_frontend::DeviceProperties> described)
      : described_(std::move(described)) {}

  /// Hands a graph to the library. False if it is not accepted.
  [[nodiscard]] bool lower(cudnn_frontend::graph::Graph& graph) {
    return (described_ ? graph.set_device_properties(described_).build_operation_graph()
                       : graph.build_operation_graph(handle()))
        .is_good();
  }

  /// Work aside runs at the same time as the rest, so it has a handle of its own.
  [[nodiscard]] cudnnHandle_t handle(bool aside = false) {
    auto& kept = handles_[aside ? 1 : 0];
    cudnnHandle_t made = kept.get();
    if (made == nullptr) {
      check(cudnnCreate(&made), "start");
      kept.reset(made);
    }
    return made;
  }

 private:
  std::shared_ptr<const cudnn_frontend::DeviceProperties> described_;
  std::array<Owned<cudnnHandle_t, cudnnDestroy>, 2> handles_;
};

/// The ways in which cuDNN's graph API can do a convolution. Those that are not repeatable, or that round more than
/// the type does, are left out.
template <Element T>
class CudnnWays final : public Ways {
 public:
  CudnnWays(Cudnn& cudnn, const Product& product) : cudnn_(&cudnn) {
    namespace fe = cudnn_frontend;
    graph_.set_io_data_type(type)
        .set_intermediate_data_type(fe::DataType_t::FLOAT)
        .set_compute_data_type(fe::DataType_t::FLOAT);
    describe(product);
    if (graph_.validate().is_bad() || !cudnn.lower(graph_) ||
        graph_.create_execution_plans({fe::HeurMode_t::A, fe::HeurMode_t::FALLBACK}).is_bad())
      return;
    using Note = fe::NumericalNote_t;
    graph_.deselect_numeric_notes(
        {Note::NONDETERMINISTIC, Note::DOWN_CONVERT_INPUTS, Note::REDUCED_PRECISION_REDUCTION, Note::FFT});
    if (std::same_as<T, float>) graph_.deselect_numeric_notes({Note::TENSOR_CORE});  // They would round to TF32.
    // Kernels compiled on the spot would cost about a second each.
    graph_.deselect_behavior_notes({fe::BehaviorNote_t::RUNTIME_COMPILATION});
    const std::size_t operands = product.left_size() + product.right_size() + product.result_size();
    graph_.deselect_workspace_greater_than(signed_size((std::size_t{128} << 20U) + 3 * operands * sizeof(T)));
    ways_ = static_cast<std::size_t>(graph_.get_execution_plan_count());
  }

  [[nodiscard]] std::size_t count() const override { return ways_; }
  [[nodiscard]] bool prepare(std::size_t way) override {
    return graph_.build_plan_at_index(signed_size(way)).is_good();
  }

  void run(Queue& queue, std::size_t way, const Operands& operands) override {
    cudnnHandle_t handle = cudnn_->handle(queue.is_aside());
    check(cudnnSetStream(handle, queue.stream()), "choose a stream");
    std::unordered_map<std::int64_t, void*> pointers{{left, const_cast<void*>(operands.left)},
                                                     {right, const_cast<void*>(operands.right)},
                                                     {result, operands.result}};
    if (operands.bias != nullptr) pointers[bias] = const_cast<void*>(operands.bias);
    if (operands.addend != nullptr) pointers[addend] = const_cast<void*>(operands.addend);
    const auto scratch =
        queue.allocate(static_cast<std::size_t>(graph_.get_workspace_size_plan_at_index(signed_size(way))));
    auto status = graph_.execute_plan_at_index(handle, pointers, scratch.get(), signed_size(way));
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

  Cudnn* cudnn_;
  cudnn_frontend::graph::Graph graph_;
  std::size_t ways_ = 0;
};

}  // namespace slant::cuda
