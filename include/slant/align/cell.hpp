#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "slant/core/host_device.hpp"

namespace slant::align {

/// The cells (i, j) with `low <= j - i <= high`.
struct Corridor {
  std::ptrdiff_t low;
  std::ptrdiff_t high;
};

/// The diagonals between a matrix's two corners, and `band` more on each side.
[[nodiscard]] SLANT_HOST_DEVICE constexpr Corridor corridor(std::ptrdiff_t rows, std::ptrdiff_t cols,
                                                            std::size_t band) {
  const auto more = static_cast<std::ptrdiff_t>(std::min<std::size_t>(band, rows + cols));
  return {std::min<std::ptrdiff_t>(0, cols - rows) - more, std::max<std::ptrdiff_t>(0, cols - rows) + more};
}

/// The best scores of alignments that end at one cell: any, with an insertion, and with a deletion (Gotoh, 1982).
template <class Score>
struct AffineCell {
  Score best;
  Score inserted;
  Score deleted;
};

/// A cell from its neighbours. `paired` is the diagonal's best plus the score of pairing the two symbols.
template <class Score>
[[nodiscard]] SLANT_HOST_DEVICE constexpr AffineCell<Score> affine_cell(Score paired, const AffineCell<Score>& above,
                                                                        const AffineCell<Score>& left, Score open,
                                                                        Score extend) {
  const auto larger = [](Score a, Score b) { return a > b ? a : b; };  // std::max is host-only.
  const Score inserted = larger(above.inserted, above.best - open) - extend;
  const Score deleted = larger(left.deleted, left.best - open) - extend;
  return {larger(larger(paired, inserted), deleted), inserted, deleted};
}

/// Differences between neighbouring unit-cost cells, a bit a cell: +1, -1, or 0 where neither bit is set.
template <class Bits>
struct Deltas {
  Bits plus;
  Bits minus;
};

/// Moves a column of unit-cost cells on by one text symbol (Myers, 1999; Hyyrö, 2003). `equal` marks the rows whose
/// symbol it is, and bit 0 of `above` is the horizontal difference over the first row. Returns every row's horizontal
/// difference. `Bits` is an unsigned integer, or a vector of them.
template <class Bits>
SLANT_HOST_DEVICE constexpr Deltas<Bits> advance_column(Deltas<Bits>& vertical, Bits equal, Deltas<Bits> above) {
  const Bits from_left = equal | vertical.minus;
  const Bits starts = equal | above.minus;
  const Bits from_above = (((starts & vertical.plus) + vertical.plus) ^ vertical.plus) | starts;
  const Deltas<Bits> horizontal{vertical.minus | ~(from_above | vertical.plus), vertical.plus & from_above};
  const Bits plus = (horizontal.plus + horizontal.plus) | above.plus;
  const Bits minus = (horizontal.minus + horizontal.minus) | above.minus;
  vertical = {minus | ~(from_left | plus), plus & from_left};
  return horizontal;
}

}  // namespace slant::align
