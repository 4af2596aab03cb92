#pragma once

// `slant quotes run`: matching, the model and the quotes' language, into one folder.

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "slant/run/quotes_language.hpp"
#include "slant/run/quotes_match.hpp"
#include "slant/run/quotes_model.hpp"
#include "slant/run/quotes_sources.hpp"

namespace slant::run {

struct QuotesRunSettings {
  QuotesMatchSettings match;
  std::optional<std::filesystem::path> outlets{};
  quotes::ModelOptions model{};
  LanguageSettings language{};
};

struct QuotesRunResult {
  QuotesMatchResult match;
  QuotesModel model;
  /// For each cluster of `model.graph`, its place in `match.matching.clusters`. One that only copies quote has none.
  std::vector<std::size_t> matched_cluster;
  QuotesLanguage language;
};

/// The graph that reading `edges.csv` would give.
[[nodiscard]] inline quotes::QuoteGraph graph_of(const QuotesMatchResult& match) {
  const auto& [corpus, matching] = match;
  quotes::GraphBuilder builder;
  for (const quotes::Citation& edge : matching.edges) {
    const quotes::QuotingArticle& article = matching.articles[edge.article];
    builder.add(article.outlet, std::to_string(edge.cluster + 1),
                corpus.speeches()[matching.clusters[edge.cluster].speech].id, article.date.day());
  }
  return std::move(builder).build();
}

/// Throws `DataError` if no quote matches.
inline QuotesRunResult quotes_run(const Context& context, const QuotesRunSettings& settings, Output& output) {
  settings.model.validate();
  output.add_input("speeches", settings.match.speeches);
  output.add_input("articles", settings.match.articles);
  const io::OutletTable table = read_outlets(settings.outlets, output);
  check_model_paths(output);
  const LanguageInputs language_inputs = read_language_inputs(settings.language, output);

  QuotesMatchResult match = match_quotes(context, settings.match, output);
  require<DataError>(!match.matching.edges.empty(), "there is nothing to model. ", describe_filters(match.matching));
  write_sources(match.corpus, match.matching, output);
  quotes::QuoteGraph graph = graph_of(match);
  std::vector<std::size_t> matched_cluster;
  std::vector<std::string> passages;
  std::vector<quotes::SpeechSpan> places;
  for (const std::string& name : graph.clusters) {
    const quotes::Cluster& cluster = match.matching.clusters[matched_cluster.emplace_back(std::stoul(name) - 1)];
    passages.emplace_back(cluster.passage.of(match.corpus.speeches()[cluster.speech].text));
    places.push_back({cluster.speech, cluster.passage});
  }
  QuotesModel model = quotes_model(context, std::move(graph), table, settings.model, output, std::move(passages));
  QuotesLanguage language = quotes_language(context, match.corpus.speeches(), places, model, language_inputs, output);
  return {std::move(match), std::move(model), std::move(matched_cluster), std::move(language)};
}

}  // namespace slant::run
