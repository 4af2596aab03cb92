#pragma once

// Products of one vector with scattered rows. Widths are multiples of 16 floats.

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <type_traits>

#include "slant/core/aligned.hpp"
#include "slant/simd/highway.hpp"

#define SLANT_UNROLL_GROUP _Pragma("GCC unroll 12")

namespace slant::simd::inline SLANT_SIMD_TARGET {

/// The rows that are worked on together. Their addresses and their sums each fill most of 16 registers.
inline constexpr std::size_t row_group = 12;

namespace detail {

HWY_INLINE Vector<float> load_floats(const float* from) { return hn::LoadU(Tag<float>{}, from); }
HWY_INLINE void store_floats(Vector<float> values, float* to) { hn::StoreU(values, Tag<float>{}, to); }
HWY_INLINE Vector<float> splat(float value) { return hn::Set(Tag<float>{}, value); }

/// Calls `body` with `count`, which is from 1 to `row_group`, as a constant.
template <std::size_t Count = row_group, class Body>
HWY_INLINE void with_row_count(std::size_t count, const Body& body) {
  if (count == Count)
    body(std::integral_constant<std::size_t, Count>{});
  else if constexpr (Count > 1)
    with_row_count<Count - 1>(count, body);
}

/// The sum of each vector's lanes, side by side. Adding neighbours in pairs shares the shuffles among the vectors.
template <std::size_t Spread = lanes<float>, std::size_t Count>
HWY_INLINE auto sum_each(const std::array<Vector<float>, Count>& vectors) {
  if constexpr (Spread == 1) {
    return vectors;
  } else {
    std::array<Vector<float>, (Count + 1) / 2> halved;
#if HWY_TARGET != HWY_SCALAR
    SLANT_UNROLL_GROUP for (std::size_t i = 0; i < halved.size(); ++i) {
      const Vector<float> low = vectors[2 * i], high = vectors[std::min(2 * i + 1, Count - 1)];
      halved[i] = hn::Add(hn::ConcatEven(Tag<float>{}, high, low), hn::ConcatOdd(Tag<float>{}, high, low));
    }
#endif
    return sum_each<Spread / 2>(halved);
  }
}

template <std::size_t Count>
HWY_INLINE auto dot_group(const float* vector, const float* const* rows, std::size_t width) {
  std::array<Vector<float>, Count> sums;
  SLANT_UNROLL_GROUP for (std::size_t i = 0; i < Count; ++i) sums[i] = splat(0);
  for (std::size_t j = 0; j < width; j += lanes<float>) {
    const Vector<float> values = load_floats(vector + j);
    SLANT_UNROLL_GROUP for (std::size_t i = 0; i < Count; ++i) sums[i] =
        hn::MulAdd(values, load_floats(rows[i] + j), sums[i]);
  }
  return sum_each(sums);
}

/// Calls `body(first, count)` for each group of rows, with the count as a constant.
template <bool Backwards = false, class Body>
HWY_INLINE void for_row_groups(std::size_t rows, const Body& body) {
  const std::size_t groups = divide_up(rows, row_group);
  for (std::size_t group = 0; group < groups; ++group) {
    const std::size_t first = (Backwards ? groups - 1 - group : group) * row_group;
    with_row_count(std::min(row_group, rows - first), [&](auto count) { body(first, count); });
  }
}

}  // namespace detail

/// dots[i] = rows[i] . vector
inline void dot_rows(const float* vector, std::span<const float* const> rows, std::size_t width, float* dots) {
  detail::for_row_groups(rows.size(), [&](std::size_t first, auto count) {
    const auto sums = detail::dot_group<count()>(vector, &rows[first], width);
    std::array<float, std::tuple_size_v<decltype(sums)> * lanes<float>> values;
    for (std::size_t i = 0; i < sums.size(); ++i) detail::store_floats(sums[i], &values[i * lanes<float>]);
    std::copy_n(values.begin(), count(), dots + first);
  });
}

/// sum += the rows, each times its weight. It runs backwards, to start on the rows that `dot_rows` left in the cache.
inline void add_rows(const float* weights, std::span<const float* const> rows, std::size_t width, float* sum) {
  detail::for_row_groups<true>(rows.size(), [&](std::size_t first, auto count) {
    std::array<const float*, count()> group;
    std::array<Vector<float>, count()> factors;
    SLANT_UNROLL_GROUP for (std::size_t i = 0; i < group.size(); ++i) {
      group[i] = rows[first + i];
      factors[i] = detail::splat(weights[first + i]);
    }
    for (std::size_t j = 0; j < width; j += lanes<float>) {
      Vector<float> total = detail::load_floats(sum + j);
      SLANT_UNROLL_GROUP for (std::size_t i = 0; i < group.size(); ++i) {
        total = hn::MulAdd(factors[i], detail::load_floats(group[i] + j), total);
      }
      detail::store_floats(total, sum + j);
    }
  });
}

/// result = a * x + b * y, where the result may be either operand
HWY_INLINE void combine(float a, const float* x, float b, const float* y, std::size_t width, float* result) {
  using detail::load_floats, detail::splat;
  for (std::size_t j = 0; j < width; j += lanes<float>)
    detail::store_floats(hn::MulAdd(splat(a), load_floats(x + j), hn::Mul(splat(b), load_floats(y + j))), result + j);
}

[[nodiscard]] inline float dot_padded(const float* x, const float* y, std::size_t width) {
  return hn::GetLane(detail::dot_group<1>(x, &y, width)[0]);
}

}  // namespace slant::simd::inline SLANT_SIMD_TARGET
