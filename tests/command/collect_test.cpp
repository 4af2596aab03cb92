#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "command/image_sample.hpp"
#include "command/news_site.hpp"
#include "support/catch.hpp"

namespace slant::test {
namespace {

using Strings = std::vector<std::string>;

/// Eight outlets of `sample quotes` as sections of one site, with the pictures of `sample images` on a second path.
/// Returns the outlets' rows, and writes their articles to `published.jsonl`.
std::string publish_newsroom(NewsSite& site, const TempFolder& sample) {
  std::map<std::string, Strings> pictures, links;
  for (const nlohmann::json& row : json_records(image_sample() / "manifest.jsonl")) {
    const std::string path = "/" + row["image"].get<std::string>();
    site.file(path, read_file(image_sample() / path.substr(1)));
    pictures[pictures["left"].size() > pictures["right"].size() ? "right" : "left"].push_back(path);
  }
  std::map<std::string, std::string> leanings;
  std::map<std::string, int> places{{"left", 4}, {"right", 4}};
  for (const Row& row : read_csv(sample / "outlets.csv").rows)
    if (places[row.at("leaning")]-- > 0) leanings[row.at("outlet")] = row.at("leaning");
  const auto section = [](const std::string& outlet) { return "/o" + outlet.substr(outlet.rfind(' ') + 1) + '/'; };

  std::set<std::string> texts;
  std::ofstream published(sample / "published.jsonl");
  for (const nlohmann::json& article : json_records(sample / "articles.jsonl")) {
    const std::string outlet = article["outlet"], path = section(outlet) + article["id"].get<std::string>();
    if (!leanings.contains(outlet) || links[outlet].size() == 40 || !texts.insert(article["text"]).second) continue;
    NewsPage page{article["title"], article["date"], article["text"]};
    if (Strings& left = pictures[leanings[outlet]]; links[outlet].size() < 25) {
      page.pictures = {left.back()};
      left.pop_back();
    }
    site.page(path, page);
    links[outlet].push_back(site.url(path));
    published << article << '\n';
  }

  std::string rows;
  Strings shared_sitemaps;
  std::size_t number = 0;
  for (const auto& [outlet, leaning] : leanings) {
    std::string start = section(outlet);
    if (number % 4 == 0) {
      site.file(start + "all.xml", sitemap_of(links[outlet]));
      shared_sitemaps.push_back(site.url(start + "all.xml"));
    } else if (number % 4 == 1) {
      site.respond(start, html_response("<link rel=alternate type=application/rss+xml href=latest.rss>"));
      site.file(start + "latest.rss", feed_of(links[outlet]));
    } else if (number % 4 == 2) {
      site.file(start += "entries.atom", feed_of(links[outlet], true));
    } else {
      site.file(start + "sitemap.xml", sitemap_of(links[outlet]));
    }
    rows.append(outlet).append(",").append(leaning).append(",").append(site.url(start)).append("\n");
    ++number;
  }
  site.file("/robots.txt", "Sitemap: " + site.url("/index.xml"));
  site.file("/index.xml", sitemap_of(shared_sitemaps, "sitemap"));
  return rows;
}

std::multiset<Strings> matched_quotes(const std::filesystem::path& folder) {
  std::multiset<Strings> quotes;
  for (const Row& row : read_csv(folder / "matches.csv").rows)
    quotes.insert({row.at("outlet"), row.at("date"), row.at("quote"), row.at("passage")});
  return quotes;
}

TEST_CASE("collect turns a site of several outlets into the inputs of both pipelines") {
  const TempFolder sample;
  run_slant_ok({"sample", "quotes", "--out", sample.path()});
  NewsSite site, government;
  const Collection collection(publish_newsroom(site, sample));
  Strings transcripts;
  for (const nlohmann::json& speech : json_records(sample / "speeches.jsonl")) {
    transcripts.push_back("/remarks/" + speech["id"].get<std::string>());
    government.page(transcripts.back(), {speech["title"], speech["date"], speech["text"]});
  }
  government.stories({"/budget"});
  government.file("/remarks/feed", feed_of(transcripts));

  const Outcome outcome = collection.run({"--transcripts", government.url("/remarks/")});
  CAPTURE(outcome);
  REQUIRE(outcome.exit_code == 0);
  const nlohmann::json counts = read_json(collection.out("summary.json"))["counts"];
  CHECK(counts["articles"] == json_records(sample / "published.jsonl").size());
  CHECK(counts["speeches"] == transcripts.size());
  CHECK(counts["pictures"] == json_records(collection.out("manifest.jsonl")).size());
  CHECK(counts["requests"] == site.requests().size() + government.requests().size());
  const Strings requests = site.requests();
  CHECK(std::set(requests.begin(), requests.end()).size() == requests.size());
  std::map<std::string, std::string> leanings;
  for (const Row& row : read_csv(sample / "outlets.csv").rows) leanings[row.at("outlet")] = row.at("leaning");
  for (const nlohmann::json& row : json_records(collection.out("manifest.jsonl"))) {
    REQUIRE(row["label"] == leanings.at(row["outlet"]));
    const std::string original = row["image_url"].get<std::string>().substr(site.url("/").size());
    REQUIRE((read_file(collection.out(row["image"])) == read_file(image_sample() / original)));
  }

  const std::string outlets = collection.dir() / "outlets.csv";
  run_slant_ok({"quotes", "run", "--speeches", collection.out("speeches.jsonl"), "--articles",
                collection.out("articles.jsonl"), "--outlets", outlets, "--out", sample / "collected",
                "--sentiment-model=none"});
  run_slant_ok({"quotes", "match", "--speeches", sample / "speeches.jsonl", "--articles", sample / "published.jsonl",
                "--out", sample / "original"});
  CHECK(matched_quotes(sample / "original").size() > 100);
  CHECK((matched_quotes(sample / "collected") == matched_quotes(sample / "original")));
  CHECK(read_csv(sample / "collected/positions.csv").rows.size() == 8);

  run_slant_ok(with_small_network({"images", "run", "--manifest", collection.out("manifest.jsonl"), "--out",
                                   sample / "images", "--epochs", "1", "--batch", "16"}));
  const Table predictions = read_csv(sample / "images/predictions.csv");
  CHECK(predictions.rows.size() > 150);
  const Strings ids = collection.all("id", "manifest.jsonl");
  for (const Row& row : predictions.rows) REQUIRE(std::ranges::binary_search(ids, row.at("id")));
}

TEST_CASE("collect resumes after a kill or an interrupt, and fetches nothing finished twice") {
  const int signal = GENERATE(SIGKILL, SIGTERM);
  NewsSite site;
  Strings paths;
  for (int i = 0; i < 8; ++i) {
    const std::string path = "/" + std::to_string(i);
    paths.push_back(path);
    site.page(path, story("plan " + path, "2024-03-05", {path + ".jpg"}));
    site.file(path + ".jpg", read_file(sample_picture(i)));
  }
  site.file("/sitemap.xml", sitemap_of(paths));
  std::atomic<pid_t> child = 0;
  site.answer("/4.jpg", [&](const std::string&, std::size_t before) {
    if (before > 0) return http_response(200, {}, read_file(sample_picture(4)));
    while (child == 0) ::usleep(1000);
    ::kill(child, signal);
    return http_response(503, "Retry-After: 1\r\n");
  });
  const Collection collection(site);
  const Outcome stopped = collection.run({}, [&](pid_t started) { child = started; });
  REQUIRE(stopped.exit_code == (signal == SIGKILL ? 128 + SIGKILL : 1));
  if (signal == SIGTERM) CHECK(collection.all("id").size() == 5);
  for (const char* name : {"journal/events.jsonl", "journal/pages.jsonl"})
    std::ofstream(collection.out(name), std::ios::app) << R"({"event":"cut sh)";

