#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "slant/core/error.hpp"
#include "slant/core/random.hpp"
#include "slant/matrix/sparse.hpp"

namespace slant::quotes {

struct HoldOutOptions {
  double share = 0.1;  ///< Of all cells, edges or not.
  std::size_t max_cells = 500'000;
};

struct HiddenCells {
  std::vector<matrix::Cell> cells;
  std::vector<std::uint8_t> cited;
};

struct HoldOut {
  matrix::SparsePattern training;  ///< The edges that are not hidden. A method may see nothing else of the graph.
  matrix::SparsePattern hidden;
  HiddenCells tuning;
  HiddenCells test;
};

/// Hides cells chosen uniformly, half to tune on and half to test on. The choice depends on the graph's shape alone.
[[nodiscard]] inline HoldOut hold_out(const matrix::SparsePattern& cites, const HoldOutOptions& options,
                                      Random random) {
  require(options.share > 0 && options.share <= 0.5, "the held-out share must be above 0 and at most 0.5");
  const std::size_t all = cites.rows() * cites.cols();
  const std::size_t count =
      std::min(options.max_cells, static_cast<std::size_t>(options.share * static_cast<double>(all)));
  std::vector<std::size_t> numbers;
  while (numbers.size() < count) {
    const auto kept = static_cast<std::ptrdiff_t>(numbers.size());
    while (numbers.size() < count) numbers.push_back(random.below(all));
    std::sort(numbers.begin() + kept, numbers.end());
    std::ranges::inplace_merge(numbers, numbers.begin() + kept);
    numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
  }

  HoldOut split;
  std::vector<matrix::Cell> cells;
  for (const std::size_t number : numbers) {
    const bool tunes = random.below(count - cells.size()) < count / 2 - split.tuning.cells.size();
    cells.push_back(
        {static_cast<matrix::Index>(number / cites.cols()), static_cast<matrix::Index>(number % cites.cols())});
    HiddenCells& half = tunes ? split.tuning : split.test;
    half.cells.push_back(cells.back());
    half.cited.push_back(cites.contains(cells.back()) ? 1 : 0);
  }
  split.hidden = {cites.rows(), cites.cols(), cells};
  cells.clear();
  cites.for_each([&](matrix::Cell cell, std::size_t /*at*/) {
    if (!split.hidden.contains(cell)) cells.push_back(cell);
  });
  split.training = {cites.rows(), cites.cols(), cells};
  return split;
}

}  // namespace slant::quotes
