#pragma once

// Vectors as 8-bit codes in [-127, 127], padded with zeros to whole blocks.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "slant/simd/distance.hpp"

namespace slant::simd::inline SLANT_SIMD_TARGET {

inline constexpr std::size_t code_block = 32;

/// What a code stands for: `scale * code`, which has this squared length and is `error` away from the vector.
struct CodeSummary {
  float scale;
  float squared_length;
  float error;
};

/// Encodes `size` values, a multiple of `code_block`, with the largest at 127.
inline CodeSummary encode(const float* values, std::size_t size, std::int8_t* code) {
  constexpr Tag<float> tag;
  constexpr hn::Rebind<std::int8_t, Tag<float>> bytes;
  auto largest = hn::Set(tag, 1e-30F);  // Keeps the scale's inverse finite.
  for (std::size_t i = 0; i < size; i += lanes<float>) largest = hn::Max(largest, hn::Abs(hn::LoadU(tag, values + i)));
  const float scale = hn::GetLane(hn::MaxOfLanes(tag, largest)) / 127;
  auto lengths = hn::Zero(tag), errors = lengths;
  for (std::size_t i = 0; i < size; i += lanes<float>) {
    const auto steps = hn::Mul(hn::LoadU(tag, values + i), hn::Set(tag, 1 / scale));
    const auto whole = hn::NearestInt(steps);
    hn::StoreU(hn::DemoteTo(bytes, whole), bytes, code + i);
    const auto rounded = hn::ConvertTo(tag, whole);
    lengths = add_term<Term::product>(rounded, rounded, lengths);
    errors = add_term<Term::squared_difference>(steps, rounded, errors);
  }
  return {scale, sum_lanes(lengths) * scale * scale, std::sqrt(sum_lanes(errors)) * scale};
}

using CodeQuad = std::array<const std::int8_t*, 4>;

/// The dot products of one code with four others.
HWY_INLINE std::array<std::int32_t, 4> dot_codes(const std::int8_t* one, const CodeQuad& others, std::size_t size) {
  std::array<std::int32_t, 4> dots;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  // Highway has no 8-bit dot product. x86 multiplies unsigned by signed, so one side's signs move to the other.
  constexpr hn::Full256<std::int8_t> bytes;
  constexpr hn::Full128<std::int32_t> words;
  using Sums = hn::Vec256<std::int32_t>;
  Sums s0{}, s1{}, s2{}, s3{};
  for (std::size_t i = 0; i < size; i += code_block) {
    const auto signs = hn::LoadU(bytes, one + i);
    const auto sizes = hn::Abs(signs);
    const auto add = [&](const std::int8_t* other, Sums sums) {
      const __m256i flipped = _mm256_sign_epi8(hn::LoadU(bytes, other + i).raw, signs.raw);
      return sums + Sums{_mm256_madd_epi16(_mm256_maddubs_epi16(sizes.raw, flipped), _mm256_set1_epi16(1))};
    };
    s0 = add(others[0], s0);
    s1 = add(others[1], s1);
    s2 = add(others[2], s2);
    s3 = add(others[3], s3);
  }
  const Sums halves{_mm256_hadd_epi32(_mm256_hadd_epi32(s0.raw, s1.raw), _mm256_hadd_epi32(s2.raw, s3.raw))};
  hn::StoreU(hn::LowerHalf(words, halves) + hn::UpperHalf(words, halves), words, dots.data());
#else
  for (std::size_t other = 0; other < others.size(); ++other) {
    std::int32_t sum = 0;
    for (std::size_t block = 0; block < size; block += code_block)  // A fixed inner count, which compilers vectorise.
      for (std::size_t i = 0; i < code_block; ++i) sum += one[block + i] * others[other][block + i];
    dots[other] = sum;
  }
#endif
  return dots;
}

}  // namespace slant::simd::inline SLANT_SIMD_TARGET
