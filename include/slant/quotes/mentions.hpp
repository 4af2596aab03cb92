#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "slant/core/ascii.hpp"
#include "slant/text/case_fold.hpp"
#include "slant/text/words.hpp"

namespace slant::quotes {

namespace detail {

/// Whether `found(i)` holds for some i below `count` for which `likely(i)` does. `likely` runs on whole vectors.
template <class Likely, class Found>
[[nodiscard]] bool any_position(std::size_t count, const Likely& likely, const Found& found) {
  constexpr std::size_t block = 64;
  for (std::size_t at = 0; at < count; at += block) {
    if (at + block <= count) {
      std::uint8_t candidates = 0;
      for (std::size_t i = 0; i < block; ++i) candidates += likely(at + i) ? 1 : 0;
      if (candidates == 0) continue;
    }
    for (std::size_t i = at; i < std::min(count, at + block); ++i)
      if (likely(i) && found(i)) return true;
  }
  return false;
}

/// ASCII letters may be in either case.
[[nodiscard]] inline bool has_whole_word(std::string_view text, std::string_view word) {
  if (text.size() < word.size()) return false;
  const bool unspaced = text::is_unspaced(text::character_at(word, 0).code);
  const auto extends = [unspaced](text::Character next) {
    return !unspaced && text::is_word_character(next.code) && !text::follows_unspaced(next.code);
  };
  const auto ends_agree = [firsts = text.data(), lasts = &text[word.size() - 1], first = word.front(),
                           last = word.back()](std::size_t at) {
    return static_cast<std::uint8_t>(((firsts[at] ^ first) | (lasts[at] ^ last)) & ~0x20U) == 0;
  };
  return any_position(text.size() - word.size() + 1, ends_agree, [&](std::size_t at) {
    return ascii::equal_ignoring_case(text.substr(at, word.size()), word) &&
           !extends(text::character_before(text, at)) && !extends(text::character_at(text, at + word.size()));
  });
}

}  // namespace detail

/// Whether `text` has `word` as a whole word, in any case and with any accents. `word` is `text::plain_folded`.
[[nodiscard]] inline bool mentions(std::string_view text, std::string_view word) {
  if (word.empty()) return false;
  // Most English text has nothing past ASCII but spaces and punctuation, which start with these two bytes.
  const auto starts_letter = [bytes = text.data()](std::size_t at) {
    return U8_IS_LEAD(bytes[at]) && bytes[at] != '\xC2' && bytes[at] != '\xE2';
  };
  return detail::has_whole_word(text, word) || (detail::any_position(text.size(), starts_letter, starts_letter) &&
                                                detail::has_whole_word(text::plain_folded(text), word));
}

}  // namespace slant::quotes
