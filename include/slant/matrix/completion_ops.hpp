#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "slant/core/aligned.hpp"
#include "slant/core/cpu.hpp"
#include "slant/core/matrix.hpp"
#include "slant/core/random.hpp"
#include "slant/matrix/incomplete.hpp"
#include "slant/matrix/orthonormal_basis.hpp"
#include "slant/matrix/products.hpp"
#include "slant/simd/thin_products.hpp"

namespace slant::matrix {

/// M = factors[0] * diag(values) * factors[1]'. Columns whose value is 0 go on tracking the residual's strongest
/// directions, from which the rank can grow.
template <class Factor>
struct CompletionState {
  std::array<Factor, 2> factors;  ///< By side: 0 is the rows, 1 the columns.
  std::vector<double> values;
  std::vector<double> strengths;  ///< The singular values before shrinking, over the step.
  double objective = 0;
};

/// The SVD of a side's product, but for its left vectors.
struct HalfStep {
  std::size_t side = 0;
  Matrix<double> rotation;
  std::vector<double> singular{};  ///< Without those that are rounding noise.
  bool measured = false;           ///< Whether `squared_change` is wanted.
};

/// The squared error on the observed cells of the `few_hidden` form, from what `simd::imputed_product` returns.
[[nodiscard]] inline double error_around_hidden(double stored_squares, std::span<const double> values, double lack) {
  return std::max(0.0, std::inner_product(values.begin(), values.end(), values.begin(), stored_squares) - lack);
}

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
  using State = CompletionState<Factor>;

  CompletionOps(const Cpu& cpu, IncompleteMatrix<T> matrix, std::size_t rank)
      : cpu_(cpu), rank_(rank), width_(simd::padded_width<T>(rank)) {
    data_.push_back(std::move(matrix));
    data_.push_back(data_[0].transposed());
    products_ = zero_factors();
    if (data_[0].hidden()) squares_ = {data_[0].stored().squared_norm(), data_[1].stored().squared_norm()};
  }

  /// Whether each row, or each column, has an observed cell.
  [[nodiscard]] std::vector<bool> has_data(std::size_t side) const { return data_[side].rows_with_data(); }
  /// Called once for each of the solver's two states.
  [[nodiscard]] std::array<Factor, 2> zero_factors() const {
    return {Factor(data_[0].rows(), width_), Factor(data_[1].rows(), width_)};
  }
  [[nodiscard]] static Matrix<T> download(const Factor& factor, std::size_t columns) {
    return with_width<T>(factor, columns);
  }

  /// Replaces all but the first `kept` columns, leaving the factor orthonormal.
  void fill_with_random_columns(Factor& factor, std::size_t kept, Random random) const {
    complete_basis(MatrixView<T>(factor.values().data(), factor.rows(), rank_, width_), kept, random);
  }

  /// The sparse-plus-low-rank product. With R the data less M on the observed cells, both as seen from `side`, it
  /// keeps (M + step * R) * the other side's factor, and returns |R|^2. The step is 1 when few cells are hidden.
  double filled_product(std::size_t side, const State& state, double step) {
    const AlignedVector<T> scales = padded(state.values);
    const SparseMatrix<T>& stored = data_[side].stored();
    const auto& hidden = data_[side].hidden();
    const RowBatches batches(stored.rows(), stored.values().size() + (hidden ? hidden->size() : 0));
    const double sum = batches.sum(cpu_, [&](std::size_t first, std::size_t rows) {
      const simd::SparseRows<T> known = rows_from(first, stored.pattern(), stored.values().data());
      const simd::Factored<T> model{state.factors[side].view().slice(first, rows), scales.data(),
                                    state.factors[1 - side]};
      const MatrixView<T> part = products_[side].view().slice(first, rows);
      return hidden ? simd::imputed_product<T>(known, rows_from<T>(first, *hidden), model, part)
                    : simd::residual_product<T>(known, model, static_cast<T>(step), part);
    });
    return hidden ? error_around_hidden(squares_[side], state.values, sum) : sum;
  }

  /// product' * product, of the last product, which was that of `side`.
  [[nodiscard]] Matrix<double> product_gram(std::size_t side) const { return gram<T>(cpu_, products_[side], rank_); }

  /// Sets the factors of `now`: the product's left singular vectors, and the other side's factor rotated.
  void update_factors(const HalfStep& step, const State& before, State& now) {
    const std::size_t side = step.side;
    Matrix<double> whitening(rank_, rank_);
    for (std::size_t k = 0; k < step.singular.size(); ++k)
      for (std::size_t i = 0; i < rank_; ++i) whitening(i, k) = step.rotation(i, k) / step.singular[k];
    transform(products_[side], whitening, now.factors[side]);
    transform(before.factors[1 - side], step.rotation, now.factors[1 - side]);
    if (!step.measured) return;
    Matrix<double> turned_back(rank_, rank_);
    for (std::size_t k = 0; k < rank_; ++k)
      for (std::size_t i = 0; i < rank_; ++i) turned_back(k, i) = now.values[k] * step.rotation(i, k);
    transform(now.factors[side], turned_back, products_[side]);
    change_ = squared_distance(products_[side], before.factors[side], before.values);
  }

  /// Of M in the last half step, if that was measured. It is known once the next product is.
  [[nodiscard]] double squared_change() const { return change_; }

 private:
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

  [[nodiscard]] AlignedVector<T> padded(std::span<const double> values) const {
    AlignedVector<T> result(width_);
    std::ranges::transform(values, result.begin(), [](double value) { return static_cast<T>(value); });
    return result;
  }

  Cpu cpu_;
  std::size_t rank_;
  std::size_t width_;
  // By side.
  std::vector<IncompleteMatrix<T>> data_;
  std::array<Factor, 2> products_;
  std::array<double, 2> squares_{};
  double change_ = 0;
};

}  // namespace slant::matrix
