#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "slant/simd/highway.hpp"

/// Unrolls a short loop of constant length, which keeps arrays of packs in registers.
#define SLANT_UNROLL _Pragma("GCC unroll 8")

namespace slant::simd::inline SLANT_SIMD_TARGET {

/// A vector that reads like a scalar, so that one formula serves whole vectors, tails and plain numbers.
template <class Lanes>
class Pack {
 public:
  using Scalar = hn::TFromD<Lanes>;

  Pack() = default;
  HWY_INLINE Pack(Scalar value) : raw_(hn::Set(Lanes(), value)) {}

  HWY_INLINE static Pack load(const Scalar* from) { return Pack(hn::LoadU(Lanes(), from)); }
  HWY_INLINE void store(Scalar* to) const { hn::StoreU(raw_, Lanes(), to); }

  HWY_INLINE friend Pack operator+(Pack a, Pack b) { return Pack(hn::Add(a.raw_, b.raw_)); }
  HWY_INLINE friend Pack operator-(Pack a, Pack b) { return Pack(hn::Sub(a.raw_, b.raw_)); }
  HWY_INLINE friend Pack operator*(Pack a, Pack b) { return Pack(hn::Mul(a.raw_, b.raw_)); }
  HWY_INLINE friend Pack operator/(Pack a, Pack b) { return Pack(hn::Div(a.raw_, b.raw_)); }
  HWY_INLINE friend Pack sqrt(Pack a) { return Pack(hn::Sqrt(a.raw_)); }
  HWY_INLINE friend Scalar total(Pack a) { return hn::GetLane(hn::SumOfLanes(Lanes(), a.raw_)); }
  /// a * b + c
  HWY_INLINE friend Pack multiply_add(Pack a, Pack b, Pack c) { return Pack(hn::MulAdd(a.raw_, b.raw_, c.raw_)); }
  /// max(a, 0), except that NaN stays NaN: a diverged network must not look healthy.
  HWY_INLINE friend Pack rectify(Pack a) { return Pack(hn::IfThenZeroElse(hn::Lt(a.raw_, hn::Zero(Lanes())), a.raw_)); }
  /// The larger value, or NaN if either is.
  HWY_INLINE friend Pack larger(Pack a, Pack b) {
    return Pack(hn::IfThenElse(hn::Or(hn::Gt(b.raw_, a.raw_), hn::IsNaN(b.raw_)), b.raw_, a.raw_));
  }
  /// `value` where a > b, else 0.
  HWY_INLINE friend Pack where_greater(Pack a, Pack b, Pack value) {
    return Pack(hn::IfThenElseZero(hn::Gt(a.raw_, b.raw_), value.raw_));
  }
  /// Writes `note_bytes`, with a bit for each value that is above 0.
  HWY_INLINE void note_positive(std::uint8_t* note) const {
    hn::StoreMaskBits(Lanes(), hn::Gt(raw_, hn::Zero(Lanes())), note);
  }
  /// `value` where the note has a bit, else 0.
  HWY_INLINE friend Pack where_noted(const std::uint8_t* note, Pack value) {
    return Pack(hn::IfThenElseZero(hn::LoadMaskBits(Lanes(), note), value.raw_));
  }
  /// `value` where a == b, else 0.
  HWY_INLINE friend Pack where_equal(Pack a, Pack b, Pack value) {
    return Pack(hn::IfThenElseZero(hn::Eq(a.raw_, b.raw_), value.raw_));
  }

 private:
  HWY_INLINE explicit Pack(hn::Vec<Lanes> raw) : raw_(raw) {}
  hn::Vec<Lanes> raw_;
};

template <class T>
inline constexpr std::size_t note_bytes = (lanes<T> + 7) / 8;

template <class T>
using FullPack = Pack<Tag<T>>;
template <class T>
using SinglePack = Pack<hn::CappedTag<T, 1>>;

/// Covers [0, count) with calls of `body(zero, offset)`. The type of `zero` is the pack to use at that offset.
template <class T, class Body>
HWY_INLINE void for_packs(std::size_t count, const Body& body) {
  const std::size_t whole = count - count % lanes<T>;
  for (std::size_t i = 0; i < whole; i += lanes<T>) body(FullPack<T>(0), i);
  for (std::size_t i = whole; i < count; ++i) body(SinglePack<T>(0), i);
}

/// For runs so short that a call of `memcpy` would cost more than the copy.
template <class T>
HWY_INLINE void copy(T* to, const T* from, std::size_t count) {
  if (count < lanes<T>) {
    for (std::size_t i = 0; i < count; ++i) to[i] = from[i];
    return;
  }
  const std::size_t last = count - lanes<T>;
  for (std::size_t i = 0; i < last + lanes<T>; i += lanes<T>)
    FullPack<T>::load(from + std::min(i, last)).store(to + std::min(i, last));
}

/// to[i] += from[i]
template <class T>
HWY_INLINE void add_to(T* to, const T* from, std::size_t count) {
  for_packs<T>(count, [&]<class P>(P, std::size_t i) { (P::load(to + i) + P::load(from + i)).store(to + i); });
}

}  // namespace slant::simd::inline SLANT_SIMD_TARGET
