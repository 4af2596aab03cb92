#pragma once

// What the language of the quotes shows, in plain sentences.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "slant/run/quotes_language_result.hpp"
#include "slant/run/quotes_model_findings.hpp"

namespace slant::run {

namespace detail {

struct AxisEnds {
  const char *high, *low;
};

inline std::string correlation_finding(const FeatureCorrelations& feature, const AxisEnds& ends) {
  const stats::GroupedEstimate& rho = feature.axes.front();
  if (!rho.value || !rho.interval)
    return message("Too few speeches vary in ", feature.feature, " to compare it with the slant axis.");
  const std::string evidence =
      message(" (Spearman's rho ", rounded(*rho.value), ", 95% interval ", rounded(rho.interval->low), " to ",
              rounded(rho.interval->high), "; ", rho.items, " quotes from ", rho.groups, " speeches).");
  if (rho.interval->contains(0)) return message("The slant axis shows no clear link with ", feature.feature, evidence);
  const char* end = *rho.value > 0 ? ends.high : ends.low;
  if (feature.feature == "sentiment")
    return message("Quotes toward ", *rho.value < 0 ? ends.high : ends.low, " come from more negative paragraphs",
                   evidence);
  if (feature.feature == "negation") return message("Quotes toward ", end, " are more often negated", evidence);
  return message("Quotes toward ", end, " are longer, which alone gives them more negations and words", evidence);
}

/// The few that lie furthest to each side, of those that stand out.
inline std::string standing_out(const char* what, std::vector<std::pair<double, std::string>> offsets,
                                std::size_t tested, std::size_t shown, const AxisEnds& ends) {
  std::string sentence = message(what, " that differ from the mean quote in slant: ", offsets.size(), " of ", tested,
                                 ", at a false discovery rate of 5%.");
  std::ranges::stable_sort(offsets, std::greater{}, [](const auto& entry) { return std::abs(entry.first); });
  for (const bool high : {false, true}) {
    std::size_t count = 0;
    for (const auto& [offset, name] : offsets)
      if ((offset > 0) == high && count < shown)
        sentence += (count++ > 0 ? "; " : message(" Toward ", high ? ends.high : ends.low, ": ")) + name;
    if (count > 0) sentence += '.';
  }
  return sentence;
}

inline std::string topic_name(const PlacedTopic& topic) {
  if (!topic.label.empty()) return topic.label;
  std::size_t end = 0;
  for (int word = 0; word < 3 && end != std::string::npos; ++word) end = topic.words.find(' ', end + 1);
  return '"' + topic.words.substr(0, end) + '"';
}

inline void add_slant_findings(const QuotesLanguage& language, const quotes::Axis& slant,
                               std::vector<std::string>& sentences) {
  const bool political = slant.signed_by_labels && slant.correlations.labels.value_or(0) >= 0.5;
  const AxisEnds ends = political ? AxisEnds{"the right", "the left"} : AxisEnds{"the high end", "the low end"};
  for (const FeatureCorrelations& feature : language.correlations) {
    const bool notable = feature.feature != "length" || feature.axes.front().p.value_or(1) < 0.05;
    if (notable) sentences.push_back(correlation_finding(feature, ends));
  }
  const auto offset = [&](const quotes::Placement& at) {
    return at.axes.front().value.value_or(0) - language.mean_slant;
  };
  std::vector<std::pair<double, std::string>> topics, terms;
  std::size_t subjects = 0;
  for (const PlacedTopic& topic : language.topics) {
    if (topic.background) continue;
    ++subjects;
    if (topic.placement.stands_out()) topics.emplace_back(offset(topic.placement), topic_name(topic));
  }
  for (const PlacedTerm& term : language.terms)
    if (term.placement.stands_out()) terms.emplace_back(offset(term.placement), term.term);
  if (subjects > 0) sentences.push_back(standing_out("Topics", std::move(topics), subjects, 3, ends));
  if (!language.terms.empty())
    sentences.push_back(standing_out("Words and bigrams", std::move(terms), language.terms.size(), 5, ends));
  sentences.emplace_back("These tests count speeches, not quotes, as independent, and take the map as given.");
}

}  // namespace detail

[[nodiscard]] inline std::vector<std::string> findings(const QuotesLanguage& language, const quotes::OutletMap& map) {
  std::vector<std::string> sentences;
  if (map.test.supported())
    detail::add_slant_findings(language, map.slant(), sentences);
  else
    sentences.emplace_back("As the map is not supported, where topics, words and sentiment lie on it shows no slant.");
  const SentimentCoverage& sentiment = language.sentiment;
  if (sentiment.missing)
    sentences.push_back("Sentiment is missing: " + *sentiment.missing + '.');
  else if (sentiment.scored < language.paragraphs.size())
    sentences.push_back(message("Sentiment covers ", sentiment.scored, " of the ", language.paragraphs.size(),
                                " quoted paragraphs (", 100 * sentiment.scored / language.paragraphs.size(), "%)."));
  if (language.topics.empty()) sentences.emplace_back("There are no topics: none was asked for, or words are too few.");
  if (language.terms.empty())
    sentences.push_back(
        message("No word occurs in ", language.min_word_quotes, " to ", language.max_word_quotes, " quotes."));
  return sentences;
}

}  // namespace slant::run
