#pragma once

// Which outlet cites which quote: matrix completion against two baselines (QUOTUS 4.1, Table 5).

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "slant/core/cpu.hpp"
#include "slant/core/progress.hpp"
#include "slant/core/random.hpp"
#include "slant/matrix/completion_work.hpp"
#include "slant/matrix/truncated_svd.hpp"
#include "slant/quotes/hold_out.hpp"
#include "slant/quotes/weighting.hpp"
#include "slant/stats/bootstrap.hpp"
#include "slant/stats/ranking.hpp"

namespace slant::quotes {

struct PredictionOptions {
  std::size_t max_rank = 16;
  double lambda_ratio = 0.85;  ///< Between steps of the path, which starts below the top singular value.
  std::size_t max_lambdas = 20;
  std::size_t patience = 4;  ///< The path ends after this many steps without a better MCC.
  std::size_t replicates = 2000;
  double level = 0.99;
};

struct Estimate {
  double value = 0;
  stats::Interval interval{};
};

/// One method on the test cells.
struct MethodScores {
  double cutoff = 0;  ///< Infinite when no cutoff beat chance on the tuning cells.
  stats::BinaryCounts counts{};
  Estimate precision{}, recall{}, f1{}, mcc{};
};

struct LambdaStep {
  double lambda = 0;
  std::size_t rank = 0;
  double tuning_mcc = 0;
  bool converged = true;
  bool rank_capped = false;
};

struct Prediction {
  MethodScores popularity, propensity, completion;
  Estimate gain;  ///< Completion's MCC less the better baseline's.
  LambdaStep chosen;
  std::vector<LambdaStep> path;

