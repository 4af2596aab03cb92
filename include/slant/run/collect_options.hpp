#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "slant/io/json.hpp"
#include "slant/web/fetcher.hpp"
#include "slant/web/html.hpp"
#include "slant/web/selection.hpp"

namespace slant::run {

struct CollectOptions {
  /// With `urls`, the outlets only give names and labels.
  std::filesystem::path outlets{}, urls{};
  /// Sites, sections, feeds or sitemaps whose pages are speeches, and a list of such pages.
  std::vector<std::string> transcripts{};
  std::filesystem::path transcript_urls{};

  /// See `web::Subjects`. They do not apply to transcripts.
  std::vector<std::string> keywords{}, topics{};
  /// The first and last day of publication; either may be empty.
  std::string from{}, to{};
  /// Pages that one run fetches of each outlet, newest first.
  std::size_t max_pages = 10'000;
  /// Of each article.
  std::size_t max_pictures = 5;
  /// Of a page or picture.
  std::size_t max_mebibytes = 20;
  /// Asks again for what failed for a lasting reason.
  bool retry_failed = false;

  /// Sites at work at once.
  std::size_t connections = 64;
  /// `HOST` or `HOST:PORT`, which may be at private addresses.
  std::vector<std::string> private_hosts{};
  web::Politeness politeness{};
  web::FetchOptions fetching{};

  [[nodiscard]] std::size_t max_bytes() const { return max_mebibytes << 20U; }

  [[nodiscard]] web::DayRange days() const {
    const auto day = [](std::string_view option, const std::string& written, std::int64_t otherwise) {
      const text::ParsedDate parsed = text::parse_date(written);
      require(written.empty() || parsed.date, option, " takes a day such as 2024-01-31, not '", written, "'");
      return parsed.date ? parsed.date->day() : otherwise;
    };
    return {day("--from", from, -web::DayRange::far), day("--to", to, web::DayRange::far)};
  }

  void validate() const {
    require(!outlets.empty() || !urls.empty() || !transcripts.empty() || !transcript_urls.empty(),
            "say what to collect with --outlets, --urls, --transcripts or --transcript-urls");
    require(days().first <= days().last, "--from ", from, " is after --to ", to);
    [[maybe_unused]] const web::Subjects subjects(keywords, topics);
    const auto within = [](std::string_view option, double value, double least, double most) {
      require(value >= least && value <= most, option, " must be from ", least, " to ", most);
    };
    constexpr double day = 86'400;
    within("--max-size", static_cast<double>(max_mebibytes), 1, web::max_page_bytes >> 20U);
    within("--connections", static_cast<double>(connections), 1, 128);
    within("--delay", politeness.delay, 0, day);
    within("--max-wait", politeness.max_wait, 0, day);
    within("--timeout", fetching.timeout, 0.1, day);
    within("--attempts", static_cast<double>(fetching.attempts), 1, 10);
    within("--max-redirects", static_cast<double>(fetching.max_redirects), 0, 50);
    require(std::ranges::all_of(fetching.contact, [](char c) { return c >= ' ' && c <= '~'; }),
            "--contact must be one line of ASCII");
  }

  [[nodiscard]] io::Json describe() const {
    return {{"transcripts", transcripts},
            {"keywords", keywords},
            {"topics", topics},
            {"from", from},
            {"to", to},
            {"max_pages", max_pages},
            {"max_pictures", max_pictures},
            {"max_size", max_mebibytes},
            {"retry_failed", retry_failed},
            {"connections", connections},
            {"private_hosts", private_hosts},
            {"delay", politeness.delay},
            {"max_wait", politeness.max_wait},
            {"timeout", fetching.timeout},
            {"attempts", fetching.attempts},
            {"max_redirects", fetching.max_redirects},
            {"user_agent", fetching.user_agent()}};
  }
};

}  // namespace slant::run
