#pragma once

// Products whose right side and result are thin: few columns, padded with zeros to whole vectors.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "slant/core/aligned.hpp"
#include "slant/core/matrix.hpp"
#include "slant/simd/highway.hpp"
#include "slant/simd/pack.hpp"

namespace slant::simd::inline SLANT_SIMD_TARGET {

template <class T>
[[nodiscard]] constexpr std::size_t padded_width(std::size_t columns) {
  return round_up(columns, lanes<T>);
}

/// The dot product of two rows of one padded width.
template <class T>
[[nodiscard]] T padded_dot(std::span<const T> a, std::span<const T> b) {
  const Tag<T> tag;
  Vector<T> sum = hn::Zero(tag);
  for (std::size_t at = 0; at < a.size(); at += lanes<T>)
    sum = hn::MulAdd(hn::LoadU(tag, &a[at]), hn::LoadU(tag, &b[at]), sum);
  return hn::GetLane(hn::SumOfLanes(tag, sum));
}

/// sum += scale * row, for rows of one padded width.
template <class T>
void padded_add(T scale, std::span<const T> row, std::span<T> sum) {
  const Tag<T> tag;
  for (std::size_t at = 0; at < sum.size(); at += lanes<T>)
    hn::StoreU(hn::MulAdd(hn::Set(tag, scale), hn::LoadU(tag, &row[at]), hn::LoadU(tag, &sum[at])), tag, &sum[at]);
}

/// Sums multiples of rows that are `Vectors` vectors wide, in registers, and leaves the sum in `out`.
template <class T, std::size_t Vectors>
class RowSum {
 public:
  HWY_INLINE explicit RowSum(std::span<T> out) : out_(out.data()) {
#pragma GCC unroll 4
    for (std::size_t v = 0; v < Vectors; ++v) sums_[v] = hn::Zero(Tag<T>{});
  }
  HWY_INLINE void add(Vector<T> scale, const T* row) {
#pragma GCC unroll 4
    for (std::size_t v = 0; v < Vectors; ++v)
      sums_[v] = hn::MulAdd(scale, hn::LoadU(Tag<T>{}, row + v * lanes<T>), sums_[v]);
  }
  HWY_INLINE void finish() {
#pragma GCC unroll 4
    for (std::size_t v = 0; v < Vectors; ++v) hn::StoreU(sums_[v], Tag<T>{}, out_ + v * lanes<T>);
  }
  /// The dot product of two rows of this width, in every lane.
  [[nodiscard]] HWY_INLINE Vector<T> dot(const T* a, const T* b) const {
    const Tag<T> tag;
    Vector<T> sum = hn::Mul(hn::LoadU(tag, a), hn::LoadU(tag, b));
#pragma GCC unroll 4
    for (std::size_t v = 1; v < Vectors; ++v)
      sum = hn::MulAdd(hn::LoadU(tag, a + v * lanes<T>), hn::LoadU(tag, b + v * lanes<T>), sum);
    return hn::SumOfLanes(tag, sum);
  }

 private:
  std::array<Vector<T>, Vectors> sums_;
  T* out_;
};

/// The same for rows of any padded width, summed in `out` itself.
template <class T>
class RowSum<T, 0> {
 public:
  explicit RowSum(std::span<T> out) : out_(out) { std::ranges::fill(out, T{0}); }
  HWY_INLINE void add(Vector<T> scale, const T* row) { padded_add<T>(hn::GetLane(scale), {row, out_.size()}, out_); }
  void finish() {}
  [[nodiscard]] HWY_INLINE Vector<T> dot(const T* a, const T* b) const {
    return hn::Set(Tag<T>{}, padded_dot<T>({a, out_.size()}, {b, out_.size()}));
  }

