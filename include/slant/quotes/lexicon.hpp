#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "slant/quotes/tokens.hpp"

namespace slant::quotes {

/// Numbers and counts the words of the speeches. Number 0 stands for every other word.
/// Its const calls may run concurrently.
class Lexicon {
 public:
  std::uint32_t add(const Token& token, std::size_t count = 1) {
    std::uint32_t id = find(token);
    if (id == 0) id = insert(token);
    counts_[id] += count;
    total_ += count;
    return id;
  }

  /// Adds another lexicon's words, and returns the new number for each of its numbers.
  [[nodiscard]] std::vector<std::uint32_t> absorb(const Lexicon& other) {
    std::vector<std::uint32_t> numbers(other.tokens_.size());
    for (std::size_t id = 1; id < numbers.size(); ++id) numbers[id] = add(other.tokens_[id], other.counts_[id]);
    return numbers;
  }

  [[nodiscard]] std::uint32_t find(const Token& token) const { return slots_[slot_of(token.key)].id; }
  [[nodiscard]] std::uint64_t key(std::uint32_t id) const { return tokens_[id].key; }

  /// How surprising a word is, in bits. A few speeches say little about how rare a word is, so the counts are smoothed
  /// with a prior that goes by length alone: in any language, longer words are rarer (Zipf, 1935).
  [[nodiscard]] double surprisal(std::uint32_t id) const {
    constexpr double prior_words = 100'000, base_bits = 5, bits_per_letter = 1.3, most_bits = 16;
    const double prior =
        std::exp2(-std::min(most_bits, base_bits + bits_per_letter * static_cast<double>(tokens_[id].letters)));
    return std::log2((static_cast<double>(total_) + prior_words) /
                     (static_cast<double>(counts_[id]) + prior_words * prior));
  }

 private:
  struct Slot {
    std::uint64_t key = 0;
    std::uint32_t id = 0;
  };

  [[nodiscard]] std::size_t slot_of(std::uint64_t key) const {
    std::size_t at = key >> shift_;
    while (slots_[at].key != key && slots_[at].id != 0) at = (at + 1) & (slots_.size() - 1);
    return at;
  }

  [[gnu::noinline]] std::uint32_t insert(const Token& token) {
    const auto id = static_cast<std::uint32_t>(tokens_.size());
    tokens_.push_back(token);
    counts_.push_back(0);
    const bool grow = tokens_.size() * 2 > slots_.size();
    if (grow) {
      slots_.assign(slots_.size() * 2, {});
      --shift_;
    }
    for (std::uint32_t i = grow ? 1 : id; i <= id; ++i) slots_[slot_of(tokens_[i].key)] = {tokens_[i].key, i};
    return id;
  }

  static constexpr unsigned first_bits = 10;
  std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << first_bits);
  unsigned shift_ = 64 - first_bits;
  std::vector<Token> tokens_ = std::vector<Token>(1);
  std::vector<std::size_t> counts_{0};
  std::size_t total_ = 0;
};

}  // namespace slant::quotes
