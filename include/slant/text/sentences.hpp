#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include <unicode/brkiter.h>

#include "slant/core/error.hpp"
#include "slant/text/detail/word_breaks.hpp"

namespace slant::text {

/// Finds sentences by Unicode's rules, knowing English abbreviations such as "Mr.". Use it from one thread at a time.
class SentenceSplitter {
 public:
  SentenceSplitter() {
    UErrorCode status = U_ZERO_ERROR;
    breaks_.reset(icu::BreakIterator::createSentenceInstance(icu::Locale("en@ss=standard"), status));
    require<Error>(U_SUCCESS(status) != 0, "ICU has no sentence rules: ", u_errorName(status));
  }

  /// The start of a UTF-8 text, up to the end of its sentence number `count`.
  [[nodiscard]] std::string_view first(std::string_view text, std::size_t count) {
    detail::read_with(*breaks_, text);
    std::size_t end = 0;
    while (count > 0 && end < text.size()) {
      const std::int32_t next = breaks_->next();
      if (next == icu::BreakIterator::DONE) return text;
      if (text.find_first_not_of(" \t\r\n", end) < static_cast<std::size_t>(next)) --count;  // A blank line is none.
      end = static_cast<std::size_t>(next);
    }
    return text.substr(0, end);
  }

 private:
  std::unique_ptr<icu::BreakIterator> breaks_;
};

}  // namespace slant::text
