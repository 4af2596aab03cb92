#pragma once

// BERT's tokenizer (Devlin et al., 2019), by the rules of the `tokenizers` library.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include "slant/core/error.hpp"
#include "slant/text/utf8.hpp"

namespace slant::text {

/// Its const calls may run concurrently.
class WordPiece {
 public:
  /// `vocabulary` has a piece a line, as in vocab.txt. An `uncased` model reads lower case without accents.
  explicit WordPiece(std::string_view vocabulary, bool uncased = true) : uncased_(uncased) {
    for (std::size_t at = 0; at < vocabulary.size(); ++size_) {
      const std::size_t end = std::min(vocabulary.find('\n', at), vocabulary.size());
      ids_[std::string(trim(vocabulary, {at, end}).of(vocabulary))] = size_;
      at = end + 1;
    }
    unknown_ = id("[UNK]");
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::uint32_t id(const std::string& piece) const {
    const auto found = ids_.find(piece);
    require<DataError>(found != ids_.end(), "the vocabulary has no ", piece);
    return found->second;
  }

  /// All of a text's pieces, without [CLS] and [SEP]. Such markers within the text are read as text.
  [[nodiscard]] std::vector<std::uint32_t> encode(std::string_view text) const {
    const std::string normal = normalised(text);
    std::vector<std::uint32_t> ids;
    for (std::size_t begin = 0, at = 0; at <= normal.size();) {
      const Character next = character_at(normal, at);
      const bool space = is_space(next.code);
      if (space || stands_alone(next.code)) {
        add_word(Span{begin, at}.of(normal), ids);
        if (!space) add_word(Span{at, at + next.size}.of(normal), ids);
        begin = at + next.size;
      }
      at += std::max<std::size_t>(next.size, 1);
    }
    return ids;
  }

 private:
  static constexpr std::size_t longest_word = 100;

  static bool is_in(UChar32 code, std::uint32_t categories) { return (U_GET_GC_MASK(code) & categories) != 0; }

  /// Punctuation, ASCII symbols and Chinese characters.
  static bool stands_alone(UChar32 code) {
    // BERT's own blocks: newer ideographs are letters to it.
    static constexpr std::array<std::pair<UChar32, UChar32>, 7> ideographs{{{0x3400, 0x4DBF},
                                                                            {0x4E00, 0x9FFF},
                                                                            {0xF900, 0xFAFF},
                                                                            {0x20000, 0x2A6DF},
                                                                            {0x2A700, 0x2B81F},
                                                                            {0x2B920, 0x2CEAF},
                                                                            {0x2F800, 0x2FA1F}}};
    if (code < 0x80) return !is_word_character(code);
    return is_in(code, U_GC_P_MASK) ||
           std::ranges::any_of(ideographs, [&](auto block) { return block.first <= code && code <= block.second; });
  }

  [[nodiscard]] std::string normalised(std::string_view text) const {
    icu::UnicodeString clean;
    for (std::size_t at = 0; at < text.size();) {
      const auto [code, size] = character_at(text, at);
      const bool control = is_in(code, U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK) || code == 0xFFFD;
      if (!control || code == '\t' || code == '\n' || code == '\r') clean.append(code);
      at += size;
    }
    std::string result;
    return (uncased_ ? folded(clean) : clean).toUTF8String(result);
  }

  /// Lowers letter by letter, so a final sigma gets no form of its own.
  static icu::UnicodeString folded(const icu::UnicodeString& text) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::Normalizer2* decomposer = icu::Normalizer2::getNFDInstance(status);
    const icu::UnicodeString apart = decomposer != nullptr ? decomposer->normalize(text, status) : text;
    require<Error>(U_SUCCESS(status) != 0, "cannot take a text's accents off: ", u_errorName(status));
    icu::UnicodeString result;
    for (std::int32_t at = 0; at < apart.length(); at = apart.moveIndex32(at, 1))
      if (const UChar32 code = apart.char32At(at); !is_in(code, U_GC_MN_MASK)) result.append(u_tolower(code));
    return result;
  }

  /// The longest piece first. A word with a part that no piece covers is unknown as a whole.
  void add_word(std::string_view word, std::vector<std::uint32_t>& ids) const {
    const std::size_t before = ids.size();
    std::size_t begin = 0, end = count_code_points(word) > longest_word ? 0 : word.size();
    while (begin < end) {
      const auto found = ids_.find(std::string(begin > 0 ? "##" : "").append(word, begin, end - begin));
      if (found == ids_.end()) {
        end -= character_before(word, end).size;
        continue;
      }
      ids.push_back(found->second);
      begin = std::exchange(end, word.size());
    }
    if (begin == word.size()) return;
    ids.resize(before);
    ids.push_back(unknown_);
  }

  bool uncased_;
  std::unordered_map<std::string, std::uint32_t> ids_;
  std::uint32_t size_ = 0, unknown_ = 0;
};

}  // namespace slant::text
