#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "slant/core/random.hpp"
#include "slant/quotes/match_articles.hpp"

namespace slant::test {

inline text::Date on(std::string_view date) { return text::parse_date(date).date.value_or(text::Date{}); }

inline quotes::Article article(std::string id, std::string outlet, std::string_view date, std::string text) {
  return {{std::move(id), std::move(outlet), on(date)}, std::move(text)};
}

/// Made-up words, drawn evenly from `vocabulary` of them.
inline std::vector<std::string> made_up_words(Random& random, std::size_t count, std::size_t vocabulary = 5000) {
  std::vector<std::string> words(count);
  for (std::string& word : words) word = "word" + std::to_string(random.below(vocabulary));
  return words;
}

inline std::string joined(const std::vector<std::string>& words, std::size_t begin = 0,
                          std::size_t end = std::string::npos) {
  std::string text;
  for (std::size_t i = begin; i < std::min(end, words.size()); ++i) text.append(i == begin ? "" : " ").append(words[i]);
  return text;
}

/// Speeches and articles, matched.
struct Study : quotes::Matching {
  Study(std::vector<quotes::Speech> speeches, const std::vector<quotes::Article>& texts,
        const quotes::MatchOptions& options = {}, const Cpu& cpu = Cpu(1))
      : corpus(cpu, std::move(speeches)) {
    std::size_t next = 0;
    const auto source = [&](quotes::Article& into) {
      if (next < texts.size()) into = texts[next];
      return next++ < texts.size();
    };
    static_cast<quotes::Matching&>(*this) = quotes::match_articles(cpu, corpus, source, options);
  }

  [[nodiscard]] const std::string& speech_of(std::size_t match) const {
    return corpus.speeches()[matches.at(match).speech].id;
  }
  [[nodiscard]] std::string_view passage_of(std::size_t match) const {
    return matches.at(match).passage.of(corpus.speeches()[matches.at(match).speech].text);
  }
  [[nodiscard]] std::size_t count(quotes::Outcome outcome) const { return outcomes[static_cast<std::size_t>(outcome)]; }

  quotes::SpeechCorpus corpus;
};

}  // namespace slant::test
