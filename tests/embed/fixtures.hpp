#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "slant/embed/doc2vec.hpp"

namespace slant::embed::test {

using Tokens = std::vector<WordId>;
using Exact = std::vector<double>;

struct Texts {
  Tokens tokens;
  std::vector<std::size_t> ends;

  void add(const Tokens& text) {
    tokens.insert(tokens.end(), text.begin(), text.end());
    ends.push_back(tokens.size());
  }
  [[nodiscard]] Corpus corpus() const { return {tokens, ends}; }
  /// Word i is spelled "wi".
  [[nodiscard]] Vocabulary vocabulary(std::size_t size) const {
    Vocabulary words;
    for (std::size_t i = 0; i < size; ++i) words.add(message("w", i));
    for (const WordId word : tokens) words.add(message("w", word));
    return words;
  }
};

inline constexpr std::size_t topics = 4, topic_words = 100, all_words = (topics + 1) * topic_words;

/// A third of the words are common to all topics, and come after the topics' own.
inline Tokens topic_text(std::size_t topic, std::size_t length, Random& random) {
  Tokens text(length);
  for (WordId& word : text)
    word = static_cast<WordId>((random.below(3) == 0 ? topics : topic) * topic_words + random.below(topic_words));
  return text;
}

/// Text i has the topic i % topics.
inline const Texts& topic_texts() {
  static const Texts texts = [] {
    Texts result;
    Random random(1);
    for (std::size_t i = 0; i < 200; ++i) result.add(topic_text(i % topics, 150, random));
    return result;
  }();
  return texts;
}

inline TrainedDoc2Vec train_topics(std::size_t threads, const Doc2VecOptions& options = {}) {
  return train_doc2vec(Cpu(threads), options, topic_texts().vocabulary(all_words), topic_texts().corpus());
}

inline const TrainedDoc2Vec& topic_model() {
  static const TrainedDoc2Vec trained = train_topics(1);
  return trained;
}

inline std::vector<float> inferred(const Doc2Vec& model, std::span<const WordId> text,
                                   const InferenceOptions& options = {}) {
  std::vector<float> vector(model.dimensions(), NAN);
  Doc2VecInferrer(model, options).infer(text, vector);
  return vector;
}

inline double dot(const auto& x, const auto& y) {
  double sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) sum += double{x[i]} * y[i];
  return sum;
}

inline double cosine(const auto& x, const auto& y) { return dot(x, y) / std::sqrt(dot(x, x) * dot(y, y)); }

inline void add_scaled(Exact& sum, double factor, const auto& values) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += factor * values[i];
}

inline double relative_error(const auto& found, const Exact& expected) {
  Exact difference = expected;
  add_scaled(difference, -1, found);
  return std::sqrt(dot(difference, difference) / dot(expected, expected));
}

inline double branch_residual(Branch branch, double logit) { return branch.side() - 1 / (1 + std::exp(-logit)); }

inline VectorTable random_table(std::size_t rows, std::size_t dimensions, double length, Random& random) {
  VectorTable table(rows, dimensions);
  for (std::size_t i = 0; i < rows; ++i)
    for (std::size_t j = 0; j < dimensions; ++j)
      table[i][j] = static_cast<float>(random.normal() * length / std::sqrt(dimensions));
  return table;
}

/// Counts that halve and then level off, so that paths run from 1 branch to more than 20.
inline Vocabulary skewed_vocabulary(std::size_t size) {
  Vocabulary words;
  for (std::size_t i = 0; i < size; ++i) words.add(message("w", i), i < 22 ? std::size_t{1} << (28 - i) : 1);
  return words;
}

}  // namespace slant::embed::test
