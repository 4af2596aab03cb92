#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <ranges>
#include <unordered_map>
#include <vector>

namespace slant::align {

template <class Range>
concept Sequence = std::ranges::random_access_range<const Range> && std::ranges::sized_range<const Range>;

/// As a cutoff: any number of edits will do.
inline constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

/// A pattern is `edits` away from some stretch of a text that ends just before `end`.
struct Hit {
  std::size_t edits = 0;
  std::size_t end = 0;
  bool operator==(const Hit&) const = default;
};

namespace detail {

/// Numbers the symbols of patterns from 1, so that tables can be indexed by them. Other symbols are 0.
template <class Symbol>
class Numbering {
 public:
  template <Sequence Pattern>
  [[nodiscard]] std::vector<std::uint32_t> add(const Pattern& pattern) {
    return each(pattern, [&](const Symbol& symbol) { return numbers_.try_emplace(symbol, size()).first->second; });
  }
  template <Sequence Text>
  [[nodiscard]] std::vector<std::uint32_t> look_up(const Text& text) const {
    return each(text, [&](const Symbol& symbol) {
      const auto found = numbers_.find(symbol);
      return found == numbers_.end() ? 0 : found->second;
    });
  }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(numbers_.size()) + 1; }

 private:
  template <class Range, class Number>
  static std::vector<std::uint32_t> each(const Range& symbols, const Number& number) {
    std::vector<std::uint32_t> result;
    result.reserve(std::ranges::size(symbols));
    for (const auto& symbol : symbols) result.push_back(number(symbol));
    return result;
  }

  std::unordered_map<Symbol, std::uint32_t> numbers_;
};

}  // namespace detail
}  // namespace slant::align
