#pragma once

#include <cstddef>
#include <cstdint>

#include "slant/core/cpu.hpp"
#include "slant/core/matrix.hpp"
#include "slant/core/progress.hpp"
#include "slant/cuda/gpu.cuh"
#include "slant/search/neighbors.hpp"

namespace slant::cuda {

/// Each row's k nearest rows by cosine, itself among them. The answer is exact, so the seed plays no part.
[[nodiscard]] search::NeighborTable neighbors(const Gpu& gpu, MatrixView<const float> rows, std::size_t k,
                                              std::uint64_t seed, const ProgressCallback& progress,
                                              const Cpu& cpu = Cpu());

}  // namespace slant::cuda
