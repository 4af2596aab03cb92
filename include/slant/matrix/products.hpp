#pragma once

// Threaded products with thin matrices, whose rows are padded to `simd::padded_width`. The work is cut by its size
// alone, so the results do not depend on the number of threads.

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

#include "slant/core/aligned.hpp"
#include "slant/core/cpu.hpp"
#include "slant/core/matrix.hpp"
#include "slant/matrix/sparse.hpp"
#include "slant/simd/thin_products.hpp"

namespace slant::matrix {

/// Cuts `rows` rows, with `terms` rows to add up among them, into batches worth a thread's while.
class RowBatches {
 public:
  RowBatches(std::size_t rows, std::size_t terms)
      : rows_(rows), count_(std::min(rows, divide_up(rows + terms, terms_per_batch))) {}

  [[nodiscard]] std::size_t count() const { return count_; }

  /// Calls `body(first_row, row_count, batch)`.
  template <class Body>
  void run(const Cpu& cpu, const Body& body) const {
    cpu.for_each(count_, [&](std::size_t batch, std::size_t /*worker*/) {
      const std::size_t first = rows_ * batch / count_;
      body(first, rows_ * (batch + 1) / count_ - first, batch);
    });
  }

  /// The sum of `body(first_row, row_count)`.
  template <class Body>
  [[nodiscard]] double sum(const Cpu& cpu, const Body& body) const {
    std::vector<double> sums(count_);
    run(cpu, [&](std::size_t first, std::size_t rows, std::size_t batch) { sums[batch] = body(first, rows); });
    return std::accumulate(sums.begin(), sums.end(), 0.0);
  }

 private:
  static constexpr std::size_t terms_per_batch = 1U << 15U;
  std::size_t rows_;
  std::size_t count_;
};

template <class T>
[[nodiscard]] simd::SparseRows<T> rows_from(std::size_t first, const SparsePattern& pattern,
                                            const T* values = nullptr) {
  return {pattern.starts().data() + first, pattern.columns().data(), values};
}

/// The top left corner of `source` in a matrix of the given width, the rest being zero.
template <class T, class Source>
[[nodiscard]] Matrix<T> with_width(const Matrix<Source>& source, std::size_t width) {
  Matrix<T> result(source.rows(), width);
  for (std::size_t i = 0; i < source.rows(); ++i)
    for (std::size_t k = 0; k < std::min(width, source.cols()); ++k) result(i, k) = static_cast<T>(source(i, k));
  return result;
}

/// out = sparse * thin.
template <class T>
void multiply(const Cpu& cpu, const SparseMatrix<T>& sparse, MatrixView<const T> thin, MatrixView<T> out) {
  RowBatches(sparse.rows(), sparse.values().size()).run(cpu, [&](std::size_t first, std::size_t rows, std::size_t) {
    simd::sparse_product<T>(rows_from(first, sparse.pattern(), sparse.values().data()), thin, out.slice(first, rows));
  });
}

/// out = dense * thin. Columns of `dense` past the rows of `thin` are padding.
template <class T>
void multiply(const Cpu& cpu, MatrixView<const T> dense, MatrixView<const T> thin, MatrixView<T> out) {
  RowBatches(dense.rows(), dense.rows() * thin.rows()).run(cpu, [&](std::size_t first, std::size_t rows, std::size_t) {
    simd::thin_product<T>(&dense(first, 0), dense.stride(), 1, thin, out.slice(first, rows));
  });
}

/// thin' * thin for the first `columns` columns, summed in double: a Gram matrix squares the condition number.
template <class T>
[[nodiscard]] Matrix<double> gram(const Cpu& cpu, MatrixView<const T> thin, std::size_t columns) {
  constexpr std::size_t tile_rows = 32;
  const std::size_t width = simd::padded_width<double>(columns);
  const RowBatches batches(thin.rows(), thin.rows() * std::min<std::size_t>(columns, 8));
  std::vector<Matrix<double>> sums(batches.count(), Matrix<double>(columns, width));
  batches.run(cpu, [&](std::size_t first, std::size_t rows, std::size_t batch) {
    Matrix<double> tile(tile_rows, width), product(columns, width);
    for (std::size_t done = 0; done < rows; done += tile_rows) {
      const std::size_t count = std::min(tile_rows, rows - done);
      for (std::size_t i = 0; i < count; ++i) simd::widen(&thin(first + done + i, 0), width, &tile(i, 0));
      simd::thin_product<double>(&tile(0, 0), 1, width, tile.view().slice(0, count), product.view());
      simd::padded_add<double>(1, product.values(), sums[batch].values());
    }
  });
  Matrix<double> total(columns, width);
  for (const Matrix<double>& sum : sums) simd::padded_add<double>(1, sum.values(), total.values());
  return with_width<double>(total, columns);
}

}  // namespace slant::matrix
