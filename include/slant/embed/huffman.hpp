#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "slant/core/error.hpp"
#include "slant/embed/vocabulary.hpp"

namespace slant::embed {

/// A step on the way to a word: an inner node, and which of its two children comes next.
class Branch {
 public:
  Branch() = default;
  Branch(std::size_t node, std::uint32_t side) : bits_(static_cast<std::uint32_t>(node * 2 + side)) {}
  [[nodiscard]] std::size_t node() const { return bits_ >> 1U; }
  [[nodiscard]] std::uint32_t side() const { return bits_ & 1U; }

 private:
  std::uint32_t bits_ = 0;
};

/// The binary tree with the shortest mean path to a word. Inner nodes are numbered from the most visited, the root.
/// Stored models depend on how ties are broken.
class HuffmanTree {
 public:
  explicit HuffmanTree(std::span<const std::uint64_t> counts) : starts_{0} {
    require(counts.size() >= 2 && counts.size() <= Vocabulary::max_size, "a Huffman tree needs at least 2 words");
    const std::size_t words = counts.size();
    std::vector<std::size_t> leaves(words);
    std::iota(leaves.begin(), leaves.end(), 0);
    std::ranges::stable_sort(leaves, {}, [&](std::size_t word) { return counts[word]; });

    // Merged weights come out in rising order, so two queues replace a heap.
    std::vector<std::uint64_t> merged(words - 1);
    std::vector<Branch> above_word(words), above_node(words - 1);
    std::size_t next_leaf = 0, unmerged = words - 1;
    for (std::size_t node = words - 1; node-- > 0;) {
      for (const std::uint32_t side : {0U, 1U}) {
        if (next_leaf < words && (unmerged == node + 1 || counts[leaves[next_leaf]] <= merged[unmerged - 1])) {
          merged[node] += counts[leaves[next_leaf]];
          above_word[leaves[next_leaf++]] = {node, side};
        } else {
          merged[node] += merged[--unmerged];
          above_node[unmerged] = {node, side};
        }
      }
    }
    for (const Branch last : above_word) {
      branches_.push_back(last);
      while (branches_.back().node() != 0) branches_.push_back(above_node[branches_.back().node()]);
      std::ranges::reverse(std::span(branches_).subspan(starts_.back()));
      starts_.push_back(branches_.size());
    }
  }

  [[nodiscard]] std::size_t nodes() const { return starts_.size() - 2; }
  /// From the root down.
  [[nodiscard]] std::span<const Branch> path(WordId word) const {
    return {branches_.data() + starts_[word], starts_[word + 1] - starts_[word]};
  }

 private:
  std::vector<Branch> branches_;
  std::vector<std::size_t> starts_;
};

}  // namespace slant::embed
