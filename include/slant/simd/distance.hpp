#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>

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

inline void subtract(const float* a, const float* b, std::size_t dims, float* out) {
  constexpr Tag<float> tag;
  const std::size_t whole = dims - dims % lanes<float>;
  for (std::size_t i = 0; i < whole; i += lanes<float>)
    hn::StoreU(hn::Sub(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i)), tag, out + i);
  for (std::size_t i = whole; i < dims; ++i) out[i] = a[i] - b[i];
}

/// Copies a row at unit length.
template <std::floating_point T>
void normalize(const T* row, std::size_t dims, T* out) {
  constexpr Tag<T> tag;
  const T scale = 1 / std::sqrt(dot(row, row, dims));
  const std::size_t whole = dims - dims % lanes<T>;
  for (std::size_t i = 0; i < whole; i += lanes<T>)
    hn::StoreU(hn::Mul(hn::LoadU(tag, row + i), hn::Set(tag, scale)), tag, out + i);
  for (std::size_t i = whole; i < dims; ++i) out[i] = row[i] * scale;
}

/// A tile of sums fills the vector registers beside its operands: `distance_tile_rows` rows against a panel of
/// queries, which lie one in each lane.
inline constexpr std::size_t distance_tile_rows = 5;
inline constexpr std::size_t distance_panel_vectors = HWY_ARCH_ARM_A64 || lanes<float> == 16 ? 4 : 2;
template <class T>
inline constexpr std::size_t distance_panel_width = distance_panel_vectors * lanes<T>;

/// Compares rows with the queries in the first `Vectors` vectors of a panel, which holds one dimension after another.
/// Calls `near(row, query, distance)` for the distances, `factor` times the sum, that are within the query's bound.
/// A pair's distance does not depend on its place in the tile.
template <Term Kind, std::size_t Vectors, std::floating_point T, class Near>
void compare_with_panel(const std::array<const T*, distance_tile_rows>& rows, const T* panel, std::size_t dims,
                        T factor, const T* bounds, const Near& near) {
  constexpr Tag<T> tag;
  constexpr std::size_t count = distance_tile_rows * Vectors;
  std::array<Vector<T>, count> sums;
  HWY_UNROLL(20) for (std::size_t i = 0; i < count; ++i) sums[i] = hn::Zero(tag);
  for (std::size_t dim = 0; dim < dims; ++dim, panel += distance_panel_width<T>) {
    HWY_UNROLL(20) for (std::size_t i = 0; i < count; ++i) {
      sums[i] =
          add_term<Kind>(hn::Set(tag, rows[i / Vectors][dim]), hn::LoadU(tag, panel + i % Vectors * lanes<T>), sums[i]);
    }
  }
  std::array<T, count * lanes<T>> distances;
  std::uint32_t within = 0;
  HWY_UNROLL(20) for (std::size_t i = 0; i < count; ++i) {
    const Vector<T> scaled = hn::Mul(sums[i], hn::Set(tag, factor));
    hn::StoreU(scaled, tag, &distances[i * lanes<T>]);
    within |= hn::AllFalse(tag, hn::Le(scaled, hn::LoadU(tag, bounds + i % Vectors * lanes<T>))) ? 0 : 1U << i;
  }
  for (; within != 0; within &= within - 1) {
    const auto i = static_cast<std::size_t>(std::countr_zero(within));
    for (std::size_t lane = 0; lane < lanes<T>; ++lane) {
      const std::size_t query = i % Vectors * lanes<T> + lane;
      if (distances[i * lanes<T> + lane] <= bounds[query]) near(i / Vectors, query, distances[i * lanes<T> + lane]);
    }
  }
}

}  // namespace slant::simd::inline SLANT_SIMD_TARGET
