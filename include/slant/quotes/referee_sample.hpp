#pragma once

// A blind, stratified sample of the matcher's decisions, for people to judge.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "slant/core/hash.hpp"
#include "slant/core/random.hpp"
#include "slant/quotes/matches.hpp"
#include "slant/stats/stratified.hpp"

namespace slant::quotes {

/// The strata: matches by their edits, then near misses by why they were refused.
inline constexpr std::array<std::string_view, 6> decision_strata{"verbatim", "lightly_edited", "heavily_edited",
                                                                 "chance",   "pieces_apart",   "too_many_edits"};
inline constexpr std::size_t matched_strata = 3;
using StratumSizes = std::array<std::size_t, decision_strata.size()>;

/// A quote and the passage that was found for it. It borrows from the `Matching`.
struct SampleItem {
  std::string id;  ///< Letters that depend on the seed and the texts, not on the decision.
  std::size_t stratum = 0;
  const ArticleHeader* article = nullptr;
  const Match* match = nullptr;  ///< The longest piece, which is all that a near miss has.
};

struct RefereeSample {
  std::vector<SampleItem> items{};  ///< By id, and so in random order.
  StratumSizes sizes{};             ///< In the corpus; 0 for a stratum that the sample does not reach.
  std::size_t unseen_quotes = 0;    ///< Refused quotes that are in no stratum.
};

namespace detail {

/// Consonants spell nothing that a spreadsheet would turn into a number, a date or a truth value.
[[nodiscard]] inline std::string item_id(const SampleItem& item, Random random, std::set<std::string>& taken) {
  constexpr std::string_view letters = "BCDFGHJKLMNPQRSTVWXZ";
  constexpr std::size_t length = 8;
  const std::string texts =
      message(item.article->id, '\n', item.match->text, '\n', item.match->speech, '\n', item.match->passage.begin);
  random = random.stream(hash_bytes(std::as_bytes(std::span(texts))));
  std::string id(length, ' ');
  for (bool fresh = false; !fresh; fresh = taken.insert(id).second)
    for (char& letter : id) letter = letters[random.below(letters.size())];
  return id;
}

[[nodiscard]] inline std::size_t stratum_of_match(std::span<const Match> pieces) {
  std::size_t edits = 0, words = 0;
  for (const Match& piece : pieces) {
    edits += piece.edits;
    words += piece.words;
  }
  if (edits == 0) return 0;
  return 5 * edits <= words ? 1 : 2;
}

}  // namespace detail

/// Draws `size` quotes, or all if there are fewer. Matching must have kept near misses, many more than `size` if each
/// kind is to get its share. Republished articles take part, since they are not known among the near misses.
[[nodiscard]] inline RefereeSample draw_referee_sample(const Matching& matching, std::size_t size, Random random) {
  constexpr std::array refusals{Outcome::chance, Outcome::pieces_apart, Outcome::not_found};
  std::array<std::vector<SampleItem>, decision_strata.size()> pools;
  RefereeSample sample;
  for_each_quote(matching.matches, [&](std::span<const Match> pieces) {
    const Match& longest = *std::ranges::max_element(pieces, {}, &Match::words);
    const std::size_t stratum = detail::stratum_of_match(pieces);
    pools[stratum].push_back({{}, stratum, &matching.articles[longest.article], &longest});
    ++sample.sizes[stratum];
  });
  for (std::size_t stratum = matched_strata; const Outcome outcome : refusals) {
    for (const NearMiss& miss : matching.near_misses)
      if (miss.outcome == outcome) pools[stratum].push_back({{}, stratum, &miss.article, &miss.match});
    sample.sizes[stratum++] = matching.near_miss_counts[static_cast<std::size_t>(outcome)];
  }
  StratumSizes available{};
  std::ranges::transform(pools, available.begin(), [](const auto& pool) { return pool.size(); });
  const std::vector<std::size_t> taken = stats::allocate(size, sample.sizes, available);

  for (const std::size_t count : matching.outcomes) sample.unseen_quotes += count;
  for (std::size_t k = 0; k < pools.size(); ++k) {
    random.stream(k).shuffle(pools[k]);
    for (SampleItem& item : std::span(pools[k]).first(taken[k])) sample.items.push_back(std::move(item));
    if (taken[k] == 0) sample.sizes[k] = 0;
    sample.unseen_quotes -= sample.sizes[k];
  }
  std::set<std::string> ids;
  for (SampleItem& item : sample.items) item.id = detail::item_id(item, random.stream("ids"), ids);
  std::ranges::sort(sample.items, {}, &SampleItem::id);
  return sample;
}

}  // namespace slant::quotes
