#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <ranges>
#include <vector>

#include "slant/align/cell.hpp"
#include "slant/align/sequence.hpp"
#include "slant/core/error.hpp"
#include "slant/core/host_device.hpp"

namespace slant::align {

/// Scores the pairing of two symbols; higher is better.
template <class S, class A, class B>
concept Scorer =
    requires(const S& score, std::ranges::range_reference_t<const A> a, std::ranges::range_reference_t<const B> b) {
      { score(a, b) } -> std::integral;
    };

/// With the default gaps, the default scores make an alignment's score minus its Levenshtein distance.
struct MatchMismatch {
  int match = 0;
  int mismatch = -1;
  template <class A, class B>
  [[nodiscard]] SLANT_HOST_DEVICE constexpr int operator()(const A& a, const B& b) const {
    return a == b ? match : mismatch;
  }
};

/// A gap of n symbols costs `gap_open + n * gap_extend`.
struct AlignOptions {
  int gap_open = 0;
  int gap_extend = 1;
  /// Widens the corridor of diagonals between the matrix's two corners by this much on each side.
  std::optional<std::size_t> band = {};

  void validate() const {
    require(gap_open >= 0 && gap_extend >= 0, "gap_open and gap_extend are costs, and cannot be negative");
  }
};

/// An insertion is a symbol of the first sequence alone, a deletion one of the second alone.
enum class Edit : std::uint8_t { match, mismatch, insertion, deletion };

struct EditRun {
  Edit edit = Edit::match;
  std::size_t length = 0;
  bool operator==(const EditRun&) const = default;
};

struct Alignment {
  std::int64_t score = 0;
  std::size_t begin = 0;  ///< The aligned part of the second sequence is [begin, end).
  std::size_t end = 0;
  std::vector<EditRun> edits;
  bool touched_band = false;  ///< A wider band may score better. False does not prove that it cannot.
};

/// A traceback keeps a byte for each cell inside the band, and is refused above this many.
inline constexpr std::size_t max_traceback_cells = std::size_t{1} << 32U;

namespace detail {

enum class Ends : std::uint8_t { fixed, free };

/// The banded matrix, with a row for each symbol of `a` and a column for each of `b`.
template <class A, class B, class S, bool Traced>
class AffineMatrix {
 public:
  AffineMatrix(const A& a, const B& b, const AlignOptions& options, const S& scorer, Ends ends)
      : a_(std::ranges::begin(a)),
        b_(std::ranges::begin(b)),
        rows_(std::ranges::ssize(a)),
        cols_(std::ranges::ssize(b)),
        open_(options.gap_open),
        extend_(options.gap_extend),
        ends_(ends) {
    options.validate();
    const Corridor band = corridor(rows_, cols_, options.band.value_or(unlimited));
    low_ = band.low;
    high_ = band.high;
    width_ = std::min(cols_, high_ - low_) + 1;
    if constexpr (Traced) {
      require(static_cast<std::size_t>(rows_) <= max_traceback_cells / width_, "a traceback of ", rows_, " x ", width_,
              " cells is above the limit of ", max_traceback_cells, ": set a band, or ask for the score alone");
      trace_.resize(rows_ * width_);
    }
    fill(scorer);
  }

  [[nodiscard]] std::int64_t score() const { return row_[end_].best; }

  [[nodiscard]] Alignment trace_back() const {
    Alignment result{.score = score(), .end = static_cast<std::size_t>(end_), .edits = {}};
    const auto add = [&](Edit edit, std::size_t length) {
      if (result.edits.empty() || result.edits.back().edit != edit) result.edits.push_back({edit, 0});
      result.edits.back().length += length;
    };
    Index j = end_;
    unsigned state = 0;  // The kind of gap that the path is inside, if any.
    for (Index i = rows_; i > 0;) {
      result.touched_band |= (j - i == low_ && j > 0) || (j - i == high_ && j < cols_);
      const unsigned cell = trace_[(i - 1) * width_ + j - first(i)];
      if (state == 0) state = cell & (by_insertion | by_deletion);
      if (state == 0) {
        add(same(--i, --j) ? Edit::match : Edit::mismatch, 1);
        continue;
      }
      add(state == by_insertion ? Edit::insertion : Edit::deletion, 1);
      --(state == by_insertion ? i : j);
      if ((cell & (state * extended)) == 0) state = 0;
    }
    if (ends_ == Ends::free)
      result.begin = j;
    else if (j > 0)
      add(Edit::deletion, j);
    std::ranges::reverse(result.edits);
    return result;
  }

