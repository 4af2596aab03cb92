#pragma once

// The columns of an alignment matrix that one thread keeps in its registers while the rows pass through. A row enters
// as the `Carry` of the column on their left, and leaves as that of their last column.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <limits>

#include "slant/align/cell.hpp"
#include "slant/align/scoring.hpp"
#include "slant/cuda/kernel.cuh"

namespace slant::cuda::alignment {

/// A matrix with a row for each symbol of the first sequence, of whose cells those with `low <= j - i <= high` count.
struct Shape {
  int rows, cols, low, high;

  /// The most cells that count in one column.
  [[nodiscard]] __device__ int height() const { return std::min(rows, high - low + 1); }
};

[[nodiscard]] __device__ inline Shape shape_of(std::ptrdiff_t rows, std::ptrdiff_t cols, std::size_t band) {
  const align::Corridor corridor = align::corridor(rows, cols, band);
  return {static_cast<int>(rows), static_cast<int>(cols), static_cast<int>(std::max(corridor.low, -rows)),
          static_cast<int>(std::min(corridor.high, cols))};
}

template <class Symbol>
struct Job {
  const Symbol* a;
  const Symbol* b;
  Shape shape;
};

/// The symbols of the columns after `left`. Those past the end are 0, and no result depends on them.
template <int count, class Symbol>
[[nodiscard]] __device__ auto column_symbols(const Job<Symbol>& job, int left) {
  std::array<std::common_type_t<Symbol, unsigned>, count> symbols{};
#pragma unroll
  for (int k = 0; k < count; ++k)
    if (left + k < job.shape.cols) symbols[k] = job.b[left + k];
  return symbols;
}

/// Any scores, affine gaps and a band. As in the CPU's vector code, cell (i, j) holds `(i + j) * extend` more than its
/// score, so that a gap costs the same at any length.
template <class Symbol, class Score, class Scorer>
class AffineCells {
 public:
  static constexpr int width = 64 / sizeof(Score);
  static constexpr Score impossible = std::numeric_limits<Score>::min() / 2;

  struct Rules {
    Scorer scorer;
    Score open, extend;
    bool free_ends, banded;
  };
  struct alignas(2 * sizeof(Score)) Carry {
    Score best = impossible, deleted = impossible;
  };

  /// The columns after `left`, as they are in row 0 or in any row that the band has not yet reached.
  __device__ AffineCells(const Rules& rules, const Job<Symbol>& job, int left)
      : rules_(rules), shape_(job.shape), left_(left), symbols_(column_symbols<width>(job, left)) {
    const auto top = [&](int j) {
      if (j > shape_.high) return Score{impossible};
      return j == 0 || rules.free_ends ? j * rules.extend : -rules.open;
    };
    corner_ = top(left);
#pragma unroll
    for (int k = 0; k < width; ++k) {
      best_[k] = top(left + 1 + k);
      inserted_[k] = impossible;
    }
  }

  [[nodiscard]] __device__ Carry first_column(int /*row*/) const { return {-rules_.open}; }
  [[nodiscard]] __device__ static Carry from_previous_lane(Carry carry) {
    return {__shfl_up_sync(whole_warp, carry.best, 1), __shfl_up_sync(whole_warp, carry.deleted, 1)};
  }
  /// Gives the cell on the left in the row before the first, where that is not row 0.
  __device__ void start_below(Carry carry) { corner_ = carry.best; }

  __device__ Carry advance(Carry carry, Symbol symbol, int row) {
    if (!rules_.banded) return advance_within(carry, symbol, ~0U);
    const auto before = [&](int diagonal) { return (1U << std::clamp(row - left_ + diagonal, 0, int{width})) - 1; };
    return advance_within(carry, symbol, before(shape_.high) & ~before(shape_.low - 1));
  }

