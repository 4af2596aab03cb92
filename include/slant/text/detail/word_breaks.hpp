#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include <unicode/brkiter.h>
#include <unicode/utext.h>

#include "slant/core/error.hpp"

namespace slant::text::detail {

/// Points an iterator at UTF-8 text, which must outlive its use.
inline void read_with(icu::BreakIterator& breaks, std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUTextPointer view(
      utext_openUTF8(nullptr, text.data(), static_cast<std::int64_t>(text.size()), &status));
  breaks.setText(view.getAlias(), status);
  require<Error>(U_SUCCESS(status) != 0, "ICU cannot read a text: ", u_errorName(status));
}

/// The bytes at which the words of a run of letters end, by ICU's dictionaries.
[[nodiscard]] inline std::vector<std::size_t> dictionary_breaks(std::string_view run) {
  thread_local const std::unique_ptr<icu::BreakIterator> breaks = [] {
    UErrorCode status = U_ZERO_ERROR;
    std::unique_ptr<icu::BreakIterator> made(icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
    require<Error>(U_SUCCESS(status) != 0, "ICU has no word rules: ", u_errorName(status));
    return made;
  }();
  read_with(*breaks, run);
  std::vector<std::size_t> ends;
  for (std::int32_t end = 0; (end = breaks->next()) != icu::BreakIterator::DONE;)
    ends.push_back(static_cast<std::size_t>(end));
  return ends;
}

}  // namespace slant::text::detail
