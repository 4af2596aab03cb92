#pragma once

// A web site on loopback for `slant collect` to visit.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "support/http_server.hpp"
#include "support/program.hpp"

namespace slant::test {

inline std::string html_response(const std::string& html) {
  return http_response(200, "Content-Type: text/html; charset=utf-8\r\n", html);
}

inline std::string redirect_to(const std::string& address) {
  return http_response(302, "Location: " + address + "\r\n");
}

struct NewsPage {
  std::string title, date, text;
  std::vector<std::string> pictures{};
  std::string head{};

  [[nodiscard]] std::string response() const {
    std::string html = "<!doctype html><html><head><title>" + title + "</title>" + head;
    if (!date.empty()) html += "<meta property='article:published_time' content='" + date + "'>";
    html += "</head><body><nav><a href='/'>Home</a> <a href='/about'>About</a></nav><article><h1>" + title + "</h1>";
    for (const std::string& picture : pictures) html += "<figure><img src='" + picture + "'></figure>";
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);)
      if (!line.empty()) html += "<p>" + line + "</p>";
    return html_response(html + "</article><footer>All rights reserved</footer></body></html>");
  }
};

/// A plausible article whose text holds its title.
inline NewsPage story(const std::string& title, const std::string& date = "2024-03-05",
                      std::vector<std::string> pictures = {}) {
  return {title, date,
          "The council met on Tuesday to talk about " + title +
              ", and its members argued until late in the evening.\n\n"
              "“We will not decide before the spring,” the mayor said, adding that residents would be asked first.\n\n"
              "Opponents say that the plan costs too much, while supporters point to the years of delay so far.",
          std::move(pictures)};
}

/// Each entry is a path, or a path, a space and its last change.
inline std::string sitemap_of(const std::vector<std::string>& entries, const std::string& element = "url") {
  const std::string root = element == "url" ? "urlset" : "sitemapindex";
  std::ostringstream xml;
  xml << '<' << root << " xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'>";
  for (const std::string& entry : entries) {
    const std::size_t space = entry.find(' ');
    xml << '<' << element << "><loc>" << entry.substr(0, space) << "</loc>";
    if (space != std::string::npos) xml << "<lastmod>" << entry.substr(space + 1) << "</lastmod>";
    xml << "</" << element << '>';
  }
  return xml.str() + "</" + root + '>';
}

inline std::string feed_of(const std::vector<std::string>& links, bool atom = false) {
  std::string xml = atom ? "<feed xmlns='http://www.w3.org/2005/Atom'>" : "<rss version='2.0'><channel>";
  for (const std::string& link : links)
    xml += atom ? "<entry><link href='" + link + "'/></entry>" : "<item><link>" + link + "</link></item>";
  return xml + (atom ? "</feed>" : "</channel></rss>");
}

class NewsSite {
 public:
  using Clock = std::chrono::steady_clock;
  /// Takes the request's head, and how many came before it for the same path.
  using Answer = std::function<std::string(const std::string&, std::size_t)>;

  void answer(const std::string& path, Answer answer) {
    const std::scoped_lock lock(mutex_);
    answers_[path] = std::move(answer);
  }
  void respond(const std::string& path, const std::string& response) {
    answer(path, [response](const std::string&, std::size_t) { return response; });
  }
  void file(const std::string& path, const std::string& body) { respond(path, http_response(200, {}, body)); }
  void page(const std::string& path, const NewsPage& page) { respond(path, page.response()); }

  /// Stories titled by their paths, which `/sitemap.xml` lists.
  void stories(const std::vector<std::string>& paths) {
    for (const std::string& path : paths) page(path, story("the plan " + path));
    file("/sitemap.xml", sitemap_of(paths));
  }

  [[nodiscard]] std::string url(const std::string& path = {}) const { return server_.url() + path; }
  [[nodiscard]] std::vector<std::string> requests() const { return server_.requests(); }

  /// When the path was asked for, or any path if it is empty.
  [[nodiscard]] std::vector<Clock::time_point> times(const std::string& path = {}) const {
    const std::scoped_lock lock(mutex_);
    const auto found = times_.find(path);
    return found == times_.end() ? std::vector<Clock::time_point>() : found->second;
  }
  [[nodiscard]] std::size_t hits(const std::string& path) const { return times(path).size(); }

  /// The shortest time between two requests, in seconds.
  [[nodiscard]] double least_gap(const std::string& path = {}) const {
    const std::vector<Clock::time_point> all = times(path);
    Clock::duration least = all.at(1) - all.at(0);
    for (std::size_t i = 2; i < all.size(); ++i) least = std::min(least, all[i] - all[i - 1]);
    return std::chrono::duration<double>(least).count();
  }

 private:
  std::string serve(const std::string& request) {
    const std::size_t start = request.find(' ') + 1;
    const std::string path = request.substr(start, request.find(' ', start) - start);
    const std::scoped_lock lock(mutex_);
    for (const std::string& key : {path, std::string()}) times_[key].push_back(Clock::now());
    const auto found = answers_.find(path);
    return found == answers_.end() ? http_response(404) : found->second(request, times_[path].size() - 1);
  }

  mutable std::mutex mutex_;
  std::map<std::string, Answer> answers_;
  std::map<std::string, std::vector<Clock::time_point>> times_;
  HttpServer server_{[this](const std::string& request) { return serve(request); }};
};

inline std::vector<nlohmann::json> json_records(const std::filesystem::path& path) {
  std::istringstream lines(read_file(path));
  std::vector<nlohmann::json> records;
  for (std::string line; std::getline(lines, line);) records.push_back(nlohmann::json::parse(line));
  return records;
}

/// An outlets file and an output folder.
class Collection {
 public:
  /// `rows` are `outlet,leaning,url`.
  explicit Collection(const std::string& rows) { list(rows); }
  explicit Collection(const NewsSite& site) : Collection("Daily,left," + site.url()) {}

  void list(const std::string& rows) const { dir_.write("outlets.csv", "outlet,leaning,url\n" + rows); }

  // NOLINTNEXTLINE(modernize-use-nodiscard): the files often say enough
  Outcome run(std::vector<std::string> options = {}, const std::function<void(pid_t)>& meanwhile = {}) const {
    if (std::ranges::count(options, "--delay") == 0) options.insert(options.end(), {"--delay", "0"});
    options.insert(options.begin(), {"collect", "--outlets", dir_ / "outlets.csv", "--out", out()});
    return run_slant(std::move(options), {}, meanwhile);
  }

  [[nodiscard]] const TempFolder& dir() const { return dir_; }
  [[nodiscard]] std::filesystem::path out(const std::string& name = {}) const { return dir_ / "out" / name; }

  /// One field of every record, sorted.
  [[nodiscard]] std::vector<std::string> all(const std::string& field,
                                             const std::string& file = "articles.jsonl") const {
    std::vector<std::string> values;
    for (const nlohmann::json& record : json_records(out(file))) values.push_back(record.value(field, ""));
    std::ranges::sort(values);
    return values;
  }

  /// The reasons that `skipped.csv` gives for an address.
  [[nodiscard]] std::string why(const std::string& address) const {
    std::string reasons;
    for (const Row& row : read_csv(out("skipped.csv")).rows)
      if (row.at("file") == address) reasons += row.at("reason") + '\n';
    return reasons;
  }

 private:
  TempFolder dir_;
};

}  // namespace slant::test
