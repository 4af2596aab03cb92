#pragma once

// People's votes on pictures: their consensus, their agreement, and what the article changed (image paper 3.2, 5.3).

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "slant/images/catalog.hpp"

namespace slant::images {

/// A choice is a class, or `no_class` for "unclear".
struct Vote {
  std::size_t picture = 0;
  std::uint32_t choice = no_class;
  std::optional<std::uint32_t> with_text{};  ///< The choice once the article was read.
  std::set<std::string> tags{};              ///< What in the picture decided the choice.
  std::uint32_t outlet_class = no_class;     ///< Of the outlet that published what was shown.
};

struct Consensus {
  std::size_t picture = 0;
  std::map<std::uint32_t, std::size_t> tally{};
  std::size_t votes = 0;
  std::size_t agreeing = 0;        ///< With the commonest choice, which may be "unclear".
  std::uint32_t label = no_class;  ///< The class of more than half of the votes.
  std::set<std::string> tags{};    ///< Given by more than half of those who chose the label.

  /// One vote alone is a majority, but agrees with nobody.
  [[nodiscard]] bool unanimous() const { return label != no_class && agreeing == votes && votes > 1; }
};

/// One for each picture with a vote, in the pictures' order.
[[nodiscard]] inline std::vector<Consensus> find_consensus(std::span<const Vote> votes) {
  std::map<std::size_t, std::vector<const Vote*>> by_picture;
  for (const Vote& vote : votes) by_picture[vote.picture].push_back(&vote);
  std::vector<Consensus> results;
  for (const auto& [picture, own] : by_picture) {
    Consensus& result = results.emplace_back(Consensus{.picture = picture, .votes = own.size()});
    for (const Vote* vote : own) result.agreeing = std::max(result.agreeing, ++result.tally[vote->choice]);
    for (const auto& [choice, count] : result.tally)
      if (2 * count > result.votes) result.label = choice;
    if (result.label == no_class) continue;
    std::map<std::string, std::size_t> mentions;
    for (const Vote* vote : own)
      for (const std::string& tag : vote->tags)
        if (vote->choice == result.label && 2 * ++mentions[tag] > result.agreeing) result.tags.insert(tag);
  }
  return results;
}

/// Over the pictures with two or more votes; "unclear" is a choice like any other.
struct Agreement {
  std::size_t pictures = 0;
  double mean_votes = 0, mean_agreeing = 0;  ///< The paper's "2.45 out of 3".
  std::optional<double> alpha{};             ///< Krippendorff's: 0 is chance, 1 is perfect. Empty if no vote differs.
};

[[nodiscard]] inline Agreement measure_agreement(std::span<const Consensus> pictures) {
  Agreement result;
  std::map<std::uint32_t, double> totals;
  double votes = 0, agreeing = 0, unlike = 0;
  for (const Consensus& picture : pictures) {
    if (picture.votes < 2) continue;
    ++result.pictures;
    votes += static_cast<double>(picture.votes);
    agreeing += static_cast<double>(picture.agreeing);
    for (const auto& [choice, count] : picture.tally) {
      totals[choice] += static_cast<double>(count);
      unlike += static_cast<double>(count * (picture.votes - count)) / static_cast<double>(picture.votes - 1);
    }
  }
  if (result.pictures == 0) return result;
  result.mean_votes = votes / static_cast<double>(result.pictures);
  result.mean_agreeing = agreeing / static_cast<double>(result.pictures);
  double by_chance = 0;
  for (const auto& [choice, total] : totals) by_chance += total * (votes - total) / (votes - 1);
  if (by_chance > 0) result.alpha = 1 - unlike / by_chance;
  return result;
}

/// How votes stand to the leaning of the outlet.
struct Stances {
  std::size_t same = 0, other = 0, unclear = 0;

  void add(std::uint32_t choice, std::uint32_t outlet_class) {
    if (choice == no_class)
      ++unclear;
    else
      ++(choice == outlet_class ? same : other);
  }
};

/// Over the votes that were given both without and with the text.
struct VoteChanges {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> counts{};  ///< By the choices before and after.
  std::size_t votes = 0, changed = 0;
  Stances before{}, after{};  ///< Where the outlet has a class.
};

[[nodiscard]] inline VoteChanges count_changes(std::span<const Vote> votes) {
  VoteChanges result;
  for (const Vote& vote : votes) {
    if (!vote.with_text) continue;
    ++result.counts[{vote.choice, *vote.with_text}];
    ++result.votes;
    if (vote.choice != *vote.with_text) ++result.changed;
    if (vote.outlet_class == no_class) continue;
    result.before.add(vote.choice, vote.outlet_class);
    result.after.add(*vote.with_text, vote.outlet_class);
  }
  return result;
}

}  // namespace slant::images
