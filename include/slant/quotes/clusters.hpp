#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "slant/core/error.hpp"
#include "slant/quotes/matches.hpp"

namespace slant::quotes {

/// Groups matches whose passages share `overlap` words, and sets their `cluster`. A piece too short to share that many
/// goes with the longest piece of its quote. The pieces of a quote must be next to each other.
[[nodiscard]] inline std::vector<Cluster> cluster_matches(std::span<Match> matches, std::size_t overlap = 5) {
  require(overlap >= 1, "clusters need an overlap of 1 word or more");
  const auto length = [](const Match& match) { return match.end_word - match.first_word; };
  std::vector<Match*> leading;
  std::vector<std::pair<Match*, const Match*>> following;
  for_each_quote(matches, [&](std::span<Match> pieces) {
    const Match& longest = *std::ranges::max_element(pieces, {}, length);
    for (Match& piece : pieces) {
      if (&piece == &longest || length(piece) >= overlap)
        leading.push_back(&piece);
      else
        following.emplace_back(&piece, &longest);
    }
  });
  std::ranges::sort(leading, {},
                    [](const Match* match) { return std::tuple(match->speech, match->first_word, ~match->end_word); });
  std::vector<Cluster> clusters;
  for (Match* match : leading) {
    // In this order, no earlier cluster reaches further into the match than the last one does.
    const bool joins = !clusters.empty() && clusters.back().speech == match->speech &&
                       clusters.back().end_word >= match->first_word + std::min(overlap, length(*match));
    if (!joins) clusters.push_back({match->speech, match->passage, match->first_word, match->end_word});
    clusters.back().end_word = std::max(clusters.back().end_word, match->end_word);
    clusters.back().passage.end = std::max(clusters.back().passage.end, match->passage.end);
    match->cluster = clusters.size() - 1;
  }
  for (const auto& [piece, longest] : following) piece->cluster = longest->cluster;
  return clusters;
}

/// An edge for each outlet and cluster, from the earliest article that is not republished. Counts the clusters'
/// `articles` and `outlets` too.
[[nodiscard]] inline std::vector<Citation> build_edges(std::span<const QuotingArticle> articles,
                                                       std::span<const Match> matches, std::span<Cluster> clusters) {
  std::vector<Citation> citations, edges;
  for (const Match& match : matches)
    if (!articles[match.article].duplicate_of) citations.push_back({match.article, match.cluster});
  std::ranges::sort(citations, {}, [&](const Citation& citation) {
    const QuotingArticle& article = articles[citation.article];
    return std::tuple(citation.cluster, std::string_view(article.outlet), latest_instant(article.date),
                      citation.article);
  });
  for (Cluster& cluster : clusters) cluster.articles = cluster.outlets = 0;
  const Citation* previous = nullptr;
  for (const Citation& citation : citations) {
    const bool first = previous == nullptr || previous->cluster != citation.cluster;
    if (first || previous->article != citation.article) ++clusters[citation.cluster].articles;
    if (first || articles[previous->article].outlet != articles[citation.article].outlet) {
      ++clusters[citation.cluster].outlets;
      edges.push_back(citation);
    }
    previous = &citation;
  }
  return edges;
}

}  // namespace slant::quotes
