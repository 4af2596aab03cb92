#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "slant/core/error.hpp"
#include "slant/matrix/sparse.hpp"

namespace slant::matrix {

/// A matrix with unknown cells, held in whichever of two forms is sparse.
template <class T>
class IncompleteMatrix {
 public:
  /// The stored cells are known, zeros included, and all others are unknown.
  [[nodiscard]] static IncompleteMatrix few_observed(SparseMatrix<T> observed) {
    return {std::move(observed), std::nullopt};
  }

  /// The hidden cells are unknown, and every other cell is zero unless stored.
  [[nodiscard]] static IncompleteMatrix few_hidden(SparseMatrix<T> nonzeros, SparsePattern hidden) {
    require(nonzeros.rows() == hidden.rows() && nonzeros.cols() == hidden.cols(),
            "the values and the hidden cells differ in shape");
    for (std::size_t i = 0; i < hidden.rows(); ++i) {
      auto next = hidden.row(i).begin();
      const auto end = hidden.row(i).end();
      for (const Index col : nonzeros.pattern().row(i)) {
        while (next != end && *next < col) ++next;
        require(next == end || *next != col, "cell (", i, ", ", col, ") is hidden but has a value");
      }
    }
    return {std::move(nonzeros), std::move(hidden)};
  }

  [[nodiscard]] std::size_t rows() const { return stored_.rows(); }
  [[nodiscard]] std::size_t cols() const { return stored_.cols(); }
  [[nodiscard]] const SparseMatrix<T>& stored() const { return stored_; }
  /// Empty for the `few_observed` form.
  [[nodiscard]] const std::optional<SparsePattern>& hidden() const { return hidden_; }
  [[nodiscard]] std::size_t observed_in_row(std::size_t i) const {
    return hidden_ ? cols() - hidden_->row(i).size() : stored_.pattern().row(i).size();
  }
  /// Whether each row has an observed cell.
  [[nodiscard]] std::vector<bool> rows_with_data() const {
    std::vector<bool> result(rows());
    for (std::size_t i = 0; i < rows(); ++i) result[i] = observed_in_row(i) > 0;
    return result;
  }

  [[nodiscard]] IncompleteMatrix transposed() const {
    return {stored_.transposed(), hidden_ ? std::optional(hidden_->transposed()) : std::nullopt};
  }

 private:
  IncompleteMatrix(SparseMatrix<T> stored, std::optional<SparsePattern> hidden)
      : stored_(std::move(stored)), hidden_(std::move(hidden)) {}

  SparseMatrix<T> stored_;
  std::optional<SparsePattern> hidden_;
};

}  // namespace slant::matrix
