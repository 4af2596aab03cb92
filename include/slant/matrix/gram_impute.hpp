#pragma once

// Soft-impute as Mazumder, Hastie and Tibshirani (2010) give it: fill the hidden cells from M, and take as the next M
// the filled matrix with its singular values shrunk. When one side is short, the SVD comes exactly from that side's
// Gram matrix. Alternating steps only approach it, and slowly where singular values crowd around lambda.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "slant/core/aligned.hpp"
#include "slant/core/cpu.hpp"
#include "slant/core/matrix.hpp"
#include "slant/matrix/completion.hpp"
#include "slant/matrix/dense_eigen.hpp"
#include "slant/matrix/incomplete.hpp"
#include "slant/matrix/products.hpp"
#include "slant/simd/thin_products.hpp"

namespace slant::matrix::detail {

/// Whether a step costs no more than a few alternating ones, and few are needed.
[[nodiscard]] inline bool suits_gram(const SparsePattern& nonzeros, const SparsePattern& hidden) {
  const auto line_sizes = [wide = hidden.rows() < hidden.cols()](const SparsePattern& pattern) {
    if (wide) return pattern.column_sizes();
    std::vector<std::size_t> sizes(pattern.rows());
    for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = pattern.row(i).size();
    return sizes;
  };
  const std::vector<std::size_t> known = line_sizes(nonzeros), unknown = line_sizes(hidden);
  const auto side = static_cast<double>(std::min(hidden.rows(), hidden.cols()));
  double work = side * side * side / 16;  // The eigenpairs, and then each line's pairs of cells.
  for (std::size_t i = 0; i < known.size(); ++i) work += std::pow(static_cast<double>(known[i] + unknown[i]), 2);
  return hidden.size() <= hidden.rows() * hidden.cols() / 4 &&
         work <= 48 * static_cast<double>(nonzeros.size() + hidden.size());
}

template <class T>
class GramImpute {
 public:
  /// `SoftImpute` has checked the options, and capped the rank at the shorter side.
  GramImpute(const Cpu& cpu, IncompleteMatrix<T> matrix, const SoftImputeOptions& options)
      : cpu_(cpu),
        options_(options),
        flipped_(matrix.rows() < matrix.cols()),
        tall_(flipped_ ? matrix.transposed() : std::move(matrix)),
        fills_(hidden().size()),
        known_gram_(tall_.cols(), tall_.cols()),
        parts_(std::min(most_parts, batches().count()), known_gram_),
        row_has_data_(tall_.rows_with_data()) {
    for (const std::size_t count : hidden().column_sizes()) col_has_data_.push_back(count < tall_.rows());
    // A step below 2 cannot raise the objective, and this one makes up for the pull of the fills on M.
    const double share =
        static_cast<double>(fills_.size()) / static_cast<double>(tall_.rows()) / static_cast<double>(tall_.cols());
    step_ = 1 / (1 - std::min(share, 0.25));
    add_pairs(known_gram_, [&](std::size_t row, Matrix<double>& sums) { add_outer(known(), 0.5, known(), row, sums); });
    decompose(known_gram_);
  }

  [[nodiscard]] Completion<T> solve(double lambda) {
    Completion<T> fit{.lambda = lambda, .row_has_data = row_has_data_, .col_has_data = col_has_data_};
    for (;; ++fit.iterations) {
      // The last pass leaves the fills alone, so that the next lambda can start from their decomposition.
      const bool last = fit.converged || fit.iterations == options_.max_iterations;
      const std::vector<double> singular = singular_values_above(lambda);
      const double gaps = refill(singular, lambda, last ? 0 : step_);
      double size = 0, explained = 0, penalty = 0;
      for (const double value : singular) {
        size += (value - lambda) * (value - lambda);
        explained += value * value - lambda * lambda;
        penalty += lambda * (value - lambda);
      }
      if (last || gaps == 0) {
        fit.converged |= gaps == 0;
        fit.objective = std::max(0.0, squares_ - explained - gaps) / 2 + penalty;
        fit.factors = factors(singular, lambda);
        break;
      }
      fit.converged = step_ * step_ * gaps <= options_.tolerance * size;  // M moves no farther than the fills.
      Matrix<double> gram = known_gram_;
      add_pairs(gram, [&](std::size_t row, Matrix<double>& sums) {
        add_outer(filled(), 1, known(), row, sums);
        add_outer(filled(), 0.5, filled(), row, sums);
      });
      decompose(gram);
    }
    if (flipped_) {
      std::swap(fit.factors.left, fit.factors.right);
      std::swap(fit.row_has_data, fit.col_has_data);
    }
    return fit;
  }

