#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <simdjson.h>

#include "slant/io/detail/open_text.hpp"
#include "slant/io/detail/record_parser.hpp"
#include "slant/text/dates.hpp"

namespace slant::io::detail {

inline bool could_be_date(std::string_view text) {
  return text::parse_date(text, text::DateOrder::month_first).date ||
         text::parse_date(text, text::DateOrder::day_first).date;
}

/// The date in a path such as `2009-01-20_inaugural`, `2009/01/20/a` or `Address of January 20, 2009`; or nothing.
/// Only a year of four digits counts, and a date that starts with it comes first.
inline std::string date_in_path(std::string path) {
  std::ranges::replace(path, '_', '-');
  const auto in_word = [](char c) { return ascii::is_digit(c) || ascii::is_letter(c); };
  std::vector<std::string_view> words;
  for (auto at = path.cbegin(); (at = std::find_if(at, path.cend(), in_word)) != path.cend();) {
    const auto start = at;
    const bool number = ascii::is_digit(*start);
    at = std::find_if_not(start, path.cend(), number ? ascii::is_digit : ascii::is_letter);
    const std::string_view word(start, at);
    const bool ordinal = word == "st" || word == "nd" || word == "rd" || word == "th";
    if (!ordinal) words.push_back(word);
  }
  const auto is_year = [](std::string_view word) { return word.size() == 4 && ascii::is_digit(word.front()); };
  for (const std::size_t year_at : {0, 2})
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (words[i].size() == 8 && could_be_date(words[i])) return std::string(words[i]);
      if (i + 2 >= words.size() || !is_year(words[i + year_at])) continue;
      if (std::string three(words[i].begin(), words[i + 2].end()); could_be_date(three)) return three;
    }
  return {};
}

/// The first of a text's opening lines that is a date, with or without `Date:` before it; or nothing.
inline std::string_view date_in_heading(std::string_view text) {
  constexpr int max_lines = 5;
  for (int i = 0; i < max_lines; ++i) {
    text = ascii::trim(text);
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(line.size());
    if (ascii::equal_ignoring_case(line.substr(0, 5), "date:")) line.remove_prefix(5);
    if (could_be_date(trim_field(line))) return trim_field(line);
  }
  return {};
}

/// As Python and R read text, so that offsets do not depend on the system that saved it.
inline std::string with_line_feeds(std::string_view text) {
  std::string result;
  for (std::size_t end = 0; (end = text.find('\r')) != std::string_view::npos;) {
    result.append(text.substr(0, end)).push_back('\n');
    text.remove_prefix(end + (text.substr(end, 2) == "\r\n" ? 2 : 1));
  }
  result.append(text);
  return result;
}

/// Reads a text file as one record, whose `id` is its path without the extension.
class DocumentParser : public RecordParser {
 public:
  DocumentParser(Window text, const Request& request, const std::filesystem::path& name)
      : RecordParser(request),
        input_(std::move(text)),
        request_(&request),
        id_(name.parent_path() / name.stem()),
        title_(name.stem()),
        date_(date_in_path(title_)) {
    if (date_.empty()) date_ = date_in_path(id_);
    shown().format = "plain text";
  }

  bool next(RawRecord& record) override {
    if (std::exchange(done_, true)) return false;
    record.number = 1;
    const std::string_view written = input_.peek(request_->max_record_bytes + 1);
    text_ = with_line_feeds(written);
    const std::string_view text = text_;
    if (date_.empty()) date_ = date_in_heading(text);
    for (const auto& [name, value] :
         {std::pair<std::string_view, std::string_view>{"id", id_}, {"title", title_}, {"date", date_}, {"text", text}})
      if (const std::size_t column = request_->find(name); column < record.values.size()) {
        record.values[column] = value;
        shown().present[column] = true;
      }
    const auto needs_date = [](const Request::Field& field) { return field.required && field.name == "date"; };
    if (written.size() > request_->max_record_bytes)
      record.problem = request_->too_long();
    else if (!text.empty() && !simdjson::validate_utf8(text))
      record.problem = not_utf8;
    else if (!simdjson::validate_utf8(id_))
      record.problem = "its path is not UTF-8; rename it";
    else if (date_.empty() && std::ranges::any_of(request_->fields, needs_date))
      record.problem = "no date in the file's name or first lines; start the name with YYYY-MM-DD";
    return true;
  }

 private:
  Window input_;
  const Request* request_;
  std::string id_, title_, date_, text_;
  bool done_ = false;
};

}  // namespace slant::io::detail
