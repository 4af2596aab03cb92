#include "slant/cuda/search/exact.cuh"

#include "neighbors.cuh"

namespace slant::cuda {

search::NeighborTable neighbors(const Gpu& gpu, MatrixView<const float> rows, std::size_t k, std::uint64_t /*seed*/,
                                const ProgressCallback& progress, const Cpu& cpu) {
  return ExactIndex<search::Cosine>(gpu, rows, {.cpu = cpu}).search_own_rows(k, progress);
}

}  // namespace slant::cuda
