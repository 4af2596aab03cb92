#pragma once

// The strongest difference between outlets that remains when each speech's edges are compared with rewirings of
// that speech alone. Singular vectors would show instead in which years the outlets were active.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "slant/core/cpu.hpp"
#include "slant/core/progress.hpp"
#include "slant/core/random.hpp"
#include "slant/quotes/axis.hpp"
#include "slant/quotes/co_citation.hpp"
#include "slant/quotes/graph.hpp"
#include "slant/quotes/position_intervals.hpp"
#include "slant/quotes/slant_bias.hpp"
#include "slant/quotes/strata.hpp"
#include "slant/stats/moments.hpp"

namespace slant::quotes {

/// The axis is fitted on half the speeches. On each of the others, outlets that it puts on one side should share
/// more quotes than rewiring gives them. Then the halves swap.
struct SlantTest {
  static constexpr double threshold = 2;
  static constexpr std::size_t min_units = 8;  ///< In each half, that rewiring changes.

  std::optional<double> t{};  ///< The mean of the halves' t across speeches. Empty with too few of them.
  bool by_speech = true;      ///< False when clusters stood in for speeches, which is a weaker test.

  [[nodiscard]] bool supported() const { return t && *t > threshold; }
};

struct SlantAxis {
  /// Outlets are in standard deviations, each weighted by its squared row norm. A quote is at its citers' mean.
  Axis axis;
  SlantTest test;
  bool converged = true;
};

namespace detail {

inline std::vector<double> slant_scales(std::span<const double> norms) {
  const double total = std::sqrt(std::inner_product(norms.begin(), norms.end(), norms.begin(), 0.0));
  std::vector<double> scales(norms.size());
  std::ranges::transform(norms, scales.begin(), [&](double norm) { return norm > 0 ? total / norm : 0; });
  return scales;
}

inline std::vector<double> slant_positions(const GramFit& fit) {
  std::vector<double> positions = slant_scales(fit.norms);
  for (std::size_t i = 0; i < positions.size(); ++i) positions[i] *= fit.pairs.vectors(i, 0);
  return positions;
}

/// Without speech ids, a cluster's month stands in for its speech. The halves stay apart, and so independent.
inline std::vector<Stratum> slant_strata(const QuoteGraph& graph, std::span<const std::size_t> half_of) {
  return stratify(graph.cites, [&](Index cluster) -> std::int64_t {
    if (!graph.speeches.empty()) return graph.speech_of[cluster];
    return 2 * (graph.first_day[cluster].value_or(INT32_MAX) / 30) + static_cast<std::int64_t>(half_of[cluster]);
  });
}

inline std::optional<double> held_out_t(const CoCitation& excess, const GramFit& fit,
                                        std::span<const std::size_t> half_of, std::size_t fitted_half) {
  const std::vector<double> by_unit = excess.along(slant_positions(fit));
  std::vector<double> held_out;
  for (std::size_t unit = 0; unit < by_unit.size(); ++unit)
    if (half_of[unit] != fitted_half && std::abs(by_unit[unit]) > 1e-9) held_out.push_back(by_unit[unit]);
  return held_out.size() < SlantTest::min_units ? std::nullopt : stats::t_statistic(held_out);
}

inline Values mean_of_citers(const matrix::SparsePattern& cites, const Values& outlets) {
  Values means(cites.cols());
  std::vector<double> sums(cites.cols()), counts(cites.cols());
  cites.for_each([&](matrix::Cell cell, std::size_t /*at*/) {
    const std::optional<double> position = outlets[cell.row];
    if (!position) return;
    sums[cell.col] += *position;
    means[cell.col] = sums[cell.col] / ++counts[cell.col];
  });
  return means;
}

}  // namespace detail

/// Fits and tests the axis among the `placed` outlets. Its sign is arbitrary. It has no positions if rewiring
/// changes nothing among them.
[[nodiscard]] inline SlantAxis slant_axis(const Cpu& cpu, const QuoteGraph& graph, const std::vector<bool>& placed,
                                          const RewiringOptions& rewiring, const IntervalOptions& intervals,
                                          Random random, const ProgressCallback& progress = {}) {
  const std::size_t outlets = graph.outlets.size();
  require(outlets > 0 && placed.size() == outlets, outlets, " outlets but ", placed.size(), " flags");
  const Units units(graph);
  std::vector<std::size_t> half_of(units.count);
  for (std::size_t unit = 0; unit < units.count; ++unit) half_of[unit] = unit % 2;
  random.shuffle(half_of);
  const CoCitation excess(cpu, graph, units, detail::slant_strata(graph, half_of), placed, rewiring,
                          random.stream("rewiring"));

  constexpr std::size_t whole = 2;
  UnitWeights weights(units.count, 3);
  for (std::size_t unit = 0; unit < units.count; ++unit)
    for (const std::size_t version : {half_of[unit], whole}) weights.add(unit, version);
  std::vector<double> start(outlets);
  for (std::size_t i = 0; i < outlets; ++i) start[i] = placed[i] ? random.normal() : 0;
  const std::vector<GramFit> fits = excess.fit(weights, start, {.tolerance = 1e-4});

  SlantAxis result{{.name = "slant", .outlets = Values(outlets), .intervals = Intervals(outlets)},
                   {.by_speech = !graph.speeches.empty()}};
  if (fits[whole].pairs.values[0] > 1e-5) {
    result.converged = fits[whole].pairs.converged;
    const std::optional<double> first = detail::held_out_t(excess, fits[0], half_of, 0);
    const std::optional<double> second = detail::held_out_t(excess, fits[1], half_of, 1);
    if (first && second) result.test.t = (*first + *second) / 2;
    const std::vector<double> positions = detail::slant_positions(fits[whole]);
    result.axis.outlets = only({positions.begin(), positions.end()}, [&](std::size_t i) { return placed[i]; });
    result.axis.intervals = position_intervals(cpu, excess, fits[whole].pairs.vectors, detail::slant_scales, intervals,
                                               random.stream("bootstrap"), "Resampling the slant axis", progress)[0];
    detail::allow_for_bias(excess, positions, fits[whole].norms, result.axis.intervals);
  }
  result.axis.quotes = detail::mean_of_citers(graph.cites, result.axis.outlets);
  return result;
}

}  // namespace slant::quotes
