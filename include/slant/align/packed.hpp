#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "slant/align/sequence.hpp"

namespace slant::align {

/// Sequences of numbered symbols, end to end in one array.
template <std::unsigned_integral Symbol = std::uint32_t>
class Packed {
 public:
  template <Sequence Symbols>
    requires std::same_as<std::ranges::range_value_t<Symbols>, Symbol>
  void push_back(const Symbols& sequence) {
    symbols_.insert(symbols_.end(), std::ranges::begin(sequence), std::ranges::end(sequence));
    bounds_.push_back(symbols_.size());
    longest_ = std::max<std::size_t>(longest_, std::ranges::size(sequence));
    for (const Symbol symbol : sequence) largest_ = std::max(largest_, symbol);
  }

  [[nodiscard]] std::size_t size() const { return bounds_.size() - 1; }
  [[nodiscard]] std::span<const Symbol> operator[](std::size_t i) const {
    return symbols().subspan(bounds_[i], bounds_[i + 1] - bounds_[i]);
  }

  /// Sequence i is [bounds()[i], bounds()[i + 1]) of these.
  [[nodiscard]] std::span<const Symbol> symbols() const { return symbols_; }
  [[nodiscard]] std::span<const std::size_t> bounds() const { return bounds_; }
  [[nodiscard]] std::size_t longest() const { return longest_; }
  [[nodiscard]] Symbol largest_symbol() const { return largest_; }

 private:
  std::vector<Symbol> symbols_;
  std::vector<std::size_t> bounds_{0};
  std::size_t longest_ = 0;
  Symbol largest_ = 0;
};

}  // namespace slant::align