 private:
  /// Each has a Gram matrix of its own. Their number ignores the threads, so that the sums' order does too.
  static constexpr std::size_t most_parts = 4;

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): `SoftImpute` has checked the form
  [[nodiscard]] const SparsePattern& hidden() const { return *tall_.hidden(); }
  [[nodiscard]] simd::SparseRows<T> known(std::size_t first = 0) const {
    return rows_from(first, tall_.stored().pattern(), tall_.stored().values().data());
  }
  [[nodiscard]] simd::SparseRows<T> filled(std::size_t first = 0) const {
    return rows_from(first, hidden(), fills_.data());
  }
  [[nodiscard]] RowBatches batches() const { return {tall_.rows(), tall_.stored().values().size() + fills_.size()}; }

  /// sums += scale * a[row]' * b[row]
  static void add_outer(simd::SparseRows<T> a, double scale, simd::SparseRows<T> b, std::size_t row,
                        Matrix<double>& sums) {
    const std::size_t begin = b.starts[row], end = b.starts[row + 1];
    for (std::size_t i = a.starts[row]; i < a.starts[row + 1]; ++i) {
      double* const line = &sums(a.columns[i], 0);
      const double factor = scale * a.values[i];
      for (std::size_t j = begin; j < end; ++j) line[b.columns[j]] += factor * b.values[j];
    }
  }

  /// gram += S + S', where `add_row(row, S)` gives S each row's terms.
  template <class AddRow>
  void add_pairs(Matrix<double>& gram, const AddRow& add_row) {
    cpu_.for_each(parts_.size(), [&](std::size_t part, std::size_t /*worker*/) {
      std::ranges::fill(parts_[part].values(), 0);
      const std::size_t end = tall_.rows() * (part + 1) / parts_.size();
      for (std::size_t row = tall_.rows() * part / parts_.size(); row < end; ++row) add_row(row, parts_[part]);
    });
    Matrix<double>& sums = parts_[0];
    for (std::size_t part = 1; part < parts_.size(); ++part)
      simd::add_to(sums.values().data(), parts_[part].values().data(), sums.values().size());
    for (std::size_t i = 0; i < gram.rows(); ++i)
      for (std::size_t j = 0; j < gram.cols(); ++j) gram(i, j) += sums(i, j) + sums(j, i);
  }

  void decompose(const Matrix<double>& gram) {
    pairs_ = dense_leading_eigen(gram, options_.max_rank);
    squares_ = 0;
    for (std::size_t i = 0; i < gram.rows(); ++i) squares_ += gram(i, i);
  }

  [[nodiscard]] std::vector<double> singular_values_above(double lambda) const {
    std::vector<double> singular;
    for (const double squared : pairs_.values) {
      if (is_rounding_noise<T>(squared, pairs_.values[0]) || std::sqrt(squared) <= lambda) break;
      singular.push_back(std::sqrt(squared));
    }
    return singular;
  }

  /// Sets `projected_`, and moves the fills towards M. Returns their squared distance from M before the move.
  double refill(const std::vector<double>& singular, double lambda, double step) {
    const std::size_t width = simd::padded_width<T>(std::max<std::size_t>(singular.size(), 1));
    const Matrix<T> basis = with_width<T>(pairs_.vectors, width);
    AlignedVector<T> scales(width);
    for (std::size_t k = 0; k < singular.size(); ++k) scales[k] = static_cast<T>(1 - lambda / singular[k]);
    if (projected_.cols() != width) projected_ = Matrix<T>(tall_.rows(), width);
    return batches().sum(cpu_, [&](std::size_t first, std::size_t rows) {
      return simd::project_and_refill<T>(known(first), filled(first), fills_.data(), basis, scales.data(),
                                         static_cast<T>(step), projected_.view().slice(first, rows));
    });
  }

  [[nodiscard]] LowRank<T> factors(const std::vector<double>& singular, double lambda) const {
    LowRank<T> result{Matrix<T>(tall_.rows(), singular.size()), {}, with_width<T>(pairs_.vectors, singular.size())};
    std::vector<T> inverses;
    for (const double value : singular) {
      result.values.push_back(static_cast<T>(value - lambda));
      inverses.push_back(static_cast<T>(1 / value));
    }
    for (std::size_t i = 0; i < tall_.rows(); ++i)
      for (std::size_t k = 0; k < inverses.size(); ++k) result.left(i, k) = projected_(i, k) * inverses[k];
    return result;
  }

  Cpu cpu_;
  SoftImputeOptions options_;
  bool flipped_;
  IncompleteMatrix<T> tall_;
  std::vector<T> fills_;  ///< Of the hidden cells, in their order.
  Matrix<double> known_gram_;
  std::vector<Matrix<double>> parts_;
  std::vector<bool> row_has_data_, col_has_data_;
  double step_ = 1;
  // Of the filled matrix.
  Eigenpairs pairs_;
  double squares_ = 0;
  Matrix<T> projected_;  ///< Times its right singular vectors.
};

}  // namespace slant::matrix::detail
