#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "slant/core/random.hpp"
#include "slant/embed/huffman.hpp"
#include "slant/embed/vector_table.hpp"
#include "slant/simd/doc2vec.hpp"

namespace slant::embed::detail {

/// What the training threads share. They write the vectors without locks (Recht et al., 2011).
struct SharedWeights {
  HuffmanTree tree;
  std::vector<float> keep_chances;
  VectorTable words;
  VectorTable nodes;
};

/// One thread's view of the node vectors. Every word writes to the top of the tree, so among several threads each
/// works on a copy of the top and merges it often; otherwise they would spend their time passing cache lines.
class ThreadNodes {
 public:
  ThreadNodes(VectorTable& shared, std::size_t threads)
      : shared_(&shared),
        copies_(shared.view().slice(0, copied_nodes(shared.rows(), threads))),
        bases_(copies_),
        interval_(std::clamp<std::size_t>(128 / threads, 4, 64)) {}

  [[nodiscard]] static std::size_t copied_nodes(std::size_t nodes, std::size_t threads) {
    return threads == 1 ? 0 : std::min<std::size_t>(nodes, 255);
  }

  [[nodiscard]] float* operator[](std::size_t node) {
    float* const copies = copies_[0];
    float* const shared = (*shared_)[0];
    return (node < copies_.rows() ? copies : shared) + node * copies_.width();
  }

  /// Each level of the tree is visited half as often as the one above, and so is merged half as often.
  void finish_word() {
    if (++words_ < interval_) return;
    words_ = 0;
    ++merges_;
    merge(merges_ ^ (merges_ - 1));
  }

  void merge(std::size_t count = SIZE_MAX) {
    for (std::size_t node = 0; node < std::min(count, copies_.rows()); ++node)
      simd::merge_row((*shared_)[node], copies_[node], bases_[node], copies_.width());
  }

 private:
  VectorTable* shared_;
  VectorTable copies_;
  VectorTable bases_;
  std::size_t interval_;
  std::size_t words_ = 0, merges_ = 0;
};

/// One thread's stochastic gradient descent over documents.
///
/// word2vec draws the window's radius anew at each word. Here it sweeps up and down through the same values, by one
/// a word, so that both ends of the window only move forwards and each word enters and leaves it once.
class alignas(cache_line) DocumentTrainer {
 public:
  DocumentTrainer(SharedWeights& weights, std::size_t window, std::size_t threads)
      : weights_(&weights),
        nodes_(weights.nodes, threads),
        window_(window),
        slot_mask_(std::bit_ceil(2 * window + 1) - 1),
        slots_(2 * (slot_mask_ + 1), weights.words.width()),
        scratch_(3, weights.words.width()) {}

  void train(std::span<const WordId> tokens, float* document, float rate, Random random) {
    std::size_t phase = random.below(2 * window_);
    thin(tokens, random);
    VectorTable& words = weights_->words;
    const std::size_t size = kept_.size(), width = words.width();
    const simd::WindowRows rows{document, scratch_[0], width};
    float* const hidden = scratch_[1];
    float* const error = scratch_[2];
    std::fill_n(rows.offsets, width, 0.0F);

    std::size_t begin = 0, end = 0;
    for (std::size_t centre = 0; centre < size; ++centre) {
      const std::size_t radius = phase < window_ ? phase + 1 : 2 * window_ - phase;
      if (++phase == 2 * window_) phase = 0;
      for (; begin + radius < centre; ++begin) rows.leave(words[kept_[begin]], slot(begin));
      for (; end < std::min(size, centre + radius + 1); ++end) rows.enter(words[kept_[end]], slot(end));
      rows.mean(slot(centre), end - begin, hidden, error);
      predict(kept_[centre], hidden, rate, error);
      rows.move(slot(centre), error);
      nodes_.finish_word();
    }
    for (; begin < end; ++begin) rows.leave(words[kept_[begin]], slot(begin));
  }

  void merge() { nodes_.merge(); }

 private:
  [[nodiscard]] float* slot(std::size_t position) { return slots_[2 * (position & slot_mask_)]; }

  void thin(std::span<const WordId> tokens, Random& random) {
    kept_.resize(tokens.size());
    std::size_t size = 0;
    for (const WordId word : tokens) {
      kept_[size] = word;
      size += static_cast<std::size_t>(random.uniform() < weights_->keep_chances[word]);
    }
    kept_.resize(size);
  }

  void predict(WordId word, const float* hidden, float rate, float* error) {
    for (std::span<const Branch> path = weights_->tree.path(word); !path.empty();) {
      const std::size_t count = std::min(path.size(), simd::row_group);
      std::array<float*, simd::row_group> rows;
      std::uint32_t sides = 0;
      for (std::size_t i = 0; i < count; ++i) {
        rows[i] = nodes_[path[i].node()];
        sides |= path[i].side() << i;
      }
      simd::train_nodes(hidden, {rows.data(), count}, sides, rate, scratch_.width(), error);
      path = path.subspan(count);
    }
  }

  SharedWeights* weights_;
  ThreadNodes nodes_;
  std::size_t window_;
  std::size_t slot_mask_;
  VectorTable slots_;
  VectorTable scratch_;
  std::vector<WordId> kept_;
};

}  // namespace slant::embed::detail