 private:
  std::span<T> out_;
};

/// Calls `body(std::type_identity<RowSum<T, N>>{})` with the sum that suits rows of `width`.
template <class T, class Body>
auto with_row_sum(std::size_t width, const Body& body) {
  switch (width / lanes<T>) {
    case 1:
      return body(std::type_identity<RowSum<T, 1>>{});
    case 2:
      return body(std::type_identity<RowSum<T, 2>>{});
    case 3:
      return body(std::type_identity<RowSum<T, 3>>{});
    case 4:
      return body(std::type_identity<RowSum<T, 4>>{});
    default:
      return body(std::type_identity<RowSum<T, 0>>{});
  }
}

namespace detail {

/// The first `Rows` rows and `Vectors` vectors of `thin_product`.
template <std::size_t Rows, std::size_t Vectors, class T>
HWY_INLINE void thin_tile(const T* a, std::size_t row_step, std::size_t column_step, MatrixView<const T> thin,
                          MatrixView<T> out) {
  using P = FullPack<T>;
  std::array<P, Rows * Vectors> sums;
  SLANT_UNROLL for (P& sum : sums) sum = 0;
  for (std::size_t k = 0; k < thin.rows(); ++k, a += column_step) {
    SLANT_UNROLL for (std::size_t i = 0; i < sums.size(); ++i) {
      sums[i] = multiply_add(P(a[i / Vectors * row_step]), P::load(&thin(k, i % Vectors * lanes<T>)), sums[i]);
    }
  }
  SLANT_UNROLL for (std::size_t i = 0; i < sums.size(); ++i) sums[i].store(&out(i / Vectors, i % Vectors * lanes<T>));
}

/// `Vectors` vectors of every row. Eight sums at a time hide the wait for each multiply-add.
template <std::size_t Vectors, class T>
void thin_strip(const T* a, std::size_t row_step, std::size_t column_step, MatrixView<const T> thin,
                MatrixView<T> out) {
  constexpr std::size_t rows = 8 / Vectors;
  const std::size_t whole = out.rows() - out.rows() % rows;
  for (std::size_t i = 0; i < whole; i += rows)
    thin_tile<rows, Vectors>(a + i * row_step, row_step, column_step, thin, out.slice(i, rows));
  for (std::size_t i = whole; i < out.rows(); ++i)
    thin_tile<1, Vectors>(a + i * row_step, row_step, column_step, thin, out.slice(i, 1));
}

}  // namespace detail

/// out = A * thin, where A's element (i, k) is `a[i * row_step + k * column_step]`.
template <class T>
void thin_product(const T* a, std::size_t row_step, std::size_t column_step, MatrixView<const T> thin,
                  MatrixView<T> out) {
  for (std::size_t at = 0; at < out.cols(); at += 2 * lanes<T>) {
    const std::size_t width = std::min(2 * lanes<T>, out.cols() - at);
    const auto strip = width == lanes<T> ? detail::thin_strip<1, T> : detail::thin_strip<2, T>;
    strip(a, row_step, column_step, {thin.data() + at, thin.rows(), width, thin.stride()},
          {out.data() + at, out.rows(), width, out.stride()});
  }
}

/// Copies `count` values, a whole number of vectors, into doubles.
template <class T>
void widen(const T* values, std::size_t count, double* out) {
  if constexpr (std::is_same_v<T, double>) {
    std::copy_n(values, count, out);
  } else {
    const Tag<double> wide;
    for (std::size_t at = 0; at < count; at += lanes<double>)
      hn::StoreU(hn::PromoteTo(wide, hn::LoadU(hn::Rebind<T, Tag<double>>{}, values + at)), wide, out + at);
  }
}

/// Consecutive rows of a compressed sparse matrix: row i has the entries from `starts[i]` to `starts[i + 1]`.
template <class T>
struct SparseRows {
  const std::size_t* starts = nullptr;
  const std::uint32_t* columns = nullptr;
  const T* values = nullptr;
};

template <class T, class Sum>
HWY_INLINE void add_sparse_row(SparseRows<T> sparse, std::size_t row, MatrixView<const T> thin, Sum& sum) {
  for (std::size_t at = sparse.starts[row]; at < sparse.starts[row + 1]; ++at)
    sum.add(hn::Set(Tag<T>{}, sparse.values[at]), &thin(sparse.columns[at], 0));
}

/// out = sparse * thin.
template <class T>
void sparse_product(SparseRows<T> sparse, MatrixView<const T> thin, MatrixView<T> out) {
  with_row_sum<T>(out.cols(), [=]<class Sum>(std::type_identity<Sum> /*sum*/) {
    for (std::size_t i = 0; i < out.rows(); ++i) {
      Sum sum(out.row(i));
      add_sparse_row(sparse, i, thin, sum);
      sum.finish();
    }
  });
}

/// The matrix M = own * diag(scales) * other', which is never formed.
template <class T>
struct Factored {
  MatrixView<const T> own;
  const T* scales = nullptr;
  MatrixView<const T> other;

