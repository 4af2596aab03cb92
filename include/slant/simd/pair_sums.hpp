#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "slant/core/matrix.hpp"
#include "slant/simd/highway.hpp"

namespace slant::simd::inline SLANT_SIMD_TARGET {

/// Adds to each member's row of `out` the sum of the other members' rows of `in`, times `scale` and the column's
/// weight. All rows are a whole number of vectors wide.
HWY_INLINE void add_others(std::span<const std::uint32_t> members, float scale, const float* weights,
                           MatrixView<const float> in, MatrixView<float> out) {
  const Tag<float> tag;
  for (std::size_t at = 0; at < in.cols(); at += lanes<float>) {
    const Vector<float> weight = hn::Mul(hn::Set(tag, scale), hn::LoadU(tag, weights + at));
    Vector<float> sum = hn::Zero(tag);
    for (const std::uint32_t member : members) sum = hn::Add(sum, hn::LoadU(tag, &in(member, at)));
    for (const std::uint32_t member : members) {
      const Vector<float> others = hn::Sub(sum, hn::LoadU(tag, &in(member, at)));
      hn::StoreU(hn::MulAdd(weight, others, hn::LoadU(tag, &out(member, at))), tag, &out(member, at));
    }
  }
}

}  // namespace slant::simd::inline SLANT_SIMD_TARGET
