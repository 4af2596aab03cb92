#pragma once

// The paper's latent space: the singular vectors of the weighted matrix (QUOTUS 4.2).

#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "slant/core/cpu.hpp"
#include "slant/core/error.hpp"
#include "slant/core/progress.hpp"
#include "slant/core/random.hpp"
#include "slant/matrix/truncated_svd.hpp"
#include "slant/quotes/axis.hpp"
#include "slant/quotes/co_citation.hpp"
#include "slant/quotes/graph.hpp"
#include "slant/quotes/position_intervals.hpp"
#include "slant/quotes/weighting.hpp"

namespace slant::quotes {

struct Embedding {
  std::vector<double> singular_values;
  std::vector<Axis> axes;  ///< dim1, dim2, ...: outlets are the left singular vector and quotes the right.
  bool converged = true;
};

/// As many of `dimensions` as the matrix's rank allows, with arbitrary signs.
[[nodiscard]] inline Embedding embed(const Cpu& cpu, const QuoteGraph& graph, std::size_t dimensions,
                                     const IntervalOptions& intervals, Random random,
                                     const ProgressCallback& progress = {}) {
  require(dimensions > 0 && graph.cites.size() > 0, "an embedding needs a dimension and an edge");
  const auto [factors, converged] =
      matrix::truncated_svd(cpu, weighted<double>(graph.cites), {.count = dimensions, .seed = random.bits()});
  // The Gram matrix's diagonal is all ones, so leaving it out changes no eigenvector.
  const Units units(graph);
  std::vector<Intervals> bounds = position_intervals(
      cpu, CoCitation(graph, units), factors.left,
      [](std::span<const double> norms) { return std::vector<double>(norms.size(), 1); }, intervals, random,
      "Resampling the dimensions", progress);
  const auto column = [](const Matrix<double>& factor, std::size_t k) {
    Values values(factor.rows());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = factor(i, k);
    return values;
  };
  Embedding result{factors.values, {}, converged};
  for (std::size_t k = 0; k < factors.rank(); ++k)
    result.axes.push_back(
        {message("dim", k + 1), column(factors.left, k), std::move(bounds[k]), column(factors.right, k)});
  return result;
}

}  // namespace slant::quotes
