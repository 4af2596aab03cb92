#pragma once

// Bootstrap intervals on the outlets' positions: draw speeches with replacement, fit again, and align the axes.

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "slant/core/aligned.hpp"
#include "slant/core/cpu.hpp"
#include "slant/core/matrix.hpp"
#include "slant/core/progress.hpp"
#include "slant/core/random.hpp"
#include "slant/matrix/procrustes.hpp"
#include "slant/quotes/co_citation.hpp"
#include "slant/stats/bootstrap.hpp"

namespace slant::quotes {

struct IntervalOptions {
  std::size_t replicates = 192;  ///< 0 gives no intervals.
  double level = 0.95;
};

/// One for each outlet; empty for an outlet that is missing from half the replicates.
using Intervals = std::vector<std::optional<stats::Interval>>;

namespace detail {

/// An eigenvector has length 1, so whatever noise adds to a replicate is taken from its true part. Without this the
/// intervals would lie nearer zero than the estimates, and be too narrow.
inline Matrix<double> undo_shrinkage(const Matrix<double>& vectors, Matrix<double> replicate) {
  constexpr double least_cosine = 0.25;
  for (std::size_t axis = 0; axis < vectors.cols(); ++axis) {
    double cosine = 0;
    for (std::size_t i = 0; i < vectors.rows(); ++i) cosine += vectors(i, axis) * replicate(i, axis);
    for (std::size_t i = 0; i < vectors.rows(); ++i)
      replicate(i, axis) = std::clamp(replicate(i, axis) / std::max(cosine, least_cosine), -1.0, 1.0);
  }
  return replicate;
}

}  // namespace detail

/// Intervals for each of the `vectors`, which are the leading eigenvectors of `gram` in its columns.
/// `scales(norms)` gives the factor for each outlet that turns its entry into its position.
template <class Scale>
[[nodiscard]] std::vector<Intervals> position_intervals(const Cpu& cpu, const CoCitation& gram,
                                                        const Matrix<double>& vectors, const Scale& scales,
                                                        const IntervalOptions& options, Random random,
                                                        std::string_view stage, const ProgressCallback& progress) {
  constexpr std::size_t batch_size = 32;
  const std::size_t outlets = vectors.rows(), axes = vectors.cols();
  std::vector<double> start(outlets);
  for (std::size_t at = 0; at < outlets * axes; ++at) start[at / axes] += vectors.values()[at];

  std::vector<std::vector<double>> replicates(outlets * axes);
  std::mutex mutex;
  std::size_t done = 0;
  cpu.for_each(divide_up(options.replicates, batch_size), [&](std::size_t batch, std::size_t /*worker*/) {
    UnitWeights weights(gram.units(), std::min(batch_size, options.replicates - batch * batch_size));
    Random draws = random.stream(batch);
    for (std::size_t version = 0; version < weights.versions(); ++version)
      for (std::size_t draw = 0; draw < gram.units(); ++draw) weights.add(draws.below(gram.units()), version);
    const std::vector<GramFit> fits =
        gram.fit(weights, start, {.count = axes, .tolerance = 3e-3, .max_steps = 48 + 8 * axes});
    const std::scoped_lock lock(mutex);
    for (const GramFit& fit : fits) {
      const Matrix<double> aligned = detail::undo_shrinkage(vectors, matrix::aligned_to(vectors, fit.pairs.vectors));
      const std::vector<double> scale = scales(fit.norms);
      for (std::size_t at = 0; at < outlets * axes; ++at)
        if (fit.norms[at / axes] > 0) replicates[at].push_back(aligned.values()[at] * scale[at / axes]);
    }
    report(progress, {stage, done += fits.size(), options.replicates});
  });

  std::vector<Intervals> result(axes, Intervals(outlets));
  for (std::size_t at = 0; at < outlets * axes; ++at)
    if (2 * replicates[at].size() > options.replicates)
      result[at % axes][at / axes] = stats::percentile_interval(std::move(replicates[at]), options.level);
  return result;
}

}  // namespace slant::quotes