  /// Calls `visit(column, score)` for the last row, from the column on the left on.
  template <class Visit>
  __device__ void for_each_score(const Visit& visit) const {
    const auto report = [&](int j, Score held) { visit(j, held - (std::int64_t{shape_.rows} + j) * rules_.extend); };
    report(left_, corner_);
#pragma unroll
    for (int k = 0; k < width; ++k) report(left_ + 1 + k, best_[k]);
  }

 private:
  using Register = std::common_type_t<Symbol, unsigned>;

  [[nodiscard]] __device__ Score pairing(Register a, Register b) const {
    const Score two_steps = 2 * rules_.extend;
    if constexpr (std::same_as<Scorer, align::MatchMismatch>) {
      const Score match = rules_.scorer.match + two_steps, mismatch = rules_.scorer.mismatch + two_steps;
      return a == b ? match : mismatch;
    } else {
      return rules_.scorer(a, b) + two_steps;
    }
  }

  /// `in_band` has a bit for each column.
  __device__ __forceinline__ Carry advance_within(Carry carry, Symbol symbol, unsigned in_band) {
    Score diagonal = corner_;
    corner_ = carry.best;
    align::AffineCell<Score> cell{carry.best, impossible, carry.deleted};
#pragma unroll
    for (int k = 0; k < width; ++k) {
      cell = align::affine_cell<Score>(diagonal + pairing(symbol, symbols_[k]), {best_[k], inserted_[k], impossible},
                                       cell, rules_.open, 0);
      // A gap that leaves the band never comes back into it, so its score can stay.
      if ((in_band & (1U << k)) == 0) cell.best = impossible;
      diagonal = best_[k];
      best_[k] = cell.best;
      inserted_[k] = cell.inserted;
    }
    return {cell.best, cell.deleted};
  }

  Rules rules_;
  Shape shape_;
  int left_;
  std::array<Register, width> symbols_;
  Score corner_ = 0;
  std::array<Score, width> best_{}, inserted_{};
};

/// Unit costs and no band, a bit a cell.
template <class Symbol>
class UnitCells {
 public:
  static constexpr int width = 32;

  struct Rules {
    bool free_ends;
  };
  using Carry = int;  ///< A distance.

  __device__ UnitCells(const Rules& rules, const Job<Symbol>& job, int left)
      : left_(left),
        symbols_(column_symbols<width>(job, left)),
        steps_{rules.free_ends ? 0U : ~0U, 0},
        corner_(rules.free_ends ? 0 : left),
        last_(rules.free_ends ? 0 : left + width) {}

  [[nodiscard]] __device__ static Carry first_column(int row) { return row; }
  [[nodiscard]] __device__ static Carry from_previous_lane(Carry carry) { return __shfl_up_sync(whole_warp, carry, 1); }
  __device__ void start_below(Carry carry) { corner_ = carry; }

  __device__ Carry advance(Carry carry, Symbol symbol, int /*row*/) {
    unsigned equal = 0;
#pragma unroll
    for (int k = 0; k < width; ++k)
      if (symbols_[k] == symbol) equal += 1U << k;
    // The recurrence is symmetric, so a row can stand for the formula's column.
    const align::Deltas<unsigned> down =
        align::advance_column(steps_, equal, {carry > corner_ ? 1U : 0U, carry < corner_ ? 1U : 0U});
    corner_ = carry;
    return last_ += static_cast<int>(down.plus >> (width - 1)) - static_cast<int>(down.minus >> (width - 1));
  }

  template <class Visit>
  __device__ void for_each_score(const Visit& visit) const {
    int score = -corner_;
    visit(left_, score);
#pragma unroll
    for (int k = 0; k < width; ++k) {
      score += static_cast<int>((steps_.minus >> k) & 1U) - static_cast<int>((steps_.plus >> k) & 1U);
      visit(left_ + 1 + k, score);
    }
  }

 private:
  int left_;
  std::array<std::common_type_t<Symbol, unsigned>, width> symbols_;
  align::Deltas<unsigned> steps_;  ///< Each column's distance less its left neighbour's.
  int corner_, last_;              ///< The distances on the left and in the last column.
};

}  // namespace slant::cuda::alignment
