#pragma once

// Lists of distances and their labels, in two arrays.

#include <cstddef>
#include <cstdint>

#include "slant/simd/highway.hpp"

namespace slant::simd::inline SLANT_SIMD_TARGET {

/// Inserts into a sorted list, after any equal distances, and returns the place. Minus infinity must precede the
/// list, and ascending distances above the new one must follow it, to the end of the vector that holds index `size`.
HWY_INLINE std::size_t insert_sorted(float* distances, std::uint32_t* labels, std::size_t size, float distance,
                                     std::uint32_t label) {
  constexpr Tag<float> tag;
  constexpr Tag<std::uint32_t> words;
  const auto value = hn::Set(tag, distance);
  for (std::size_t at = size - size % lanes<float>;; at -= lanes<float>) {
    const auto here = hn::LoadU(tag, distances + at), before = hn::LoadU(tag, distances + at - 1);
    const auto stays = hn::Le(here, value), moves = hn::Gt(before, value);
    const auto arriving =
        hn::IfThenElse(hn::RebindMask(words, moves), hn::LoadU(words, labels + at - 1), hn::Set(words, label));
    hn::StoreU(hn::IfThenElse(hn::RebindMask(words, stays), hn::LoadU(words, labels + at), arriving), words,
               labels + at);
    hn::StoreU(hn::Max(before, hn::Min(here, value)), tag, distances + at);
    if (hn::GetLane(before) <= distance) return at + hn::CountTrue(tag, stays);
  }
}

}  // namespace slant::simd::inline SLANT_SIMD_TARGET
