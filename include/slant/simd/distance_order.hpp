#pragma once

// Lists of distances and their labels, in two arrays.

#include <cstddef>
#include <cstdint>
#include <limits>

#include "slant/simd/highway.hpp"

namespace slant::simd::inline SLANT_SIMD_TARGET {

/// Inserts into a sorted list, after any equal distances, and returns the place. Ascending distances above the new one
/// must follow the list, to the end of the vector that holds index `size`.
HWY_INLINE std::size_t insert_sorted(float* distances, std::uint32_t* labels, std::size_t size, float distance,
                                     std::uint32_t label) {
  constexpr Tag<float> tag;
  constexpr Tag<std::uint32_t> words;
  constexpr std::size_t step = lanes<float>;
  // Rewriting this many vectors costs less than the mispredicted branch that would stop at the right one.
  constexpr std::size_t few = 14;
  std::size_t place = 0;
  for (std::size_t left = size / step + 1; left > few; left -= left / 2)
    place += distances[place + left / 2 * step - 1] <= distance ? left / 2 * step : 0;

  const auto value = hn::Set(tag, distance);
  const auto behind = hn::And(hn::Iota(words, step - 1), hn::Set(words, step - 1));
  const auto first = hn::FirstN(words, 1);
  // Each call moves a vector up by a lane, and takes in the last lane of the vector before.
  const auto shift = [&](auto here, auto& carried) {
    const auto turned = hn::TableLookupLanes(here, hn::IndicesFromVec(words, behind));
    const auto shifted = hn::IfThenElse(first, carried, turned);
    carried = turned;
    return shifted;
  };
  auto carried = hn::BitCast(words, hn::Set(tag, -std::numeric_limits<float>::infinity())), carried_labels = carried;
  for (std::size_t at = place; at <= size; at += step) {
    const auto here = hn::LoadU(tag, distances + at);
    const auto before = hn::BitCast(tag, shift(hn::BitCast(words, here), carried));
    const auto own = hn::LoadU(words, labels + at);
    const auto stays = hn::Le(here, value), moves = hn::Gt(before, value);
    const auto arriving =
        hn::IfThenElse(hn::RebindMask(words, moves), shift(own, carried_labels), hn::Set(words, label));
    hn::StoreU(hn::IfThenElse(hn::RebindMask(words, stays), own, arriving), words, labels + at);
    hn::StoreU(hn::Max(before, hn::Min(here, value)), tag, distances + at);
    place += hn::CountTrue(tag, stays);
  }
  return place;
}

}  // namespace slant::simd::inline SLANT_SIMD_TARGET
