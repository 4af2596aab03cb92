#pragma once

#include <string>
#include <string_view>

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include "slant/core/error.hpp"

namespace slant::text {

/// One spelling for texts that differ in case, width, kind of space or how accents are composed (NFKC_Casefold).
[[nodiscard]] inline std::string case_folded(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* folder = icu::Normalizer2::getNFKCCasefoldInstance(status);
  std::string folded;
  icu::StringByteSink<std::string> sink(&folded);
  if (folder != nullptr) folder->normalizeUTF8(0, text, sink, nullptr, status);
  require<Error>(U_SUCCESS(status) != 0, "cannot fold a text's case: ", u_errorName(status));
  return folded;
}

}  // namespace slant::text
