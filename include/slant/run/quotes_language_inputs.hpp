#pragma once

// The user's own topic labels and sentiment scores.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "slant/io/cell_number.hpp"
#include "slant/io/csv_writer.hpp"
#include "slant/io/records.hpp"
#include "slant/text/case_fold.hpp"

namespace slant::run {

struct TopicLabel {
  std::string label;
  std::string words;  ///< The topic's words when it was labelled; may be empty.
  std::size_t record = 0;
};
using TopicLabels = std::map<std::size_t, TopicLabel>;  ///< By the topic's number, from 1.

struct SentimentScore {
  double value = 0;
  std::size_t record = 0;
};
using SentimentScores = std::map<std::string, SentimentScore>;  ///< By the paragraph's id.

/// Reads `topic, label` and optionally `words`, as in a copy of topics.csv. A topic may be left without a label.
[[nodiscard]] inline TopicLabels read_topic_labels(const std::filesystem::path& path, io::Reading reading = {}) {
  io::RecordReader reader(path, {.required = {"topic"}, .optional = {"label", "words"}}, std::move(reading));
  TopicLabels labels;
  while (reader.next()) {
    const std::string label(io::without_formula_guard(reader.key("label")));
    if (label.empty()) continue;
    const double number = io::cell_number(reader.field("topic")).value_or(0);
    if (number < 1 || number > 1e9 || number != std::floor(number)) {
      reader.skip(message("the topic '", reader.field("topic"), "' is not a whole number from 1"));
      continue;
    }
    const TopicLabel entry{label, std::string(reader.key("words")), reader.number()};
    const TopicLabel& first = labels.try_emplace(static_cast<std::size_t>(number), entry).first->second;
    require<DataError>(first.label == label, reader.file(), ", record ", reader.number(), ": topic ", number,
                       " has another label in record ", first.record);
  }
  require<DataError>(!labels.empty(), reader.file(), " labels no topic: it needs the columns topic and label");
  return labels;
}

/// Reads `paragraph, sentiment`, as in a copy of paragraphs.csv. A paragraph may be left without a score.
[[nodiscard]] inline SentimentScores read_sentiment_scores(const std::filesystem::path& path,
                                                           io::Reading reading = {}) {
  io::RecordReader reader(path, {.required = {"paragraph"}, .optional = {"sentiment"}}, std::move(reading));
  SentimentScores scores;
  while (reader.next()) {
    if (reader.key("sentiment").empty()) continue;
    const std::optional<double> value = io::cell_number(reader.field("sentiment"));
    if (!value) {
      reader.skip(message("the sentiment '", reader.field("sentiment"), "' is not a number"));
      continue;
    }
    const std::string id(io::without_formula_guard(reader.field("paragraph")));
    const SentimentScore& first = scores.try_emplace(id, SentimentScore{*value, reader.number()}).first->second;
    require<DataError>(first.value == *value, reader.file(), ", record ", reader.number(), ": paragraph '", id,
                       "' has another sentiment in record ", first.record);
  }
  require<DataError>(!scores.empty(), reader.file(),
                     " scores no paragraph: it needs the columns paragraph and sentiment, a number");
  return scores;
}

}  // namespace slant::run
