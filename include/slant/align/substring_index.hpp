#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "slant/align/levenshtein.hpp"
#include "slant/align/sequence.hpp"
#include "slant/core/aligned.hpp"
#include "slant/core/cpu.hpp"
#include "slant/core/error.hpp"
#include "slant/simd/bit_lanes.hpp"

namespace slant::align {

/// A hit in one document. `end` counts from the start of the whole text.
struct DocumentHit {
  std::size_t document = 0;
  Hit hit;
  bool operator==(const DocumentHit&) const = default;
};

/// Finds patterns in documents of numbered words, with exactly the results of `UnitAligner::search` on each document.
/// Searches may run concurrently, each with its own `Scratch`.
///
/// The text is cut into segments of 32 symbols, and a bit matrix records which hashed symbols and pairs of symbols
/// each holds. Disjoint parts of a pattern that are absent around a segment cost an edit each, so counting them rules
/// out most segments, hundreds at a time; the rest are aligned. Hash collisions only let more segments through.
class SubstringIndex {
 public:
  using Ids = std::span<const std::uint32_t>;

  class Scratch {
    friend SubstringIndex;
    /// The matrix rows of a symbol and of the pair that it ends, and how many segments on it can lie from the start.
    struct Probe {
      const std::uint64_t *single, *pair;
      int nearest, farthest;
    };
    UnitAligner<std::uint32_t> aligner_;
    std::vector<Probe> probes_;
    std::vector<DocumentHit> hits_;
  };

  SubstringIndex() = default;

  /// Borrows `text`. Document i is [bounds[i], bounds[i + 1]). The index takes 4 bytes a symbol.
  SubstringIndex(const Cpu& cpu, Ids text, std::vector<std::size_t> bounds) : text_(text), bounds_(std::move(bounds)) {
    require(!bounds_.empty() && std::ranges::is_sorted(bounds_) && bounds_.back() <= text.size(),
            "document bounds must rise, and lie within the text");
    constexpr std::size_t tile = line_words * word_span;
    const std::size_t tiles = divide_up(text.size(), tile);
    // Vector loads read past a row's end, and an odd count of cache lines spreads a column over the cache's sets.
    stride_ = ((tiles + 2) | 1U) * line_words;
    matrix_.resize(row_count * stride_);
    cpu.for_each(tiles, [&](std::size_t index, std::size_t /*worker*/) {
      std::vector<std::uint64_t> lines(row_count * line_words);
      for (std::size_t at = index * tile, end = std::min(text.size(), at + tile); at < end; ++at) {
        std::uint64_t* const column = &lines[at / word_span % line_words];
        const std::uint64_t bit = std::uint64_t{1} << (at / segment % 64);
        column[row_of(text[at]) * line_words] |= bit;
        if (at > 0) column[row_of(text[at - 1], text[at]) * line_words] |= bit;
      }
      for (std::size_t row = 0; row < row_count; ++row)
        std::copy_n(&lines[row * line_words], line_words, &matrix_[row * stride_ + index * line_words]);
    });
  }

  /// The best hit of each document in [first, last) that has one within `max_edits`, in the documents' order.
  /// `max_edits` must be below the pattern's length. The result lasts until `scratch` is next used.
  std::span<const DocumentHit> search(Ids pattern, std::size_t first, std::size_t last, std::size_t max_edits,
                                      Scratch& scratch) const {
    require(first <= last && last < bounds_.size(), "documents ", first, " to ", last, " are not in the index");
    require(max_edits < pattern.size(), "max_edits must be below the pattern's length");
    scratch.hits_.clear();
    const Query query{pattern, max_edits, bounds_[first], bounds_[last]};
    if (query.begin == query.end) return {};
    if (pattern.size() + max_edits > longest_filtered)
      align(query, query.begin, query.end, scratch);
    else
      filter<simd::BitLanes<std::uint64_t>>(query, scratch);
    return scratch.hits_;
  }

 private:
  static constexpr std::size_t segment = 32;
  static constexpr std::size_t word_span = 64 * segment;  ///< The symbols that one word of a row covers.
  static constexpr std::size_t line_words = cache_line / sizeof(std::uint64_t);
  static constexpr unsigned row_bits = 10;
  static constexpr std::size_t row_count = std::size_t{1} << row_bits;
  static constexpr std::size_t longest_filtered = word_span - segment;

  struct Query {
    Ids pattern;
    std::size_t max_edits, begin, end;
  };

