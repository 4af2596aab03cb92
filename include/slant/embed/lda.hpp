#pragma once

// Latent Dirichlet allocation (Blei, Ng and Jordan, 2003).

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include "slant/core/cpu.hpp"
#include "slant/core/error.hpp"
#include "slant/core/matrix.hpp"
#include "slant/core/progress.hpp"
#include "slant/embed/corpus.hpp"
#include "slant/embed/detail/topic_sampler.hpp"
#include "slant/embed/lda_options.hpp"
#include "slant/embed/vocabulary.hpp"

namespace slant::embed {

/// A fitted model. Its const calls may run concurrently.
struct Lda {
  Matrix<float> word_chances;  ///< Words by topics. Each column sums to 1.
  Matrix<float> topic_shares;  ///< Training documents by topics. Each row sums to 1.
  std::vector<double> alpha;

  [[nodiscard]] std::size_t topics() const { return alpha.size(); }

  /// A topic's likeliest words, the likeliest first.
  [[nodiscard]] std::vector<WordId> top_words(std::size_t topic, std::size_t count) const {
    require(topic < topics(), "there is no topic ", topic, " among ", topics());
    std::vector<WordId> all(word_chances.rows()), top(std::min(count, all.size()));
    std::iota(all.begin(), all.end(), 0);
    std::ranges::partial_sort_copy(all, top, [&](WordId a, WordId b) {
      return word_chances(a, topic) != word_chances(b, topic) ? word_chances(a, topic) > word_chances(b, topic) : a < b;
    });
    return top;
  }

  /// The topic shares of a new document, by expectation maximisation. An empty one gets the prior's.
  [[nodiscard]] std::vector<double> infer(std::span<const WordId> document, std::size_t steps = 30) const {
    detail::require_known(document, word_chances.rows());
    std::vector<double> shares = alpha, next;
    for (; steps > 0; --steps, shares.swap(next)) {
      next = alpha;
      for (const WordId word : document) {
        const std::span<const float> chances = word_chances.row(word);
        const double scale = 1 / std::inner_product(shares.begin(), shares.end(), chances.begin(), 0.0);
        for (std::size_t k = 0; k < next.size(); ++k) next[k] += shares[k] * chances[k] * scale;
      }
    }
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (double& share : shares) share /= total;
    return shares;
  }
};

namespace detail {

inline void add_state(const TopicSampler& sampler, const Corpus& corpus, Lda& sums) {
  for (std::size_t document = 0; document < corpus.size(); ++document) {
    const std::span<const WordId> words = corpus[document];
    const std::span<const TopicSampler::Topic> topics = sampler.topics_in(document);
    for (std::size_t i = 0; i < words.size(); ++i) {
      ++sums.word_chances(words[i], topics[i]);
      ++sums.topic_shares(document, topics[i]);
    }
  }
}

/// Turns the counts of several states into the posterior means.
inline void normalise(Lda& model, double states, double beta) {
  std::vector<double> totals(model.topics());
  for (std::size_t word = 0; word < model.word_chances.rows(); ++word)
    for (std::size_t k = 0; k < totals.size(); ++k) totals[k] += model.word_chances(word, k) + states * beta;
  for (std::size_t word = 0; word < model.word_chances.rows(); ++word)
    for (std::size_t k = 0; k < totals.size(); ++k)
      model.word_chances(word, k) = static_cast<float>((model.word_chances(word, k) + states * beta) / totals[k]);
  const double prior = states * std::accumulate(model.alpha.begin(), model.alpha.end(), 0.0);
  for (std::size_t document = 0; document < model.topic_shares.rows(); ++document) {
    const std::span<float> shares = model.topic_shares.row(document);
    const double total = std::accumulate(shares.begin(), shares.end(), prior);
    for (std::size_t k = 0; k < shares.size(); ++k)
      shares[k] = static_cast<float>((shares[k] + states * model.alpha[k]) / total);
  }
}

}  // namespace detail

/// Fits topics to documents whose ids are below `words`. The result is the mean of up to ten states from the last
/// fifth of the sweeps, and is the same with any number of threads.
[[nodiscard]] inline Lda train_lda(const Cpu& cpu, const Corpus& corpus, std::size_t words, const LdaOptions& options,
                                   const ProgressCallback& progress = {}) {
  constexpr std::size_t most_tokens = std::numeric_limits<std::int32_t>::max(), longest = std::size_t{1} << 24U;
  constexpr std::size_t most_states = 10, alpha_interval = 10;
  options.validate();
  require<DataError>(!corpus.tokens().empty(), "topics need a corpus with at least one word");
  require<DataError>(corpus.tokens().size() <= most_tokens, "LDA takes at most ", most_tokens, " words");
  for (std::size_t document = 0; document < corpus.size(); ++document)
    require<DataError>(corpus[document].size() <= longest, "document ", document, " has over ", longest, " words");
  detail::require_known(corpus.tokens(), words);

  detail::TopicSampler sampler(cpu, corpus, words, options);
  Lda model{{words, options.topics}, {corpus.size(), options.topics}, {}};
  const std::size_t states = std::clamp<std::size_t>(options.sweeps / 5, 1, most_states);
  const std::size_t gap = std::max<std::size_t>(options.sweeps / 5 / states, 1);
  for (std::size_t done = 1; done <= options.sweeps; ++done) {
    sampler.sweep();
    // Before topics have formed, documents look evenly mixed and would drive alpha up.
    if (options.learn_alpha && done % alpha_interval == 0 && done > alpha_interval) sampler.fit_alpha();
    if (const std::size_t left = options.sweeps - done; left % gap == 0 && left / gap < states)
      detail::add_state(sampler, corpus, model);
    report(progress, {"Fitting topics", done, options.sweeps});
  }
  model.alpha.assign(sampler.alpha().begin(), sampler.alpha().end());
  detail::normalise(model, static_cast<double>(states), options.beta);
  return model;
}

}  // namespace slant::embed
