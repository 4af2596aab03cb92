#pragma once

#include <string>
#include <utility>

#include "slant/quotes/graph.hpp"
#include "slant/quotes/matches.hpp"
#include "slant/quotes/speech_corpus.hpp"

namespace slant::quotes {

/// The graph that reading `edges.csv` would give: a cluster's name is its number, from 1.
[[nodiscard]] inline QuoteGraph graph_of(const SpeechCorpus& corpus, const Matching& matching) {
  GraphBuilder builder;
  for (const Citation& edge : matching.edges) {
    const QuotingArticle& article = matching.articles[edge.article];
    builder.add(article.outlet, std::to_string(edge.cluster + 1),
                corpus.speeches()[matching.clusters[edge.cluster].speech].id, article.date.day());
  }
  return std::move(builder).build();
}

}  // namespace slant::quotes
