#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "slant/text/dates.hpp"
#include "slant/text/utf8.hpp"

namespace slant::quotes {

/// A stretch of a transcript with one speaker.
struct Turn {
  text::Span span;           ///< Bytes of the speech's text, without the label.
  std::size_t decision = 0;  ///< Its row of `Speakers::decisions`.
  bool counted = false;      ///< Whether the studied person speaks.
  std::size_t words = 0;
};

struct Speech {
  std::string id;
  text::Date date;
  std::string text;
  std::string title{};
  std::string speaker{};
  std::vector<Turn> turns{};  ///< Set by `assign_turns`.
  /// Set by `SpeechCorpus`: the position of the fuller transcript of the same event.
  std::optional<std::size_t> merged_into{};
};

/// What identifies an article.
struct ArticleHeader {
  std::string id;
  std::string outlet;
  text::Date date;
  std::string title{};
  std::string url{};
  std::size_t record = 0;  ///< The caller's number for it, such as its line in a file.
};

struct Article : ArticleHeader {
  std::string text;
};

/// An instant by which dates with and without a time can be sorted together: a bare day counts as its last second.
[[nodiscard]] constexpr std::int64_t latest_instant(const text::Date& date) {
  return date.has_time ? date.seconds : date.seconds + text::seconds_per_day - 1;
}

}  // namespace slant::quotes
