#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "slant/embed/doc2vec_model.hpp"
#include "slant/simd/doc2vec.hpp"

namespace slant::embed::detail {

/// From a word's place to the edge of the one window that gives a document its mean share of the hidden vector.
[[nodiscard]] inline double window_reach(std::size_t window) {
  double shares = 0;
  for (std::size_t radius = 1; radius <= window; ++radius) shares += 1 / static_cast<double>(2 * radius + 1);
  return static_cast<double>(window) / shares / 2;
}

/// A text's likelihood as a function of its vector d, with the model frozen: one logistic term for each branch on the
/// way to each word. The context's part of every logit is computed once, and d enters only through its product with
/// each distinct node.
///
/// Training's chance events are replaced by their means. A word weighs its chance of surviving the thinning, and the
/// window has a fixed reach.
class DocumentLikelihood {
 public:
  explicit DocumentLikelihood(const Doc2Vec& model)
      : model_(&model),
        reach_(window_reach(model.options().window)),
        local_ids_(model.tree().nodes()),
        used_(divide_up(local_ids_.size(), 64)),
        scratch_(2, model.dimensions()) {}

  /// Starts on a text, at d = 0.
  void assign(std::span<const WordId> tokens) {
    std::size_t terms = 0;
    double length = 0;
    places_.clear();
    for (const WordId word : tokens) {
      places_.push_back(length + model_->keep_chance(word) / 2.0);
      length += model_->keep_chance(word);
      terms += model_->tree().path(word).size();
    }
    term_nodes_.resize(terms);
    for (AlignedVector<float>* values : {&logits_, &residuals_, &changes_, &slopes_, &weights_})
      values->assign(round_up(terms, 16), 0.0F);
    add_terms(tokens);
    number_nodes();
    step(0);
  }

  /// Chooses the line on which d moves.
  void aim(const float* direction) {
    simd::dot_rows(direction, rows_, scratch_.width(), by_node_.data());
    for (std::size_t i = 0; i < term_nodes_.size(); ++i) changes_[i] = by_node_[term_nodes_[i]];
  }

  /// Moves d by a multiple of the direction, and gives the derivatives there.
  simd::LineDerivatives step(double size) {
    return simd::step_logistic_terms(
        {logits_.data(), residuals_.data(), changes_.data(), slopes_.data(), weights_.data(), logits_.size()},
        static_cast<float>(size));
  }

  /// Adds what an epoch of training at a rate of 1 would add to d, if d stood still meanwhile.
  void add_gradient(float* sum) {
    std::ranges::fill(by_node_, 0.0F);
    for (std::size_t i = 0; i < term_nodes_.size(); ++i) by_node_[term_nodes_[i]] += residuals_[i];
    simd::add_rows(by_node_.data(), rows_, scratch_.width(), sum);
  }

  [[nodiscard]] double dot(const float* x, const float* y) const { return simd::dot_padded(x, y, scratch_.width()); }
  void combine(float a, const float* x, float b, const float* y, float* sum) const {
    simd::combine(a, x, b, y, scratch_.width(), sum);
  }

 private:
  void add_terms(std::span<const WordId> tokens) {
    const VectorTable& words = model_->words();
    const std::size_t width = words.width();
    float* const sum = scratch_[0];
    float* const context = scratch_[1];
    std::fill_n(sum, width, 0.0F);
    double mass = 0;
    const auto count_in = [&](WordId word, float sign) {
      simd::combine(1, sum, sign * model_->keep_chance(word), words[word], width, sum);
      mass += sign * model_->keep_chance(word);
    };
    std::size_t begin = 0, end = 0, term = 0;
    for (std::size_t centre = 0; centre < tokens.size(); ++centre) {
      for (; end < tokens.size() && places_[end] <= places_[centre] + reach_; ++end) {
        if (end + 4 < tokens.size()) prefetch(words[tokens[end + 4]], width * sizeof(float));
        count_in(tokens[end], 1);
      }
      for (; places_[begin] < places_[centre] - reach_; ++begin) count_in(tokens[begin], -1);
      const WordId word = tokens[centre];
      const float weight = model_->keep_chance(word), share = 1 / static_cast<float>(mass - weight + 1);
      simd::combine(share, sum, -share * weight, words[word], width, context);

      const std::span<const Branch> path = model_->tree().path(word);
      path_rows_.resize(path.size());
      for (std::size_t i = 0; i < path.size(); ++i) path_rows_[i] = model_->nodes()[path[i].node()];
      simd::dot_rows(context, path_rows_, width, &logits_[term]);
      for (const Branch branch : path) {
        const float sign = 2 * static_cast<float>(branch.side()) - 1;
        term_nodes_[term] = static_cast<std::uint32_t>(branch.node());
        logits_[term] *= sign;
        slopes_[term] = sign * share;
        weights_[term++] = sign * weight;
      }
    }
  }

  /// Lists the text's distinct nodes in memory order, and makes the terms point into that list.
  void number_nodes() {
    for (const std::uint32_t node : term_nodes_) used_[node / 64] |= std::uint64_t{1} << (node % 64);
    rows_.clear();
    for (std::size_t block = 0; block < used_.size(); ++block) {
      for (std::uint64_t bits = std::exchange(used_[block], 0); bits != 0; bits &= bits - 1) {
        const std::size_t node = block * 64 + static_cast<std::size_t>(std::countr_zero(bits));
        local_ids_[node] = static_cast<std::uint32_t>(rows_.size());
        rows_.push_back(model_->nodes()[node]);
      }
    }
    for (std::uint32_t& node : term_nodes_) node = local_ids_[node];
    by_node_.resize(rows_.size());
  }

  const Doc2Vec* model_;
  double reach_;
  std::vector<double> places_;  ///< Of each word's middle, when a word is as long as it weighs.
  std::vector<std::uint32_t> local_ids_, term_nodes_;
  std::vector<std::uint64_t> used_;  ///< A bit for each node.
  std::vector<const float*> rows_, path_rows_;
  std::vector<float> by_node_;
  AlignedVector<float> logits_, residuals_, changes_, slopes_, weights_;
  VectorTable scratch_;
};

}  // namespace slant::embed::detail
