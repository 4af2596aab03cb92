#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "slant/core/cpu.hpp"
#include "slant/core/memory_limit.hpp"
#include "slant/core/progress.hpp"
#include "slant/embed/corpus.hpp"
#include "slant/embed/detail/document_trainer.hpp"
#include "slant/embed/doc2vec_model.hpp"

namespace slant::embed {

struct TrainedDoc2Vec {
  Doc2Vec model;
  /// As training left them. To compare them with other texts' vectors, infer both.
  VectorTable documents;
};

/// Throws `DataError`, with the size, if the vectors that training needs are larger than the machine's memory.
inline void require_training_fits(const Doc2VecOptions& options, std::size_t words, std::size_t documents) {
  const double rows = 2 * static_cast<double>(words) + static_cast<double>(documents);
  const double needed = rows * static_cast<double>(VectorTable::width_for(options.dimensions) * sizeof(float));
  const double memory = memory_limit();
  require<DataError>(needed <= memory, "Doc2Vec needs ", std::ceil(needed / 1e8) / 10, " GB for ", documents,
                     " documents and ", words, " words, and this machine has ", std::floor(memory / 1e8) / 10,
                     " GB; lower dimensions or raise min_count");
}

/// The words that training keeps. Throws `DataError` if `min_count` leaves too few.
[[nodiscard]] inline Vocabulary training_vocabulary(const Doc2VecOptions& options, const Vocabulary& all_words) {
  require<DataError>(all_words.size() >= 2, "Doc2Vec needs texts with at least 2 different words");
  Vocabulary kept = all_words.frequent(options.min_count);
  require<DataError>(kept.size() >= 2, "min_count is ", options.min_count, ", and ", kept.size(), " of the ",
                     all_words.size(), " different words occur that often; lower min_count or add texts");
  return kept;
}

namespace detail {

/// Runs of neighbouring documents, [first, second), which a thread takes whole so that it reads the corpus in pages.
/// A run ends with the document that brings it to `enough` tokens, or to fewer in a small corpus.
[[nodiscard]] inline std::vector<std::pair<std::size_t, std::size_t>> training_batches(const Corpus& corpus,
                                                                                       std::size_t enough = 8192) {
  const std::size_t tokens = std::min(corpus.tokens().size() / 1024, enough);
  std::vector<std::pair<std::size_t, std::size_t>> batches;
  for (std::size_t first = 0, end = 1; end <= corpus.size(); ++end)
    if (end == corpus.size() || corpus.start(end) - corpus.start(first) >= tokens)
      batches.emplace_back(std::exchange(first, end), end);
  return batches;
}

[[nodiscard]] inline SharedWeights initial_weights(const Doc2VecOptions& options, const Vocabulary& vocabulary) {
  SharedWeights weights{HuffmanTree(vocabulary.counts()), keep_chances(options, vocabulary),
                        VectorTable(vocabulary.size(), options.dimensions),
                        VectorTable(vocabulary.size() - 1, options.dimensions)};
  Random random = Random(options.seed).stream("words");
  const double bound = 1 / static_cast<double>(options.dimensions);
  for (std::size_t word = 0; word < vocabulary.size(); ++word)
    std::generate_n(weights.words[word], options.dimensions,
                    [&] { return static_cast<float>(random.uniform(-bound, bound)); });
  return weights;
}

inline void require_trainable(const Doc2VecOptions& options, const Vocabulary& vocabulary, const Corpus& corpus) {
  options.validate();
  require<DataError>(!corpus.tokens().empty(), "Doc2Vec has no words to train on");
  require_training_fits(options, vocabulary.size(), corpus.size());
  require_known(corpus.tokens(), vocabulary.size());
}

/// Every word passes the root, so that is where trouble shows.
inline void require_stable(const VectorTable& nodes, std::size_t epoch) {
  require<DataError>(simd::dot_padded(nodes[0], nodes[0], nodes.width()) < 1e6F, "Doc2Vec diverged in epoch ",
                     epoch + 1, "; lower learning_rate");
}

[[nodiscard]] inline float rate_after(const Doc2VecOptions& options, std::size_t tokens, std::size_t total) {
  return static_cast<float>(std::lerp(options.learning_rate, options.final_learning_rate,
                                      static_cast<double>(tokens) / static_cast<double>(total)));
}

}  // namespace detail

/// Trains distributed memory (Le and Mikolov, 2014) with hierarchical softmax on documents in the vocabulary's ids.
/// One thread repeats its result exactly; several share the weights without locks, and do not.
[[nodiscard]] inline TrainedDoc2Vec train_doc2vec(const Cpu& cpu, const Doc2VecOptions& options, Vocabulary vocabulary,
                                                  const Corpus& corpus, const ProgressCallback& progress = {}) {
  detail::require_trainable(options, vocabulary, corpus);
  detail::SharedWeights weights = detail::initial_weights(options, vocabulary);
  VectorTable documents(corpus.size(), options.dimensions);
  auto batches = detail::training_batches(corpus);
  const std::size_t threads = std::min(cpu.threads(), batches.size()), total = options.epochs * corpus.tokens().size();
  std::vector<detail::DocumentTrainer> trainers;
  trainers.reserve(threads);
  while (trainers.size() < threads) trainers.emplace_back(weights, options.window, threads);

  std::atomic<std::size_t> started = 0;
  for (std::size_t epoch = 0; epoch < options.epochs; ++epoch) {
    const Random random = Random(options.seed).stream(epoch);
    random.stream("order").shuffle(batches);
    cpu.for_each(batches.size(), [&](std::size_t batch, std::size_t worker) {
      const auto [first, end] = batches[batch];
      const std::size_t before = started.fetch_add(corpus.start(end) - corpus.start(first));
      if (worker == 0 && before < total) report(progress, {"Training Doc2Vec", before, total});
      const float rate = detail::rate_after(options, before, total);
      for (std::size_t i = first; i < end; ++i) trainers[worker].train(corpus[i], documents[i], rate, random.stream(i));
    });
    for (detail::DocumentTrainer& trainer : trainers) trainer.merge();
    detail::require_stable(weights.nodes, epoch);
  }
  report(progress, {"Training Doc2Vec", total, total});
  return {Doc2Vec(options, std::move(vocabulary), std::move(weights.words), std::move(weights.nodes)),
          std::move(documents)};
}

}  // namespace slant::embed
