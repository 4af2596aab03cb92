#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "slant/core/error.hpp"
#include "slant/core/matrix.hpp"
#include "slant/core/random.hpp"
#include "slant/simd/thin_products.hpp"

namespace slant::matrix {

/// Orthonormal vectors of one length, grown by Gram-Schmidt. Each is a padded row.
class OrthonormalBasis {
 public:
  OrthonormalBasis(std::size_t length, std::size_t capacity, Random random)
      : rows_(capacity, simd::padded_width<double>(length)), length_(length), random_(random) {
    require(capacity <= length, capacity, " vectors of length ", length, " cannot be orthogonal");
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] MatrixView<const double> rows() const { return rows_.view().slice(0, size_); }
  void clear() { size_ = 0; }
  void remove_last() { --size_; }

  /// Adds the new direction in `candidate`, or a random one if it has none.
  void add(std::span<const double> candidate) {
    require(size_ < rows_.rows() && candidate.size() >= length_, "the vector does not fit the basis");
    std::ranges::copy(candidate.first(length_), rows_.row(size_).begin());
    if (!accept_next()) add_random();
  }

  void add_random() {
    require(size_ < rows_.rows(), "the basis is full");
    do {
      for (double& value : rows_.row(size_).first(length_)) value = random_.uniform(-1, 1);
    } while (!accept_next());
  }

 private:
  bool accept_next() {
    const std::span<double> next = rows_.row(size_);
    const double before = std::sqrt(simd::padded_dot<double>(next, next));
    for (int pass = 0; pass < 2; ++pass)  // The second removes the rounding errors of the first.
      for (std::size_t k = 0; k < size_; ++k)
        simd::padded_add<double>(-simd::padded_dot<double>(rows_.row(k), next), rows_.row(k), next);
    const double after = std::sqrt(simd::padded_dot<double>(next, next));
    if (!(after > 1e-12 * before)) return false;
    for (double& value : next) value /= after;
    ++size_;
    return true;
  }

  Matrix<double> rows_;
  std::size_t length_;
  std::size_t size_ = 0;
  Random random_;
};

/// Replaces all but the first `kept` columns with random ones, leaving them all orthonormal.
template <class T>
void complete_basis(MatrixView<T> columns, std::size_t kept, Random random) {
  OrthonormalBasis basis(columns.rows(), columns.cols(), random);
  std::vector<double> column(columns.rows());
  for (std::size_t k = 0; k < columns.cols(); ++k) {
    for (std::size_t i = 0; i < columns.rows(); ++i) column[i] = k < kept ? columns(i, k) : 0;
    basis.add(column);
    for (std::size_t i = 0; i < columns.rows(); ++i) columns(i, k) = static_cast<T>(basis.rows()(k, i));
  }
}

}  // namespace slant::matrix