 private:
  using Index = std::ptrdiff_t;
  using Cell = AffineCell<std::int64_t>;
  static constexpr std::int64_t impossible = std::numeric_limits<std::int64_t>::min() / 2;
  static constexpr Cell outside{impossible, impossible, impossible};
  /// A trace byte names the gap that gives the best score; the same bit times `extended` says that the gap goes on.
  static constexpr unsigned by_insertion = 1, by_deletion = 2, extended = 4;

  [[nodiscard]] Index first(Index i) const { return std::max<Index>(0, i + low_); }
  [[nodiscard]] Index last(Index i) const { return std::min(cols_, i + high_); }

  [[nodiscard]] bool same(Index i, Index j) const {
    if constexpr (requires { a_[i] == b_[j]; })
      return a_[i] == b_[j];
    else
      return false;
  }

  void fill(const S& scorer) {
    row_.assign(cols_ + 1, outside);
    for (Index j = 0; j <= last(0); ++j) row_[j].best = j == 0 || ends_ == Ends::free ? 0 : -open_ - j * extend_;
    for (Index i = 1; i <= rows_; ++i) fill_row(i, scorer);
    end_ = cols_;
    if (ends_ == Ends::free)
      end_ = std::ranges::max_element(row_.begin() + first(rows_), row_.end(), {}, &Cell::best) - row_.begin();
  }

  void fill_row(Index i, const S& scorer) {
    // Locals, because the stores below could otherwise alias the members.
    const std::int64_t open = open_, extend = extend_;
    const Index from = first(i), to = last(i);
    Cell* const row = row_.data();
    Cell left = outside;
    std::int64_t diagonal = from == 0 ? impossible : row[from - 1].best;
    const auto step = [&](Index j, std::int64_t pair_score) {
      const Cell above = row[j];
      const std::int64_t paired = diagonal + pair_score;
      const Cell cell = affine_cell(paired, above, left, open, extend);
      if constexpr (Traced) trace_[(i - 1) * width_ + j - from] = trace_byte(cell, paired, above, left, extend);
      diagonal = above.best;
      row[j].best = cell.best;
      row[j].inserted = cell.inserted;
      left = cell;
    };
    if (from == 0) step(0, 0);
    const auto& symbol = a_[i - 1];
    for (Index j = std::max<Index>(from, 1); j <= to; ++j) step(j, scorer(symbol, b_[j - 1]));
  }

  static std::uint8_t trace_byte(const Cell& cell, std::int64_t paired, const Cell& above, const Cell& left,
                                 std::int64_t extend) {
    const unsigned gap = cell.best == cell.inserted ? by_insertion : by_deletion;
    return (cell.best == paired ? 0 : gap) | (cell.inserted == above.inserted - extend ? by_insertion * extended : 0) |
           (cell.deleted == left.deleted - extend ? by_deletion * extended : 0);
  }

  std::ranges::iterator_t<const A> a_;
  std::ranges::iterator_t<const B> b_;
  Index rows_, cols_;
  std::int64_t open_, extend_;
  Ends ends_;
  Index low_ = 0, high_ = 0, width_ = 0, end_ = 0;
  std::vector<Cell> row_;
  std::vector<std::uint8_t> trace_;
};

}  // namespace detail

/// The best alignment of all of `a` with all of `b` (Needleman and Wunsch, 1970).
template <Sequence A, Sequence B, Scorer<A, B> S = MatchMismatch>
[[nodiscard]] Alignment global_align(const A& a, const B& b, const AlignOptions& options = {}, const S& scorer = {}) {
  return detail::AffineMatrix<A, B, S, true>(a, b, options, scorer, detail::Ends::fixed).trace_back();
}

/// The score of `global_align`, in memory that grows only with `b`.
template <Sequence A, Sequence B, Scorer<A, B> S = MatchMismatch>
[[nodiscard]] std::int64_t global_score(const A& a, const B& b, const AlignOptions& options = {},
                                        const S& scorer = {}) {
  return detail::AffineMatrix<A, B, S, false>(a, b, options, scorer, detail::Ends::fixed).score();
}

/// The best alignment of all of `pattern` with any stretch of `text`; among equals, the one that ends first.
template <Sequence A, Sequence B, Scorer<A, B> S = MatchMismatch>
[[nodiscard]] Alignment substring_align(const A& pattern, const B& text, const AlignOptions& options = {},
                                        const S& scorer = {}) {
  return detail::AffineMatrix<A, B, S, true>(pattern, text, options, scorer, detail::Ends::free).trace_back();
}

/// The score of `substring_align`, in memory that grows only with `text`.
template <Sequence A, Sequence B, Scorer<A, B> S = MatchMismatch>
[[nodiscard]] std::int64_t substring_score(const A& pattern, const B& text, const AlignOptions& options = {},
                                           const S& scorer = {}) {
  return detail::AffineMatrix<A, B, S, false>(pattern, text, options, scorer, detail::Ends::free).score();
}

}  // namespace slant::align
