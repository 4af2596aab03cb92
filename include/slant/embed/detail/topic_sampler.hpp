#pragma once

// Collapsed Gibbs sampling for LDA (Griffiths and Steyvers, 2004). A document's counts are always current. The words'
// counts catch up between the rounds of a sweep, so the documents of a round can be drawn in any order, on any thread.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "slant/core/aligned.hpp"
#include "slant/core/cpu.hpp"
#include "slant/core/matrix.hpp"
#include "slant/core/random.hpp"
#include "slant/embed/corpus.hpp"
#include "slant/embed/lda_options.hpp"
#include "slant/simd/topic_draw.hpp"

namespace slant::embed::detail {

class TopicSampler {
 public:
  using Topic = std::uint16_t;

  TopicSampler(const Cpu& cpu, const Corpus& corpus, std::size_t words, const LdaOptions& options)
      : cpu_(cpu),
        corpus_(corpus),
        beta_(options.beta),
        random_(options.seed),
        topic_of_(corpus.tokens().size()),
        counts_(words, simd::TopicDraw::stride(options.topics)),
        totals_(options.topics),
        alpha_(options.topics, static_cast<float>(options.alpha)),
        workers_(cpu.threads(), {{options.topics, static_cast<float>(beta_)}, {chains, counts_.cols()}}) {
    for (std::size_t at = 0; at < topic_of_.size(); ++at) {
      topic_of_[at] = static_cast<Topic>(random_.below(options.topics));
      ++counts_(corpus.tokens()[at], topic_of_[at]);
      ++totals_[topic_of_[at]];
    }
    const std::size_t grain = std::clamp<std::size_t>(topic_of_.size() / rounds, 1, task_tokens);
    for (std::size_t document = 0; document < corpus.size(); ++document)
      if (tasks_.empty() || corpus.start(document) - corpus.start(tasks_.back().first) >= grain)
        tasks_.push_back({document, document + 1});
      else
        ++tasks_.back().end;
  }

  void sweep() {
    const std::uint64_t key = random_.bits();
    std::vector<float> scale(totals_.size());
    const double prior = beta_ * static_cast<double>(counts_.rows());
    for (std::size_t round = 0; round < rounds; ++round) {
      const std::size_t first = tasks_.size() * round / rounds, end = tasks_.size() * (round + 1) / rounds;
      std::ranges::transform(totals_, scale.begin(), [&](double total) { return 1 / (total + prior); });
      for (Worker& worker : workers_) worker.draw.set(alpha_, scale);
      cpu_.for_each(end - first,
                    [&](std::size_t task, std::size_t worker) { redraw(tasks_[first + task], key, workers_[worker]); });
      for (Worker& worker : workers_) apply_moves(worker);
    }
  }

  /// Minka's fixed point for the Dirichlet prior, on histograms of the counts (Wallach, 2008).
  void fit_alpha() {
    std::vector<std::vector<double>> above(alpha_.size() + 1);  // Documents with more than n of a topic; of any.
    std::vector<std::size_t> seen(above.size());
    const auto count = [&](std::size_t k) {
      if (seen[k] == above[k].size()) above[k].push_back(0);
      ++above[k][seen[k]++];
    };
    for (std::size_t document = 0; document < corpus_.size(); ++document) {
      std::ranges::fill(seen, 0);
      for (const Topic topic : topics_in(document)) {
        count(topic);
        count(alpha_.size());
      }
    }
    const auto digamma_gaps = [](const std::vector<double>& documents, double prior) {
      double sum = 0;
      for (std::size_t n = 0; n < documents.size(); ++n) sum += documents[n] / (prior + static_cast<double>(n));
      return sum;
    };
    for (int step = 0; step < 5; ++step) {
      const double all = digamma_gaps(above.back(), std::accumulate(alpha_.begin(), alpha_.end(), 0.0));
      for (std::size_t k = 0; k < alpha_.size(); ++k)
        alpha_[k] = static_cast<float>(std::clamp(alpha_[k] * digamma_gaps(above[k], alpha_[k]) / all, 1e-4, 1e3));
    }
  }

