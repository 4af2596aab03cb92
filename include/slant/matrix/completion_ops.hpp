#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>

#include "slant/core/aligned.hpp"
#include "slant/core/cpu.hpp"
#include "slant/core/matrix.hpp"
#include "slant/matrix/incomplete.hpp"
#include "slant/matrix/products.hpp"
#include "slant/simd/thin_products.hpp"

namespace slant::matrix {

/// Soft-impute's heavy work on one device. The data and the factors stay there; only rank x rank matrices travel.
/// A device joins by specialising this with the members that the CPU's has.
template <class Device, class T>
class CompletionOps;

template <class Device, class T>
concept CompletionDevice = std::floating_point<T> && requires { typename CompletionOps<Device, T>::Factor; };

template <class T>
class CompletionOps<Cpu, T> {
 public:
  /// `rank` columns.
  using Factor = Matrix<T>;
  struct Data {
    IncompleteMatrix<T> matrix;
    double squares = 0;
  };

  CompletionOps(const Cpu& cpu, std::size_t rank) : cpu_(cpu), rank_(rank), width_(simd::padded_width<T>(rank)) {}

  [[nodiscard]] static Data load(IncompleteMatrix<T> matrix) {
    double squares = 0;
    if (matrix.hidden())
      for (const double value : matrix.stored().values()) squares += value * value;
    return {std::move(matrix), squares};
  }
  [[nodiscard]] Factor zeros(std::size_t rows) const { return {rows, width_}; }
  [[nodiscard]] Factor upload(const Matrix<T>& host) const { return with_width<T>(host, width_); }
  [[nodiscard]] static Matrix<T> download(const Factor& factor, std::size_t columns) {
    return with_width<T>(factor, columns);
  }

  /// The sparse-plus-low-rank product. With M = own * diag(values) * other' for orthonormal factors, and R the
  /// data less M on the observed cells, it sets out = (M + step * R) * other and returns |R|^2.
  /// The step is 1 when few cells are hidden.
  double filled_product(const Data& data, const Factor& own, std::span<const double> values, const Factor& other,
                        double step, Factor& out) const {
    const AlignedVector<T> scales = padded(values);
    const SparseMatrix<T>& stored = data.matrix.stored();
    const auto& hidden = data.matrix.hidden();
    const RowBatches batches(own.rows(), stored.values().size() + (hidden ? hidden->size() : 0));
    const double sum = batches.sum(cpu_, [&](std::size_t first, std::size_t rows) {
      const simd::SparseRows<T> known = rows_from(first, stored.pattern(), stored.values().data());
      const simd::Factored<T> model{own.view().slice(first, rows), scales.data(), other};
      const MatrixView<T> part = out.view().slice(first, rows);
      return hidden ? simd::imputed_product<T>(known, rows_from<T>(first, *hidden), model, part)
                    : simd::residual_product<T>(known, model, static_cast<T>(step), part);
    });
    if (!hidden) return sum;
    return std::max(0.0, std::inner_product(values.begin(), values.end(), values.begin(), data.squares) - sum);
  }

  /// factor' * factor.
  [[nodiscard]] Matrix<double> gram(const Factor& factor) const { return matrix::gram<T>(cpu_, factor, rank_); }

  /// out = factor * square.
  void transform(const Factor& factor, const Matrix<double>& square, Factor& out) const {
    multiply<T>(cpu_, factor.view(), with_width<T>(square, width_), out.view());
  }

  /// |a - b * diag(values)|^2.
  [[nodiscard]] double squared_distance(const Factor& a, const Factor& b, std::span<const double> values) const {
    const AlignedVector<T> scales = padded(values);
    const simd::Factored<T> scaled{b, scales.data(), {}};
    return RowBatches(a.rows(), 4 * a.rows()).sum(cpu_, [&](std::size_t first, std::size_t rows) {
      AlignedVector<T> difference(width_);
      double sum = 0;
      for (std::size_t i = first; i < first + rows; ++i) {
        scaled.scaled_row(i, difference.data());
        simd::padded_add<T>(-1, a.row(i), difference);
        sum += simd::padded_dot<T>(difference, difference);
      }
      return sum;
    });
  }

 private:
  [[nodiscard]] AlignedVector<T> padded(std::span<const double> values) const {
    AlignedVector<T> result(width_);
    std::ranges::transform(values, result.begin(), [](double value) { return static_cast<T>(value); });
    return result;
  }

  Cpu cpu_;
  std::size_t rank_;
  std::size_t width_;
};

}  // namespace slant::matrix
