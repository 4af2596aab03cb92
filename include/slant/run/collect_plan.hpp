#pragma once

// From the user's files and options to the sites that a collection visits.

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "slant/io/outlets.hpp"
#include "slant/io/text_file.hpp"
#include "slant/run/collect_journal.hpp"
#include "slant/run/collect_options.hpp"
#include "slant/run/output.hpp"

namespace slant::run {

/// An outlet, or a place that publishes transcripts, and what a run finds there.
struct CollectSource {
  std::string name, label;
  bool speech = false;
  /// Where to start looking: the first of these at which a server answers. None if its pages are listed.
  std::vector<web::Url> starts{};
  std::vector<JournalPage*> pages{};
  /// Links of this run's listings that lie outside the dates.
  std::size_t out_of_dates = 0;
  /// Pages that `max_pages` left for a later run, and whether it left sitemaps too.
  std::size_t left_over = 0;
  bool sitemaps_left = false;
  /// Why its pages may not have been found.
  std::string problem{};
};

/// Sources that one thread serves, since they share their host and may share its sitemaps.
struct CollectSite {
  struct Skip {
    std::string address, reason;
  };
  std::vector<CollectSource> sources;
  std::vector<Skip> skips{};
};

/// What a user's URL or bare domain can mean, the likelier first.
[[nodiscard]] inline std::vector<web::Url> typed_addresses(std::string_view written) {
  std::vector<web::Url> urls;
  if (const std::optional<web::Url> whole = web::Url::parse(written)) return {*whole};
  if (written.find("://") != std::string_view::npos || !io::site_address(written)) return urls;
  for (const char* scheme : {"https://", "http://"})
    if (const std::optional<web::Url> url = web::Url::parse(scheme + std::string(written))) urls.push_back(*url);
  return urls;
}

class CollectPlan {
 public:
  /// Reads the inputs and touches no host.
  CollectPlan(Output& output, const CollectOptions& options) {
    for (const auto& [role, path] : {std::pair("outlets", options.outlets), std::pair("urls", options.urls),
                                     std::pair("transcript_urls", options.transcript_urls)})
      if (!path.empty()) output.add_input(role, path);
    for (const std::string& host : options.private_hosts) allow_private(host);
    if (!options.outlets.empty()) read_outlets(output, options.outlets);
    owners_ = outlets_;
    if (options.urls.empty())
      for (const io::Outlet& outlet : outlets_.outlets()) add_start({outlet.name, outlet.leaning}, outlet.url);
    for (const std::string& address : options.transcripts) {
      require(!typed_addresses(address).empty(), "--transcripts takes an http or https address, not '", address, "'");
      const io::Outlet publisher{.name = "transcripts at " + address, .url = address};
      if (owners_.add(publisher)) add_start({publisher.name, {}, true}, address);
    }
    if (!options.urls.empty()) read_list(output, options.urls, false);
    if (!options.transcript_urls.empty()) read_list(output, options.transcript_urls, true);
  }

  /// Gives each source the pages that earlier runs found, and those that the user listed.
  void take_pages(CollectJournal& journal) {
    std::set<std::string> names;
    for (const auto& [key, site] : sites_)
      for (const CollectSource& source : site.sources) names.insert(source.name);
    std::map<std::string, std::vector<JournalPage*>> pages = journal.claim([&](const PageLead& lead) -> std::string {
      if (names.contains(lead.source)) return lead.source;
      const bool may_be_renamed = listed_.empty() && !lead.speech && !lead.named;
      const io::Outlet* outlet = may_be_renamed ? outlets_.find(lead.link.url.text()) : nullptr;
      return outlet != nullptr && names.contains(outlet->name) ? outlet->name : "";
    });
    for (const PageLead& lead : std::exchange(listed_, {}))
      if (JournalPage* page = journal.add(lead)) pages[lead.source].push_back(page);
    for (auto& [key, site] : sites_)
      for (CollectSource& source : site.sources) source.pages = std::move(pages[source.name]);
  }

  [[nodiscard]] std::map<std::string, CollectSite>& sites() { return sites_; }
  [[nodiscard]] const io::OutletTable& outlets() const { return outlets_; }
  /// The outlets and the sources of transcripts, to tell whose a page is.
  [[nodiscard]] const io::OutletTable& owners() const { return owners_; }
  [[nodiscard]] const web::AddressRules& rules() const { return rules_; }

 private:
  struct ListRecord {
    std::string_view address, outlet{}, topic{};
    std::optional<text::Date> date{};
  };

  void allow_private(const std::string& host) {
    for (const char* scheme : {"https://", "http://"}) {
      const std::optional<web::Url> url = web::Url::parse(host.find("://") == std::string::npos ? scheme + host : host);
      if (!url) throw InvalidArgument(message("--private-host takes HOST or HOST:PORT, not '", host, "'"));
      rules_.allow_private(*url);
    }
  }

  void add_start(CollectSource source, const std::string& address) {
    source.starts = typed_addresses(address);
    for (const web::Url& start : source.starts) rules_.note_listed(start);
    if (source.starts.empty())
      source.problem = address.empty()
                           ? "it has no address; give it a url in the outlets file, or say --column url=NAME"
                           : message("its url '", address, "' is not an http or https address");
    sites_[source.starts.empty() ? "" : std::string(web::site_of(source.starts.front()))].sources.push_back(source);
  }

