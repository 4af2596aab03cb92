#pragma once

#include <concepts>
#include <cstddef>

#include "slant/simd/highway.hpp"

namespace slant::simd::inline SLANT_SIMD_TARGET {

/// A vector of unsigned integers with an integer's operators, so that one bit-parallel formula serves both.
template <std::unsigned_integral T>
struct BitLanes {
  using Lane = T;
  static constexpr std::size_t size = lanes<T>;
  static constexpr int bits = 8 * sizeof(T);

  Vector<T> vector = hn::Zero(Tag<T>{});

  [[nodiscard]] static BitLanes all(T value) { return {hn::Set(Tag<T>{}, value)}; }
  [[nodiscard]] static BitLanes load(const T* from) { return {hn::LoadU(Tag<T>{}, from)}; }
  void store(T* to) const { hn::StoreU(vector, Tag<T>{}, to); }

  /// Each lane's highest bit, as 0 or 1.
  [[nodiscard]] BitLanes top_bit() const { return {hn::ShiftRight<bits - 1>(vector)}; }
  [[nodiscard]] bool any() const { return !hn::AllTrue(Tag<T>{}, hn::Eq(vector, hn::Zero(Tag<T>{}))); }

  friend BitLanes operator&(BitLanes a, BitLanes b) { return {hn::And(a.vector, b.vector)}; }
  friend BitLanes operator|(BitLanes a, BitLanes b) { return {hn::Or(a.vector, b.vector)}; }
  friend BitLanes operator^(BitLanes a, BitLanes b) { return {hn::Xor(a.vector, b.vector)}; }
  friend BitLanes operator+(BitLanes a, BitLanes b) { return {hn::Add(a.vector, b.vector)}; }
  friend BitLanes operator-(BitLanes a, BitLanes b) { return {hn::Sub(a.vector, b.vector)}; }
  friend BitLanes operator~(BitLanes a) { return {hn::Not(a.vector)}; }
  friend BitLanes operator<<(BitLanes a, int count) { return {hn::ShiftLeftSame(a.vector, count)}; }
  friend BitLanes operator>>(BitLanes a, int count) { return {hn::ShiftRightSame(a.vector, count)}; }
};

}  // namespace slant::simd::inline SLANT_SIMD_TARGET
