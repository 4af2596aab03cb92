#include "slant/cuda/search/exact.cuh"

#include "neighbors.cuh"

namespace slant::cuda {

search::NeighborTable neighbors(const Gpu& gpu, MatrixView<const float> rows, std::size_t k, std::uint64_t /*seed*/,
                                const ProgressCallback& progress, const Cpu& cpu) {
  // The small check before first use proves the mma.sync kernel's layouts, and the emulator runs the rest of it.
  // Neither reaches the wgmma kernel's pipeline at real sizes.
  return ExactIndex<search::Cosine>(gpu, rows, {.cpu = cpu, .portable = true}).search_own_rows(k, progress);
}

}  // namespace slant::cuda