  /// A table, or else one site a line.
  void read_outlets(Output& output, const std::filesystem::path& path) {
    const auto add = [&](std::string_view site) -> std::string_view {
      require<DataError>(ascii::find_any<',', ';', '\t'>(site) == std::string_view::npos, path.string(),
                         ": start a table with its header, such as outlet,leaning,url, or write one domain a line");
      if (typed_addresses(site).empty()) return "not a domain, nor an http or https address";
      return outlets_.add({.name = std::string(site)}) ? "" : "an earlier line lists the same outlet";
    };
    try {
      outlets_ = io::read_outlets(path, output.on_skip(), io::OutletLabels::optional);
    } catch (const DataError&) {
      if (!std::filesystem::is_regular_file(path) || !read_lines(output, path, add)) throw;
    }
  }

  /// Either one address a line, or a table.
  void read_list(Output& output, const std::filesystem::path& path, bool speech) {
    listed_keys_.clear();
    if (!read_lines(output, path, [&](std::string_view line) { return add_listed({.address = line}, speech); }))
      read_table(output, path, speech);
    require<DataError>(!listed_keys_.empty(), path.string(), " lists no http or https address");
  }

  /// False if the file does not start with an address. `add` returns why a line is of no use, if it is not.
  static bool read_lines(Output& output, const std::filesystem::path& path,
                         const std::function<std::string_view(std::string_view)>& add) {
    const std::string encoding = io::detail::encoding_for(output.on_skip().choices, path, path);
    if (!starts_with_address(path, encoding)) return false;
    const std::string content = io::read_text_file(path, max_list_bytes, encoding);
    std::size_t number = 1;
    for (std::string_view rest = content; !rest.empty(); ++number) {
      const std::string_view line = address_on(web::detail::take_bare_line(rest));
      const std::string_view problem = line.empty() ? "" : add(line);
      if (!problem.empty()) output.skip(path.string(), number, problem);
    }
    return true;
  }

  void read_table(Output& output, const std::filesystem::path& path, bool speech) {
    io::RecordReader reader(path, {.required = {"url"}, .optional = {"outlet", "date", "topic"}}, output.on_skip());
    while (reader.next()) {
      const text::ParsedDate when = reader.date("date");
      const std::string_view problem =
          add_listed({reader.field("url"), reader.key("outlet"), reader.key("topic"), when.date}, speech);
      if (!problem.empty())
        reader.skip(problem);
      else if (!when.date && !reader.key("date").empty())
        reader.skip(when.problem + "; the page is fetched, and its own date is used");
    }
  }

  /// Without a comment, or the quotes that a spreadsheet adds.
  static std::string_view address_on(std::string_view line) {
    if (line.starts_with('#')) return {};
    return line.size() > 1 && line.starts_with('"') && line.ends_with('"') ? line.substr(1, line.size() - 2) : line;
  }

  static bool starts_with_address(const std::filesystem::path& path, const std::string& encoding) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) return false;
    if (std::filesystem::is_fifo(path, ignored)) return true;  // A pipe cannot be read twice.
    io::InputFile file(path);
    io::detail::Window window = io::detail::open_text(file, encoding);
    std::string_view head = window.peek(io::detail::Window::block), line;
    while (line.empty() && !head.empty()) line = address_on(web::detail::take_bare_line(head));
    return !typed_addresses(line).empty();
  }

  /// Returns why the record is of no use, if it is not.
  std::string_view add_listed(const ListRecord& record, bool speech) {
    const std::vector<web::Url> urls = typed_addresses(record.address);
    if (urls.empty()) return "not an http or https address without a password";
    const web::Url& url = urls.front();
    if (!listed_keys_.insert(web::page_key(url)).second) return "an earlier record lists the same page";
    const bool named = !record.outlet.empty();
    const std::string name =
        speech ? "listed transcripts" : outlets_.name_of(named ? record.outlet : url.text(), url.text());
    const std::string label(outlets_.leaning(name));
    rules_.note_listed(url);
    CollectSite& site = sites_["listed " + name];
    if (site.sources.empty()) site.sources.push_back({name, label, speech});
    listed_.push_back({.link = {url, record.date},
                       .source = name,
                       .label = label,
                       .topic = std::string(record.topic),
                       .speech = speech,
                       .roams = true,
                       .named = named,
                       .unnamed = !named});
    return {};
  }

  static constexpr std::size_t max_list_bytes = std::size_t{1} << 30U;

  io::OutletTable outlets_, owners_;
  web::AddressRules rules_;
  std::map<std::string, CollectSite> sites_;
  std::vector<PageLead> listed_;
  std::set<std::string> listed_keys_;  // Of the list being read.
};

/// What a thread works with.
struct Crawl {
  const CollectOptions& options;
  const io::OutletTable& owners;
  CollectJournal& journal;
  web::Fetcher& fetcher;
  /// Held while parsing, since threads far outnumber cores.
  std::mutex& core;
  web::DayRange days = options.days();
};

}  // namespace slant::run
