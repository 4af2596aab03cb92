#pragma once

// Stream capture. While it lasts, launches and clears on any stream are kept instead of done.

#include <functional>
#include <utility>
#include <vector>

namespace emulator {

using Graph = std::vector<std::function<cudaError_t()>>;
inline thread_local Graph* capture = nullptr;

template <class Operation>
cudaError_t enqueue(const Operation& operation) {
  if (capture == nullptr) return operation();
  capture->emplace_back(operation);
  return cudaSuccess;
}

}  // namespace emulator

// NOLINTBEGIN(readability-identifier-naming): CUDA's names
using cudaGraph_t = emulator::Graph*;
using cudaGraphExec_t = emulator::Graph*;
inline constexpr unsigned cudaStreamCaptureModeRelaxed = 2, cudaGraphInstantiateFlagUseNodePriority = 8;

inline cudaError_t cudaStreamBeginCapture(cudaStream_t /*stream*/, unsigned /*mode*/) {
  if (emulator::capture != nullptr) return cudaErrorInvalidValue;
  emulator::capture = new emulator::Graph;
  return cudaSuccess;
}
inline cudaError_t cudaStreamEndCapture(cudaStream_t /*stream*/, cudaGraph_t* graph) {
  *graph = std::exchange(emulator::capture, nullptr);
  return *graph == nullptr ? cudaErrorInvalidValue : cudaSuccess;
}
inline cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned /*flags*/) {
  *executable = new emulator::Graph(*graph);
  return cudaSuccess;
}
inline cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t /*stream*/) {
  for (const auto& operation : *executable)
    if (const cudaError_t status = operation(); status != cudaSuccess) return status;
  return cudaSuccess;
}
inline cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}
inline cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) { return cudaGraphDestroy(executable); }
// NOLINTEND(readability-identifier-naming)
