#include "align_cpu.hpp"

namespace align_bench {

std::vector<std::int64_t> cpu_scores(const slant::align::Packed<>& sequences, std::span<const slant::align::Pair> pairs,
                                     const Rules& rules) {
  const auto with = [&](const auto& scorer) {
    return rules.free_ends ? substring_scores(slant::Cpu(), sequences, pairs, rules.options, scorer)
                           : global_scores(slant::Cpu(), sequences, pairs, rules.options, scorer);
  };
  return rules.table.symbols > 0 ? with(rules.table) : with(rules.scorer);
}

slant::align::DocumentHits cpu_search(const slant::align::SubstringIndex& index, const slant::align::Packed<>& patterns,
                                      std::span<const slant::align::DocumentQuery> queries) {
  return index.search(slant::Cpu(), patterns, queries);
}

}  // namespace align_bench
