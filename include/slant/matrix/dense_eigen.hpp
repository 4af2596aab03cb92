#pragma once

// A few eigenpairs of a dense symmetric matrix, at a fraction of the cost of all: it is made tridiagonal, bisection
// finds the values, and inverse iteration their vectors (Golub and Van Loan, Matrix Computations, chapter 8).

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "slant/core/error.hpp"
#include "slant/core/matrix.hpp"
#include "slant/core/random.hpp"
#include "slant/matrix/orthonormal_basis.hpp"
#include "slant/matrix/products.hpp"
#include "slant/matrix/symmetric_eigen.hpp"
#include "slant/simd/pack.hpp"
#include "slant/simd/thin_products.hpp"

namespace slant::matrix {
namespace detail {

/// A symmetric tridiagonal matrix whose eigenvalues lie between -1 and 1.
struct Tridiagonal {
  std::vector<double> diagonal;
  std::vector<double> beside;  ///< Element i joins rows i - 1 and i. The first is 0, and so is one past the last.

  /// All are bisected together, since each alone would wait on its own divisions.
  [[nodiscard]] std::vector<double> largest_values(std::size_t count) const {
    std::vector<double> values(count), pivots(count), above(count);
    for (int bit = 1; bit <= std::numeric_limits<double>::digits; ++bit) {
      std::ranges::fill(pivots, 1);
      std::ranges::fill(above, 0);
      for (std::size_t i = 0; i < diagonal.size(); ++i) {
        simd::for_packs<double>(count, [&]<class P>(P, std::size_t k) {
          // The tiny term keeps a pivot of 0 from giving 0 / 0.
          const P square = beside[i] * beside[i] + 1e-100;
          const P pivot = diagonal[i] - P::load(&values[k]) - square / P::load(&pivots[k]);
          pivot.store(&pivots[k]);
          (P::load(&above[k]) + 1 - where_greater(P(0), pivot, P(1))).store(&above[k]);
        });
      }
      for (std::size_t k = 0; k < count; ++k) values[k] += std::ldexp(above[k] > static_cast<double>(k) ? 1 : -1, -bit);
    }
    return values;
  }

  /// Replaces x by the solution of (this - shift) y = x, by elimination with row swaps.
  void solve_shifted(double shift, std::span<double> x) const {
    using Equation = std::array<double, 4>;  // Three coefficients from the diagonal on, and the right side.
    const std::size_t size = diagonal.size();
    std::vector<Equation> upper(size);
    Equation held{diagonal[0] - shift, beside[1], 0, x[0]};
    for (std::size_t i = 0; i < size; ++i) {
      Equation next{};
      if (i + 1 < size) next = {beside[i + 1], diagonal[i + 1] - shift, beside[i + 2], x[i + 1]};
      if (std::abs(next[0]) > std::abs(held[0])) std::swap(held, next);
      held[0] = std::copysign(std::max(std::abs(held[0]), std::numeric_limits<double>::epsilon()), held[0]);
      upper[i] = held;
      const double factor = next[0] / held[0];
      held = {next[1] - factor * held[1], next[2] - factor * held[2], 0, next[3] - factor * held[3]};
    }
    double next = 0, after_next = 0;
    for (std::size_t i = size; i-- > 0;) {
      x[i] = (upper[i][3] - upper[i][1] * next - upper[i][2] * after_next) / upper[i][0];
      after_next = std::exchange(next, x[i]);
    }
  }
};

/// Reflects from the last row up. Row i of `square`, whose rows are padded, is left holding the vector v of its
/// reflection I - v v'.
inline Tridiagonal tridiagonalize(Matrix<double>& square) {
  const std::size_t size = square.rows();
  Tridiagonal result{std::vector<double>(size), std::vector<double>(size + 1)};
  AlignedVector<double> images(square.cols());
  for (std::size_t i = size; i-- > 0;) {
    result.diagonal[i] = square(i, i);
    std::ranges::fill(square.row(i).subspan(i), 0);
    const std::size_t width = simd::padded_width<double>(i);
    const std::span<double> v = square.row(i).first(width), w = std::span(images).first(width);
    const double length = std::sqrt(simd::padded_dot<double>(v, v));
    if (length < 1e-100) continue;
    result.beside[i] = -std::copysign(length, v[i - 1]);
    v[i - 1] -= result.beside[i];
    const double scale = 1 / std::sqrt(length * std::abs(v[i - 1]));
    for (double& value : v) value *= scale;

    std::ranges::fill(w, 0);
    for (std::size_t row = 0; row < i; ++row) w[row] = simd::padded_dot<double>(v, square.row(row));
    simd::padded_add<double>(-simd::padded_dot<double>(v, w) / 2, v, w);
    for (std::size_t row = i; row-- > 0;) {
      simd::for_packs<double>(width, [a = v[row], b = w[row], v, w, to = &square(row, 0)]<class P>(P, std::size_t at) {
        multiply_add(P(-a), P::load(&w[at]), multiply_add(P(-b), P::load(&v[at]), P::load(to + at))).store(to + at);
      });
    }
  }
  return result;
}

}  // namespace detail

/// The `count` most positive eigenvalues of a symmetric matrix, and their vectors.
[[nodiscard]] inline Eigenpairs dense_leading_eigen(const Matrix<double>& symmetric, std::size_t count) {
  const std::size_t size = symmetric.rows();
  require(size == symmetric.cols() && count <= size, "a ", size, " x ", symmetric.cols(), " matrix cannot give ", count,
          " eigenpairs");
  Matrix<double> square = with_width<double>(symmetric, simd::padded_width<double>(size));
  double bound = std::numeric_limits<double>::min();  // On the eigenvalues' size.
  for (std::size_t i = 0; i < size; ++i) {
    double sum = 0;
    for (const double value : symmetric.row(i)) sum += std::abs(value);
    require<DataError>(std::isfinite(sum), "the matrix's values are too large to decompose");
    bound = std::max(bound, sum);
  }
  for (double& value : square.values()) value /= bound;
  const detail::Tridiagonal tridiagonal = detail::tridiagonalize(square);

  Eigenpairs result{tridiagonal.largest_values(count), Matrix<double>(size, count)};
  OrthonormalBasis basis(size, count, Random(0));
  AlignedVector<double> vector(square.cols());
  for (std::size_t k = 0; k < count; ++k) {
    basis.add_random();
    for (int round = 0; round < 3; ++round) {
      std::ranges::copy(basis.rows().row(k), vector.begin());
      // A shift just off the value draws out its repeats evenly, so that each leaves something new for the next.
      tridiagonal.solve_shifted(result.values[k] + 1e-14, vector);
      basis.remove_last();
      basis.add(vector);
    }
    std::ranges::copy(basis.rows().row(k), vector.begin());
    for (std::size_t i = 0; i < size; ++i)
      simd::padded_add<double>(-simd::padded_dot<double>(square.row(i), vector), square.row(i), vector);
    for (std::size_t i = 0; i < size; ++i) result.vectors(i, k) = vector[i];
    // Bisection cannot reach 0 itself.
    result.values[k] = std::abs(result.values[k]) < 1e-15 ? 0 : result.values[k] * bound;
  }
  return result;
}

}  // namespace slant::matrix
