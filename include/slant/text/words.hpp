#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include "slant/text/case_fold.hpp"
#include "slant/text/detail/ascii_block.hpp"
#include "slant/text/utf8.hpp"

namespace slant::text {

struct Word {
  std::string_view folded;  ///< Valid only during the call that it is passed to.
  Span span;
  std::uint64_t head = 0;  ///< The first 8 bytes of `folded`, the first lowest. Any past its end are of no use.
};

namespace detail {

/// An ASCII letter or digit in lower case; 0 for any other byte.
inline constexpr std::array<char, 256> ascii_fold = [] {
  std::array<char, 256> table{};
  for (char digit = '0'; digit <= '9'; ++digit) table[digit] = digit;
  for (char letter = 'a'; letter <= 'z'; ++letter) table[letter] = table[letter - 'a' + 'A'] = letter;
  return table;
}();

/// Apostrophes and invisible hints, which a word runs across.
[[nodiscard]] inline bool is_joiner(UChar32 code) {
  return std::u32string_view(U"'\u2019\u2018\u02BC\u00B4\u00AD\u200C\u200D\u2060\uFEFF").find(code) !=
         std::u32string_view::npos;
}

/// Chinese and Japanese are written without spaces, so each of their characters counts as a word.
[[nodiscard]] inline bool stands_alone(UChar32 code) {
  if (code < 0x2E80) return false;
  UErrorCode status = U_ZERO_ERROR;
  const UScriptCode script = uscript_getScript(code, &status);
  return script == USCRIPT_HAN || script == USCRIPT_HIRAGANA || script == USCRIPT_KATAKANA;
}

[[nodiscard]] inline bool is_accent(UChar32 code) { return (U_GET_GC_MASK(code) & U_GC_M_MASK) != 0; }

[[nodiscard]] inline bool starts_word(UChar32 code) {
  return is_word_character(code) && (code < 0x80 || (!is_accent(code) && !is_joiner(code)));
}

/// Reads words of any script into a buffer of its own.
class WordFolder {
 public:
  /// The word at byte `begin`, where `starts_word` must hold.
  Word read(std::string_view text, std::size_t begin) {
    Character next = character_at(text, begin);
    const bool alone = stands_alone(next.code);
    std::size_t end = begin;
    bool ascii = true;
    raw_.clear();
    for (bool continues = true; continues;) {
      ascii = ascii && next.size == 1;
      if (next.size == 1)
        raw_ += ascii_fold[next.code];
      else
        raw_ += text.substr(end, next.size);
      end += next.size;
      next = character_at(text, end);
      std::size_t joiner = 0;
      if (!alone && is_joiner(next.code)) {
        joiner = next.size;
        next = character_at(text, end + joiner);
      }
      continues = starts_word(next.code) ? !alone && !stands_alone(next.code) : is_accent(next.code);
      if (continues) end += joiner;
    }
    Word word{ascii ? raw_ : normalised(), {begin, end}};
    std::memcpy(&word.head, word.folded.data(), std::min(word.folded.size(), sizeof(word.head)));
    return word;
  }

 private:
  std::string& normalised() {
    folded_ = case_folded(raw_);
    return folded_.empty() ? raw_ : folded_;  // A few letters, such as the Hangul filler, fold to nothing.
  }

  std::string raw_;
  std::string folded_;
};

/// Visits the plain ASCII words in the block at byte `at`, and moves `at` past them. Returns false if it stopped at
/// something else.
template <class Visit>
bool visit_plain_words(std::string_view text, std::size_t& at, Visit& visit) {
  const AsciiBlock block(text.substr(at));
  const std::size_t base = at;
  const std::uint64_t usual = ~block.unusual & (block.unusual - 1), after_letters = block.letters << 1U;
  std::uint64_t starts = block.letters & ~after_letters;
  for (std::uint64_t ends = ~block.letters & after_letters & usual; ends != 0; ends &= ends - 1, starts &= starts - 1) {
    const std::size_t begin = std::countr_zero(starts), end = std::countr_zero(ends);
    Word word{{&block.folded[begin], end - begin}, {base + begin, base + end}};
    std::memcpy(&word.head, word.folded.data(), sizeof(word.head));
    visit(word);
  }
  at += std::countr_zero(starts | block.unusual);
  return at > base && block.unusual == 0;
}

}  // namespace detail

/// Calls `visit` with each word of UTF-8 text: a run of letters and digits, folded by Unicode's NFKC_Casefold and
/// without its apostrophes, so that "Don’t" reads as "dont" and "É" alike in either normal form.
template <std::invocable<const Word&> Visit>
void for_each_word(std::string_view text, Visit&& visit) {
  const auto byte = [&](std::size_t at) { return static_cast<std::uint8_t>(at < text.size() ? text[at] : ' '); };
  detail::WordFolder folder;
  for (std::size_t at = 0; at < text.size();) {
    if ((byte(at) | byte(at + 1)) < 0x80 && detail::visit_plain_words(text, at, visit)) continue;
    if (const Character first = character_at(text, at); detail::starts_word(first.code)) {
      const Word word = folder.read(text, at);
      at = word.span.end;
      visit(word);
    } else {
      at += first.size;
    }
  }
}

/// The folded words of a text; see `for_each_word`.
[[nodiscard]] inline std::vector<std::string> words(std::string_view text) {
  std::vector<std::string> result;
  for_each_word(text, [&](const Word& word) { result.emplace_back(word.folded); });
  return result;
}

}  // namespace slant::text
