#pragma once

// Example pictures for a concept or attribute predictor: copies merged, held-out pictures barred, and a split.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "slant/images/duplicates.hpp"
#include "slant/search/exact.hpp"

namespace slant::images {

/// Pictures as `find_duplicates` takes them.
struct ComparablePictures {
  MatrixView<const float> features;
  Source<std::uint8_t> thumbnails;
};

/// Flags each of `examples` that is a near-duplicate of a picture of `others` whose row is flagged in `barred`.
[[nodiscard]] inline std::vector<std::uint8_t> find_copies(const Cpu& cpu, const ComparablePictures& examples,
                                                           const ComparablePictures& others,
                                                           std::span<const std::uint8_t> barred,
                                                           const DuplicateOptions& options = {}) {
  const search::NeighborTable nearest =
      search::exact_search(cpu, others.features, examples.features, options.misses, search::Cosine{},
                           [&](std::size_t row) { return barred[row] != 0; });
  std::vector<std::uint8_t> copies(examples.features.rows());
  cpu.for_each(copies.size(), [&](std::size_t example, std::size_t /*worker*/) {
    std::vector<std::uint8_t> first(thumbnail_bytes), second(thumbnail_bytes);
    examples.thumbnails(example, first);
    copies[example] = std::ranges::any_of(nearest[example], [&](const search::Neighbor& neighbor) {
      if (1 - neighbor.distance < options.least_cosine) return false;
      others.thumbnails(neighbor.id, second);
      return pixel_match(first, second) >= options.threshold;
    });
  });
  return copies;
}

/// How several ratings of one picture make its scores.
enum class Merging : std::uint8_t {
  mean,    ///< As for raters.
  highest  ///< As for a picture that is an example of two concepts.
};

struct RatedExamples {
  Matrix<float> scores;  ///< A row for each picture. A score that was not given is the mean of those trained on.
  Matrix<float> counts;  ///< Of the ratings behind each score.
  std::vector<std::size_t> training{}, validation{};
};

/// Gives picture `pictures[i]`, of `count`, the rating `ratings(i)`, in which NaN is a blank. Of the pictures with a
/// rating, every fifth is kept to validate on, evenly across their highest scores.
[[nodiscard]] inline RatedExamples rate_examples(MatrixView<const float> ratings,
                                                 std::span<const std::optional<std::size_t>> pictures,
                                                 std::size_t count, Merging merging, std::uint64_t seed = 0) {
  RatedExamples result{Matrix<float>(count, ratings.cols()), Matrix<float>(count, ratings.cols())};
  for (std::size_t i = 0; i < ratings.rows(); ++i) {
    const std::optional<std::size_t> row = pictures[i];
    for (std::size_t j = 0; row && j < ratings.cols(); ++j) {
      if (std::isnan(ratings(i, j))) continue;
      float& score = result.scores(*row, j);
      const float seen = ++result.counts(*row, j);
      score = merging == Merging::mean ? score + (ratings(i, j) - score) / seen : std::max(score, ratings(i, j));
    }
  }
  std::vector<std::size_t> rated = all_rows(count);
  std::erase_if(rated, [&](std::size_t row) { return std::ranges::max(result.counts.row(row)) == 0; });
  Random(seed).stream("examples").shuffle(rated);
  std::ranges::stable_sort(rated, {}, [&](std::size_t row) {
    return std::ranges::max_element(result.scores.row(row)) - result.scores.row(row).begin();
  });
  for (std::size_t i = 0; i < rated.size(); ++i) (i % 5 == 2 ? result.validation : result.training).push_back(rated[i]);

  for (std::size_t j = 0; j < ratings.cols(); ++j) {
    double mean = 0, given = 0;
    for (const std::size_t row : result.training)
      if (result.counts(row, j) > 0) mean += (result.scores(row, j) - mean) / ++given;
    for (const std::size_t row : rated)
      if (result.counts(row, j) == 0) result.scores(row, j) = static_cast<float>(mean);
  }
  return result;
}

}  // namespace slant::images
