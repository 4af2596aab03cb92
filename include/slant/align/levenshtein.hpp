#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iterator>
#include <optional>
#include <ranges>
#include <span>
#include <vector>

#include "slant/align/cell.hpp"
#include "slant/align/sequence.hpp"

namespace slant::align {

/// A pattern is `edits` away from the stretch [begin, end) of a text.
struct Occurrence {
  std::size_t edits = 0;
  std::size_t begin = 0;
  std::size_t end = 0;
  bool operator==(const Occurrence&) const = default;
};

/// Bit-parallel alignment at unit costs, for symbols numbered from 0: it keeps 8 bytes for each number up to a
/// pattern's largest. It reuses its memory between calls, so give each thread its own.
///
/// The matrix is swept in strips of 64 rows, each only over the columns that a path within the cutoff can reach
/// (Ukkonen, 1985). Memory is therefore linear, whatever the alphabet.
template <std::unsigned_integral Id>
class UnitAligner {
 public:
  using Ids = std::span<const Id>;

  /// The Levenshtein distance, if it is at most `max_edits`.
  [[nodiscard]] std::optional<std::size_t> distance(Ids a, Ids b, std::size_t max_edits = unlimited) {
    const auto shared_start = std::ranges::mismatch(a, b).in1 - a.begin();
    a = a.subspan(shared_start);
    b = b.subspan(shared_start);
    const auto shared_end = std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
    a = a.first(a.size() - shared_end);
    b = b.first(b.size() - shared_end);
    if (a.size() > b.size()) std::swap(a, b);
    max_edits = std::min(max_edits, b.size());
    // A narrow band is tried first. One that fails stops early, so the tries cost less than the last.
    for (std::size_t limit = std::min(max_edits, b.size() - a.size() + strip);;
         limit = std::min(max_edits, 2 * limit)) {
      if (const auto hit = sweep(a, b, limit, {})) return hit->edits;
      if (limit == max_edits) return std::nullopt;
    }
  }

  /// The fewest edits that turn `pattern` into a stretch of `text`, and the first place where such a stretch ends.
  [[nodiscard]] std::optional<Hit> search(Ids pattern, Ids text, std::size_t max_edits = unlimited) {
    return sweep(pattern, text, std::min(max_edits, pattern.size()), {.start = true, .end = true});
  }

  /// The shortest stretch that gives a hit of `search`.
  [[nodiscard]] Occurrence locate(Ids pattern, Ids text, Hit hit) {
    if (hit.edits == 0) return {0, hit.end - pattern.size(), hit.end};
    const Ids before = text.first(hit.end).last(std::min(hit.end, pattern.size() + hit.edits));
    const auto back = sweep(std::views::reverse(pattern), std::views::reverse(before), hit.edits, {.end = true});
    return {hit.edits, hit.end - back.value_or(Hit{}).end, hit.end};
  }

 private:
  using Index = std::ptrdiff_t;
  using Bits = std::uint64_t;
  static constexpr std::size_t strip = 64;

  struct FreeEnds {
    bool start = false;
    bool end = false;
  };
  /// The known columns [first, last] of the row under the latest strip, and the scores at both ends.
  struct Row {
    Index first, last, first_score, last_score;
  };

  template <class Range>
  std::optional<Hit> sweep(const Range& pattern, const Range& text, std::size_t max_edits, FreeEnds free) {
    const Index rows = std::ranges::ssize(pattern), cols = std::ranges::ssize(text);
    const auto limit = static_cast<Index>(max_edits);
    if (rows - cols > limit || (!free.end && cols - rows > limit)) return std::nullopt;
    if (rows == 0) return free.end ? Hit{} : Hit{text.size(), text.size()};
    // The last entry stays empty, and stands for every larger symbol.
    equal_.resize(std::max(equal_.size(), std::size_t{std::ranges::max(pattern)} + 2));
    if (free.end && pattern.size() <= strip) return within(sweep_one_strip(pattern, text, free.start), max_edits);
    steps_.assign(cols + 1, 0);
    Row row{0, free.start ? cols : 0, 0, 0};
    for (Index top = 0; top < rows; top += strip) {
      const Index height = std::min<Index>(strip, rows - top);
      if (!fit(row, {.diagonal = cols - (rows - top), .limit = limit, .free_end = free.end}, height, cols))
        return std::nullopt;
      for (Index i = 0; i < height; ++i) equal_[pattern[top + i]] |= Bits{1} << i;
      advance(row, text, height);
      for (Index i = 0; i < height; ++i) equal_[pattern[top + i]] = 0;
    }
    return within(free.end ? lowest(row) : Hit{static_cast<std::size_t>(row.last_score + cols - row.last), text.size()},
                  max_edits);
  }

  static std::optional<Hit> within(Hit hit, std::size_t max_edits) {
    return hit.edits <= max_edits ? std::optional(hit) : std::nullopt;
  }

