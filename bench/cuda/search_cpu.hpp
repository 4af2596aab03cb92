#pragma once

// The data and the CPU's side of search.cu, which the host compiler builds with all its optimisations.

#include <cstddef>

#include "slant/core/random_access.hpp"
#include "slant/search/hnsw.hpp"

namespace search_bench {

using Rows = slant::MatrixView<const float>;
using Index = slant::search::Hnsw<float, slant::search::Cosine>;

/// Each row mixes a few of 200 topics, with noise. Pictures are non-negative, and a tenth of them are near copies.
/// search_torch.py draws from the same distribution.
[[nodiscard]] slant::HugeVector<float> generate(std::size_t rows, std::size_t dims, bool pictures);

[[nodiscard]] Index build_index(Rows rows);
[[nodiscard]] slant::search::NeighborTable search_index(const Index& index, Rows queries, std::size_t k,
                                                        std::size_t beam);
[[nodiscard]] slant::search::NeighborTable search_exactly(Rows rows, Rows queries, std::size_t k);

}  // namespace search_bench
