#pragma once

// CUDA's functions of one thread. The fast, approximate ones are exact here.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <math.h>  // NOLINT(modernize-deprecated-headers): CUDA has the overloads outside std

namespace emulator {

/// Part `index` of a word that holds several values.
template <class Part, class Word>
int part(Word word, unsigned index) {
  return static_cast<Part>(static_cast<std::make_unsigned_t<Word>>(word) >> (8 * sizeof(Part) * index));
}

template <class Part, class Operation>
unsigned each_part(unsigned a, unsigned b, Operation operation) {
  unsigned word = 0;
  for (unsigned i = 0; i < 4 / sizeof(Part); ++i) {
    const auto result = static_cast<std::make_unsigned_t<Part>>(operation(part<Part>(a, i), part<Part>(b, i)));
    word |= unsigned{result} << (8 * sizeof(Part) * i);
  }
  return word;
}

/// A GPU's conversion saturates, and turns NaN into 0.
template <class Integer>
Integer saturated(double whole) {
  using Limits = std::numeric_limits<Integer>;
  return std::isnan(whole) ? 0 : static_cast<Integer>(std::clamp<double>(whole, Limits::min(), Limits::max()));
}

inline std::uint64_t joined(unsigned low, unsigned high) { return std::uint64_t{high} << 32U | low; }

}  // namespace emulator

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming, bugprone-macro-parentheses)
#define SLANT_LOAD(name)     \
  template <class T>         \
  T name(const T* address) { \
    return *address;         \
  }
SLANT_LOAD(__ldg)
SLANT_LOAD(__ldca)
SLANT_LOAD(__ldcg)
SLANT_LOAD(__ldcs)
SLANT_LOAD(__ldcv)
SLANT_LOAD(__ldlu)
#undef SLANT_LOAD
#define SLANT_STORE(name)                                \
  template <class T>                                     \
  void name(T* address, std::type_identity_t<T> value) { \
    *address = value;                                    \
  }
SLANT_STORE(__stcg)
SLANT_STORE(__stcs)
SLANT_STORE(__stwb)
SLANT_STORE(__stwt)
#undef SLANT_STORE

#define SLANT_EXTREME(name)                                             \
  template <class A, class B>                                           \
    requires std::is_arithmetic_v<A> && std::is_arithmetic_v<B>         \
  auto name(A a, B b) {                                                 \
    using Common = decltype(a + b);                                     \
    if constexpr (std::is_integral_v<Common>) {                         \
      return std::name(static_cast<Common>(a), static_cast<Common>(b)); \
    } else {                                                            \
      return std::f##name(a, b);                                        \
    }                                                                   \
  }
SLANT_EXTREME(min)
SLANT_EXTREME(max)
#undef SLANT_EXTREME

inline int __popc(unsigned bits) { return std::popcount(bits); }
inline int __popcll(unsigned long long bits) { return std::popcount(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __ffsll(long long bits) { return __builtin_ffsll(bits); }
inline int __clz(int bits) { return std::countl_zero(static_cast<unsigned>(bits)); }
inline int __clzll(long long bits) { return std::countl_zero(static_cast<unsigned long long>(bits)); }
inline unsigned __brev(unsigned bits) {
  unsigned reversed = 0;
  for (unsigned i = 0; i < 32; ++i) reversed |= (bits >> i & 1U) << (31 - i);
  return reversed;
}
inline unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned>(std::uint64_t{a} * b >> 32U); }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned long long>(__uint128_t{a} * b >> 64U);
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>(emulator::joined(low, high) << shift % 32 >> 32U);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>(emulator::joined(low, high) >> shift % 32);
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned choice) {
  unsigned word = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const int byte = emulator::part<std::uint8_t>(emulator::joined(low, high), choice >> 4 * i & 7U);
    word |= static_cast<unsigned>(byte) << 8 * i;
  }
  return word;
}
template <class T>
T __dp4a(T a, T b, std::type_identity_t<T> sum) {
  using Byte = std::conditional_t<std::is_signed_v<T>, std::int8_t, std::uint8_t>;
  for (unsigned i = 0; i < 4; ++i) sum += static_cast<T>(emulator::part<Byte>(a, i) * emulator::part<Byte>(b, i));
  return sum;
}

#define SLANT_PARTS(name, Part, result)                                               \
  inline unsigned name(unsigned x, unsigned y) {                                      \
    return emulator::each_part<std::Part>(x, y, [](int a, int b) { return result; }); \
  }
