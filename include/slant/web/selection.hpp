#pragma once

// Which articles a study wants: by date, keyword and topic.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "slant/core/ascii.hpp"
#include "slant/core/error.hpp"
#include "slant/text/dates.hpp"
#include "slant/text/words.hpp"
#include "slant/web/listing.hpp"

namespace slant::web {

/// Days since 1970, both ends included.
struct DayRange {
  static constexpr std::int64_t far = 1'000'000;
  std::int64_t first = -far, last = far;

  [[nodiscard]] bool contains(std::int64_t day) const { return first <= day && day <= last; }
  /// With a margin, since listings and pages keep different time zones.
  [[nodiscard]] bool is_near(const DayRange& other) const { return other.first <= last + 1 && other.last >= first - 1; }
  bool operator==(const DayRange&) const = default;
};

/// The month in an address such as `/2012/05/`. A sitemap's may also be `2012-05`, which in an article's address could
/// be a span of years.
[[nodiscard]] inline std::optional<DayRange> month_in_address(const Url& url, bool is_sitemap) {
  const std::string text = message(url.target(), ' ');
  const std::string_view separators = is_sitemap ? "/-_" : "/";
  for (std::size_t at = 1; at + 7 < text.size(); ++at) {
    const std::string_view year = std::string_view(text).substr(at, 4),
                           month = std::string_view(text).substr(at + 5, 2);
    const auto bounds = [&](char c) { return is_sitemap ? !ascii::is_digit(c) : c == '/'; };
    if ((!year.starts_with("19") && !year.starts_with("20")) ||
        separators.find(text[at + 4]) == std::string_view::npos || !bounds(text[at - 1]) || !bounds(text[at + 7]))
      continue;
    if (const std::optional<text::Date> start = text::parse_date(message(year, '-', month, "-01")).date)
      return DayRange{start->day(), start->day() + 30};
  }
  return {};
}

/// The days on which a link's page, or the pages of its sitemap, can have been published. A last change only bounds
/// them from above.
[[nodiscard]] inline DayRange possible_days(const ListedLink& link, bool is_sitemap) {
  if (link.published) return {link.published->day(), link.published->day()};
  DayRange days = month_in_address(link.url, is_sitemap).value_or(DayRange{});
  if (link.modified && link.modified->day() + 1 >= days.first) days.last = std::min(days.last, link.modified->day());
  return days;
}

/// Sorts pages newest first, and those with no date last.
[[nodiscard]] inline std::int64_t age_rank(const ListedLink& page) {
  const std::int64_t day = possible_days(page, false).last;
  return day == DayRange::far ? day : -day;
}

/// Keywords and topics. A keyword is one or more whole words in any case; a final `*` stands for any ending.
/// Its calls may run concurrently.
class Subjects {
 public:
  struct Verdict {
    std::string topic{};
    /// Why the text is not wanted.
    std::string objection{};
  };

  /// A topic is `NAME`, or `NAME=KEYWORD,KEYWORD`. A text needs one of the keywords and one of the topics, where there
  /// are any.
  Subjects(std::span<const std::string> keywords, std::span<const std::string> topics) {
    for (const std::string& list : keywords) add_phrases(keywords_, list);
    for (const std::string_view topic : topics) {
      const std::size_t sign = topic.find('=');
      const std::string_view name = ascii::trim(topic.substr(0, sign));
      require(!name.empty(), "the topic '", topic, "' has no name");
      require(sign != std::string_view::npos || name.find(',') == std::string_view::npos, "the topic '", topic,
              "' holds a comma; give each topic on its own, or write NAME=KEYWORD,KEYWORD");
      add_phrases(topics_.emplace_back(name, Phrases()).second, topic.substr(sign + 1));
    }
  }

  [[nodiscard]] bool empty() const { return keywords_.empty() && topics_.empty(); }

  /// The topic is the one whose keywords occur most often, and the first such.
  [[nodiscard]] Verdict judge(std::string text) const {
    if (empty()) return {};
    const std::string words = spaced_words(std::move(text));
    if (!keywords_.empty() && occurrences(keywords_, words) == 0) return {.objection = "it has none of the keywords"};
    Verdict verdict{.objection = topics_.empty() ? "" : "it is on none of the topics"};
    std::size_t most = 0;
    for (const auto& [name, phrases] : topics_)
      if (const std::size_t count = occurrences(phrases, words); count > most) {
        most = count;
        verdict = {.topic = name};
      }
    return verdict;
  }

 private:
  using Phrases = std::vector<std::string>;

  /// Folded, with a space around each. Apostrophes part words here, so that "Obama's" and "d’Obama" name Obama.
  static std::string spaced_words(std::string text) {
    for (const std::string_view mark : {"'", "’", "ʼ"})
      for (std::size_t at = 0; (at = text.find(mark, at)) != std::string::npos;)
        text.replace(at, mark.size(), mark.size(), ' ');
    std::string words = " ";
    text::for_each_word(text, [&](const text::Word& word) { words.append(word.folded).push_back(' '); });
    return words;
  }

  static void add_phrases(Phrases& phrases, std::string_view list) {
    for (std::size_t start = 0; start <= list.size();) {
      const std::string_view keyword = list.substr(start, list.find(',', start) - start);
      std::string& phrase = phrases.emplace_back(spaced_words(std::string(keyword)));
      require(phrase.size() > 1, "a keyword of '", list, "' holds no word");
      if (ascii::trim(keyword).ends_with('*')) phrase.pop_back();
      start += keyword.size() + 1;
    }
  }

  static std::size_t occurrences(const Phrases& phrases, std::string_view words) {
    std::size_t count = 0;
    for (const std::string& phrase : phrases)
      for (std::size_t at = 0; (at = words.find(phrase, at)) != std::string_view::npos; ++at) ++count;
    return count;
  }

  Phrases keywords_;
  std::vector<std::pair<std::string, Phrases>> topics_;
};

}  // namespace slant::web
