#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "slant/core/random.hpp"
#include "slant/embed/detail/thread_rows.hpp"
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

/// word2vec draws the window's radius anew at each word. Here it sweeps up and down through the same values, by one
/// a word, so that both ends of the window only move forwards and each word enters and leaves it once.
template <class Count>
[[nodiscard]] SLANT_HOST_DEVICE constexpr Count swept_radius(Count phase, Count window) {
  return phase < window ? phase + 1 : 2 * window - phase;
}

/// One thread's stochastic gradient descent over documents.
class alignas(cache_line) DocumentTrainer {
 public:
  DocumentTrainer(SharedWeights& weights, std::size_t window, std::size_t threads)
      : weights_(&weights),
        words_(weights.words, threads),
        nodes_(weights.nodes, threads),
        window_(window),
        slot_mask_(std::bit_ceil(2 * window + 1) - 1),
        slots_(2 * (slot_mask_ + 1), weights.words.width()),
        scratch_(3, weights.words.width()) {}

  void train(std::span<const WordId> tokens, float* document, float rate, Random random) {
    std::size_t phase = random.below(2 * window_);
    thin(tokens, random);
    const std::size_t size = kept_.size(), width = scratch_.width();
    const simd::WindowRows rows{document, scratch_[0], width};
    float* const hidden = scratch_[1];
    float* const error = scratch_[2];
    std::fill_n(rows.offsets, width, 0.0F);

    std::size_t begin = 0, end = 0;
    for (std::size_t centre = 0; centre < size; ++centre) {
      const std::size_t radius = swept_radius(phase, window_);
      if (++phase == 2 * window_) phase = 0;
      for (; begin + radius < centre; ++begin) rows.leave(words_.use(kept_[begin]), slot(begin));
      for (; end < std::min(size, centre + radius + 1); ++end) {
        if (end + 2 < size) prefetch(words_[kept_[end + 2]], width * sizeof(float));
        rows.enter(words_[kept_[end]], slot(end));
      }
      prefetch_paths(centre);
      rows.mean(slot(centre), end - begin, hidden, error);
      predict(kept_[centre], hidden, rate, error);
      rows.move(slot(centre), error);
    }
    for (; begin < end; ++begin) rows.leave(words_.use(kept_[begin]), slot(begin));
  }

  void merge() {
    words_.merge_all();
    nodes_.merge_all();
  }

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

  /// Starts to load the next word's rarer nodes, and the path of the word after it.
  [[gnu::always_inline]] void prefetch_paths(std::size_t centre) {
    constexpr std::size_t cached_nodes = 512;
    if (centre + 2 >= kept_.size()) return;
    prefetch(weights_->tree.path(kept_[centre + 2]).data(), 2 * cache_line);
    const std::span<const Branch> path = weights_->tree.path(kept_[centre + 1]);
    for (std::size_t i = path.size() - 1; path[i].node() >= cached_nodes; --i)
      prefetch(nodes_[path[i].node()], scratch_.width() * sizeof(float));
  }

  void predict(WordId word, const float* hidden, float rate, float* error) {
    for (std::span<const Branch> path = weights_->tree.path(word); !path.empty();) {
      const std::size_t count = std::min(path.size(), simd::row_group);
      std::array<float*, simd::row_group> rows;
      std::uint32_t sides = 0;
      for (std::size_t i = 0; i < count; ++i) {
        rows[i] = nodes_.use(path[i].node());
        sides |= path[i].side() << i;
      }
      simd::train_nodes(hidden, {rows.data(), count}, sides, rate, scratch_.width(), error);
      path = path.subspan(count);
    }
  }

  SharedWeights* weights_;
  ThreadRows words_, nodes_;
  std::size_t window_;
  std::size_t slot_mask_;
  VectorTable slots_;
  VectorTable scratch_;
  std::vector<WordId> kept_;
};

}  // namespace slant::embed::detail
