#pragma once

// The rule by which `SubstringIndex` passes over text, for the CPU and the GPU.

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "slant/core/host_device.hpp"

namespace slant::align::detail {

/// A bit matrix with a row for each hashed symbol or pair of symbols, and a column for each segment of a text.
struct SegmentMatrix {
  static constexpr std::size_t segment = 32;
  static constexpr std::size_t word_span = 64 * segment;  ///< The symbols that one word of a row covers.
  static constexpr unsigned row_bits = 10;
  static constexpr std::size_t row_count = std::size_t{1} << row_bits;
  /// The most that a pattern's length and cutoff may add up to, and its binary digits.
  static constexpr std::size_t longest_filtered = word_span - segment;
  static constexpr unsigned most_digits = 11;

  /// The rows of a symbol and of the pair that it ends, and how many segments on it can lie from the start.
  struct Probe {
    const std::uint64_t *single, *pair;
    int nearest, farthest;
  };

  const std::uint64_t* words = nullptr;
  std::size_t stride = 0;

  SLANT_HOST_DEVICE static constexpr std::size_t row_of(std::uint64_t symbol) {
    return (symbol * 0x9E3779B97F4A7C15U) >> (64 - row_bits);
  }
  SLANT_HOST_DEVICE static constexpr std::size_t row_of(std::uint64_t before, std::uint64_t symbol) {
    return row_of((before + 1) * 0xBF58476D1CE4E5B9U + symbol);
  }

  /// How far past the start of its segment a hit can end.
  SLANT_HOST_DEVICE static constexpr std::size_t reach(std::size_t length, std::size_t max_edits) {
    return segment - 1 + length + max_edits;
  }

  [[nodiscard]] SLANT_HOST_DEVICE constexpr Probe probe(const std::uint32_t* pattern, unsigned i,
                                                        unsigned max_edits) const {
    return {words + row_of(pattern[i]) * stride, words + row_of(pattern[i == 0 ? 0 : i - 1], pattern[i]) * stride,
            static_cast<int>((i - std::min(i, max_edits)) / segment), static_cast<int>(reach(i, max_edits) / segment)};
  }
};

/// A bit for each segment from `word` on: whether at most `max_edits` disjoint parts of a pattern are absent.
/// `Lanes` is a word or a vector of words, and `probe_at(i)` gives the probe of the pattern's symbol i.
/// Kernels call it as constexpr: nvcc refuses vectors in a SLANT_HOST_DEVICE function.
template <class Lanes, class ProbeAt>
constexpr Lanes possible_starts(unsigned length, const ProbeAt& probe_at, std::size_t word, unsigned max_edits) {
  const auto load = [](const std::uint64_t* from) {
    if constexpr (std::integral<Lanes>)
      return *from;
    else
      return Lanes::load(from);
  };
  // A binary counter for each segment, one word a digit, counts down from max_edits.
  std::array<Lanes, SegmentMatrix::most_digits> counter{};
  for (unsigned digit = 0; digit < counter.size(); ++digit)
    if (((max_edits >> digit) & 1U) != 0) counter[digit] = ~Lanes{};
  Lanes possible = ~Lanes{}, part_open{};
  for (unsigned i = 0; i < length; ++i) {
    const SegmentMatrix::Probe probe = probe_at(i);
    const auto nearby = [&](const std::uint64_t* row) {
      const Lanes here = load(row + word), next = load(row + word + 1);
      Lanes found = probe.nearest == 0 ? here : Lanes{};
      for (int shift = std::max(probe.nearest, 1); shift <= probe.farthest; ++shift)
        found = found | (here >> shift) | (next << (64 - shift));
      return found;
    };
    part_open = nearby(probe.single) & (nearby(probe.pair) | ~part_open);
    Lanes borrow = ~part_open;
    for (unsigned digit = 0; digit < counter.size(); ++digit) {  // A fixed bound keeps the counter in registers.
      if ((max_edits >> digit) == 0) break;
      counter[digit] = counter[digit] ^ borrow;
      borrow = borrow & counter[digit];
    }
    possible = possible & ~borrow;
  }
  return possible;
}

/// Joins the text after each segment in which a hit may start into runs, within [from, to).
class Runs {
 public:
  SLANT_HOST_DEVICE constexpr Runs(std::size_t from, std::size_t to, std::size_t length, std::size_t max_edits)
      : from_(from), to_(to), reach_(SegmentMatrix::reach(length, max_edits)), begin_(from), end_(from) {}

  /// Takes a word of `possible_starts`, and calls `use(begin, end)` with each run that is now complete.
  template <class Use>
  SLANT_HOST_DEVICE constexpr void add(std::size_t word, std::uint64_t starts, const Use& use) {
    for (; starts != 0; starts &= starts - 1) {
      const std::size_t start = word * SegmentMatrix::word_span + lowest_bit(starts) * SegmentMatrix::segment;
      if (start + SegmentMatrix::segment <= from_ || start >= to_) continue;
      if (start > end_) {
        finish(use);
        begin_ = start;
      }
      end_ = std::min(to_, start + reach_);
    }
  }

  template <class Use>
  SLANT_HOST_DEVICE constexpr void finish(const Use& use) const {
    if (begin_ < end_) use(begin_, end_);
  }

 private:
  SLANT_HOST_DEVICE static int lowest_bit(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
    return __ffsll(static_cast<long long>(bits)) - 1;
#else
    return std::countr_zero(bits);
#endif
  }

  std::size_t from_, to_, reach_, begin_, end_;
};

}  // namespace slant::align::detail
