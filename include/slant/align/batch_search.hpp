#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <vector>

#include "slant/align/cell.hpp"
#include "slant/align/levenshtein.hpp"
#include "slant/align/sequence.hpp"
#include "slant/core/aligned.hpp"
#include "slant/core/cpu.hpp"
#include "slant/core/error.hpp"
#include "slant/simd/bit_lanes.hpp"

namespace slant::align {
namespace detail {

struct BatchQuery {
  std::vector<std::uint32_t> symbols;
  std::size_t max_edits = 0;
  std::optional<Hit>* result = nullptr;
};

/// Searches a text for one pattern in each lane of two vectors; two, because each step waits for the one before.
/// A pattern fills the high bits of its lane, and the bits below it match everything.
template <class Lanes>
class LaneSearch {
 public:
  static constexpr std::size_t width = 2 * Lanes::size;

  void run(std::span<const BatchQuery> queries, std::span<const std::uint32_t> text, std::size_t alphabet) {
    equal_.resize(alphabet * width);
    Values padding{}, slack{};
    padding.fill(ones);
    for (std::size_t lane = 0; lane < queries.size(); ++lane) {
      const std::size_t size = queries[lane].symbols.size(), shift = Lanes::bits - size;
      for (std::size_t i = 0; i < size; ++i) equal_[queries[lane].symbols[i] * width + lane] |= Lane{1} << (shift + i);
      padding[lane] = (Lane{1} << shift) - 1;
      best_[lane] = std::min(queries[lane].max_edits + 1, size);
      slack[lane] = size - best_[lane];
      if (queries[lane].max_edits == size) *queries[lane].result = Hit{size, 0};
    }
    scan(queries, text, Column(padding.data(), slack.data()), Column(&padding[Lanes::size], &slack[Lanes::size]));
    for (const BatchQuery& query : queries)
      for (const std::uint32_t symbol : query.symbols) std::fill_n(&equal_[symbol * width], width, 0);
  }

 private:
  using Lane = Lanes::Lane;
  using Values = std::array<Lane, width>;
  static constexpr Lane ones = static_cast<Lane>(-1);

  struct Column {
    Column(const Lane* paddings, const Lane* slacks)
        : padding(Lanes::load(paddings)), slack(Lanes::load(slacks)), vertical{~padding, {}} {}
    [[gnu::always_inline]] void advance(const Lane* equal) {
      const Deltas<Lanes> horizontal = advance_column(vertical, Lanes::load(equal) | padding, {});
      slack = slack + horizontal.plus.top_bit() - horizontal.minus.top_bit();
    }
    Lanes padding;
    Lanes slack;  ///< The last row's score less the best so far; -1 marks a new best.
    Deltas<Lanes> vertical;
  };

  void scan(std::span<const BatchQuery> queries, std::span<const std::uint32_t> text, Column low, Column high) {
    const Lane* const equal = equal_.data();
    for (std::size_t j = 0; j < text.size(); ++j) {
      low.advance(equal + text[j] * width);
      high.advance(equal + text[j] * width + Lanes::size);
      if ((low.slack | high.slack).top_bit().any()) [[unlikely]] {
        Values slack{};
        low.slack.store(slack.data());
        high.slack.store(&slack[Lanes::size]);
        for (std::size_t lane = 0; lane < queries.size(); ++lane)
          if (slack[lane] == ones) *queries[lane].result = Hit{--best_[lane], j + 1};
        low.slack = low.slack + low.slack.top_bit();
        high.slack = high.slack + high.slack.top_bit();
      }
    }
  }

  AlignedVector<Lane> equal_;  ///< For each symbol, its rows in every lane.
  std::array<std::size_t, width> best_{};
};

/// Runs the queries that fit `Lanes`, which are the first of those left, and returns the rest.
template <class Lanes>
std::span<const BatchQuery> search_lanes(const Cpu& cpu, std::span<const BatchQuery> queries,
                                         std::span<const std::uint32_t> text, std::size_t alphabet) {
  constexpr std::size_t width = LaneSearch<Lanes>::width;
  const auto fits = [](const BatchQuery& query) { return query.symbols.size() <= Lanes::bits; };
  const auto count = static_cast<std::size_t>(std::ranges::partition_point(queries, fits) - queries.begin());
  std::vector<LaneSearch<Lanes>> searches(cpu.threads());
  cpu.for_each(divide_up(count, width), [&](std::size_t group, std::size_t worker) {
    searches[worker].run(queries.subspan(group * width, std::min(width, count - group * width)), text, alphabet);
  });
  return queries.subspan(count);
}

}  // namespace detail

/// For each pattern, the fewest edits that turn it into a stretch of `text` and the first place where such a stretch
/// ends, if that takes at most the pattern's `max_edits`. Patterns of up to 64 symbols each take one vector lane.
template <Sequence Patterns, Sequence Text>
  requires Sequence<std::ranges::range_value_t<Patterns>>
[[nodiscard]] std::vector<std::optional<Hit>> search_batch(const Cpu& cpu, const Patterns& patterns, const Text& text,
                                                           std::span<const std::size_t> max_edits) {
  require(max_edits.size() == std::ranges::size(patterns), "max_edits needs one value for each pattern");
  std::vector<std::optional<Hit>> results(max_edits.size());
  detail::Numbering<std::ranges::range_value_t<Text>> numbering;
  std::vector<detail::BatchQuery> queries;
  for (std::size_t i = 0; const auto& pattern : patterns) {
    if (std::ranges::empty(pattern))
      results[i] = Hit{};
    else
      queries.push_back({numbering.add(pattern), std::min(max_edits[i], std::ranges::size(pattern)), &results[i]});
    ++i;
  }
  std::ranges::sort(queries, {}, [](const detail::BatchQuery& query) { return query.symbols.size(); });
  const std::vector<std::uint32_t> symbols = numbering.look_up(text);

  std::span<const detail::BatchQuery> left = queries;
  left = detail::search_lanes<simd::BitLanes<std::uint16_t>>(cpu, left, symbols, numbering.size());
  left = detail::search_lanes<simd::BitLanes<std::uint32_t>>(cpu, left, symbols, numbering.size());
  left = detail::search_lanes<simd::BitLanes<std::uint64_t>>(cpu, left, symbols, numbering.size());
  std::vector<UnitAligner<std::uint32_t>> aligners(cpu.threads());
  cpu.for_each(left.size(), [&](std::size_t i, std::size_t worker) {
    *left[i].result = aligners[worker].search(left[i].symbols, symbols, left[i].max_edits);
  });
  return results;
}

}  // namespace slant::align
