#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "slant/core/ascii.hpp"

namespace slant::io {

/// Whether this is how R, pandas, SQL or a spreadsheet writes a missing value.
[[nodiscard]] inline bool means_missing(std::string_view text) {
  static constexpr auto words = std::to_array<std::string_view>(
      {"", "na", "n/a", "<na>", "nan", "nat", "null", "#n/a", "#ref!", "#value!", "#name?", "#div/0!"});
  return std::ranges::any_of(words, [&](std::string_view word) { return ascii::equal_ignoring_case(text, word); });
}

/// Whether this is how a spreadsheet names the row that sums a table.
[[nodiscard]] inline bool means_total(std::string_view text) {
  if (text.ends_with(':')) text.remove_suffix(1);
  static constexpr auto words = std::to_array<std::string_view>({"total", "totals", "subtotal", "grand total"});
  return std::ranges::any_of(words, [&](std::string_view word) { return ascii::equal_ignoring_case(text, word); });
}

/// Another tool's name for a field. `meta.date` is the key `date` of the object `meta`.
struct Alias {
  enum class Use : std::uint8_t {
    where_empty,   ///< For a record whose field is empty.
    where_absent,  ///< For a file without the field.
    if_url,        ///< As `where_empty`, if the value is a URL.
  };
  std::string_view field, column;
  Use use = Use::where_empty;
};

struct RecordOptions {
  /// A file without one of these is refused; a record in which one is empty is skipped.
  std::vector<std::string> required{};
  std::vector<std::string> optional{};
  std::size_t max_record_bytes = std::size_t{64} << 20U;
  /// Of JSON's lists and objects.
  std::size_t max_depth = 128;
  /// In order of preference.
  std::vector<Alias> aliases{};
  /// The records are texts. A file without ids has them numbered, and a text file in a folder is one, with `id`,
  /// `date`, `title` and `text`.
  bool documents = false;
};

/// For articles and speeches, as Media Cloud, news-please, trafilatura and ConvoKit export them too.
[[nodiscard]] inline RecordOptions document_fields(std::vector<std::string> required,
                                                   std::vector<std::string> optional = {}) {
  using Use = Alias::Use;
  return {.required = std::move(required),
          .optional = std::move(optional),
          .aliases = {{"id", "url", Use::if_url},
                      {"id", "source", Use::if_url},
                      {"text", "maintext"},
                      {"date", "publish_date"},
                      {"date", "date_publish"},
                      {"date", "meta.date"},
                      {"date", "conversation.date"},
                      {"date", "timestamp", Use::where_absent},
                      {"outlet", "media_name", Use::where_absent},
                      {"outlet", "media_url", Use::where_absent},
                      {"outlet", "source_domain", Use::where_absent},
                      {"outlet", "url", Use::where_absent},
                      {"outlet", "source", Use::where_absent},
                      {"outlet", "hostname", Use::where_absent},
                      {"outlet", "source-hostname", Use::where_absent},
                      {"url", "source", Use::if_url},
                      {"title", "meta.title"},
                      {"title", "conversation.title"}},
          .documents = true};
}

/// What the text commands need of articles.
[[nodiscard]] inline RecordOptions text_fields() { return document_fields({"id", "text"}, {"outlet"}); }

}  // namespace slant::io
