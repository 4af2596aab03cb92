#pragma once

// Whether a predictor can learn from some ratings, and how well it did.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "slant/run/image_ratings.hpp"
#include "slant/stats/moments.hpp"
#include "slant/stats/ranking.hpp"

namespace slant::run {

inline void require_learnable(Output& output, const PictureRatings& ratings, const images::RatedExamples& rated) {
  constexpr std::size_t least = 10;
  const std::size_t count = rated.training.size() + rated.validation.size();
  const std::string_view hint = output.skipped() > 0 ? "; skipped.csv tells why others were passed over" : "";
  require<DataError>(count >= least, ratings.source, " has ", count,
                     " usable, distinct pictures, and a predictor needs ", least, hint);
  for (std::size_t j = 0; j < ratings.names.size(); ++j) {
    const auto [low, high] =
        std::ranges::minmax(rated.training, {}, [&](std::size_t row) { return rated.scores(row, j); });
    require<DataError>(rated.scores(low, j) < rated.scores(high, j), ratings.source,
                       ": the usable pictures do not differ in '", ratings.names[j], "', so it cannot be learned",
                       hint);
  }
  output.counts().update({{"examples", count}, {"validation_examples", rated.validation.size()}});
}

/// `predictor.csv`. `predicted` has a row for each validation example.
inline void write_predictor_quality(Output& output, const PictureRatings& ratings, const images::RatedExamples& rated,
                                    const Matrix<float>& predicted) {
  output.write("predictor.csv", [&](std::ostream& stream) {
    io::CsvWriter table(stream, {"name", "rated", "high", "validated", "auc", "correlation"});
    for (std::size_t j = 0; j < predicted.cols(); ++j) {
      std::size_t count = 0, high = 0;
      for (std::size_t row = 0; row < rated.scores.rows(); ++row) {
        if (rated.counts(row, j) == 0) continue;
        ++count;
        high += static_cast<std::size_t>(rated.scores(row, j) > 0.5F);
      }
      std::vector<double> guesses, truths;
      std::vector<bool> is_high;
      for (std::size_t i = 0; i < predicted.rows(); ++i) {
        if (rated.counts(rated.validation[i], j) == 0) continue;
        guesses.push_back(predicted(i, j));
        is_high.push_back(truths.emplace_back(rated.scores(rated.validation[i], j)) > 0.5);
      }
      const bool enough = truths.size() > 1;
      table.row(ratings.names[j], count, high, truths.size(), enough ? stats::auc(guesses, is_high) : std::nullopt,
                enough ? stats::correlation(guesses, truths) : std::nullopt);
    }
  });
}

}  // namespace slant::run
