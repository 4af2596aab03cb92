#pragma once

// The Robots Exclusion Protocol (RFC 9309), with the customary Sitemap and Crawl-delay lines.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "slant/core/ascii.hpp"
#include "slant/web/detail/text_lines.hpp"
#include "slant/web/url.hpp"

namespace slant::web {

/// The RFC asks for 500 KiB at the least.
inline constexpr std::size_t max_robots_bytes = std::size_t{1} << 20U;

/// What one robots.txt asks of one crawler. Its calls may run concurrently.
class Robots {
 public:
  /// Allows everything.
  Robots() = default;

  Robots(std::string_view file, std::string_view product_token) {
    if (file.size() > max_robots_bytes) file = file.substr(0, file.find_last_of("\r\n", max_robots_bytes) + 1);
    Group named, anyone;
    bool is_named = false, rules_began = false;
    while (!file.empty()) {
      const std::string_view whole = detail::take_bare_line(file), line = whole.substr(0, whole.find('#'));
      const std::size_t colon = line.find(':');
      if (colon == std::string_view::npos) continue;
      const std::string key = ascii::lower(ascii::trim(line.substr(0, colon)));
      const std::string_view value = ascii::trim(line.substr(colon + 1));
      if (key == "user-agent") {
        if (std::exchange(rules_began, false)) named.open = anyone.open = false;
        named.open = named.open || ascii::equal_ignoring_case(leading_token(value), product_token);
        anyone.open = anyone.open || value.substr(0, value.find_first_of(" \t")) == "*";
        is_named = is_named || named.open;
      } else if (key == "sitemap") {
        sitemaps_.emplace_back(value);
      } else {
        rules_began = rules_began || key == "allow" || key == "disallow";
        named.read(key, value);
        anyone.read(key, value);
      }
    }
    group_ = std::move(is_named ? named : anyone);
    std::ranges::sort(group_.rules, std::greater(),
                      [](const Rule& rule) { return std::pair(rule.length, rule.allows); });
  }

  /// `target` is a path and query.
  [[nodiscard]] bool allows(std::string_view target) const {
    if (target == "/robots.txt") return true;
    const std::string path = comparable(target, "*$");
    const auto rule = std::ranges::find_if(group_.rules, [&](const Rule& each) { return each.matches(path); });
    return rule == group_.rules.end() || rule->allows;
  }

  /// In seconds; 0 if there is none.
  [[nodiscard]] double crawl_delay() const { return group_.crawl_delay; }
  [[nodiscard]] const std::vector<std::string>& sitemaps() const { return sitemaps_; }

 private:
  struct Rule {
    std::string pattern;
    std::size_t length;
    bool to_the_end, allows;

    /// Taking each piece between stars at its first place loses no match, so there is no backtracking.
    [[nodiscard]] bool matches(std::string_view path) const {
      std::string_view rest = pattern;
      for (bool first = true;; first = false) {
        const std::string_view piece = rest.substr(0, rest.find('*'));
        const bool last = piece.size() == rest.size();
        if (last && to_the_end) return first ? path == piece : path.ends_with(piece);
        const std::size_t at = (first ? path.substr(0, piece.size()) : path).find(piece);
        if (at == std::string_view::npos || last) return at != std::string_view::npos;
        path.remove_prefix(at + piece.size());
        rest.remove_prefix(piece.size() + 1);
      }
    }
  };

  /// All the groups for one agent, merged.
  struct Group {
    std::vector<Rule> rules;
    double crawl_delay = 0;
    bool open = false;

    void read(std::string_view key, std::string_view value) {
      if (!open || value.empty()) return;
      if (key == "crawl-delay") {
        double seconds = 0;
        std::from_chars(value.data(), value.data() + value.size(), seconds);
        crawl_delay = std::max(crawl_delay, seconds);
      } else if (key == "allow" || key == "disallow") {
        const bool to_the_end = value.ends_with('$');
        const std::size_t mark = to_the_end ? 1 : 0;
        const std::string pattern = comparable(value.substr(0, value.size() - mark), "$");
        rules.push_back({pattern, pattern.size() + mark, to_the_end, key == "allow"});
      }
    }
  };

  static std::string_view leading_token(std::string_view value) {
    return {value.begin(),
            std::ranges::find_if_not(value, [](char c) { return ascii::is_letter(c) || c == '-' || c == '_'; })};
  }

  /// One spelling for rules and paths. `literal` holds the characters that a rule would have to escape.
  static std::string comparable(std::string_view written, std::string_view literal) {
    const std::string normal = with_normal_escapes(written);
    const std::size_t query = normal.find('?');
    std::string result;
    for (std::size_t at = 0; at < normal.size(); ++at) {
      const auto escaped = static_cast<char>(detail::leading_escape(std::string_view(normal).substr(at)).value_or(0));
      if (at > query && (escaped == ':' || escaped == '/')) {  // An address within a query is written either way.
        result += escaped;
        at += 2;
      } else if (literal.find(normal[at]) != std::string_view::npos) {
        detail::append_escape(result, normal[at]);
      } else {
        result += normal[at];
      }
    }
    return result;
  }

  Group group_;
  std::vector<std::string> sitemaps_;
};

}  // namespace slant::web
