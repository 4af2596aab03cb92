#pragma once

// The scripts that are written without spaces between words.

#include <unicode/uchar.h>
#include <unicode/uscript.h>

namespace slant::text {

[[nodiscard]] inline bool is_han_or_kana(UChar32 code) {
  if (code < 0x2E80) return false;
  UErrorCode status = U_ZERO_ERROR;
  const UScriptCode script = uscript_getScript(code, &status);
  return script == USCRIPT_HAN || script == USCRIPT_HIRAGANA || script == USCRIPT_KATAKANA;
}

/// Chinese and Japanese, with the long-vowel sign, and Thai, Lao, Khmer, Burmese and their kin.
[[nodiscard]] inline bool is_unspaced(UChar32 code) {
  if (code < 0xE00 || (code >= 0x1B00 && code < 0x2E80)) return false;
  return is_han_or_kana(code) || code == L'ー' || code == L'ｰ' ||
         u_getIntPropertyValue(code, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT;
}

/// Whether a new word may start at this character with no space before it. Korean adds its particles so.
[[nodiscard]] inline bool follows_unspaced(UChar32 code) {
  return is_unspaced(code) || (code >= 0x1100 && u_getIntPropertyValue(code, UCHAR_HANGUL_SYLLABLE_TYPE) != 0);
}

}  // namespace slant::text