  CHECK(collection.run().err.empty());
  for (const std::string& path : paths) {
    CHECK(site.hits(path) == 1);
    CHECK(site.hits(path + ".jpg") == (path == "/4" ? 2 : 1));
  }
  CHECK(site.hits("/") == 1);
  CHECK(site.hits("/sitemap.xml") == 1);
  const Collection unbroken(site);
  unbroken.run();
  CHECK(unbroken.all("image", "manifest.jsonl").size() == 8);
  CHECK(read_file(collection.out("manifest.jsonl")) == read_file(unbroken.out("manifest.jsonl")));
}

TEST_CASE("a later collection adds what is new, and retries only what failed for a passing reason") {
  NewsSite site;
  site.stories({"/a", "/busy", "/gone", "/b"});
  site.respond("/busy", http_response(500));
  site.respond("/gone", http_response(410));
  const Collection collection(site);
  collection.run({"--attempts", "1"});
  const std::string first = read_file(collection.out("articles.jsonl"));
  CHECK(collection.all("url") == Strings{site.url("/a"), site.url("/b")});

  site.stories({"/busy", "/gone"});
  site.stories({"/b", "/c"});
  site.answer("/sitemap.xml", [](const std::string& request, std::size_t) {
    if (request.find("If-None-Match: \"2\"") != std::string::npos) return http_response(304);
    return http_response(200, "ETag: \"2\"\r\n", sitemap_of({"/b", "/c"}));
  });
  collection.run();
  CHECK(collection.all("url") == Strings{site.url("/a"), site.url("/b"), site.url("/busy"), site.url("/c")});
  CHECK(read_file(collection.out("articles.jsonl")).starts_with(first));
  CHECK_THAT(collection.why(site.url("/gone")), ContainsSubstring("410"));
  for (const char* path : {"/a", "/b", "/c", "/gone"}) CHECK(site.hits(path) == 1);

  collection.list("The Daily,R," + site.url());
  collection.run({"--retry-failed"});
  CHECK(collection.all("outlet") == Strings(5, "The Daily"));
  CHECK(collection.all("label") == Strings(5, "right"));
  CHECK_THAT(collection.run().out, ContainsSubstring("Downloaded 0 pages"));
  CHECK(std::ranges::count_if(site.requests(), [](const std::string& head) {
          return head.find("If-None-Match") != std::string::npos;
        }) == 1);

  collection.dir().write("out/journal/events.jsonl", "{\"format_version\":2}\n");
  CHECK_THAT(collection.run().err, ContainsSubstring("not a journal of format 1"));
}

TEST_CASE("collect goes on where --max-pages stopped, newest first") {
  NewsSite site;
  Strings months;
  for (int year = 1990; year < 2020; ++year) {
    const std::string path = "/" + std::to_string(year), date = std::to_string(year) + "-01-01";
    site.page(path, story(path, date));
    site.file(path + ".xml", sitemap_of({std::string(path).append(" ").append(date)}));
    months.push_back(std::string(path).append(".xml ").append(date));
  }
  site.file("/sitemap.xml", sitemap_of(months, "sitemap"));
  const Collection collection(site);
  CHECK_THAT(collection.run({"--max-pages", "2"}).err, ContainsSubstring("18 pages and some sitemaps are left"));
  CHECK(collection.all("date") == Strings{"2018-01-01", "2019-01-01"});
  CHECK(site.hits("/1990.xml") == 0);
  collection.run();
  collection.run();
  CHECK(collection.all("date").size() == 30);
  CHECK(site.hits("/1990.xml") == 1);
}

TEST_CASE("collect takes a long sitemap a part at a time, from its newest end") {
  NewsSite site;
  Strings entries;
  for (int i = 0; i < 10'100; ++i) entries.push_back("/" + std::to_string(i) + " 2020-01-01");
  entries.emplace_back("/newest 2024-03-05");
  site.stories({"/newest"});
  site.respond("/sitemap.xml", http_response(200, "ETag: 1\r\n", sitemap_of(entries)));
  const Collection collection(site);
  for (const int found : {10'000, 10'101}) {
    collection.run({"--max-pages", "1"});
    CHECK(read_json(collection.out("summary.json"))["sources"][0]["pages_found"] == found);
  }
  for (const std::string& head : site.requests()) CHECK(head.find("If-None-Match") == std::string::npos);
}

TEST_CASE("collect filters by date before fetching, and by keyword and topic after") {
  NewsSite site;
  site.file("/sitemap.xml", sitemap_of({"/old.xml 2023-12-01", "/s-2025-01.xml", "/new.xml 2024-06-01"}, "sitemap"));
  site.file("/new.xml", sitemap_of({"/stale 2024-01-01", "/edited 2024-06-01", "/guns", "/border", "/sport", "/other",
                                    "/undated", "/future 2024-03-09"}));
  site.page("/edited", story("Obama and guns, long ago", "2020-01-01"));
  site.page("/guns", story("Obama’s guns", "2024-03-31T23:00:00-05:00", {"/1.jpg"}));
  site.file("/1.jpg", read_file(sample_picture(1)));
  site.page("/border", story("Obama and migrants"));
  site.page("/sport", story("Obama and golf", "2024-03-05", {"/2.jpg"}));
  site.page("/other", story("guns"));
  site.page("/undated", story("Obama on guns", ""));
  site.page("/future", story("Obama, guns and time", "2099-01-01"));
  const Collection collection(site);
  collection.run({"--from", "2024-03-01", "--to", "2024-03-31", "--keyword", "obama", "--topic", "guns", "--topic",
                  "immigration=migra*"});
  CHECK(collection.all("topic") == Strings{"guns", "guns", "immigration"});
  CHECK(collection.all("date") == Strings{"2024-03-05", "2024-03-09", "2024-03-31T23:00:00-05:00"});
  CHECK(collection.all("topic", "manifest.jsonl") == Strings{"guns"});
  for (const char* path : {"/old.xml", "/s-2025-01.xml", "/stale", "/2.jpg"}) CHECK(site.hits(path) == 0);
  CHECK_THAT(collection.why(site.url("/edited")), ContainsSubstring("its date"));
  CHECK_THAT(collection.why(site.url("/undated")), ContainsSubstring("no date"));
  CHECK_THAT(collection.why(site.url("/other")), ContainsSubstring("keywords"));

  collection.run({"--from", "2024-03-01", "--topic", "golf"});
  CHECK(collection.all("topic") == Strings{"golf", "guns", "guns", "immigration"});
  CHECK(site.hits("/sport") == 1);
  CHECK(collection.run({"--from", "March"}).exit_code == 2);
}

TEST_CASE("collect keeps an outlet's article once, and another outlet's copy of it too") {
  NewsSite site, other;
  site.file("/sitemap.xml", sitemap_of({"/a", "/a/?utm_source=x", "/a?amp", "/print", "/short", "/x", "/y"}));
  NewsPage page = story("the harbour");
  page.head = "<link rel=canonical href='" + site.url("/a") + "'>";
  site.page("/a", page);
  site.page("/print", story("the harbour"));
  site.respond("/short", redirect_to("/a"));
  other.file("/sitemap.xml", sitemap_of({"/copy"}));
  other.page("/copy", page);
  page.text += " It was updated.";
  site.page("/a?amp", page);
  for (const std::string path : {"/x", "/y"}) {
    page = story("the road " + path);
    page.head = "<link rel=canonical href=/>";
    site.page(path, page);
  }
  const Collection collection("Daily,left," + site.url() + "\nWeekly,right," + other.url());
  collection.run();
  Strings expected{site.url("/a"), site.url("/x"), site.url("/y"), other.url("/copy")};
  std::ranges::sort(expected);
  CHECK(collection.all("url") == expected);
  CHECK(site.hits("/a") == 1);
  CHECK_THAT(collection.why(site.url("/print")), ContainsSubstring("it repeats " + site.url("/a")));
}

TEST_CASE("collect takes lists of addresses, plain or as tables") {
  NewsSite site;
  site.stories({"/a", "/b", "/speech", "/unlisted"});
  const Collection plain(site), table(site);
  const std::string list = plain.dir().write(
      "urls.txt", "\xEF\xBB\xBF# mine\r\n" + site.url("/a") + "\r\n\r\nnonsense\r\n" + site.url("/a#top"));
  plain.run({"--urls", list, "--transcript-urls", plain.dir().write("speeches.txt", site.url("/speech"))});
  CHECK(plain.all("outlet") == Strings{"Daily"});
  CHECK(plain.all("label") == Strings{"left"});
  CHECK(plain.all("url", "speeches.jsonl") == Strings{site.url("/speech")});
  CHECK(read_csv(plain.out("skipped.csv")).column("record") == Strings{"4", "5"});

  table.run({"--urls", table.dir().write("urls.csv", "Topic;URL;outlet\nroads;" + site.url("/a") + ";\n;" +
                                                         site.url("/b") + ";Blog\n")});
  CHECK(table.all("outlet") == Strings{"Blog", "Daily"});
  CHECK(table.all("topic") == Strings{"", "roads"});
  CHECK(site.hits("/sitemap.xml") == 0);
}

TEST_CASE("collect starts from outlets that have no labels yet") {
  NewsSite site;
  site.stories({"/a"});
  for (const std::string& outlets : {site.url() + "\r\n", "Outlet;Website\nDaily;" + site.url()}) {
    const Collection collection(site);
    collection.dir().write("outlets.csv", outlets);
    REQUIRE(collection.run().exit_code == 0);
    CHECK(collection.all("label") == Strings{""});
    collection.list("Daily,L," + site.url());
    collection.run();
    CHECK(collection.all("label") == Strings{"left"});
  }
  CHECK(site.hits("/a") == 2);
}

TEST_CASE("collect says why an outlet gave nothing") {
  NewsSite good, bare, closed, old;
  good.stories({"/a"});
  bare.respond("/", html_response("<p>Welcome"));
  closed.stories({"/a"});
  closed.file("/robots.txt", "User-agent: *\nDisallow: /");
  old.file("/sitemap.xml", sitemap_of({"/a 2001-01-01"}));
  const std::string failing =
      "Bare,left," + bare.url() + "\nClosed,left," + closed.url() + "\nOld,left," + old.url() + "\nLost,left,\n";
  // With no scheme, https is tried first and then http.
  const Collection collection(failing + "Good,right," + good.url().substr(7));
  const Outcome outcome = collection.run({"--from", "2020-01-01"});
  CHECK(outcome.exit_code == 0);
  CHECK_THAT(outcome.err, ContainsSubstring("nothing from Bare: no feed or sitemap was found"));
  CHECK_THAT(outcome.err, ContainsSubstring("nothing from Closed: " + closed.url("/: robots.txt forbids it")));
  CHECK_THAT(outcome.err, ContainsSubstring("nothing from Old: it lists nothing new for the dates"));
  CHECK_THAT(outcome.err, ContainsSubstring("nothing from Lost: it has no address"));
  CHECK(closed.requests().size() == 1);
  CHECK(Collection(failing).run({"--from", "2020-01-01"}).exit_code == 1);
}

}  // namespace
}  // namespace slant::test
