#pragma once

// What the blocks train on, and how their steps are kept from adding up too far.

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "slant/cuda/embed/training_kernel.cuh"
#include "slant/embed/doc2vec_training.hpp"

namespace slant::cuda::doc2vec {

/// The most that the learning rates of a row's steps in flight may add up to. With 400 blocks simulated on news text,
/// training diverged at eight times either.
inline constexpr double unseen_node_rate = 0.8, unseen_word_rate = 6.4;

/// Neighbouring tasks, whose tokens and documents are on the GPU together.
struct Shard {
  std::vector<Task> tasks;
  std::size_t first_token = 0, tokens = 0;
  std::size_t first_document = 0, documents = 0;
};

/// Cuts the corpus into tasks, and those into shards of about `bytes` at most.
[[nodiscard]] inline std::vector<Shard> make_shards(const embed::Corpus& corpus, std::size_t width, std::size_t bytes) {
  std::vector<Shard> shards;
  const auto add = [&](const Task& task, std::size_t last_document) {
    const auto bytes_with_task = [&](const Shard& shard) {
      return (task.end - shard.first_token) * sizeof(embed::WordId) +
             (last_document + 1 - shard.first_document) * (width * sizeof(float) + sizeof(std::size_t));
    };
    if (shards.empty() || bytes_with_task(shards.back()) > bytes)
      shards.push_back({.tasks = {}, .first_token = task.begin, .first_document = task.document});
    Shard& shard = shards.back();
    shard.tasks.push_back(task);
    shard.tokens = task.end - shard.first_token;
    shard.documents = last_document + 1 - shard.first_document;
  };
  for (const auto& [first, end] : embed::detail::training_batches(corpus, longest_piece / 2)) {
    // Only a batch's last document can be long.
    const std::size_t last = end - 1, start = corpus.start(last), length = corpus[last].size();
    const std::size_t pieces = std::max<std::size_t>(divide_up(length, longest_piece), 1);
    add({corpus.start(first), start + length / pieces, first}, last);
    for (std::size_t piece = 1; piece < pieces; ++piece)
      add({start + length * piece / pieces, start + length * (piece + 1) / pieces, last}, last);
  }
  return shards;
}

/// Blocks do not see the steps that the others are taking. On a busy row those all correct the same error, and their
/// sum would overshoot. So the steps in flight on a row are held to a fixed sum of learning rates: a busy node takes
/// only some of its steps, which also spares the memory, and a busy word takes a part of each.
struct Damping {
  std::vector<float> word_shares, node_chances;

  Damping(const embed::Doc2VecOptions& options, const embed::Vocabulary& vocabulary,
          const embed::detail::SharedWeights& weights, std::size_t blocks) {
    std::vector<double> word_uses(vocabulary.size()), node_uses(weights.tree.nodes());
    for (embed::WordId word = 0; word < vocabulary.size(); ++word) {
      word_uses[word] = static_cast<double>(vocabulary.counts()[word]) * weights.keep_chances[word];
      for (const embed::Branch branch : weights.tree.path(word)) node_uses[branch.node()] += word_uses[word];
    }
    const double unseen = static_cast<double>(blocks - 1) * options.learning_rate / node_uses[0];
    const auto part = [](double wanted, double most) { return static_cast<float>(wanted > most ? most / wanted : 1); };
    // A word is in that many windows at once, and gathers that many steps in each.
    const auto stay = static_cast<double>(options.window + 1);
    for (const double uses : word_uses) word_shares.push_back(part(uses * unseen * stay * stay, unseen_word_rate));
    for (const double uses : node_uses) node_chances.push_back(part(uses * unseen, unseen_node_rate));
  }
};

/// Damped rows learn by the round, in which every block takes a step, so a small corpus gets few blocks.
[[nodiscard]] inline std::size_t blocks_for_corpus(const embed::Doc2VecOptions& options,
                                                   std::span<const Shard> shards) {
  std::size_t tokens = 0, tasks = 0;
  for (const Shard& shard : shards) {
    tokens += shard.tokens;
    tasks = std::max(tasks, shard.tasks.size());
  }
  const std::size_t least_rounds = std::max<std::size_t>(100'000, 2000 * options.window);
  return std::max<std::size_t>(std::min(tokens * options.epochs / least_rounds, tasks / 2), 1);
}

}  // namespace slant::cuda::doc2vec
