#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <tuple>
#include <vector>

#include "slant/core/cpu.hpp"
#include "slant/quotes/documents.hpp"
#include "slant/quotes/lexicon.hpp"
#include "slant/quotes/sorted_sets.hpp"

namespace slant::quotes {

/// A sample of the hashes of a transcript's runs of 8 words, sorted.
using TranscriptSketch = std::vector<std::uint64_t>;

/// Keeps one run in 16, or every run of a short transcript.
[[nodiscard]] inline TranscriptSketch sketch_transcript(const Lexicon& lexicon,
                                                        const std::array<std::span<const std::uint32_t>, 2>& voices) {
  const bool keep_all = voices[0].size() + voices[1].size() < 128;
  TranscriptSketch sketch;
  for (const std::span<const std::uint32_t> words : voices) {
    std::uint64_t window = 0;
    for (std::size_t i = 0; i < words.size(); ++i) {
      window = (window << 8U) + lexicon.key(words[i]);  // A word is shifted out after 8 more.
      if (i >= 7 && (window >> 60U == 0 || keep_all)) sketch.push_back(window);
    }
  }
  detail::sort_unique(sketch);
  return sketch;
}

namespace detail {

/// A stump speech repeats most of yesterday's, so transcripts whose dates tell them apart must be nearly identical.
[[nodiscard]] inline double overlap_of_one_event(const text::Date& a, const text::Date& b) {
  constexpr std::int64_t quarter_hour = 900;
  const bool same_time =
      a.has_time && b.has_time ? std::abs(a.seconds - b.seconds) <= quarter_hour : a.day() == b.day();
  return same_time ? 0.6 : 0.9;
}

/// For each transcript, the others of the same event.
[[nodiscard]] inline std::vector<std::vector<std::size_t>> find_twins(const Cpu& cpu, std::span<const Speech> speeches,
                                                                      std::span<const TranscriptSketch> sketches,
                                                                      std::int64_t days) {
  std::vector<std::vector<std::size_t>> twins(speeches.size());
  cpu.for_each(speeches.size(), [&](std::size_t i, std::size_t /*worker*/) {
    for (std::size_t j = i + 1; j < speeches.size() && speeches[j].date.day() - speeches[i].date.day() <= days; ++j) {
      const auto [fewer, more] = std::minmax({sketches[i].size(), sketches[j].size()});
      // On another day, a short statement may well be read out again within a longer speech.
      const std::size_t compared = speeches[i].date.day() == speeches[j].date.day() ? fewer : more;
      if (fewer > 0 &&
          static_cast<double>(detail::count_shared(sketches[i], sketches[j])) >=
              detail::overlap_of_one_event(speeches[i].date, speeches[j].date) * static_cast<double>(compared))
        twins[i].push_back(j);
    }
  });
  for (std::size_t i = 0; i < speeches.size(); ++i)
    for (const std::size_t j : twins[i])
      if (j > i) twins[j].push_back(i);
  return twins;
}

}  // namespace detail

/// Sets `merged_into` on each transcript that a fuller one of the same event repeats. The speeches are in order of
/// date, and only those within `days` of each other are compared.
inline void merge_duplicate_transcripts(const Cpu& cpu, std::span<Speech> speeches,
                                        std::span<const TranscriptSketch> sketches, std::int64_t days) {
  const std::vector<std::vector<std::size_t>> twins = detail::find_twins(cpu, speeches, sketches, days);
  const auto merit = [&](std::size_t i) {
    std::size_t words = 0;
    for (const Turn& turn : speeches[i].turns) words += turn.words;
    const bool labelled = speeches[i].turns.size() > 2;
    return std::tuple(words + (labelled ? words / 10 : 0) + (speeches[i].date.has_time ? words / 20 : 0), ~i);
  };
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < speeches.size(); ++i)
    if (!twins[i].empty()) order.push_back(i);
  std::ranges::sort(order, std::greater{}, merit);
  for (const std::size_t kept : order) {
    if (speeches[kept].merged_into) continue;
    for (const std::size_t twin : twins[kept])
      if (!speeches[twin].merged_into) speeches[twin].merged_into = kept;
  }
}

}  // namespace slant::quotes
