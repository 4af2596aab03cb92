#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include "slant/core/ascii.hpp"
#include "slant/core/error.hpp"
#include "slant/text/utf8.hpp"

namespace slant::text {

namespace detail {

[[nodiscard]] inline std::string normalised(std::string_view text, const icu::Normalizer2* (*form)(UErrorCode&)) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normaliser = form(status);
  std::string result;
  icu::StringByteSink<std::string> sink(&result);
  if (normaliser != nullptr) normaliser->normalizeUTF8(0, text, sink, nullptr, status);
  require<Error>(U_SUCCESS(status) != 0, "cannot normalise a text: ", u_errorName(status));
  return result;
}

}  // namespace detail

/// One spelling for texts that differ in case, width, kind of space or how accents are composed (NFKC_Casefold).
[[nodiscard]] inline std::string case_folded(std::string_view text) {
  return detail::normalised(text, icu::Normalizer2::getNFKCCasefoldInstance);
}

/// `case_folded` without accents, which foreign papers and typists leave off names: "ORBÁN" is "orban".
[[nodiscard]] inline std::string plain_folded(std::string_view text) {
  const auto is_ascii = [](char byte) { return U8_IS_SINGLE(byte); };
  std::string plain;
  for (const auto* at = text.begin(); at != text.end();) {
    const auto* const foreign = std::find_if_not(at, text.end(), is_ascii);
    plain += ascii::lower({at, foreign});
    at = std::find_if(foreign, text.end(), is_ascii);
    if (at == foreign) break;
    const std::string parts = detail::normalised(case_folded({foreign, at}), icu::Normalizer2::getNFDInstance);
    for (std::size_t i = 0; i < parts.size();) {
      const Character part = character_at(parts, i);
      if (part.code < 0x300 || part.code > 0x36F) plain.append(parts, i, part.size);
      i += part.size;
    }
  }
  return plain;
}

}  // namespace slant::text
