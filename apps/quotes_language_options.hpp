#pragma once

#include "slant/run/quotes_language.hpp"

#include "command.hpp"

namespace slant::app {

inline void bind_language_options(Command& command, run::LanguageSettings& settings) {
  command.option("--topics", settings.topics.topics, "Topics to fit; 0 for none (default: by corpus size, up to 48)");
  command.option("--topic-sweeps", settings.topics.sweeps, "Passes of the topic model over the speeches");
  command.option("--topic-margin", settings.topics.margin, "Lead in share that makes a paragraph's topic dominant");
  command.option("--topic-labels", settings.topic_labels, "Your names for the topics: topic, label; optionally words");
  command.option("--min-word-quotes", settings.terms.min_quotes, "Leave out rarer words (default: by corpus size)");
  command.option("--max-word-quotes", settings.terms.max_quotes, "Leave out commoner words (default: by corpus size)");
  const Option model = command.option("--sentiment-model", settings.sentiment_model,
                                      "A DistilBERT on the Hugging Face hub or in a folder, or none");
  command.option("--sentiment-paragraphs", settings.sentiment_paragraphs,
                 "The model scores a random sample of this many quoted paragraphs; 0 for all");
  command.option("--sentiment-scores", settings.sentiment_scores, "Your own scores: paragraph, sentiment")
      .excludes(model);
}

}  // namespace slant::app