  HWY_INLINE void scaled_row(std::size_t i, T* out) const {
    const Tag<T> tag;
    for (std::size_t at = 0; at < own.cols(); at += lanes<T>)
      hn::StoreU(hn::Mul(hn::LoadU(tag, &own(i, at)), hn::LoadU(tag, scales + at)), tag, out + at);
  }
};

/// With R = observed - M on the observed cells: out = own * diag(scales) + step * R * other. Returns |R|^2.
template <class T>
double residual_product(SparseRows<T> observed, Factored<T> model, T step, MatrixView<T> out) {
  AlignedVector<T> scratch(out.cols());
  return with_row_sum<T>(out.cols(), [=, own = scratch.data()]<class Sum>(std::type_identity<Sum> /*sum*/) {
    const Tag<T> tag;
    double total = 0;
    for (std::size_t i = 0; i < out.rows(); ++i) {
      model.scaled_row(i, own);
      Sum sum(out.row(i));
      Vector<T> squares = hn::Zero(tag);
      sum.add(hn::Set(tag, 1), own);
      for (std::size_t at = observed.starts[i]; at < observed.starts[i + 1]; ++at) {
        const T* other = &model.other(observed.columns[at], 0);
        const Vector<T> residual = hn::Sub(hn::Set(tag, observed.values[at]), sum.dot(own, other));
        squares = hn::MulAdd(residual, residual, squares);
        sum.add(hn::Mul(residual, hn::Set(tag, step)), other);
      }
      sum.finish();
      total += hn::GetLane(squares);
    }
    return total;
  });
}

/// With H = M on the hidden cells: out = (nonzeros + H) * other. Returns |H|^2 + 2 <nonzeros, M>, which is what M's
/// squared error on the observed cells lacks of |nonzeros|^2 + |M|^2.
template <class T>
double imputed_product(SparseRows<T> nonzeros, SparseRows<T> hidden, Factored<T> model, MatrixView<T> out) {
  AlignedVector<T> scratch(out.cols());
  return with_row_sum<T>(out.cols(), [=, own = scratch.data()]<class Sum>(std::type_identity<Sum> /*sum*/) {
    double total = 0;
    for (std::size_t i = 0; i < out.rows(); ++i) {
      model.scaled_row(i, own);
      Sum sum(out.row(i));
      Vector<T> squares = hn::Zero(Tag<T>{});
      add_sparse_row(nonzeros, i, model.other, sum);
      for (std::size_t at = hidden.starts[i]; at < hidden.starts[i + 1]; ++at) {
        const T* other = &model.other(hidden.columns[at], 0);
        const Vector<T> imputed = sum.dot(own, other);
        squares = hn::MulAdd(imputed, imputed, squares);
        sum.add(imputed, other);
      }
      sum.finish();
      total += 2.0 * hn::GetLane(sum.dot(own, &out(i, 0))) - hn::GetLane(squares);
    }
    return total;
  });
}

/// With Z = nonzeros + the hidden cells' `fills`: out = Z * basis, and M = out * diag(scales) * basis'. Moves each fill
/// by `step` times its gap to M, and returns the gaps' sum of squares.
template <class T>
double project_and_refill(SparseRows<T> nonzeros, SparseRows<T> hidden, T* fills, MatrixView<const T> basis,
                          const T* scales, T step, MatrixView<T> out) {
  AlignedVector<T> scratch(out.cols());
  return with_row_sum<T>(out.cols(), [=, own = scratch.data()]<class Sum>(std::type_identity<Sum> /*sum*/) {
    const Factored<T> model{out, scales, basis};
    double total = 0;
    for (std::size_t i = 0; i < out.rows(); ++i) {
      Sum sum(out.row(i));
      add_sparse_row(nonzeros, i, basis, sum);
      add_sparse_row(SparseRows<T>{hidden.starts, hidden.columns, fills}, i, basis, sum);
      sum.finish();
      model.scaled_row(i, own);
      T squares = 0;
      for (std::size_t at = hidden.starts[i]; at < hidden.starts[i + 1]; ++at) {
        const T gap = hn::GetLane(sum.dot(own, &basis(hidden.columns[at], 0))) - fills[at];
        squares += gap * gap;
        fills[at] += step * gap;
      }
      total += squares;
    }
    return total;
  });
}

}  // namespace slant::simd::inline SLANT_SIMD_TARGET
