#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "slant/core/ascii.hpp"
#include "slant/core/error.hpp"

namespace slant::io::detail {

inline constexpr std::string_view not_utf8 = "the text is not UTF-8; save the file as UTF-8";

/// Without the spaces around it, no-break spaces included.
inline std::string_view trim_field(std::string_view text) {
  constexpr std::string_view no_break = "\xC2\xA0";
  for (text = ascii::trim(text); text.starts_with(no_break);) text = ascii::trim(text.substr(no_break.size()));
  while (text.ends_with(no_break)) text = ascii::trim(text.substr(0, text.size() - no_break.size()));
  return text;
}

/// What a parser is asked for.
struct Request {
  std::string file;
  std::vector<std::string> names;  // The required ones come first.
  std::size_t required = 0;
  std::size_t max_record_bytes = 0;
  std::size_t max_depth = 0;

  /// The position of a file's field in `names`, or their count. "Speech ID" names `speech_id`.
  [[nodiscard]] std::size_t find(std::string_view written) const {
    const auto fold = [](char c) { return c == ' ' || c == '-' ? '_' : ascii::to_lower(c); };
    written = trim_field(written);
    std::size_t index = 0;
    while (index < names.size() && !std::ranges::equal(written, names[index], {}, fold, fold)) ++index;
    return index;
  }

  [[nodiscard]] std::string too_long() const {
    return message("the record is longer than the limit of ", max_record_bytes, " bytes");
  }
};

/// One record, or why it cannot be used. Its values last until the next is read.
struct RawRecord {
  std::size_t number = 0;
  std::vector<std::string_view> values;  // In the order of the request's names.
  std::string problem;
};

/// A file's own field names, for a message.
template <class Names>
std::string list_names(const Names& names) {
  constexpr std::size_t max_length = 200;
  std::string list;
  for (const std::string_view name : names) {
    if (list.size() + name.size() > max_length) return list + (list.empty() ? "..." : ", ...");
    list.append(list.empty() ? "'" : ", '").append(name).append("'");
  }
  return list;
}

class RecordParser {
 public:
  RecordParser() = default;
  RecordParser(const RecordParser&) = delete;
  RecordParser& operator=(const RecordParser&) = delete;
  virtual ~RecordParser() = default;
  /// Fills a record whose values and problem are empty. False at the end.
  virtual bool next(RawRecord& record) = 0;
  /// Whether the file has shown this field so far, even if empty.
  [[nodiscard]] virtual bool has(std::size_t field) const = 0;
};

}  // namespace slant::io::detail
