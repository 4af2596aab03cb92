#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "slant/quotes/projection.hpp"
#include "slant/quotes/speech_paragraphs.hpp"
#include "slant/quotes/topics.hpp"

namespace slant::run {

struct QuotedParagraph {
  std::string id;  ///< The speech's id, '#' and `begin`.
  quotes::SpeechSpan place{};
  std::size_t begin = 0, end = 0;  ///< Code points of the speech's text.
  std::string text{};              ///< As spoken.
  std::size_t quotes = 0;
  std::optional<quotes::DominantTopic> topic{};
  std::optional<double> sentiment{};
};

struct QuoteLanguage {
  std::size_t paragraph = 0;  ///< A position in `QuotesLanguage::paragraphs`.
  std::size_t words = 0;
  bool negated = false;
};

struct PlacedTopic {
  std::string words;
  std::string label{};
  bool background = false;     ///< The user's label says that it is no subject.
  std::size_t paragraphs = 0;  ///< That it dominates, quoted or not.
  quotes::Placement placement{};
};

struct PlacedTerm {
  std::string term;
  quotes::Placement placement{};
};

struct FeatureCorrelations {
  std::string feature;
  std::vector<stats::GroupedEstimate> axes;  ///< As in `OutletMap::axes`.
};

struct SentimentCoverage {
  std::string source{};
  std::optional<std::string> missing{};  ///< Why there is no sentiment.
  std::size_t scored = 0;                ///< Paragraphs.
};

/// The language of the quotes, on the model's axes.
struct QuotesLanguage {
  std::vector<QuotedParagraph> paragraphs;
  std::vector<QuoteLanguage> quotes;  ///< Numbered as the graph's clusters.
  std::vector<PlacedTopic> topics;
  std::vector<PlacedTerm> terms;  ///< From high slant to low.
  std::size_t min_word_quotes = 0, max_word_quotes = 0;
  double mean_slant = 0;  ///< Of all quotes. Topics and terms are tested against it.
  double negated_share = 0;
  std::vector<FeatureCorrelations> correlations;
  SentimentCoverage sentiment;
  std::vector<std::string> findings;
};

}  // namespace slant::run
