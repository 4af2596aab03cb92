#pragma once

// The CPU's side of bench/cuda/align.cu, compiled apart so that it runs as it does for its users.

#include <cstdint>
#include <span>
#include <vector>

#include "slant/align/pair_scores.hpp"
#include "slant/align/substring_index.hpp"

namespace align_bench {

struct Rules {
  slant::align::AlignOptions options{};
  slant::align::MatchMismatch scorer{};
  slant::align::ScoreTable table{};  ///< Used if it has symbols.
  bool free_ends = false;
};

std::vector<std::int64_t> cpu_scores(const slant::align::Packed<>& sequences, std::span<const slant::align::Pair> pairs,
                                     const Rules& rules);
slant::align::DocumentHits cpu_search(const slant::align::SubstringIndex& index, const slant::align::Packed<>& patterns,
                                      std::span<const slant::align::DocumentQuery> queries);

}  // namespace align_bench
