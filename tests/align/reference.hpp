#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "slant/align/sequence.hpp"
#include "slant/core/random.hpp"

namespace reference {

using Symbols = std::vector<std::uint32_t>;

/// The last row of the textbook edit-distance matrix.
inline std::vector<std::size_t> last_row(std::span<const std::uint32_t> a, std::span<const std::uint32_t> b,
                                         bool free_start) {
  std::vector<std::size_t> above(b.size() + 1), row(b.size() + 1);
  if (!free_start) std::iota(row.begin(), row.end(), 0);
  for (const std::uint32_t symbol : a) {
    above.swap(row);
    row[0] = above[0] + 1;
    for (std::size_t j = 1; j <= b.size(); ++j)
      row[j] =
          std::min(std::min(above[j], row[j - 1]) + 1, above[j - 1] + static_cast<std::size_t>(symbol != b[j - 1]));
  }
  return row;
}

inline std::size_t distance(std::span<const std::uint32_t> a, std::span<const std::uint32_t> b) {
  return last_row(a, b, false).back();
}

inline std::optional<slant::align::Hit> search(std::span<const std::uint32_t> pattern,
                                               std::span<const std::uint32_t> text, std::size_t max_edits) {
  const std::vector<std::size_t> row = last_row(pattern, text, true);
  const auto best = std::ranges::min_element(row);
  if (*best > max_edits) return std::nullopt;
  return slant::align::Hit{*best, static_cast<std::size_t>(best - row.begin())};
}

/// Small numbers are the commonest, as with words.
inline Symbols draw(slant::Random& random, std::size_t count, std::size_t alphabet) {
  Symbols result(count);
  for (std::uint32_t& symbol : result) symbol = random.below(1 + random.below(alphabet));
  return result;
}

inline Symbols mutate(slant::Random& random, Symbols symbols, std::size_t edits, std::size_t alphabet) {
  const std::size_t favourite = random.below(6);  // Edits of one kind push a path to the edge of its band.
  for (; edits > 0 && !symbols.empty(); --edits) {
    const auto at = symbols.begin() + static_cast<std::ptrdiff_t>(random.below(symbols.size()));
    const std::size_t kind = favourite < 3 ? favourite : random.below(3);
    if (kind == 0) *at = random.below(alphabet);
    if (kind == 1) symbols.erase(at);
    if (kind == 2) symbols.insert(at, random.below(alphabet));
  }
  return symbols;
}

/// A stretch of the text, with up to half as many edits as symbols.
inline Symbols excerpt(slant::Random& random, const Symbols& text, std::size_t size, std::size_t alphabet) {
  size = std::min(size, text.size());
  const auto part = std::span(text).subspan(random.below(text.size() - size + 1), size);
  return mutate(random, {part.begin(), part.end()}, random.below(size / 2 + 1), alphabet);
}

}  // namespace reference
