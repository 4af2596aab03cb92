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
namespace detail::inline SLANT_SIMD_TARGET {  // The panels are as wide as the target's vectors.

/// Compares a block of queries with a range of rows, a cache-sized block of rows at a time. One for each thread.
template <class T, class M>
class BlockScanner {
 public:
  static constexpr std::size_t query_block = 128;

  BlockScanner(MatrixView<const T> rows, const M& metric) : rows_(rows), metric_(metric) {}

  template <class Keep>
  void scan(MatrixView<const T> queries, std::size_t begin, std::size_t end, const Keep& keep,
            std::span<Nearest> nearest) {
    constexpr std::size_t block_bytes = 192 << 10;
    const std::size_t dims = rows_.cols(), row_block = round_up(divide_up(block_bytes, dims * sizeof(T)), tile_rows);
    prepared_.resize((queries.rows() + std::min(row_block, end - begin)) * dims);
    const MatrixView<T> prepared(prepared_, dims);
    for (std::size_t i = 0; i < queries.rows(); ++i) prepare_row<M>(queries.row(i), prepared.row(i));
    if constexpr (BuiltIn<M>) pack(prepared.slice(0, queries.rows()));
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
  static constexpr std::size_t tile_rows = simd::distance_tile_rows;

  void pack(MatrixView<const T> queries) {
    constexpr std::size_t width = simd::distance_panel_width<T>;
    panels_.assign(round_up(queries.rows(), width) * queries.cols(), 0);
    for (std::size_t i = 0; i < queries.rows(); ++i)
      for (std::size_t dim = 0; dim < queries.cols(); ++dim)
        panels_[(i / width * queries.cols() + dim) * width + i % width] = queries(i, dim);
  }

  void compare(MatrixView<const T> queries, MatrixView<const T> block, std::span<Nearest> nearest) const {
    if constexpr (BuiltIn<M>) {
      for (std::size_t first = 0; first < queries.rows(); first += simd::distance_panel_width<T>) {
        const auto some = nearest.subspan(first, std::min(simd::distance_panel_width<T>, queries.rows() - first));
        const T* panel = &panels_[first * block.cols()];
        if (some.size() <= simd::lanes<T>) {
          compare_panel<1>(panel, block, some);
        } else {
          compare_panel<simd::distance_panel_vectors>(panel, block, some);
        }
      }
    } else {
      for (std::size_t query = 0; query < queries.rows(); ++query)
        for (std::size_t i = 0; i < block.rows(); ++i)
          nearest[query].offer({ids_[i], prepared_distance(metric_, queries.row(query), block.row(i))});
    }
  }

  template <std::size_t Vectors>
  void compare_panel(const T* panel, MatrixView<const T> block, std::span<Nearest> nearest) const {
    std::array<T, Vectors * simd::lanes<T>> bounds;
    bounds.fill(-infinity);
    std::ranges::transform(nearest, bounds.begin(), &Nearest::bound);
    for (std::size_t first = 0; first < block.rows(); first += tile_rows) {
      std::array<const T*, tile_rows> tile;
      for (std::size_t i = 0; i < tile_rows; ++i) tile[i] = block.row(std::min(first + i, block.rows() - 1)).data();
      const auto offer = [&](std::size_t row, std::size_t query, T distance) {
        if (first + row >= block.rows()) return;
        nearest[query].offer({ids_[first + row], static_cast<float>(distance)});
        bounds[query] = nearest[query].bound();
      };
      simd::compare_with_panel<M::term, Vectors>(tile, panel, block.cols(), T{M::factor}, bounds.data(), offer);
    }
  }

  MatrixView<const T> rows_;
  const M& metric_;
  AlignedVector<T> prepared_;
  AlignedVector<T> panels_;
  std::vector<Id> ids_;
};

}  // namespace detail::inline SLANT_SIMD_TARGET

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
