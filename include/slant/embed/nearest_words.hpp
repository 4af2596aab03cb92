#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "slant/embed/corpus.hpp"
#include "slant/embed/vector_table.hpp"
#include "slant/simd/row_groups.hpp"

namespace slant::embed {

struct SimilarWord {
  WordId word;
  float similarity;  ///< The cosine; 0 with a zero vector.
};

/// The `count` words nearest to the mean direction of a phrase's words, best first, without the phrase's own.
[[nodiscard]] inline std::vector<SimilarWord> nearest_words(const VectorTable& words, std::span<const WordId> phrase,
                                                            std::size_t count) {
  require(!phrase.empty(), "the phrase has no words");
  detail::require_known(phrase, words.rows());
  const std::size_t width = words.width();
  const auto inverse_length = [&](const float* vector) {
    const float square = simd::dot_padded(vector, vector, width);
    return square > 0 ? 1 / std::sqrt(square) : 0;
  };
  AlignedVector<float> query(width);
  std::vector<bool> in_phrase(words.rows());
  for (const WordId word : phrase) {
    simd::combine(1, query.data(), inverse_length(words[word]), words[word], width, query.data());
    in_phrase[word] = true;
  }
  const float scale = inverse_length(query.data());
  std::vector<SimilarWord> found;
  for (WordId word = 0; word < words.rows(); ++word)
    if (!in_phrase[word])
      found.push_back({word, simd::dot_padded(query.data(), words[word], width) * scale * inverse_length(words[word])});
  const auto last = found.begin() + static_cast<std::ptrdiff_t>(std::min(count, found.size()));
  std::ranges::partial_sort(found, last, [](const SimilarWord& a, const SimilarWord& b) {
    return a.similarity != b.similarity ? a.similarity > b.similarity : a.word < b.word;
  });
  return {found.begin(), last};
}

}  // namespace slant::embed
