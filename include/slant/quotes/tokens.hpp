#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "slant/core/ascii.hpp"
#include "slant/text/asides.hpp"
#include "slant/text/words.hpp"

namespace slant::quotes {

/// A word as matching compares it. In a script without spaces it is a character, so that a quote is cut as its source
/// is.
struct Token {
  std::uint64_t key = 0;    ///< A hash of its folded spelling.
  std::size_t letters = 0;  ///< That spelling's length in bytes.
  std::size_t begin = 0;    ///< Its first byte in the text.
};

inline constexpr std::uint64_t key_factor = 0x9E3779B97F4A7C15U;

[[nodiscard]] inline Token make_token(std::string_view folded, std::size_t begin) {
  static constexpr std::array<std::string_view, 10> digits{"zero", "one", "two",   "three", "four",
                                                           "five", "six", "seven", "eight", "nine"};
  if (folded.size() == 1 && ascii::is_digit(folded[0])) folded = digits[folded[0] - '0'];
  std::uint64_t key = 0;
  for (const char letter : folded) key = (key + static_cast<std::uint8_t>(letter)) * key_factor;
  return {key, folded.size(), begin};
}

/// The same token, with no branch that depends on the length of a short word.
[[nodiscard, gnu::always_inline]] inline Token make_token(const text::Word& word, std::size_t begin) {
  const std::size_t size = word.folded.size();
  if (ascii::is_digit(static_cast<char>(word.head))) return make_token(word.folded, begin);
  const std::uint64_t bytes = word.head << (64 - 8 * std::min<std::size_t>(size, 8));
  std::uint64_t key = 0, power = 1;
#pragma GCC unroll 8
  for (int shift = 56; shift >= 0; shift -= 8) key += ((bytes >> shift) & 0xFFU) * (power *= key_factor);
  for (std::size_t i = 8; i < size; ++i) key = (key + static_cast<std::uint8_t>(word.folded[i])) * key_factor;
  return {key, size, begin};
}

[[nodiscard]] inline bool is_percent_sign(text::Character sign) { return sign.code == '%' || sign.code == L'％'; }

/// Calls `visit` with each word in a span of `text`, without stage directions and insertions. As in QUOTUS, "%" reads
/// as "percent" and a lone digit as its word. "[T]he" reads as "the".
template <std::invocable<const Token&> Visit>
void for_each_token(std::string_view text, text::Span span, Visit&& visit) {
  text = text.substr(0, span.end);
  static constexpr std::array<std::string_view, 5> specials{"(", "[", "%", "（", "％"};
  std::array<std::size_t, specials.size()> next{};
  for (std::size_t i = 0; i < next.size(); ++i) next[i] = text.find(specials[i], span.begin);
  std::string prefix;
  for (std::size_t at = span.begin; at < text.size();) {
    for (std::size_t i = 0; i < next.size(); ++i)
      if (next[i] < at) next[i] = text.find(specials[i], at);
    const std::size_t stop = std::min(std::ranges::min(next), text.size());
    text::for_each_word(
        text.substr(at, stop - at),
        [&](const text::Word& word) {
          const bool completed = !prefix.empty() && word.span.begin == 0;
          visit(completed ? make_token(prefix.append(word.folded), at) : make_token(word, at + word.span.begin));
        },
        text::Unspaced::characters);
    if (stop == text.size()) break;
    if (is_percent_sign(text::character_at(text, stop))) visit(make_token("percent", stop));
    const std::size_t aside = text::aside_size(text, stop);
    prefix.clear();
    if (aside == 3 && ascii::is_letter(text[stop + 1])) prefix += ascii::to_lower(text[stop + 1]);
    at = stop + std::max(aside, text::character_at(text, stop).size);
  }
}

/// Where the token that starts at byte `begin` ends.
[[nodiscard]] inline std::size_t token_end(std::string_view text, std::size_t begin) {
  if (const text::Character first = text::character_at(text, begin); is_percent_sign(first)) return begin + first.size;
  return text::detail::WordFolder(text::Unspaced::characters).read(text, begin).span.end;
}

}  // namespace slant::quotes
