#pragma once

// The transforms of Winograd's F(4x4, 3x3) (Lavin and Gray, 2016), which makes 16 outputs from 36 products.

#include <array>
#include <cstddef>

#include "slant/simd/pack.hpp"

namespace slant::simd::inline SLANT_SIMD_TARGET::winograd {

inline constexpr std::size_t filter_side = 3;
inline constexpr std::size_t output_side = 4;
inline constexpr std::size_t input_side = 6;
inline constexpr std::size_t products = input_side * input_side;

/// The polynomials are evaluated at 0, ±a, ±b and infinity. These points round less than the usual ±1 and ±2.
template <class T>
struct Points {
  static constexpr T a = 0.625, b = 1.5;
  static constexpr T a2 = a * a, b2 = b * b;
  // Reciprocals of the Lagrange denominators.
  static constexpr T at_zero = 1 / (a2 * b2), at_a = 1 / (2 * a2 * (a2 - b2)), at_b = 1 / (2 * b2 * (b2 - a2));
};

/// B^T: six inputs to six factors.
struct InputTransform {
  static constexpr std::size_t from = input_side, to = input_side;
  template <class P>
  HWY_INLINE static std::array<P, to> apply(const std::array<P, from>& d) {
    using K = Points<typename P::Scalar>;
    const P even_a = multiply_add(-K::b2, d[2], d[4]), odd_a = multiply_add(-K::b2, d[1], d[3]);
    const P even_b = multiply_add(-K::a2, d[2], d[4]), odd_b = multiply_add(-K::a2, d[1], d[3]);
    return {multiply_add(K::a2 * K::b2, d[0], multiply_add(-(K::a2 + K::b2), d[2], d[4])),
            multiply_add(K::a, odd_a, even_a),
            multiply_add(-K::a, odd_a, even_a),
            multiply_add(K::b, odd_b, even_b),
            multiply_add(-K::b, odd_b, even_b),
            multiply_add(K::a2 * K::b2, d[1], multiply_add(-(K::a2 + K::b2), d[3], d[5]))};
  }
};

/// G: three taps to six factors.
struct FilterTransform {
  static constexpr std::size_t from = filter_side, to = input_side;
  template <class P>
  HWY_INLINE static std::array<P, to> apply(const std::array<P, from>& g) {
    using K = Points<typename P::Scalar>;
    const P even_a = K::at_a * multiply_add(K::a2, g[2], g[0]), odd_a = (K::at_a * K::a) * g[1];
    const P even_b = K::at_b * multiply_add(K::b2, g[2], g[0]), odd_b = (K::at_b * K::b) * g[1];
    return {K::at_zero * g[0], even_a + odd_a, even_a - odd_a, even_b + odd_b, even_b - odd_b, g[2]};
  }
};

/// A^T: six products to four outputs.
struct OutputTransform {
  static constexpr std::size_t from = input_side, to = output_side;
  template <class P>
  HWY_INLINE static std::array<P, to> apply(const std::array<P, from>& m) {
    using K = Points<typename P::Scalar>;
    const P even_a = m[1] + m[2], odd_a = m[1] - m[2], even_b = m[3] + m[4], odd_b = m[3] - m[4];
    return {m[0] + even_a + even_b, multiply_add(K::a, odd_a, K::b * odd_b),
            multiply_add(K::a2, even_a, K::b2 * even_b),
            multiply_add(K::a2 * K::a, odd_a, multiply_add(K::b2 * K::b, odd_b, m[5]))};
  }
};

/// A: four outputs' gradients to six products'.
struct OutputGradientTransform {
  static constexpr std::size_t from = output_side, to = input_side;
  template <class P>
  HWY_INLINE static std::array<P, to> apply(const std::array<P, from>& y) {
    using K = Points<typename P::Scalar>;
    const P even_a = multiply_add(K::a2, y[2], y[0]), odd_a = K::a * multiply_add(K::a2, y[3], y[1]);
    const P even_b = multiply_add(K::b2, y[2], y[0]), odd_b = K::b * multiply_add(K::b2, y[3], y[1]);
    return {y[0], even_a + odd_a, even_a - odd_a, even_b + odd_b, even_b - odd_b, y[3]};
  }
};

/// G^T: six factors' gradients to three taps'.
struct FilterGradientTransform {
  static constexpr std::size_t from = input_side, to = filter_side;
  template <class P>
  HWY_INLINE static std::array<P, to> apply(const std::array<P, from>& u) {
    using K = Points<typename P::Scalar>;
    const P even_a = K::at_a * (u[1] + u[2]), even_b = K::at_b * (u[3] + u[4]);
    return {multiply_add(K::at_zero, u[0], even_a + even_b),
            multiply_add(K::at_a * K::a, u[1] - u[2], (K::at_b * K::b) * (u[3] - u[4])),
            multiply_add(K::a2, even_a, multiply_add(K::b2, even_b, u[5]))};
  }
};

/// Applies a transform along both axes of a square: `load(i, j)` gives a pack, `store(i, j, pack)` takes one.
template <class Transform, class Load, class Store>
HWY_INLINE void transform_square(const Load& load, const Store& store) {
  using P = decltype(load(std::size_t{0}, std::size_t{0}));
  std::array<std::array<P, Transform::from>, Transform::to> half;
  SLANT_UNROLL for (std::size_t j = 0; j < Transform::from; ++j) {
    std::array<P, Transform::from> column;
    SLANT_UNROLL for (std::size_t i = 0; i < Transform::from; ++i) column[i] = load(i, j);
    const auto result = Transform::apply(column);
    SLANT_UNROLL for (std::size_t i = 0; i < Transform::to; ++i) half[i][j] = result[i];
  }
  SLANT_UNROLL for (std::size_t i = 0; i < Transform::to; ++i) {
    const auto result = Transform::apply(half[i]);
    SLANT_UNROLL for (std::size_t j = 0; j < Transform::to; ++j) store(i, j, result[j]);
  }
}

}  // namespace slant::simd::inline SLANT_SIMD_TARGET::winograd
