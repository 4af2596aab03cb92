#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "slant/align/pair_scores.hpp"
#include "slant/cuda/align/packed_copy.cuh"
#include "slant/cuda/align/planner.cuh"

namespace slant::cuda {

template <class S>
concept GpuScorer = std::same_as<S, align::MatchMismatch> || std::same_as<S, align::ScoreTable>;

namespace alignment {

template <class T>
struct PairJobs {
  using Symbol = T;
  PackedCopy<Symbol>::View sequences;
  const align::Pair* pairs;
  std::size_t band;
  long long* scores;

  [[nodiscard]] PairJobs from(std::size_t i) const { return {sequences, pairs + i, band, scores + i}; }
  [[nodiscard]] __device__ Job<Symbol> operator[](std::size_t i) const {
    const std::span<const Symbol> a = sequences[pairs[i].first], b = sequences[pairs[i].second];
    return {a.data(), b.data(), shape_of(std::ssize(a), std::ssize(b), band)};
  }
  __device__ void report(std::size_t i, int /*column*/, long long score) const { atomicMax(&scores[i], score); }
};

}  // namespace alignment

/// Scores batches of pairs exactly as `align::global_scores` and `align::substring_scores` do. It keeps its memory on
/// the GPU between calls, and a batch's sequences must fit there.
template <std::unsigned_integral Symbol = std::uint32_t>
class PairAligner {
 public:
  explicit PairAligner(Gpu& gpu, const AlignTiling& tiling = {})
      : gpu_(&gpu), planner_(gpu, tiling), uploader_(Cpu(tiling.copy_threads)) {}

  template <GpuScorer S = align::MatchMismatch>
  [[nodiscard]] std::vector<std::int64_t> global_scores(const align::Packed<Symbol>& sequences,
                                                        std::span<const align::Pair> pairs,
                                                        const align::AlignOptions& options = {}, const S& scorer = {}) {
    return score(sequences, pairs, options, scorer, false);
  }

  template <GpuScorer S = align::MatchMismatch>
  [[nodiscard]] std::vector<std::int64_t> substring_scores(const align::Packed<Symbol>& sequences,
                                                           std::span<const align::Pair> pairs,
                                                           const align::AlignOptions& options = {},
                                                           const S& scorer = {}) {
    return score(sequences, pairs, options, scorer, true);
  }

 private:
  template <class S>
  std::vector<std::int64_t> score(const align::Packed<Symbol>& sequences, std::span<const align::Pair> pairs,
                                  const align::AlignOptions& options, const S& scorer, bool free_ends) {
    using alignment::AffineCells;
    align::detail::validate_pairs(sequences, pairs, options, scorer);
    if (pairs.empty()) return {};
    const Batch batch{sequences_.upload(*gpu_, uploader_, sequences), pairs, options.band.value_or(align::unlimited)};
    if (align::detail::has_unit_costs(options, scorer, sequences.longest()))
      return run<alignment::UnitCells<Symbol>>(batch, {free_ends});
    const bool banded = batch.band < sequences.longest();
    // No path, through a last strip's padding either, may come near the score that stands for "impossible".
    const double steps = 2 * static_cast<double>(sequences.longest()) + 1024;
    if (steps * (largest_score(scorer) + options.gap_open + options.gap_extend) < 0x1p29)
      return run<AffineCells<Symbol, int, S>>(
          batch, {upload(scorer), options.gap_open, options.gap_extend, free_ends, banded});
    return run<AffineCells<Symbol, long long, S>>(
        batch, {upload(scorer), options.gap_open, options.gap_extend, free_ends, banded});
  }

  struct Batch {
    alignment::PackedCopy<Symbol>::View sequences;
    std::span<const align::Pair> pairs;
    std::size_t band;
  };

  template <class Cells>
  std::vector<std::int64_t> run(const Batch& batch, const Cells::Rules& rules) {
    const std::size_t count = batch.pairs.size(), round = std::min(count, planner_.tiling().round_items);
    pairs_.reserve(round);
    scores_.reserve(round);
    std::vector<std::int64_t> scores;
    for (std::size_t done = 0; done < count; done += round) {
      const std::size_t size = std::min(round, count - done);
      uploader_.upload(*gpu_, std::as_bytes(batch.pairs.subspan(done, size)), pairs_.data());
      constexpr int below_every_score = 0x80;  // In each byte.
      check(cudaMemsetAsync(scores_.data(), below_every_score, size * sizeof(long long), gpu_->stream()), "set memory");
      planner_.run<Cells>(alignment::PairJobs<Symbol>{batch.sequences, pairs_.data(), batch.band, scores_.data()}, size,
                          rules);
      scores.resize(count);  // While the GPU works.
      gpu_->download(scores_.data(), &scores[done], size * sizeof(long long));
    }
    return scores;
  }

  static double largest_score(const align::MatchMismatch& scorer) {
    return std::max(std::fabs(scorer.match), std::fabs(scorer.mismatch));
  }
  static double largest_score(const align::ScoreTable& table) {
    const auto [least, most] = std::ranges::minmax(table.scores);
    return largest_score(align::MatchMismatch{most, least});
  }
  static align::MatchMismatch upload(const align::MatchMismatch& scorer) { return scorer; }
  align::ScoreTable upload(const align::ScoreTable& table) {
    table_.reserve(table.scores.size());
    table_.upload(*gpu_, table.scores);
    return {{table_.data(), table.scores.size()}, table.symbols};
  }

  Gpu* gpu_;
  alignment::Planner planner_;
  alignment::Uploader uploader_;
  alignment::PackedCopy<Symbol> sequences_;
  Buffer<align::Pair> pairs_;
  Buffer<long long> scores_;
  Buffer<int> table_;
};

template <class Symbol, GpuScorer S = align::MatchMismatch>
[[nodiscard]] std::vector<std::int64_t> global_scores(Gpu& gpu, const align::Packed<Symbol>& sequences,
                                                      std::span<const align::Pair> pairs,
                                                      const align::AlignOptions& options = {}, const S& scorer = {}) {
  return PairAligner<Symbol>(gpu).global_scores(sequences, pairs, options, scorer);
}

template <class Symbol, GpuScorer S = align::MatchMismatch>
[[nodiscard]] std::vector<std::int64_t> substring_scores(Gpu& gpu, const align::Packed<Symbol>& sequences,
                                                         std::span<const align::Pair> pairs,
                                                         const align::AlignOptions& options = {},
                                                         const S& scorer = {}) {
  return PairAligner<Symbol>(gpu).substring_scores(sequences, pairs, options, scorer);
}

}  // namespace slant::cuda
