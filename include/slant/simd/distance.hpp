#pragma once

#include <array>
#include <concepts>
#include <cstddef>

#include "slant/simd/highway.hpp"

namespace slant::simd::inline SLANT_SIMD_TARGET {

/// What a distance sums over the dimensions.
enum class Term : bool { product, squared_difference };

template <Term Kind, class V>
HWY_INLINE V add_term(V a, V b, V sum) {
  if constexpr (Kind == Term::product) return hn::MulAdd(a, b, sum);
  const V difference = hn::Sub(a, b);
  return hn::MulAdd(difference, difference, sum);
}

/// The last `dims % lanes` values of a row, and zeros. Reads nothing outside the row.
template <std::floating_point T>
HWY_INLINE Vector<T> load_tail(const T* row, std::size_t dims) {
  constexpr Tag<T> tag;
  if (dims >= lanes<T>)
    return hn::IfThenZeroElse(hn::FirstN(tag, lanes<T> - dims % lanes<T>), hn::LoadU(tag, row + dims - lanes<T>));
  std::array<T, lanes<T>> padded{};
  for (std::size_t i = 0; i < dims; ++i) padded[i] = row[i];
  return hn::LoadU(tag, padded.data());
}

template <class V>
HWY_INLINE auto sum_lanes(V sums) {
  return hn::GetLane(hn::SumOfLanes(hn::DFromV<V>{}, sums));
}

template <Term Kind, std::floating_point T>
[[nodiscard]] T sum_terms(const T* a, const T* b, std::size_t dims) {
  constexpr Tag<T> tag;
  constexpr std::size_t step = lanes<T>;
  const auto add = [&](std::size_t at, Vector<T> sum) {
    return add_term<Kind>(hn::LoadU(tag, a + at), hn::LoadU(tag, b + at), sum);
  };
  Vector<T> s0 = hn::Zero(tag), s1 = s0, s2 = s0, s3 = s0;
  std::size_t i = 0;
  for (; i + 4 * step <= dims; i += 4 * step) {
    s0 = add(i, s0);
    s1 = add(i + step, s1);
    s2 = add(i + 2 * step, s2);
    s3 = add(i + 3 * step, s3);
  }
  for (; i + step <= dims; i += step) s0 = add(i, s0);
  if (i < dims) s1 = add_term<Kind>(load_tail(a, dims), load_tail(b, dims), s1);
  return sum_lanes(hn::Add(hn::Add(s0, s1), hn::Add(s2, s3)));
}

template <std::floating_point T>
[[nodiscard]] T dot(const T* a, const T* b, std::size_t dims) {
  return sum_terms<Term::product>(a, b, dims);
}

/// The side of the largest square of sums that fits the vector registers beside its operands.
inline constexpr std::size_t distance_tile_side = HWY_ARCH_ARM_A64 || lanes<float> == 16 ? 4 : 3;

/// The sums for every pair of a row of `a` and a row of `b`, row-major. A pair's sum does not depend on the tile.
template <Term Kind, std::floating_point T, std::size_t Rows, std::size_t Cols>
[[nodiscard]] HWY_INLINE std::array<T, Rows * Cols> sum_terms_tile(const std::array<const T*, Rows>& a,
                                                                   const std::array<const T*, Cols>& b,
                                                                   std::size_t dims) {
  constexpr Tag<T> tag;
  std::array<Vector<T>, Rows * Cols> sums;
  HWY_UNROLL(16) for (std::size_t i = 0; i < Rows * Cols; ++i) sums[i] = hn::Zero(tag);
  const auto add = [&](const auto& load) __attribute__((always_inline)) {
    HWY_UNROLL(4) for (std::size_t row = 0; row < Rows; ++row) {
      const Vector<T> left = load(a[row]);
      HWY_UNROLL(4) for (std::size_t col = 0; col < Cols; ++col) {
        sums[row * Cols + col] = add_term<Kind>(left, load(b[col]), sums[row * Cols + col]);
      }
    }
  };
  std::size_t at = 0;
  for (; at + lanes<T> <= dims; at += lanes<T>) add([&](const T* row) { return hn::LoadU(tag, row + at); });
  if (at < dims) add([&](const T* row) { return load_tail(row, dims); });
  std::array<T, Rows * Cols> totals;
  HWY_UNROLL(16) for (std::size_t i = 0; i < Rows * Cols; ++i) totals[i] = sum_lanes(sums[i]);
  return totals;
}

}  // namespace slant::simd::inline SLANT_SIMD_TARGET
