#pragma once

// The topics of the speeches' paragraphs (QUOTUS 4.3).

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "slant/core/cpu.hpp"
#include "slant/core/progress.hpp"
#include "slant/embed/lda.hpp"
#include "slant/quotes/speech_paragraphs.hpp"
#include "slant/text/content_words.hpp"

namespace slant::quotes {

struct TopicOptions {
  std::optional<std::size_t> topics{};  ///< 0 for none. By default half the root of the paragraphs, up to 48.
  std::size_t sweeps = 200;
  double margin = 0.1;        ///< A topic is dominant if its share passes the next one's by this much.
  std::size_t min_count = 5;  ///< Rarer words are left out.
  double max_share = 0.15;    ///< So are words in a larger share of the paragraphs, and in over 50.

  void validate() const {
    embed::LdaOptions{.topics = std::max<std::size_t>(topics.value_or(1), 1), .sweeps = sweeps}.validate();
    require(margin >= 0 && margin < 1, "a dominant topic's margin must be at least 0 and below 1, not ", margin);
  }
};

struct DominantTopic {
  std::size_t topic = 0;
  float share = 0;
};

struct Topics {
  std::vector<std::string> words;                      ///< Each topic's ten likeliest, with spaces between.
  std::vector<std::optional<DominantTopic>> dominant;  ///< Of each paragraph.
};

[[nodiscard]] inline std::optional<DominantTopic> dominant_topic(std::span<const float> shares, double margin) {
  require(!shares.empty(), "a dominant topic needs shares");
  const auto best = static_cast<std::size_t>(std::ranges::max_element(shares) - shares.begin());
  for (std::size_t k = 0; k < shares.size(); ++k)
    if (k != best && shares[best] - shares[k] <= margin) return std::nullopt;
  return DominantTopic{best, shares[best]};
}

namespace detail {

/// Words that a speaker uses everywhere would make topics that dominate the real subjects.
inline embed::Vocabulary topical_words(const embed::Vocabulary& seen, const embed::Corpus& corpus,
                                       const TopicOptions& options) {
  std::vector<std::size_t> paragraphs(seen.size()), last(seen.size(), corpus.size());
  for (std::size_t i = 0; i < corpus.size(); ++i)
    for (const embed::WordId word : corpus[i]) paragraphs[word] += std::exchange(last[word], i) != i ? 1 : 0;
  const double most = std::max(50.0, options.max_share * static_cast<double>(corpus.size()));
  embed::Vocabulary kept;
  for (std::size_t word = 0; word < seen.size(); ++word)
    if (static_cast<double>(paragraphs[word]) <= most) kept.add(seen.word(word), seen.counts()[word]);
  return kept.frequent(options.min_count);
}

}  // namespace detail

/// There are no topics if no word is common enough.
[[nodiscard]] inline Topics find_topics(const Cpu& cpu, std::span<const Speech> speeches,
                                        std::span<const SpeechSpan> paragraphs, const TopicOptions& options,
                                        std::uint64_t seed, const ProgressCallback& progress = {}) {
  options.validate();
  Topics result{{}, std::vector<std::optional<DominantTopic>>(paragraphs.size())};
  const auto suited = static_cast<std::size_t>(std::sqrt(static_cast<double>(paragraphs.size())) / 2);
  const std::size_t topics = options.topics.value_or(std::clamp<std::size_t>(suited, 2, 48));
  if (topics == 0) return result;

  embed::Vocabulary seen;
  std::vector<embed::WordId> tokens;
  std::vector<std::size_t> ends;
  for (const SpeechSpan& paragraph : paragraphs) {
    text::for_each_content_word(spoken_text(speeches[paragraph.speech], paragraph.bytes),
                                [&](std::string_view word, bool /*follows*/) { tokens.push_back(seen.add(word)); });
    ends.push_back(tokens.size());
  }
  const embed::Vocabulary vocabulary = detail::topical_words(seen, {tokens, ends}, options);
  if (vocabulary.size() == 0) return result;
  const embed::Corpus corpus = embed::renumber(seen, vocabulary, tokens, ends);
  const embed::Lda model = embed::train_lda(cpu, corpus, vocabulary.size(),
                                            {.topics = topics, .sweeps = options.sweeps, .seed = seed}, progress);
  for (std::size_t topic = 0; topic < topics; ++topic) {
    std::string& words = result.words.emplace_back();
    for (const embed::WordId word : model.top_words(topic, 10))
      words.append(words.empty() ? "" : " ").append(vocabulary.word(word));
  }
  for (std::size_t i = 0; i < paragraphs.size(); ++i)
    if (!corpus[i].empty()) result.dominant[i] = dominant_topic(model.topic_shares.row(i), options.margin);
  return result;
}

}  // namespace slant::quotes