  [[nodiscard]] std::span<const float> alpha() const { return alpha_; }
  [[nodiscard]] std::span<const Topic> topics_in(std::size_t document) const {
    return std::span(topic_of_).subspan(corpus_.start(document), corpus_[document].size());
  }

 private:
  static constexpr std::size_t rounds = 8, task_tokens = 4096;
  /// Each draw waits for the one before it in its document, so several documents take turns.
  static constexpr std::size_t chains = 4;

  struct Task {
    std::size_t first, end;  ///< Documents.
  };
  struct Move {
    WordId word;
    Topic from, to;
  };
  struct Chain {
    std::size_t at = 0, end = 0;  ///< Tokens.
    std::size_t drawn = 0;        ///< The last draw, which the document's counts still lack.
  };
  struct alignas(cache_line) Worker {
    simd::TopicDraw draw;
    Matrix<float> documents;  ///< The counts of each chain's document.
    std::vector<Move> moves{};
    std::size_t moved = 0;
  };

  [[nodiscard]] Chain open(std::size_t document, std::span<float> counts, std::size_t none) const {
    std::ranges::fill(counts, 0.0F);
    for (const Topic topic : topics_in(document)) ++counts[topic];
    return {corpus_.start(document), corpus_.start(document + 1), none};
  }

  void redraw(Task task, std::uint64_t key, Worker& worker) {
    const std::size_t most_moves = worker.moved + corpus_.start(task.end) - corpus_.start(task.first);
    if (worker.moves.size() < most_moves) worker.moves.resize(most_moves);
    Move* move = worker.moves.data() + worker.moved;
    const WordId* const words = corpus_.tokens().data();
    const std::size_t last = topic_of_.size() - 1;
    std::array<Chain, chains> open_chains{};
    for (bool busy = true; busy;) {
      busy = false;
      for (std::size_t c = 0; c < chains; ++c) {
        Chain& chain = open_chains[c];
        while (chain.at == chain.end && task.first < task.end)
          chain = open(task.first++, worker.documents.row(c), worker.draw.none());
        if (chain.at == chain.end) continue;
        busy = true;
        const std::size_t at = chain.at++;
        prefetch(words[std::min(at + 3, last)]);
        const auto bits = static_cast<std::int32_t>(mix_bits(key + at * 0x9E3779B97F4A7C15U) >> 40U);
        const Topic from = topic_of_[at];
        chain.drawn = worker.draw(&worker.documents(c, 0), &counts_(words[at], 0), chain.drawn, from,
                                  static_cast<float>(bits) * 0x1p-24F);
        topic_of_[at] = static_cast<Topic>(chain.drawn);
        *move = {words[at], from, topic_of_[at]};
        move += static_cast<std::ptrdiff_t>(chain.drawn != from);
      }
    }
    worker.moved = static_cast<std::size_t>(move - worker.moves.data());
  }

  [[gnu::always_inline]] void prefetch(WordId word) const {
    for (std::size_t k = 0; k < counts_.cols(); k += cache_line / sizeof(std::int32_t))
      __builtin_prefetch(&counts_(word, k));
  }

  void apply_moves(Worker& worker) {
    for (const auto [word, from, to] : std::span(worker.moves).first(worker.moved)) {
      --counts_(word, from);
      ++counts_(word, to);
      --totals_[from];
      ++totals_[to];
    }
    worker.moved = 0;
  }

  Cpu cpu_;
  Corpus corpus_;
  double beta_;
  Random random_;
  std::vector<Topic> topic_of_;
  Matrix<std::int32_t> counts_;  ///< Words by topics.
  std::vector<std::int32_t> totals_;
  std::vector<float> alpha_;
  std::vector<Worker> workers_;
  std::vector<Task> tasks_;
};

}  // namespace slant::embed::detail