  /// Most quotes fit one strip, which needs no row in memory.
  template <class Range>
  Hit sweep_one_strip(const Range& pattern, const Range& text, bool free_start) {
    Bits* const equal = equal_.data();
    const std::size_t absent = equal_.size() - 1, bottom = pattern.size() - 1;
    for (std::size_t i = 0; i <= bottom; ++i) equal[pattern[i]] |= Bits{1} << i;
    Deltas<Bits> vertical{~Bits{0}, 0};
    Hit best{pattern.size(), 0};
    for (std::size_t j = 0, score = best.edits; j < text.size() && best.edits > 0; ++j) {
      const auto below =
          advance_column(vertical, equal[std::min<std::size_t>(text[j], absent)], {free_start ? 0U : 1U, 0});
      score += ((below.plus >> bottom) & 1U) - ((below.minus >> bottom) & 1U);
      if (score < best.edits) best = {score, j + 1};
    }
    for (const Id symbol : pattern) equal[symbol] = 0;
    return best;
  }

  /// What a path from the current row still has to do. `diagonal` is the column that leads straight to the corner.
  struct Goal {
    Index diagonal, limit;
    bool free_end;
    [[nodiscard]] bool reachable(Index column, Index score) const {
      return score + (free_end ? std::max<Index>(0, column - diagonal) : std::abs(column - diagonal)) <= limit;
    }
  };

  /// Drops the columns from which no path stays within the limit, and adds those that the next strip can reach.
  bool fit(Row& row, Goal goal, Index height, Index cols) {
    while (!goal.reachable(row.first, row.first_score)) {
      if (row.first == row.last) return false;
      row.first_score += steps_[++row.first];
    }
    while (!goal.reachable(row.last, row.last_score)) row.last_score -= steps_[row.last--];
    const Index spare = goal.limit - row.last_score;
    const Index added = std::min(cols - row.last, height + std::min(spare, (spare + goal.diagonal - row.last) / 2));
    std::fill_n(steps_.begin() + row.last + 1, added, 1);
    row.last += added;
    row.last_score += added;
    return true;
  }

  template <class Range>
  void advance(Row& row, const Range& text, Index height) {
    const Bits* const equal = equal_.data();
    const std::size_t absent = equal_.size() - 1;
    const auto bottom = static_cast<unsigned>(height - 1);
    const auto symbols = std::ranges::begin(text);
    std::int16_t* const steps = steps_.data();
    Deltas<Bits> vertical{~Bits{0}, 0};
    Index score = row.first_score += height;
    for (Index j = row.first + 1, last = row.last; j <= last; ++j) {
      const Deltas<Bits> above{static_cast<Bits>(steps[j] > 0), static_cast<Bits>(steps[j] < 0)};
      const auto below = advance_column(vertical, equal[std::min<std::size_t>(symbols[j - 1], absent)], above);
      const auto step = static_cast<Index>(((below.plus >> bottom) & 1U) - ((below.minus >> bottom) & 1U));
      steps[j] = static_cast<std::int16_t>(step);
      score += step;
    }
    row.last_score = score;
  }

  [[nodiscard]] Hit lowest(const Row& row) const {
    Index score = row.first_score, best = score, end = row.first;
    for (Index j = row.first + 1; j <= row.last; ++j) {
      score += steps_[j];
      if (score < best) {
        best = score;
        end = j;
      }
    }
    return {static_cast<std::size_t>(best), static_cast<std::size_t>(end)};
  }

  std::vector<Bits> equal_;          ///< For each symbol, its rows in the current strip.
  std::vector<std::int16_t> steps_;  ///< Each column's score less its left neighbour's. Bytes would alias everything.
};

namespace detail {

/// Calls `use(aligner, a, b)` with both sequences as small numbers.
template <Sequence A, Sequence B, class Use>
auto with_ids(const A& a, const B& b, const Use& use) {
  using Symbol = std::ranges::range_value_t<A>;
  if constexpr (std::integral<Symbol> && sizeof(Symbol) == 1 && std::same_as<Symbol, std::ranges::range_value_t<B>>) {
    UnitAligner<std::uint8_t> aligner;
    return use(aligner, std::vector<std::uint8_t>(std::ranges::begin(a), std::ranges::end(a)),
               std::vector<std::uint8_t>(std::ranges::begin(b), std::ranges::end(b)));
  } else {
    UnitAligner<std::uint32_t> aligner;
    Numbering<std::common_type_t<Symbol, std::ranges::range_value_t<B>>> numbering;
    const std::vector<std::uint32_t> first = numbering.add(a);
    return use(aligner, first, numbering.look_up(b));
  }
}

}  // namespace detail

/// The Levenshtein distance between sequences of any hashable symbol, if it is at most `max_edits`.
template <Sequence A, Sequence B>
[[nodiscard]] std::optional<std::size_t> levenshtein(const A& a, const B& b, std::size_t max_edits) {
  return detail::with_ids(
      a, b, [&](auto& aligner, const auto& x, const auto& y) { return aligner.distance(x, y, max_edits); });
}

template <Sequence A, Sequence B>
[[nodiscard]] std::size_t levenshtein(const A& a, const B& b) {
  return levenshtein(a, b, unlimited).value_or(unlimited);
}

/// The stretch of `text` nearest to `pattern`, if it is at most `max_edits` away. Among equals: the one that ends
/// first, then the shortest.
template <Sequence A, Sequence B>
[[nodiscard]] std::optional<Occurrence> find_substring(const A& pattern, const B& text,
                                                       std::size_t max_edits = unlimited) {
  return detail::with_ids(pattern, text, [&](auto& aligner, const auto& x, const auto& y) {
    const std::optional<Hit> hit = aligner.search(x, y, max_edits);
    return hit ? std::optional(aligner.locate(x, y, *hit)) : std::nullopt;
  });
}

}  // namespace slant::align