  [[nodiscard]] bool beats_baselines() const { return gain.interval.low > 0; }
  [[nodiscard]] std::array<std::pair<std::string_view, const MethodScores*>, 3> methods() const {
    return {{{"popularity", &popularity}, {"propensity", &propensity}, {"completion", &completion}}};
  }
};

namespace detail {

/// A method's cutoff from the tuning cells, and its scores on the test cells.
struct TunedMethod {
  stats::Cutoff cutoff;
  std::vector<double> test_scores;
};

template <class Score>
std::vector<double> scores_of(const HiddenCells& hidden, const Score& score) {
  std::vector<double> scores(hidden.cells.size());
  std::ranges::transform(hidden.cells, scores.begin(), score);
  return scores;
}

inline TunedMethod tune_baseline(const HoldOut& split, bool with_propensity) {
  const std::vector<std::size_t> citers = split.training.column_sizes(), hidden = split.hidden.column_sizes();
  const auto score = [&](matrix::Cell cell) {
    const double popularity = stats::detail::share(citers[cell.col], split.hidden.rows() - hidden[cell.col]);
    const double propensity = stats::detail::share(split.training.row(cell.row).size(),
                                                   split.hidden.cols() - split.hidden.row(cell.row).size());
    return with_propensity ? popularity + propensity : popularity;
  };
  return {stats::best_cutoff(scores_of(split.tuning, score), split.tuning.cited), scores_of(split.test, score)};
}

inline TunedMethod tune_completion(const Cpu& cpu, const matrix::CompletionWork& device, const HoldOut& split,
                                   const PredictionOptions& options, std::uint64_t seed,
                                   const ProgressCallback& progress, Prediction& result) {
  matrix::SparseMatrix<float> known = weighted<float>(split.training);
  double lambda = matrix::truncated_svd(cpu, known, {.tolerance = 1e-3, .seed = seed}).factors.values.at(0);
  const matrix::CompletionWork::Solve solve =
      device.start(matrix::IncompleteMatrix<float>::few_hidden(std::move(known), split.hidden),
                   {.max_rank = options.max_rank, .seed = seed});
  const auto scores = [](const HiddenCells& hidden, const matrix::Completion<float>& fit) {
    return scores_of(hidden, [&](matrix::Cell cell) {
      return fit.estimate(cell.row, cell.col).value_or(std::numeric_limits<float>::lowest());
    });
  };
  TunedMethod best;
  for (std::size_t step = 0, best_step = 0; step < options.max_lambdas && step <= best_step + options.patience;
       ++step) {
    report(progress, {"Completing the matrix", step, options.max_lambdas});
    lambda *= options.lambda_ratio;
    const matrix::Completion<float> fit = solve(lambda);
    const stats::Cutoff cutoff = stats::best_cutoff(scores(split.tuning, fit), split.tuning.cited);
    result.path.push_back({lambda, fit.factors.rank(), cutoff.counts.mcc(), fit.converged, fit.rank_capped});
    if (step > 0 && cutoff.counts.mcc() <= result.chosen.tuning_mcc) continue;
    best = {cutoff, scores(split.test, fit)};
    result.chosen = result.path.back();
    best_step = step;
  }
  report(progress, {"Completing the matrix", options.max_lambdas, options.max_lambdas});
  return best;
}

/// Test cells are tallied by outcome: bit m is method m's answer, and the next bit the truth. Resampling the
/// tally resamples the same cells for every method.
inline constexpr std::size_t method_count = 3, truth_bit = 1U << method_count;

inline stats::BinaryCounts counts_of(std::span<const std::size_t> tally, std::size_t method) {
  stats::BinaryCounts counts;
  for (std::size_t answers = 0; answers < truth_bit; ++answers) {
    const bool yes = ((answers >> method) & 1U) != 0;
    (yes ? counts.true_positives : counts.false_negatives) += tally[answers | truth_bit];
    (yes ? counts.false_positives : counts.true_negatives) += tally[answers];
  }
  return counts;
}

inline void score_methods(const std::array<TunedMethod, method_count>& methods, const HiddenCells& test,
                          const PredictionOptions& options, Random random, Prediction& result) {
  using Tally = std::vector<std::size_t>;
  Tally tally(2 * truth_bit);
  for (std::size_t at = 0; at < test.cells.size(); ++at) {
    std::size_t outcome = test.cited[at] * truth_bit;
    for (std::size_t m = 0; m < method_count; ++m)
      if (methods[m].test_scores[at] >= methods[m].cutoff.score) outcome |= std::size_t{1} << m;
    ++tally[outcome];
  }
  std::vector<Tally> resamples(options.replicates);
  for (Tally& resample : resamples) resample = stats::resample_counts(tally, random);
  const auto estimate = [&](const auto& statistic) {
    std::vector<double> replicates(resamples.size());
    std::ranges::transform(resamples, replicates.begin(), statistic);
    return Estimate{statistic(tally), stats::percentile_interval(std::move(replicates), options.level)};
  };
  const auto scores = [&](std::size_t m) {
    using Counts = stats::BinaryCounts;
    const auto measure = [&](double (Counts::*formula)() const) {
      return estimate([&](const Tally& cells) { return (counts_of(cells, m).*formula)(); });
    };
    return MethodScores{methods[m].cutoff.score,  counts_of(tally, m),  measure(&Counts::precision),
                        measure(&Counts::recall), measure(&Counts::f1), measure(&Counts::mcc)};
  };
  result.popularity = scores(0);
  result.propensity = scores(1);
  result.completion = scores(2);
  result.gain = estimate([](const Tally& cells) {
    return counts_of(cells, 2).mcc() - std::max(counts_of(cells, 0).mcc(), counts_of(cells, 1).mcc());
  });
}

}  // namespace detail

/// Tunes lambda and each cutoff for MCC on the tuning cells, and scores on the test cells. Empty when there is no
/// training edge, or a half lacks either cited or uncited cells. `device` completes the matrix.
[[nodiscard]] inline std::optional<Prediction> evaluate_prediction(const Cpu& cpu, const matrix::CompletionWork& device,
                                                                   const HoldOut& split,
                                                                   const PredictionOptions& options, Random random,
                                                                   const ProgressCallback& progress = {}) {
  require(options.lambda_ratio > 0 && options.lambda_ratio < 1 && options.max_lambdas > 0,
          "the lambda path needs a step, and a ratio between 0 and 1");
  const auto is_mixed = [](const HiddenCells& half) {
    return std::ranges::adjacent_find(half.cited, std::not_equal_to{}) != half.cited.end();
  };
  if (split.training.size() == 0 || !is_mixed(split.tuning) || !is_mixed(split.test)) return std::nullopt;
  Prediction result;
  const std::array methods{detail::tune_baseline(split, false), detail::tune_baseline(split, true),
                           detail::tune_completion(cpu, device, split, options, random.bits(), progress, result)};
  detail::score_methods(methods, split.test, options, random, result);
  return result;
}

/// The same, all on the CPU.
[[nodiscard]] inline std::optional<Prediction> evaluate_prediction(const Cpu& cpu, const HoldOut& split,
                                                                   const PredictionOptions& options, Random random,
                                                                   const ProgressCallback& progress = {}) {
  return evaluate_prediction(cpu, matrix::CompletionOn(cpu), split, options, random, progress);
}

}  // namespace slant::quotes
