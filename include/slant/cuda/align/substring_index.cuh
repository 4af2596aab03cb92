#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "slant/align/substring_index.hpp"
#include "slant/cuda/align/search_kernels.cuh"

namespace slant::cuda {

/// A copy of an `align::SubstringIndex` on the GPU, at 8 bytes a symbol, whose searches give the same hits.
class SubstringIndex {
 public:
  SubstringIndex(Gpu& gpu, const align::SubstringIndex& index, const AlignTiling& tiling = {})
      : gpu_(&gpu),
        planner_(gpu, tiling),
        uploader_(Cpu(tiling.copy_threads)),
        host_bounds_(index.bounds().begin(), index.bounds().end()),
        text_(gpu, index.text()),
        bounds_(gpu, index.bounds()),
        matrix_(gpu, index.matrix()),
        counts_(1) {
    for (std::size_t i = 1; i < host_bounds_.size(); ++i)
      require(host_bounds_[i] - host_bounds_[i - 1] <= alignment::max_length, "a GPU searches documents of up to ",
              alignment::max_length, " symbols, and number ", i - 1, " is longer");
  }

  [[nodiscard]] align::DocumentHits search(const align::Packed<>& patterns,
                                           std::span<const align::DocumentQuery> queries) {
    const auto uploaded = patterns_.upload(*gpu_, uploader_, patterns);
    std::vector<align::DocumentHit> hits;
    std::vector<align::DocumentHits::Range> ranges;
    for (std::size_t done = 0; done < queries.size();) {
      const Round round = next_round(patterns, queries.subspan(done));
      uploader_.upload(*gpu_, std::as_bytes(queries.subspan(done, round.count)),
                       alignment::room_for(queries_, round.count));
      const alignment::Search search{text_.data(),
                                     bounds_.data(),
                                     {matrix_.data(), matrix_.size() / Matrix::row_count},
                                     uploaded,
                                     queries_.data(),
                                     round.count,
                                     alignment::room_for(first_slots_, round.count),
                                     alignment::room_for(slots_, round.slots),
                                     counts_.data()};
      gpu_->clear(slots_.data(), round.slots * sizeof(alignment::Count));
      const std::size_t stretches = filter(search, round);
      planner_.run<alignment::UnitCells<std::uint32_t>>(alignment::StretchJobs{search, stretches_.data()}, stretches,
                                                        {.free_ends = true});
      ranges.resize(queries.size());  // While the GPU works.
      gather(search, hits, std::span(ranges).subspan(done, round.count));
      done += round.count;
    }
    return {std::move(hits), std::move(ranges)};
  }

 private:
  using Matrix = align::detail::SegmentMatrix;

  struct Round {
    std::size_t count = 0;
    std::size_t slots = 0;
    std::size_t words = 0;  ///< Of the matrix, summed over the queries.
  };

  [[nodiscard]] Round next_round(const align::Packed<>& patterns, std::span<const align::DocumentQuery> queries) const {
    const AlignTiling& tiling = planner_.tiling();
    Round round;
    for (const align::DocumentQuery& query : queries.first(std::min(queries.size(), tiling.round_items))) {
      align::detail::validate_search(align::detail::pattern_of(query, patterns).size(), query.first, query.last,
                                     query.max_edits, host_bounds_.size() - 1);
      ++round.count;
      round.slots += query.last - query.first;
      round.words += host_bounds_[query.last] / Matrix::word_span - host_bounds_[query.first] / Matrix::word_span + 1;
      if (round.slots * sizeof(alignment::Count) + round.words * sizeof(alignment::Stretch) > tiling.round_bytes) break;
    }
    return round;
  }

  /// Returns how many stretches it listed.
  std::size_t filter(const alignment::Search& search, const Round& round) {
    const auto spread = static_cast<unsigned>(std::bit_width(round.words / round.count) - 1);
    for (std::size_t expected = round.count + round.words / 4;;) {
      alignment::room_for(stretches_, expected);
      counts_.clear(*gpu_);
      launch(gpu_->stream(), alignment::filter_kernel,
             {blocks_for(round.count << spread, alignment::search_threads), alignment::search_threads}, search, spread,
             std::span(stretches_.data(), stretches_.size()));
      expected = counts_.download(*gpu_)[0].stretches;
      if (expected <= stretches_.size()) return expected;
    }
  }

  void gather(const alignment::Search& search, std::vector<align::DocumentHit>& hits,
              std::span<align::DocumentHits::Range> ranges) {
    const std::size_t before = hits.size(), found = counts_.download(*gpu_)[0].hits;
    counts_.clear(*gpu_);
    launch(gpu_->stream(), alignment::gather_kernel,
           {blocks_for(search.count * warp_size, alignment::search_threads), alignment::search_threads}, search, before,
           alignment::room_for(hits_, found), alignment::room_for(ranges_, search.count));
    hits.resize(before + found);
    hits_.download(*gpu_, std::span(hits).subspan(before));
    ranges_.download(*gpu_, ranges);
  }

  Gpu* gpu_;
  alignment::Planner planner_;
  alignment::Uploader uploader_;
  std::vector<std::size_t> host_bounds_;
  Buffer<std::uint32_t> text_;
  Buffer<std::size_t> bounds_;
  Buffer<std::uint64_t> matrix_;

  alignment::PackedCopy<std::uint32_t> patterns_;
  Buffer<align::DocumentQuery> queries_;
  Buffer<alignment::SearchCounts> counts_;
  Buffer<alignment::Count> first_slots_, slots_;
  Buffer<alignment::Stretch> stretches_;
  Buffer<align::DocumentHit> hits_;
  Buffer<align::DocumentHits::Range> ranges_;
};

}  // namespace slant::cuda
