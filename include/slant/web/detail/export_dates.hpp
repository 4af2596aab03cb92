#pragma once

// The date lines of news databases, which are in the language of the reader or the newspaper.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <unicode/dtfmtsym.h>

#include "slant/core/ascii.hpp"
#include "slant/text/dates.hpp"
#include "slant/text/words.hpp"

namespace slant::web::detail {

struct CalendarNames {
  /// By folded name: a month's number, or 0 for a day of the week.
  std::map<std::string, int, std::less<>> numbers;

  CalendarNames() {
    for (const char* language : {"en", "de", "de_AT", "fr", "es", "it", "pt", "nl", "ru"}) {
      UErrorCode status = U_ZERO_ERROR;
      const icu::DateFormatSymbols symbols(icu::Locale(language), status);
      require<Error>(U_SUCCESS(status) != 0, "ICU has no names of months: ", u_errorName(status));
      std::int32_t count = 0;
      for (const auto use : {icu::DateFormatSymbols::FORMAT, icu::DateFormatSymbols::STANDALONE})
        for (const auto width : {icu::DateFormatSymbols::WIDE, icu::DateFormatSymbols::ABBREVIATED}) {
          const icu::UnicodeString* months = symbols.getMonths(count, use, width);
          for (int month = 0; const icu::UnicodeString& name : std::span(months, count)) add(name, ++month);
        }
      const icu::UnicodeString* days = symbols.getWeekdays(count);
      for (const icu::UnicodeString& name : std::span(days, count)) add(name, 0);
    }
  }

  void add(const icu::UnicodeString& name, int number) {
    std::string bytes;
    for (const std::string& word : text::words(name.toUTF8String(bytes))) numbers.emplace(word, number);
  }
};

/// The clock time and zone after a day, as in "Monday 9:20 AM GMT, Final Edition". Empty if there is no zone.
[[nodiscard]] inline std::string_view zoned_time(std::string_view rest) {
  const std::size_t colon = rest.find(':');
  if (colon == std::string_view::npos) return {};
  rest.remove_prefix(rest.rfind(' ', colon) + 1);
  rest = ascii::trim(rest.substr(0, rest.find(',')));
  const bool zoned = std::ranges::count_if(rest, ascii::is_letter) > (rest.ends_with('M') ? 2 : 0);
  return zoned ? rest : std::string_view();
}

/// The date with which a line starts: "November 9, 2015 Monday, Final Edition", "27. Februar 2012 Montag 9:50 PM GMT+1"
/// or "2018 年 10 月 7 日". A time counts only with its zone. The result is in ISO 8601, or empty.
[[nodiscard]] inline std::string leading_date(std::string_view line) {
  static const CalendarNames names;
  std::vector<std::string> parts;
  std::string month;
  std::size_t end = 0;
  bool other_word = false;
  text::for_each_word(line.substr(0, 100), [&](const text::Word& word) {
    if (other_word || parts.size() + (month.empty() ? 0 : 1) == 3) return;
    const auto name = names.numbers.find(word.folded);
    if (std::ranges::all_of(word.folded, ascii::is_digit))
      parts.emplace_back(word.folded);
    else if (word.folded == "1er")
      parts.emplace_back("1");
    else if (name != names.numbers.end() && name->second > 0)
      month = std::to_string(name->second);
    else
      other_word = name == names.numbers.end() && word.folded != "de" && word.folded != "年" && word.folded != "月";
    end = word.span.end;
  });
  if (!month.empty() && parts.size() == 2) parts = {parts[1], month, parts[0]};
  if (parts.size() != 3 || parts[0].size() != 4) return {};
  const std::string day = parts[0] + '-' + parts[1] + '-' + parts[2];
  std::optional<text::Date> date = text::parse_date(day + ' ' + std::string(zoned_time(line.substr(end)))).date;
  if (!date) date = text::parse_date(day).date;
  return date ? text::to_string(*date) : std::string();
}

}  // namespace slant::web::detail
