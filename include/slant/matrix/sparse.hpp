#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "slant/core/error.hpp"

namespace slant::matrix {

using Index = std::uint32_t;

struct Cell {
  Index row = 0;
  Index col = 0;
  auto operator<=>(const Cell&) const = default;
};

/// A set of cells, row by row and in rising order within a row. It is also a bipartite graph of rows and columns.
class SparsePattern {
 public:
  SparsePattern() = default;

  /// The cells may come in any order; one that is outside the shape or given twice throws.
  SparsePattern(std::size_t rows, std::size_t cols, std::span<const Cell> cells) : cols_(cols) {
    require(std::max(rows, cols) <= std::numeric_limits<Index>::max(),
            "a sparse matrix has under 2^32 rows and columns");
    starts_.assign(rows + 1, 0);
    for (const Cell cell : cells) {
      require(cell.row < rows && cell.col < cols, "cell (", cell.row, ", ", cell.col, ") is outside ", rows, " x ",
              cols);
      ++starts_[cell.row + 1];
    }
    std::vector<std::size_t> next = lay_out_rows();
    for (const Cell cell : cells) columns_[next[cell.row]++] = cell.col;
    for (std::size_t i = 0; i < rows; ++i) {
      const std::span<Index> line(columns_.data() + starts_[i], row(i).size());
      if (!std::ranges::is_sorted(line)) std::ranges::sort(line);
      const auto twin = std::ranges::adjacent_find(line);
      if (twin != line.end()) throw InvalidArgument(message("cell (", i, ", ", *twin, ") is given twice"));
    }
  }

  [[nodiscard]] std::size_t rows() const { return starts_.size() - 1; }
  [[nodiscard]] std::size_t cols() const { return cols_; }
  [[nodiscard]] std::size_t size() const { return columns_.size(); }
  /// Row i holds the cells numbered from `starts()[i]` up to `starts()[i + 1]`.
  [[nodiscard]] std::span<const std::size_t> starts() const { return starts_; }
  [[nodiscard]] std::span<const Index> columns() const { return columns_; }
  [[nodiscard]] std::span<const Index> row(std::size_t i) const {
    return {columns_.data() + starts_[i], starts_[i + 1] - starts_[i]};
  }
  [[nodiscard]] bool contains(Cell cell) const { return std::ranges::binary_search(row(cell.row), cell.col); }

  /// Calls `visit(cell, number)` for each cell in order.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (Index i = 0; i < rows(); ++i)
      for (std::size_t at = starts_[i]; at < starts_[i + 1]; ++at) visit(Cell{i, columns_[at]}, at);
  }

  [[nodiscard]] std::vector<std::size_t> column_sizes() const {
    std::vector<std::size_t> sizes(cols_);
    for (const Index col : columns_) ++sizes[col];
    return sizes;
  }

  /// Calls `moved(from, to)` with each cell's number here and in the result.
  template <class Moved>
  [[nodiscard]] SparsePattern transposed(const Moved& moved) const {
    SparsePattern result;
    result.cols_ = rows();
    result.starts_.assign(cols_ + 1, 0);
    for (const Index col : columns_) ++result.starts_[col + 1];
    std::vector<std::size_t> next = result.lay_out_rows();
    for_each([&](Cell cell, std::size_t from) {
      moved(from, next[cell.col]);
      result.columns_[next[cell.col]++] = cell.row;
    });
    return result;
  }
  [[nodiscard]] SparsePattern transposed() const {
    return transposed([](std::size_t /*from*/, std::size_t /*to*/) {});
  }

  bool operator==(const SparsePattern&) const = default;

 private:
  /// Turns the row sizes in `starts_` into offsets, and returns a copy to use as cursors.
  std::vector<std::size_t> lay_out_rows() {
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    columns_.resize(starts_.back());
    return starts_;
  }

  std::size_t cols_ = 0;
  std::vector<std::size_t> starts_{0};
  std::vector<Index> columns_;
};

template <class T>
struct Entry {
  Cell cell;
  T value{};
};

/// Finite values on a pattern's cells, in the pattern's order.
template <class T>
class SparseMatrix {
 public:
  SparseMatrix() = default;
  SparseMatrix(SparsePattern pattern, std::vector<T> values)
      : pattern_(std::move(pattern)), values_(std::move(values)) {
    require(pattern_.size() == values_.size(), pattern_.size(), " cells but ", values_.size(), " values");
    pattern_.for_each([&](Cell cell, std::size_t at) {
      require<DataError>(std::isfinite(values_[at]), "cell (", cell.row, ", ", cell.col, ") is not a finite number");
    });
  }

  /// The entries may come in any order.
  [[nodiscard]] static SparseMatrix from_entries(std::size_t rows, std::size_t cols,
                                                 std::span<const Entry<T>> entries) {
    std::vector<Cell> cells(entries.size());
    std::ranges::transform(entries, cells.begin(), &Entry<T>::cell);
    SparsePattern pattern(rows, cols, cells);
    std::vector<T> values(entries.size());
    for (const auto& [cell, value] : entries)
      values[std::ranges::lower_bound(pattern.row(cell.row), cell.col) - pattern.columns().begin()] = value;
    return {std::move(pattern), std::move(values)};
  }

  [[nodiscard]] std::size_t rows() const { return pattern_.rows(); }
  [[nodiscard]] std::size_t cols() const { return pattern_.cols(); }
  [[nodiscard]] const SparsePattern& pattern() const { return pattern_; }
  [[nodiscard]] std::span<const T> values() const { return values_; }
  [[nodiscard]] double squared_norm() const {
    double sum = 0;
    for (const double value : values_) sum += value * value;
    return sum;
  }

  [[nodiscard]] SparseMatrix transposed() const {
    SparseMatrix result;
    result.values_.resize(values_.size());
    result.pattern_ =
        pattern_.transposed([&](std::size_t from, std::size_t to) { result.values_[to] = values_[from]; });
    return result;
  }

  bool operator==(const SparseMatrix&) const = default;

 private:
  SparsePattern pattern_;
  std::vector<T> values_;
};

}  // namespace slant::matrix