  static std::size_t row_of(std::uint64_t symbol) { return (symbol * 0x9E3779B97F4A7C15U) >> (64 - row_bits); }
  static std::size_t row_of(std::uint64_t before, std::uint64_t symbol) {
    return row_of((before + 1) * 0xBF58476D1CE4E5B9U + symbol);
  }

  void plan(const Query& query, Scratch& scratch) const {
    scratch.probes_.resize(query.pattern.size());
    for (std::size_t i = 0; i < query.pattern.size(); ++i) {
      const std::uint32_t symbol = query.pattern[i];
      const auto& probe = scratch.probes_[i] = {&matrix_[row_of(symbol) * stride_],
                                                &matrix_[row_of(query.pattern[i == 0 ? 0 : i - 1], symbol) * stride_],
                                                static_cast<int>((i - std::min(i, query.max_edits)) / segment),
                                                static_cast<int>((segment - 1 + i + query.max_edits) / segment)};
      for (const std::size_t word : {query.begin / word_span, query.end / word_span + 1}) {
        __builtin_prefetch(probe.single + word);
        __builtin_prefetch(probe.pair + word);
      }
    }
  }

  /// Aligns the text after every segment in which a hit may start.
  template <class Lanes>
  void filter(const Query& query, Scratch& scratch) const {
    plan(query, scratch);
    const std::size_t reach = segment - 1 + query.pattern.size() + query.max_edits;
    std::size_t begin = query.begin, end = query.begin;  // The run of text that is waiting to be aligned.
    for (std::size_t word = query.begin / word_span; word * word_span < query.end; word += Lanes::size) {
      std::array<std::uint64_t, Lanes::size> starts{};
      possible_starts<Lanes>(scratch.probes_, word, query.max_edits).store(starts.data());
      for (std::size_t lane = 0; lane < Lanes::size; ++lane) {
        for (std::uint64_t left = starts[lane]; left != 0; left &= left - 1) {
          const std::size_t start = (word + lane) * word_span + std::countr_zero(left) * segment;
          if (start + segment <= query.begin || start >= query.end) continue;
          if (start > end) align(query, std::exchange(begin, start), end, scratch);
          end = std::min(query.end, start + reach);
        }
      }
    }
    align(query, begin, end, scratch);
  }

  /// A bit for each segment from `word` on: whether at most `max_edits` disjoint parts of the pattern are absent.
  template <class Lanes>
  static Lanes possible_starts(std::span<const Scratch::Probe> probes, std::size_t word, std::size_t max_edits) {
    // A binary counter for each segment, one vector a digit, counts down from max_edits.
    const auto digits = static_cast<std::size_t>(std::bit_width(max_edits));
    std::array<Lanes, std::bit_width(longest_filtered)> counter;
    for (std::size_t digit = 0; digit < digits; ++digit) counter[digit] = Lanes::all(0 - ((max_edits >> digit) & 1U));
    Lanes possible = ~Lanes{}, part_open{};
    for (const Scratch::Probe& probe : probes) {
      const auto nearby = [&](const std::uint64_t* row) {
        const Lanes here = Lanes::load(row + word), next = Lanes::load(row + word + 1);
        Lanes found = probe.nearest == 0 ? here : Lanes{};
        for (int shift = std::max(probe.nearest, 1); shift <= probe.farthest; ++shift)
          found = found | (here >> shift) | (next << (64 - shift));
        return found;
      };
      part_open = nearby(probe.single) & (nearby(probe.pair) | ~part_open);
      Lanes borrow = ~part_open;
      for (std::size_t digit = 0; digit < digits; ++digit) {
        counter[digit] = counter[digit] ^ borrow;
        borrow = borrow & counter[digit];
      }
      possible = possible & ~borrow;
    }
    return possible;
  }

  void align(const Query& query, std::size_t begin, std::size_t end, Scratch& scratch) const {
    if (begin >= end) return;
    auto& hits = scratch.hits_;
    for (auto next = std::ranges::upper_bound(bounds_, begin); begin < end; begin = *next++) {
      const auto document = static_cast<std::size_t>(next - bounds_.begin()) - 1;
      const Ids part = text_.subspan(begin, std::min(end, *next) - begin);
      const auto found = scratch.aligner_.search(query.pattern, part, query.max_edits);
      if (!found) continue;
      const Hit hit{found->edits, begin + found->end};
      if (hits.empty() || hits.back().document != document)
        hits.push_back({document, hit});
      else if (hit.edits < hits.back().hit.edits)
        hits.back().hit = hit;
    }
  }

  Ids text_;
  std::vector<std::size_t> bounds_{0};
  std::size_t stride_ = 0;
  AlignedVector<std::uint64_t> matrix_;
};

}  // namespace slant::align
