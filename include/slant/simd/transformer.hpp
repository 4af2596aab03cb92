#pragma once

// What a transformer does to a row between its matrix products.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>

#include "slant/simd/highway.hpp"
// Highway's own header must come first.
#include <hwy/contrib/math/math-inl.h>

namespace slant::simd::inline SLANT_SIMD_TARGET {

namespace detail {

/// Covers [0, count) with calls of `body(tag, offset)`: whole vectors, then single lanes.
template <class Body>
HWY_INLINE void for_lanes(std::size_t count, const Body& body) {
  const std::size_t whole = count - count % lanes<float>;
  for (std::size_t i = 0; i < whole; i += lanes<float>) body(Tag<float>(), i);
  for (std::size_t i = whole; i < count; ++i) body(hn::CappedTag<float, 1>(), i);
}

/// The sum over a row of `term(tag, offset)`.
template <class Term>
HWY_INLINE float sum_lanes(std::size_t count, const Term& term) {
  const Tag<float> d;
  const std::size_t whole = count - count % lanes<float>;
  auto sums = hn::Zero(d);
  for (std::size_t i = 0; i < whole; i += lanes<float>) sums = hn::Add(sums, term(d, i));
  float sum = hn::GetLane(hn::SumOfLanes(d, sums));
  for (std::size_t i = whole; i < count; ++i) sum += hn::GetLane(term(hn::CappedTag<float, 1>(), i));
  return sum;
}

/// exp of a value below zero, kept clear of the subnormal numbers that slow arithmetic down.
template <class D>
HWY_INLINE hn::Vec<D> decay(D d, hn::Vec<D> exponent) {
  return hn::Exp(d, hn::Max(exponent, hn::Set(d, -40.0F)));
}

}  // namespace detail

/// Standardises a row, then scales and shifts each element.
inline void layer_norm(std::span<float> row, const float* scale, const float* shift, float epsilon) {
  float* const x = row.data();
  const auto count = static_cast<float>(row.size());
  const float mean = detail::sum_lanes(row.size(), [&](auto d, std::size_t i) { return hn::LoadU(d, x + i); }) / count;
  const auto centred = [&](auto d, std::size_t i) { return hn::Sub(hn::LoadU(d, x + i), hn::Set(d, mean)); };
  const float squares =
      detail::sum_lanes(row.size(), [&](auto d, std::size_t i) { return hn::Mul(centred(d, i), centred(d, i)); });
  const float factor = 1 / std::sqrt(squares / count + epsilon);
  detail::for_lanes(row.size(), [&](auto d, std::size_t i) {
    const auto standard = hn::Mul(centred(d, i), hn::Set(d, factor));
    hn::StoreU(hn::MulAdd(standard, hn::LoadU(d, scale + i), hn::LoadU(d, shift + i)), d, x + i);
  });
}

/// The softmax of `factor` times a row that is not empty.
inline void softmax(std::span<float> row, float factor) {
  float* const x = row.data();
  const float highest = std::ranges::max(row);
  const float total = detail::sum_lanes(row.size(), [&](auto d, std::size_t i) {
    const auto odds = detail::decay(d, hn::Mul(hn::Sub(hn::LoadU(d, x + i), hn::Set(d, highest)), hn::Set(d, factor)));
    hn::StoreU(odds, d, x + i);
    return odds;
  });
  detail::for_lanes(row.size(), [&](auto d, std::size_t i) {
    hn::StoreU(hn::Mul(hn::LoadU(d, x + i), hn::Set(d, 1 / total)), d, x + i);
  });
}

/// x times the normal distribution function of x, whose tail is within 1e-7 (Abramowitz and Stegun, 7.1.26).
inline void gelu(std::span<float> row) {
  detail::for_lanes(row.size(), [&](auto d, std::size_t i) {
    const auto x = hn::LoadU(d, row.data() + i), one = hn::Set(d, 1.0F);
    const auto z = hn::Mul(hn::Abs(x), hn::Set(d, std::numbers::sqrt2_v<float> / 2));
    const auto t = hn::Div(one, hn::MulAdd(z, hn::Set(d, 0.3275911F), one));
    auto series = hn::Set(d, 1.061405429F);
    for (const float term : {-1.453152027F, 1.421413741F, -0.284496736F, 0.254829592F})
      series = hn::MulAdd(series, t, hn::Set(d, term));
    const auto tail = hn::Mul(hn::Mul(series, hn::Mul(t, hn::Set(d, 0.5F))), detail::decay(d, hn::Neg(hn::Mul(z, z))));
    hn::StoreU(hn::Mul(x, hn::IfThenElse(hn::Lt(x, hn::Zero(d)), tail, hn::Sub(one, tail))), d, row.data() + i);
  });
}

}  // namespace slant::simd::inline SLANT_SIMD_TARGET
