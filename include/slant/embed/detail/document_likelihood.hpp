#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "slant/embed/doc2vec_model.hpp"
#include "slant/simd/doc2vec.hpp"

namespace slant::embed::detail {

/// A text's likelihood as a function of its vector d, with the model frozen: one logistic term for each branch on the
/// way to each word. The context's part of every logit is computed once, and d enters only through its product with
/// each distinct node, the node's score.
///
/// Training's chance events are replaced by their means. A word weighs its chance of surviving the thinning, and the
/// window has the one radius that gives d its mean share of the hidden vector.
class DocumentLikelihood {
 public:
  explicit DocumentLikelihood(const Doc2Vec& model)
      : model_(&model), local_ids_(model.tree().nodes(), absent), scratch_(2, model.dimensions()) {
    const std::size_t window = model.options().window;
    double shares = 0;
    for (std::size_t radius = 1; radius <= window; ++radius) shares += 1 / static_cast<double>(2 * radius + 1);
    reach_ = static_cast<double>(window) / shares / 2;
  }

  void assign(std::span<const WordId> tokens) {
    for (const std::size_t node : nodes_) local_ids_[node] = absent;
    nodes_.clear();
    rows_.clear();
    std::size_t terms = 0;
    places_.clear();
    double length = 0;
    for (const WordId word : tokens) {
      places_.push_back(length + model_->keep_chance(word) / 2.0);
      length += model_->keep_chance(word);
      terms += model_->tree().path(word).size();
    }
    const auto reset = [&](auto& values) {
      values.resize(terms);
      values.resize(round_up(terms, 16));  // The padding has no weight.
    };
    reset(term_nodes_), reset(offsets_), reset(slopes_), reset(weights_), reset(residuals_);
    add_terms(tokens);
    node_residuals_.resize(nodes_.size());
  }

  /// The vectors of the text's distinct nodes, in the order of their scores.
  [[nodiscard]] std::span<const float* const> rows() const { return rows_; }

  /// Moves to these scores, and gives the derivatives along `changes` to them.
  simd::LineDerivatives evaluate(const float* scores, const float* changes) {
    return simd::logistic_residuals(
        {term_nodes_.data(), offsets_.data(), slopes_.data(), weights_.data(), term_nodes_.size()}, scores, changes,
        residuals_.data());
  }

  /// Adds the direction in which an epoch of training would move d from the scores last evaluated.
  void add_gradient(float* sum) {
    std::ranges::fill(node_residuals_, 0.0F);
    for (std::size_t i = 0; i < term_nodes_.size(); ++i) node_residuals_[term_nodes_[i]] += residuals_[i];
    simd::add_rows(node_residuals_.data(), rows_, scratch_.width(), sum);
  }

 private:
  static constexpr std::int32_t absent = -1;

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
      for (; end < tokens.size() && places_[end] <= places_[centre] + reach_; ++end) count_in(tokens[end], 1);
      for (; places_[begin] < places_[centre] - reach_; ++begin) count_in(tokens[begin], -1);
      const WordId word = tokens[centre];
      const float weight = model_->keep_chance(word), share = 1 / static_cast<float>(mass - weight + 1);
      simd::combine(share, sum, -share * weight, words[word], width, context);

      const std::span<const Branch> path = model_->tree().path(word);
      path_rows_.resize(path.size());
      for (std::size_t i = 0; i < path.size(); ++i) path_rows_[i] = model_->nodes()[path[i].node()];
      simd::dot_rows(context, path_rows_, width, &offsets_[term]);
      for (const Branch branch : path) {
        const float sign = 2 * static_cast<float>(branch.side()) - 1;
        term_nodes_[term] = local_id(branch.node());
        offsets_[term] *= sign;
        slopes_[term] = sign * share;
        weights_[term++] = sign * weight;
      }
    }
  }

  std::int32_t local_id(std::size_t node) {
    if (local_ids_[node] == absent) {
      nodes_.push_back(node);
      rows_.push_back(model_->nodes()[node]);
      local_ids_[node] = static_cast<std::int32_t>(nodes_.size() - 1);
    }
    return local_ids_[node];
  }

  const Doc2Vec* model_;
  double reach_;                ///< From a word's place to the window's edge.
  std::vector<double> places_;  ///< Of each word's middle, when a word is as long as it weighs.
  std::vector<std::int32_t> local_ids_;
  std::vector<std::size_t> nodes_;
  std::vector<const float*> rows_, path_rows_;
  std::vector<float> node_residuals_;
  AlignedVector<std::int32_t> term_nodes_;
  AlignedVector<float> offsets_, slopes_, weights_, residuals_;
  VectorTable scratch_;
};

}  // namespace slant::embed::detail
