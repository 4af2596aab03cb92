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

#include "slant/text/case_fold.hpp"
#include "slant/text/detail/ascii_block.hpp"
#include "slant/text/detail/word_breaks.hpp"
#include "slant/text/scripts.hpp"
#include "slant/text/utf8.hpp"

namespace slant::text {

struct Word {
  std::string_view folded;  ///< Valid only during the call that it is passed to.
  Span span;
  std::uint64_t head = 0;  ///< The first 8 bytes of `folded`, the first lowest. Any past its end are of no use.
};

/// How to cut the scripts that are written without spaces.
enum class Unspaced : std::uint8_t {
  han_and_kana = 1,  ///< Only these, into characters, as Doc2Vec models of version 1 have them.
  words = 2,         ///< By ICU's dictionaries, as those of version 2 do.
  characters = 3     ///< Each with its accents. Unlike words, they do not depend on what stands around them.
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
  return code == '\'' || code == 0x2019 || code == 0x2018 || code == 0x2BC || code == 0xB4 || code == 0xAD ||
         code == 0x200C || code == 0x200D || code == 0x2060 || code == 0xFEFF;
}

[[nodiscard]] inline bool is_accent(UChar32 code) { return (U_GET_GC_MASK(code) & U_GC_M_MASK) != 0; }

[[nodiscard]] inline bool starts_word(UChar32 code) {
  return is_word_character(code) && (code < 0x80 || (!is_accent(code) && !is_joiner(code)));
}

/// Reads words of any script into a buffer of its own.
class WordFolder {
 public:
  explicit WordFolder(Unspaced unspaced) : unspaced_(unspaced) {}

  /// The word at byte `begin`, where `starts_word` must hold. Of a script without spaces, it is one character.
  Word read(std::string_view text, std::size_t begin) {
    Character next = character_at(text, begin);
    const UChar32 first = next.code;
    const bool alone = stands_alone(first);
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
      continues = starts_word(next.code) ? (!alone && !stands_alone(next.code)) || is_half_width_accent(next.code)
                                         : is_accent(next.code);
      if (continues) end += joiner;
    }
    return make_word(ascii || (end == begin + 3 && is_folded(static_cast<char32_t>(first))) ? raw_ : normalised(),
                     {begin, end});
  }

  /// The words of the run without spaces that starts at byte `begin`.
  [[gnu::noinline]] std::vector<Word> read_run(std::string_view text, std::size_t begin) {
    constexpr std::size_t longest = std::size_t{1} << 16U;
    // The dictionaries know composed letters, but not the parts that folding makes of some Thai and Lao vowels.
    std::string spelling;
    struct Ends {
      std::size_t written, spelt, folded;
    };
    std::vector<Ends> ends;
    run_.clear();
    std::size_t at = begin;
    for (UChar32 code = 0; code = character_at(text, at).code, starts_word(code) && is_unspaced(code);) {
      const Word letter = read(text, at);
      spelling += code < 0x2E80 ? letter.span.of(text) : letter.folded;
      run_ += letter.folded;
      at = letter.span.end;
      ends.push_back({at, spelling.size(), run_.size()});
      if (at - begin > longest) break;
    }
    const std::vector<std::size_t> breaks = dictionary_breaks(spelling);
    std::vector<Word> words;
    Ends last{begin, 0, 0};
    for (const Ends& end : ends) {
      if (!std::ranges::binary_search(breaks, end.spelt)) continue;
      words.push_back(make_word({&run_[last.folded], end.folded - last.folded}, {last.written, end.written}));
      last = end;
    }
    return words;
  }

 private:
  static Word make_word(std::string_view folded, Span span) {
    Word word{folded, span};
    std::memcpy(&word.head, folded.data(), std::min(folded.size(), sizeof(word.head)));
    return word;
  }

  /// The usual Thai consonants, kana and Chinese characters, which folding leaves as they are.
  static bool is_folded(char32_t code) {
    return (code >= U'ก' && code <= U'ฮ') || (code >= U'ぁ' && code <= U'ゖ') || (code >= U'ァ' && code <= U'ヺ') ||
           (code >= 0x4E00 && code <= 0x9FFF);
  }

  [[nodiscard]] bool stands_alone(UChar32 code) const {
    return unspaced_ == Unspaced::han_and_kana ? is_han_or_kana(code) : is_unspaced(code);
  }
  [[nodiscard]] bool is_half_width_accent(UChar32 code) const {
    return (code == 0xFF9E || code == 0xFF9F) && unspaced_ != Unspaced::han_and_kana;
  }

  std::string& normalised() {
    folded_ = case_folded(raw_);
    return folded_.empty() ? raw_ : folded_;  // A few letters, such as the Hangul filler, fold to nothing.
  }

  Unspaced unspaced_;
  std::string raw_, folded_, run_;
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
void for_each_word(std::string_view text, Visit&& visit, Unspaced unspaced = Unspaced::words) {
  const auto byte = [&](std::size_t at) { return static_cast<std::uint8_t>(at < text.size() ? text[at] : ' '); };
  detail::WordFolder folder(unspaced);
  for (std::size_t at = 0; at < text.size();) {
    if ((byte(at) | byte(at + 1)) < 0x80 && detail::visit_plain_words(text, at, visit)) continue;
    if (const Character first = character_at(text, at); !detail::starts_word(first.code)) {
      at += first.size;
    } else if (unspaced == Unspaced::words && is_unspaced(first.code)) {
      for (const Word& word : folder.read_run(text, at)) {
        at = word.span.end;
        visit(word);
      }
    } else {
      const Word word = folder.read(text, at);
      at = word.span.end;
      visit(word);
    }
  }
}

/// The folded words of a text; see `for_each_word`.
[[nodiscard]] inline std::vector<std::string> words(std::string_view text, Unspaced unspaced = Unspaced::words) {
  std::vector<std::string> result;
  for_each_word(text, [&](const Word& word) { result.emplace_back(word.folded); }, unspaced);
  return result;
}

/// How many `Unspaced::characters` a text has for each of its words: 1 if it is written with spaces.
[[nodiscard]] inline double characters_per_word(std::string_view text) {
  std::uint8_t found = 0;  // Such scripts start with these bytes, and the usual punctuation with E2.
  for (const char byte : text) found |= static_cast<std::uint8_t>(byte) >= 0xE0 && byte != '\xE2' ? 1U : 0U;
  if (found == 0) return 1;
  const auto count = [&](Unspaced unspaced) {
    return static_cast<double>(std::max<std::size_t>(words(text, unspaced).size(), 1));
  };
  return count(Unspaced::characters) / count(Unspaced::words);
}

}  // namespace slant::text
