#pragma once

#include <bit>
#include <cstdint>

#include "short_float.hpp"

namespace emulator {

struct HalfFormat {
  static std::uint16_t round(float value) { return std::bit_cast<std::uint16_t>(static_cast<_Float16>(value)); }
  static float widen(std::uint16_t bits) { return static_cast<float>(std::bit_cast<_Float16>(bits)); }
};

}  // namespace emulator

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
using __half = emulator::ShortFloat<emulator::HalfFormat>;
using __half2 = emulator::Pair<__half>;

inline __half __float2half(float value) { return value; }
inline __half __float2half_rn(float value) { return value; }
inline float __half2float(__half value) { return value; }
inline __half2 __floats2half2_rn(float low, float high) { return {low, high}; }
inline __half2 __float22half2_rn(float2 pair) { return {pair.x, pair.y}; }
inline float2 __half22float2(__half2 pair) { return {pair.x, pair.y}; }
inline unsigned short __half_as_ushort(__half value) { return value.bits; }
inline __half __ushort_as_half(unsigned short bits) { return std::bit_cast<__half>(bits); }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
