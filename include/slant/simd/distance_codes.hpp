#pragma once

// Vectors as 8-bit codes. A code's record is a CodeSummary and then values in [-127, 127], padded with zeros to whole
// cache lines.

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "slant/core/aligned.hpp"
#include "slant/simd/distance.hpp"

namespace slant::simd::inline SLANT_SIMD_TARGET {

/// What a code stands for: `scale * values`, which has this squared length and is at most `error` from the vector.
struct CodeSummary {
  float scale;
  float squared_length;
  float error;
  std::int32_t sum;  ///< Of the values.
};

inline constexpr std::size_t code_start = sizeof(CodeSummary);

[[nodiscard]] constexpr std::size_t code_record_size(std::size_t dims) {
  return round_up(code_start + dims, cache_line);
}

[[nodiscard]] HWY_INLINE CodeSummary code_summary(const std::int8_t* record) {
  CodeSummary summary;
  std::memcpy(&summary, record, sizeof summary);
  return summary;
}

/// Fills a record from `record_size - code_start` values, with the largest at 127.
inline void encode(const float* values, std::size_t record_size, std::int8_t* record) {
  constexpr Tag<float> tag;
  constexpr hn::Rebind<std::int8_t, Tag<float>> bytes;
  const std::size_t size = record_size - code_start;
  auto largest = hn::Set(tag, 1e-30F);  // Keeps the scale's inverse finite.
  for (std::size_t i = 0; i < size; i += lanes<float>) largest = hn::Max(largest, hn::Abs(hn::LoadU(tag, values + i)));
  const float scale = hn::GetLane(hn::MaxOfLanes(tag, largest)) / 127;
  auto errors = hn::Zero(tag);
  auto sums = hn::Zero(Tag<std::int32_t>{}), squares = sums;
  for (std::size_t i = 0; i < size; i += lanes<float>) {
    const auto steps = hn::Mul(hn::LoadU(tag, values + i), hn::Set(tag, 1 / scale));
    const auto whole = hn::NearestInt(steps);
    hn::StoreU(hn::DemoteTo(bytes, whole), bytes, record + code_start + i);
    sums = hn::Add(sums, whole);
    squares = hn::Add(squares, hn::Mul(whole, whole));
    errors = add_term<Term::squared_difference>(steps, hn::ConvertTo(tag, whole), errors);
  }
  const float length = std::sqrt(static_cast<float>(sum_lanes(squares))) * scale;
  const float rounding = 5e-4F * length;  // Covers float arithmetic on the summaries.
  const CodeSummary summary{scale, length * length, std::sqrt(sum_lanes(errors)) * scale + rounding, sum_lanes(sums)};
  std::memcpy(record, &summary, sizeof summary);
}

using CodeQuad = std::array<const std::int8_t*, 4>;
using QuadDots = std::array<std::int32_t, 4>;
using QuadTag = hn::CappedTag<float, 4>;

struct SummaryLanes {
  hn::Vec<QuadTag> scale, squared_length, error, sum_bits;
};

/// The summaries of as many records, from `first` on, as QuadTag has lanes.
HWY_INLINE SummaryLanes load_summaries(const CodeQuad& records, std::size_t first) {
  std::array<float, 16> fields;
  HWY_UNROLL(4) for (std::size_t i = 0; i < records.size(); ++i) std::memcpy(&fields[4 * i], records[i], code_start);
  SummaryLanes result;
  hn::LoadInterleaved4(QuadTag{}, &fields[4 * first], result.scale, result.squared_length, result.error,
                       result.sum_bits);
  return result;
}

// Highway has no 8-bit dot product, and x86 multiplies only unsigned by signed bytes.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2

using CodeSums = Vector<std::int32_t>;

#if HWY_TARGET <= HWY_AVX3 && defined(__AVX512VNNI__)
inline constexpr std::int32_t code_shift = 128;  ///< Added to one side's values, which makes them unsigned.

HWY_INLINE CodeSums add_code_products(Vector<std::int8_t> one, Vector<std::int8_t> other, CodeSums sums) {
  return {_mm512_dpbusd_epi32(sums.raw, hn::Xor(one, hn::Set(Tag<std::int8_t>{}, -128)).raw, other.raw)};
}
#else
inline constexpr std::int32_t code_shift = 0;  ///< One side's signs move to the other instead.

HWY_INLINE CodeSums add_code_products(Vector<std::int8_t> one, Vector<std::int8_t> other, CodeSums sums) {
#if HWY_TARGET <= HWY_AVX3
  const auto flipped = hn::IfThenElse(hn::Lt(one, hn::Zero(Tag<std::int8_t>{})), hn::Neg(other), other);
  return sums + CodeSums{_mm512_madd_epi16(_mm512_maddubs_epi16(hn::Abs(one).raw, flipped.raw), _mm512_set1_epi16(1))};
#else
  const __m256i flipped = _mm256_sign_epi8(other.raw, one.raw);
  return sums + CodeSums{_mm256_madd_epi16(_mm256_maddubs_epi16(hn::Abs(one).raw, flipped), _mm256_set1_epi16(1))};
#endif
}
#endif

/// Adds up a vector's blocks of four lanes.
template <class V>
HWY_INLINE hn::Vec128<std::int32_t> sum_blocks(V sums) {
  if constexpr (sizeof(V) == 16) {
    return sums;
  } else {
    constexpr hn::Half<hn::DFromV<V>> half;
    return sum_blocks(hn::LowerHalf(half, sums) + hn::UpperHalf(half, sums));
  }
}

/// The dot products of one record's values with those of four others.
HWY_INLINE QuadDots dot_codes(const std::int8_t* one, const CodeQuad& others, std::size_t record_size) {
  constexpr Tag<std::int8_t> bytes;
  constexpr Tag<std::int32_t> words;
  constexpr Tag<std::int64_t> pairs;
  CodeSums s0 = hn::Zero(words), s1 = s0, s2 = s0, s3 = s0;
  const auto add = [&](Vector<std::int8_t> values, std::size_t at) __attribute__((always_inline)) {
    s0 = add_code_products(values, hn::LoadU(bytes, others[0] + at), s0);
    s1 = add_code_products(values, hn::LoadU(bytes, others[1] + at), s1);
    s2 = add_code_products(values, hn::LoadU(bytes, others[2] + at), s2);
    s3 = add_code_products(values, hn::LoadU(bytes, others[3] + at), s3);
  };
  add(hn::IfThenElse(hn::FirstN(bytes, code_start), hn::Set(bytes, -code_shift), hn::LoadU(bytes, one)), 0);
  for (std::size_t at = lanes<std::int8_t>; at < record_size; at += lanes<std::int8_t>)
    add(hn::LoadU(bytes, one + at), at);

  const auto s01 = hn::BitCast(pairs, hn::InterleaveLower(words, s0, s1) + hn::InterleaveUpper(words, s0, s1));
  const auto s23 = hn::BitCast(pairs, hn::InterleaveLower(words, s2, s3) + hn::InterleaveUpper(words, s2, s3));
  const auto totals = sum_blocks(hn::BitCast(words, hn::InterleaveLower(pairs, s01, s23)) +
                                 hn::BitCast(words, hn::InterleaveUpper(pairs, s01, s23)));
  constexpr hn::Full128<std::int32_t> quad;
  QuadDots dots;
  hn::StoreU(totals - hn::Set(quad, code_shift) * hn::BitCast(quad, load_summaries(others, 0).sum_bits), quad,
             dots.data());
  return dots;
}

#else

/// The dot products of one record's values with those of four others.
inline QuadDots dot_codes(const std::int8_t* one, const CodeQuad& others, std::size_t record_size) {
  QuadDots dots;
  for (std::size_t other = 0; other < others.size(); ++other) {
    std::int32_t sum = 0;
    for (std::size_t at = code_start; at < record_size; at += code_start)  // A fixed inner count gets vectorised.
      for (std::size_t i = 0; i < code_start; ++i) sum += one[at + i] * others[other][at + i];
    dots[other] = sum;
  }
  return dots;
}

#endif

/// Writes four estimates of `factor` times the sum of terms, and returns whether all can be trusted. The others are
/// NaN. A squared distance is trusted if the codes' errors are small beside it. No error is small for every ranking
/// by product, so a product is trusted only to be at least `bound` (by Cauchy-Schwarz).
template <Term Kind>
HWY_INLINE bool estimate_from_codes(const std::int8_t* one, const CodeQuad& others, std::size_t record_size,
                                    float factor, float bound, float* estimates) {
  constexpr QuadTag tag;
  const auto all = [](float value) { return hn::Set(QuadTag{}, value); };
  const QuadDots dots = dot_codes(one, others, record_size);
  const CodeSummary a = code_summary(one);
  bool all_trusted = true;
  for (std::size_t i = 0; i < others.size(); i += hn::MaxLanes(tag)) {
    const SummaryLanes b = load_summaries(others, i);
    const auto product =
        all(a.scale) * b.scale * hn::ConvertTo(tag, hn::LoadU(hn::RebindToSigned<QuadTag>{}, &dots[i]));
    const auto finish = [&](auto sum, auto trusted) {
      hn::StoreU(hn::IfThenElse(trusted, all(factor) * sum, hn::NaN(tag)), tag, estimates + i);
      all_trusted = all_trusted && hn::AllTrue(tag, trusted);
    };
    if constexpr (Kind == Term::product) {
      const auto error =
          hn::Sqrt(all(a.squared_length)) * b.error + (hn::Sqrt(b.squared_length) + b.error) * all(a.error);
      finish(product, hn::Ge(all(factor) * product - error, all(bound)));
    } else {
      const auto squared = all(a.squared_length) + b.squared_length - (product + product),
                 error = all(a.error) + b.error;
      finish(squared, hn::Gt(squared, all(64) * error * error));
    }
  }
  return all_trusted;
}

}  // namespace slant::simd::inline SLANT_SIMD_TARGET
