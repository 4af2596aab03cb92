#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "slant/core/random.hpp"
#include "slant/matrix/sparse.hpp"

namespace slant::matrix {

/// A random walk over the bipartite graphs that have a given graph's degrees, uniform in the long run. It makes
/// global Curveball trades (Carstens, Berger and Strona): the rows are paired at random, and each pair deals out
/// afresh the columns that only one of the two has. Use one object a thread.
class Rewiring {
 public:
  Rewiring(const SparsePattern& graph, Random random)
      : starts_(graph.starts().begin(), graph.starts().end()),
        columns_(graph.columns().begin(), graph.columns().end()),
        order_(graph.rows()),
        owners_(graph.cols()),
        pool_(graph.cols() + 1),
        random_(random) {
    std::iota(order_.begin(), order_.end(), Index{0});
  }

  /// A round gives every row one trade.
  void mix(std::size_t rounds) {
    for (; rounds > 0; --rounds) {
      random_.shuffle(order_);
      for (std::size_t i = 1; i < order_.size(); i += 2) trade(line(order_[i - 1]), line(order_[i]));
    }
  }

  [[nodiscard]] std::size_t rows() const { return order_.size(); }
  /// A row's present columns, in no order.
  [[nodiscard]] std::span<const Index> row(std::size_t i) const {
    return {columns_.data() + starts_[i], starts_[i + 1] - starts_[i]};
  }

  [[nodiscard]] SparsePattern graph() const {
    std::vector<Cell> cells;
    cells.reserve(columns_.size());
    for (Index i = 0; i < rows(); ++i)
      for (const Index col : row(i)) cells.push_back({i, col});
    return {rows(), owners_.size(), cells};
  }

 private:
  std::span<Index> line(std::size_t i) { return {columns_.data() + starts_[i], row(i).size()}; }

  void trade(std::span<Index> small, std::span<Index> large) {
    if (small.size() > large.size()) std::swap(small, large);
    for (const Index col : small) owners_[col] = 1;
    for (const Index col : large) ++owners_[col];
    std::size_t pooled = 0, shared = 0;
    for (const std::span<Index> side : {small, large}) {
      shared = 0;
      for (const Index col : side) {  // Without branches, which would be coin tosses.
        const std::size_t is_shared = owners_[col] - 1U;
        side[shared] = pool_[pooled] = col;
        shared += is_shared;
        pooled += 1 - is_shared;
      }
    }
    for (std::size_t i = 0; i < shared; ++i) owners_[small[i]] = 0;
    for (std::size_t i = 0; i < pooled; ++i) owners_[pool_[i]] = 0;
    for (Index& col : small.subspan(shared)) {
      Index& drawn = pool_[random_.below(pooled)];
      col = std::exchange(drawn, pool_[--pooled]);
    }
    std::copy_n(pool_.begin(), pooled, large.subspan(shared).begin());
  }

  std::vector<std::size_t> starts_;
  std::vector<Index> columns_;
  std::vector<Index> order_;
  std::vector<std::uint16_t> owners_;  ///< How many of the trading pair have each column; zero between trades.
  std::vector<Index> pool_;
  Random random_;
};

}  // namespace slant::matrix
