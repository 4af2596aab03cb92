#pragma once

// The rows of an alignment matrix in which a gap costs the same whatever its length. A row's deletions then come from
// a running maximum, which vectors can take. Real scores are positive, and 0 is "impossible".

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "slant/core/aligned.hpp"
#include "slant/simd/highway.hpp"

namespace slant::simd::inline SLANT_SIMD_TARGET {

/// What a cell's trace byte says: which gap gives its score, whether its insertion goes on from the cell above, and
/// whether a deletion in the next cell goes on from its own.
inline constexpr std::uint8_t by_insertion = 1, by_deletion = 2, long_insertion = 4, long_deletion = 8;

/// The scores of one symbol against others.
template <class T>
struct EqualScores {
  const T* others;
  T symbol, match, mismatch;
  [[nodiscard]] Vector<T> at(std::size_t k) const {
    const Tag<T> d;
    return hn::IfThenElse(hn::Eq(hn::LoadU(d, others + k), hn::Set(d, symbol)), hn::Set(d, match),
                          hn::Set(d, mismatch));
  }
};

template <class T>
struct StoredScores {
  const T* scores;
  [[nodiscard]] Vector<T> at(std::size_t k) const { return hn::LoadU(Tag<T>{}, scores + k); }
};

/// The largest of the values before each in a run of vectors, or 0.
template <class T>
class RunningMaximum {
 public:
  [[gnu::always_inline]] Vector<T> before(Vector<T> values) {
#if HWY_TARGET == HWY_SCALAR
    return std::exchange(so_far_, hn::Max(so_far_, values));
#else
    const Tag<T> d;
    // First within each block of 16 bytes, where shifts are cheap.
    if constexpr (sizeof(T) == 2) values = hn::Max(values, hn::ShiftLeftBytes<2>(d, values));
    values = hn::Max(values, hn::ShiftLeftBytes<4>(d, values));
    values = hn::Max(values, hn::ShiftLeftBytes<8>(d, values));
    const hn::Repartition<std::uint32_t, Tag<T>> words;
    const auto last_indices = hn::BitCast(d, hn::Set(words, sizeof(T) == 2 ? 0x0F0E0F0EU : 0x0F0E0D0CU));
    const Vector<T> totals = hn::TableLookupBytes(values, last_indices);
    // Blocks that a shift leaves empty repeat the first, which does a maximum no harm.
    Vector<T> through = totals, earlier = so_far_;
    if constexpr (blocks > 2) through = hn::Max(through, blocks_up(through, 1));
    if constexpr (blocks > 1) {
      through = hn::Max(through, blocks_up(through, blocks / 2));
      earlier = hn::Max(earlier, hn::IfThenZeroElse(hn::FirstN(d, lanes<T> / blocks), blocks_up(through, 1)));
      through = blocks_up(through, -blocks);
    }
    so_far_ = hn::Max(so_far_, through);
    return hn::Max(earlier, hn::ShiftLeftLanes<1>(d, values));
#endif
  }

 private:
  static constexpr int blocks = static_cast<int>(lanes<T> * sizeof(T) / 16);
  static_assert(blocks <= 4);

  /// Block i becomes block `i - count`, or the nearest that exists.
  [[gnu::always_inline]] static Vector<T> blocks_up(Vector<T> values, int count) {
    const Tag<std::int32_t> d;
    const auto from = hn::Sub(hn::Iota(d, 0), hn::Set(d, 4 * count));
    const auto within = hn::Min(hn::Max(from, hn::Zero(d)), hn::Set(d, 4 * blocks - 1));
    return hn::BitCast(Tag<T>{}, hn::TableLookupLanes(hn::BitCast(d, values), hn::IndicesFromVec(d, within)));
  }

  Vector<T> so_far_ = hn::Zero(Tag<T>{});
};

/// The latest row's cells inside a band. Reads and writes run up to `lanes<T>` past a row's end.
template <class T>
class AffineRows {
 public:
  AffineRows(std::size_t width, T gap)
      : stride_(round_up(width + 1, lanes<T>) + 2 * lanes<T>),
        memory_(3 * stride_),
        best_(&memory_[lanes<T>]),
        spare_(best_ + stride_),
        inserted_(spare_ + stride_),
        gap_(gap) {}

  [[nodiscard]] T* best() const { return best_; }

  /// Moves on to a row of `count` cells that starts `shift` columns later, 0 or 1. `Trace` is bytes, or null.
  template <class Scores, class Trace>
  [[gnu::always_inline]] void advance(std::size_t shift, std::size_t count, Scores scores, Trace trace) {
    const Tag<T> d;
    const T* const above = best_ + shift;
    T* const row = spare_;
    T* const inserted = inserted_;
    const Vector<T> gap = hn::Set(d, gap_);
    RunningMaximum<T> running;
    for (std::size_t k = 0; k < count; k += lanes<T>) {
      const Vector<T> paired = hn::Add(hn::LoadU(d, above + k - 1), scores.at(k));
      const Vector<T> going_on = hn::LoadU(d, inserted + k + shift);
      const Vector<T> insertion = hn::Max(going_on, hn::Sub(hn::LoadU(d, above + k), gap));
      const Vector<T> upright = hn::Max(paired, insertion), left = running.before(upright);
      const Vector<T> best = hn::Max(upright, hn::Sub(left, gap));
      hn::Store(best, d, row + k);
      hn::Store(insertion, d, inserted + k);
      if constexpr (!std::is_null_pointer_v<Trace>) {
        const auto bit = [&](T value) { return hn::Set(d, value); };
        const Vector<T> kind = hn::IfThenElse(hn::Eq(best, insertion), bit(by_insertion), bit(by_deletion));
        const Vector<T> lengths = hn::Or(hn::IfThenElseZero(hn::Eq(insertion, going_on), bit(long_insertion)),
                                         hn::IfThenZeroElse(hn::Gt(upright, left), bit(long_deletion)));
        const hn::Rebind<std::uint8_t, Tag<T>> bytes;
        hn::StoreU(hn::DemoteTo(bytes, hn::Or(hn::IfThenZeroElse(hn::Eq(best, paired), kind), lengths)), bytes,
                   trace + k);
      }
    }
    row[count] = inserted[count] = 0;
    std::swap(best_, spare_);
  }

 private:
  std::size_t stride_;
  AlignedVector<T> memory_;
  T *best_, *spare_, *inserted_;
  T gap_;
};

}  // namespace slant::simd::inline SLANT_SIMD_TARGET
