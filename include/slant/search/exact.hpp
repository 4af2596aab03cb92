#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "slant/core/cpu.hpp"
#include "slant/core/matrix.hpp"
#include "slant/search/metrics.hpp"
#include "slant/search/neighbors.hpp"

namespace slant::search {
namespace detail {

/// Compares a block of queries with a range of rows, a cache-sized block of rows at a time. One for each thread.
template <class T, class M>
class BlockScanner {
 public:
  static constexpr std::size_t query_block = 96;

  BlockScanner(MatrixView<const T> rows, const M& metric) : rows_(rows), metric_(metric) {}

  template <class Keep>
  void scan(MatrixView<const T> queries, std::size_t begin, std::size_t end, const Keep& keep,
            std::span<Nearest> nearest) {
    constexpr std::size_t block_bytes = 192 << 10;
    const std::size_t dims = rows_.cols(), row_block = round_up(divide_up(block_bytes, dims * sizeof(T)), side);
    prepared_.resize((queries.rows() + std::min(row_block, end - begin)) * dims);
    const MatrixView<T> prepared(prepared_, dims);
    for (std::size_t i = 0; i < queries.rows(); ++i) prepare_row<M>(queries.row(i), prepared.row(i));
    for (std::size_t row = begin; row < end;) {
      ids_.clear();
      for (; row < end && ids_.size() < row_block; ++row) {
        if (!keep(row)) continue;
        prepare_row<M>(rows_.row(row), prepared.row(queries.rows() + ids_.size()));
        ids_.push_back(row);
      }
      compare(prepared.slice(0, queries.rows()), prepared.slice(queries.rows(), ids_.size()), nearest);
    }
  }

 private:
  static constexpr std::size_t side = simd::distance_tile_side;

  void compare(MatrixView<const T> queries, MatrixView<const T> block, std::span<Nearest> nearest) const {
    if constexpr (BuiltIn<M>) {
      std::size_t query = 0;
      for (; query + side <= queries.rows(); query += side) compare_tiles<side>(queries, query, block, nearest);
      for (; query < queries.rows(); ++query) compare_tiles<1>(queries, query, block, nearest);
    } else {
      for (std::size_t query = 0; query < queries.rows(); ++query)
        for (std::size_t i = 0; i < block.rows(); ++i)
          nearest[query].offer({ids_[i], prepared_distance(metric_, queries.row(query), block.row(i))});
    }
  }

  template <std::size_t Rows>
  void compare_tiles(MatrixView<const T> queries, std::size_t first_query, MatrixView<const T> block,
                     std::span<Nearest> nearest) const {
    std::array<const T*, Rows> left;
    for (std::size_t i = 0; i < Rows; ++i) left[i] = queries.row(first_query + i).data();
    for (std::size_t first = 0; first < block.rows(); first += side) {
      const std::size_t count = std::min(side, block.rows() - first);
      std::array<const T*, side> right;
      for (std::size_t j = 0; j < side; ++j) right[j] = block.row(first + std::min(j, count - 1)).data();
      const auto sums = simd::sum_terms_tile<M::term>(left, right, block.cols());
      for (std::size_t i = 0; i < Rows; ++i)
        for (std::size_t j = 0; j < count; ++j)
          nearest[first_query + i].offer({ids_[first + j], M::factor * static_cast<float>(sums[i * side + j])});
    }
  }

  MatrixView<const T> rows_;
  const M& metric_;
  AlignedVector<T> prepared_;
  std::vector<Id> ids_;
};

}  // namespace detail

/// The k nearest rows of each query, by comparing it with every row that `keep` allows. Ids are row numbers, and
/// ties go to the lower one. The result does not depend on the threads. Throws DataError naming an unusable row.
template <class T = float, Metric<T> M = Cosine, Filter Keep = KeepAll>
[[nodiscard]] NeighborTable exact_search(const Cpu& cpu, MatrixView<const std::type_identity_t<T>> rows,
                                         MatrixView<const std::type_identity_t<T>> queries, std::size_t k,
                                         const M& metric = {}, const Keep& keep = {}) {
  using Scanner = detail::BlockScanner<T, M>;
  k = std::min(k, rows.rows());
  NeighborTable table(queries.rows(), k);
  if (k == 0 || queries.rows() == 0) return table;
  require(rows.cols() == queries.cols() && rows.cols() > 0, "the rows have ", rows.cols(),
          " dimensions and the queries have ", queries.cols());
  for (std::size_t i = 0; i < rows.rows(); ++i)
    if (keep(i)) detail::check_row<M>(rows.row(i), "row", i);
  for (std::size_t i = 0; i < queries.rows(); ++i) detail::check_row<M>(queries.row(i), "query", i);

  // With too few queries to occupy the threads, the rows are shared out as well.
  const std::size_t blocks = divide_up(queries.rows(), Scanner::query_block);
  const std::size_t parts = std::min(divide_up(cpu.threads(), blocks), divide_up(rows.rows(), 1024));
  std::vector<Scanner> scanners(cpu.threads(), Scanner(rows, metric));
  std::vector<detail::Nearest> nearest(parts * queries.rows());
  cpu.for_each(blocks * parts, [&](std::size_t task, std::size_t worker) {
    const std::size_t part = task / blocks, first = task % blocks * Scanner::query_block;
    const std::size_t count = std::min(Scanner::query_block, queries.rows() - first);
    const auto found = std::span(nearest).subspan(part * queries.rows() + first, count);
    for (auto& one : found) one.reset(k);
    scanners[worker].scan(queries.slice(first, count), rows.rows() * part / parts, rows.rows() * (part + 1) / parts,
                          keep, found);
  });
  cpu.for_each(queries.rows(), [&](std::size_t query, std::size_t /*worker*/) {
    for (std::size_t part = 1; part < parts; ++part)
      for (const Neighbor& neighbor : nearest[part * queries.rows() + query].sorted()) nearest[query].offer(neighbor);
    table.set(query, nearest[query].sorted());
  });
  return table;
}

}  // namespace slant::search