SLANT_PARTS(__vadd2, int16_t, a + b)
SLANT_PARTS(__vsub2, int16_t, a - b)
SLANT_PARTS(__vmaxs2, int16_t, max(a, b))
SLANT_PARTS(__vmins2, int16_t, min(a, b))
SLANT_PARTS(__vmaxu2, uint16_t, max(a, b))
SLANT_PARTS(__vminu2, uint16_t, min(a, b))
SLANT_PARTS(__vcmpeq2, uint16_t, a == b ? -1 : 0)
SLANT_PARTS(__vcmpeq4, uint8_t, a == b ? -1 : 0)
SLANT_PARTS(__vabsdiffu4, uint8_t, std::abs(a - b))
#undef SLANT_PARTS

inline int __vimax3_s32(int a, int b, int c) { return max(max(a, b), c); }
inline int __vimin3_s32(int a, int b, int c) { return min(min(a, b), c); }
inline unsigned __vimax3_u32(unsigned a, unsigned b, unsigned c) { return max(max(a, b), c); }
inline unsigned __vimin3_u32(unsigned a, unsigned b, unsigned c) { return min(min(a, b), c); }
inline int __viaddmax_s32(int a, int b, int c) { return max(a + b, c); }
inline int __viaddmin_s32(int a, int b, int c) { return min(a + b, c); }
inline unsigned __viaddmax_u32(unsigned a, unsigned b, unsigned c) { return max(a + b, c); }
inline unsigned __viaddmin_u32(unsigned a, unsigned b, unsigned c) { return min(a + b, c); }
inline unsigned __vimax3_s16x2(unsigned a, unsigned b, unsigned c) { return __vmaxs2(__vmaxs2(a, b), c); }
inline unsigned __vimin3_s16x2(unsigned a, unsigned b, unsigned c) { return __vmins2(__vmins2(a, b), c); }
inline unsigned __viaddmax_s16x2(unsigned a, unsigned b, unsigned c) { return __vmaxs2(__vadd2(a, b), c); }
inline unsigned __viaddmin_s16x2(unsigned a, unsigned b, unsigned c) { return __vmins2(__vadd2(a, b), c); }

inline int __float_as_int(float value) { return std::bit_cast<int>(value); }
inline unsigned __float_as_uint(float value) { return std::bit_cast<unsigned>(value); }
inline float __int_as_float(int bits) { return std::bit_cast<float>(bits); }
inline float __uint_as_float(unsigned bits) { return std::bit_cast<float>(bits); }
inline long long __double_as_longlong(double value) { return std::bit_cast<long long>(value); }
inline double __longlong_as_double(long long bits) { return std::bit_cast<double>(bits); }
inline int __float2int_rn(float value) { return emulator::saturated<int>(std::nearbyint(value)); }
inline int __float2int_rz(float value) { return emulator::saturated<int>(std::trunc(value)); }
inline int __float2int_rd(float value) { return emulator::saturated<int>(std::floor(value)); }
inline unsigned __float2uint_rn(float value) { return emulator::saturated<unsigned>(std::nearbyint(value)); }
inline unsigned __float2uint_rz(float value) { return emulator::saturated<unsigned>(std::trunc(value)); }

// Volatile keeps each from being fused with its neighbour.
#define SLANT_ROUNDED(name, T, operation)    \
  inline T name(T a, T b) {                  \
    const volatile T result = a operation b; \
    return result;                           \
  }
SLANT_ROUNDED(__fadd_rn, float, +)
SLANT_ROUNDED(__fsub_rn, float, -)
SLANT_ROUNDED(__fmul_rn, float, *)
SLANT_ROUNDED(__fdiv_rn, float, /)
SLANT_ROUNDED(__fdividef, float, /)
SLANT_ROUNDED(__dadd_rn, double, +)
SLANT_ROUNDED(__dsub_rn, double, -)
SLANT_ROUNDED(__dmul_rn, double, *)
#undef SLANT_ROUNDED
inline float __fmaf_rn(float a, float b, float c) { return std::fma(a, b, c); }
inline double __fma_rn(double a, double b, double c) { return std::fma(a, b, c); }
inline float __frcp_rn(float value) { return 1 / value; }
inline float __fsqrt_rn(float value) { return std::sqrt(value); }
inline float __saturatef(float value) { return std::fmin(std::fmax(value, 0.0F), 1.0F); }

// Macros, since the C library declares these names too.
#define __expf ::expf
#define __logf ::logf
#define __log2f ::log2f
#define __powf ::powf
#if !__GLIBC_PREREQ(2, 42)  // It has them from then on. Macros would break Eigen, which has an rsqrt of its own.
inline float rsqrtf(float value) { return 1 / std::sqrt(value); }
inline double rsqrt(double value) { return 1 / std::sqrt(value); }
#endif
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, bugprone-macro-parentheses)
