// Files as people bring them: each form of an input gives the clean one's result, or a refusal with its cure.

#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "slant/core/error.hpp"

#include "support/catch.hpp"
#include "support/packing.hpp"
#include "support/program.hpp"

namespace slant::test::reading {
namespace {

using Words = std::vector<std::string>;

struct Story {
  std::string id, site, date, text;
  [[nodiscard]] std::string url() const { return message("https://www.", site, "/2012/", id, ".html"); }
};

Words speech_texts() {
  return {"Our veterans deserve far better care at every café.", "The budget will pass before the summer recess."};
}

std::vector<Story> stories() {
  return {
      {"a1", "post.com", "2012-03-10", "He said “Our veterans deserve far better care at every café.”"},
      {"a2", "sun.co.uk", "2012-03-11",
       "In a long talk on the plight of former soldiers came this “veterans deserve far better care at every café”"},
      {"a3", "post.com", "2012-04-13", "Then “The budget will pass before the summer recess.”"}};
}

std::string each_story(const std::function<std::string(const Story&)>& line) {
  std::string text;
  for (const Story& story : stories()) text += line(story) + '\n';
  return text;
}

std::string clean_articles() {
  return "id,outlet,date,text\n" +
         each_story([](const Story& s) { return message(s.id, ',', s.site, ',', s.date, ',', s.text); });
}

std::string replaced(std::string text, const std::vector<std::pair<std::string, std::string>>& changes) {
  for (const auto& [from, to] : changes)
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
      text.replace(at, from.size(), to);
  return text;
}

std::string in_windows_1252(const std::string& text) {
  return replaced(text, {{"“", "\x93"}, {"”", "\x94"}, {"é", "\xE9"}});
}

std::string news_please(const Story& s) {
  return nlohmann::json{
      {"authors", {"A"}},   {"date_download", "2020-01-01 10:00:00"}, {"date_publish", s.date + " 00:00:00"},
      {"maintext", s.text}, {"source_domain", "www." + s.site},       {"text", nullptr},
      {"url", s.url()}}
      .dump();
}

struct Corpus : TempFolder {
  Corpus() {
    write("speeches.csv",
          message("id,date,text\ns1,2012-03-09,", speech_texts()[0], "\ns2,2012-04-13,", speech_texts()[1], '\n'));
    write("articles.csv", clean_articles());
  }

  std::string folder(const std::string& name, const Files& files) const {  // NOLINT(modernize-use-nodiscard): as write
    for (const auto& [file, text] : files) write(std::filesystem::path(name) / file, text);
    return *this / name;
  }

  [[nodiscard]] Outcome match(const std::string& speeches, const std::string& articles, Words extra = {}) const {
    extra.insert(extra.begin(), {"quotes", "match", "--speeches", *this / speeches, "--articles", *this / articles,
                                 "--out", *this / "out"});
    return run_slant(extra);
  }

  /// What a run found, apart from ids.
  [[nodiscard]] std::vector<Words> result(const std::string& speeches, const std::string& articles,
                                          const Words& extra = {}) const {
    const Outcome outcome = match(speeches, articles, extra);
    INFO(outcome);
    REQUIRE(outcome.exit_code == 0);
    CHECK(outcome.err.empty());
    const Table matches = read_csv(*this / "out/matches.csv");
    std::vector<Words> columns;
    for (const char* name : {"outlet", "date", "quote", "passage", "begin", "cluster", "duplicate_of"})
      columns.push_back(matches.column(name));
    return columns;
  }
};

}  // namespace

TEST_CASE("every accepted form of the articles gives the clean file's matches") {
  const Corpus dir;
  const std::vector<Words> clean = dir.result("speeches.csv", "articles.csv");
  REQUIRE(clean[0] == Words{"post.com", "sun.co.uk", "post.com"});
  using Json = nlohmann::json;
  struct Form {
    std::string name, bytes;
    Words options{};
  };
  Files one_each;
  for (const Story& s : stories()) {
    one_each.emplace_back("data/" + s.id + ".html", "<html></html>");
    one_each.emplace_back("data/" + s.id + ".html.json", news_please(s));
  }
  for (const auto& [name, bytes, options] : std::vector<Form>{
           {"Media Cloud", each_story([](const Story& s) {
              return Json{{"id", s.id},     {"media_name", s.site},   {"media_url", s.site},
                          {"url", s.url()}, {"publish_date", s.date}, {"indexed_date", "2024-01-01T10:00:00"},
                          {"text", s.text}}
                  .dump();
            })},
           {"Media Cloud with few fields", "publish_date,url,text\n" + each_story([](const Story& s) {
                                             return message(s.date, ',', s.url(), ',', s.text);
                                           })},
           {"news-please", each_story(news_please)},
           {"news-please's folder, zipped", packed("zip", one_each)},
           {"trafilatura", each_story([](const Story& s) {
              return Json{
                  {"id", nullptr},  {"hostname", s.site}, {"source", s.url()},  {"source-hostname", "The Paper"},
                  {"date", s.date}, {"text", s.text},     {"fingerprint", "1f"}}
                  .dump();
            })},
           {"trafilatura's table", each_story([](const Story& s) {
              return message(s.url(), "\tnull\t1f\t", s.site, "\tnull\tnull\t", s.date, '\t', s.text,
                             replaced("..........", {{".", "\tnull"}}));
            })},
           {"URLs as outlets", "Export\n\nID;Outlet;Date;Text\r\n" + each_story([](const Story& s) {
                                 return message(s.id, ';', s.url(), ';', s.date, ';', s.text, '\r');
                               })},
           {"other columns",
            replaced(clean_articles(), {{"outlet,date,text", "Paper,date,Full Body"}}),
            {"--column", "text=full body", "--column", "form:outlet=paper"}},
           {"nested fields",
            each_story([](const Story& s) {
              return Json{{"by", {{"site", s.site}}}, {"date", s.date}, {"text", s.text}}.dump();
            }),
            {"--column", "outlet=by.site"}},
           {"Latin-1", in_windows_1252(clean_articles()), {"--encoding", "form:latin1"}},
           {"day first",
            replaced(clean_articles(),
                     {{"2012-03-10", "10/03/2012"}, {"2012-03-11", "11/03/2012"}, {"2012-04-13", "13/04/2012"}})},
           {"an order given",
            replaced(clean_articles(), {{"2012-03-10", "3/10/12"}, {"2012-03-11", "3/11/12"}}),
            {"--date-order", "mdy"}},
           {"Unix time",
            replaced(clean_articles(), {{"2012-03-10", "1331337600"}, {"2012-03-11", "1331424000000"}})}}) {
    CAPTURE(name);
    dir.write("form", bytes);
    CHECK(dir.result("speeches.csv", "form", options) == clean);
  }
  CHECK(dir.result("speeches.csv", dir.folder("crawl", one_each)) == clean);
  CHECK(read_csv(dir / "out/matches.csv").rows[0].at("article_id") == stories()[0].url());
}

TEST_CASE("folders of text files and ConvoKit corpora give the clean speeches' matches") {
  const Corpus dir;
  const std::vector<Words> clean = dir.result("speeches.csv", "articles.csv");
  const Words texts = speech_texts();
  const auto utterance = [&](std::size_t i, const nlohmann::json& timestamp) {
    return nlohmann::json{{"id", i},
                          {"conversation_id", message("c", i)},
                          {"text", texts[i]},
                          {"speaker", "Ann Lee"},
                          {"meta", nlohmann::json::object()},
                          {"reply-to", nullptr},
                          {"timestamp", timestamp}}
               .dump() +
           '\n';
  };
  int number = 0;
  for (const Files& files : std::vector<Files>{
           {{"2012-03-09.txt", texts[0]}, {"later/Budget, April 13, 2012.TXT", texts[1]}},
           {{"09.03.2012 café.txt", "\xEF\xBB\xBF" + texts[0]},
            {"13.04.2012.txt.gz", packed("gzip", {{"a", texts[1]}})}},
           {{"utterances.jsonl", utterance(0, 1331251200) + utterance(1, 1334275200)}, {"speakers.json", "{}"}},
           {{"c/utterances.jsonl", utterance(0, 0) + utterance(1, nullptr)},
            {"c/conversations.json",
             R"({"c0": {"meta": {"date": "2012-03-09"}, "vectors": []}, "c1": {"date": "2012-04-13"}})"}}}) {
    CAPTURE(files[0].first);
    CHECK(dir.result(dir.folder(message("form", ++number), files), "articles.csv") == clean);
    CHECK(dir.result(dir.write("form.zip", packed("zip", files)), "articles.csv") == clean);
  }
  CHECK(dir.result("form4/c/utterances.jsonl", "articles.csv") == clean);

  dir.folder("headed", {{"a.txt", "Remarks\r\nDate: March 9, 2012\r\n\r\n" + texts[0]}, {"b.txt", texts[1]}});
  CHECK_THAT(dir.match("headed", "articles.csv").err, ContainsSubstring("b.txt, record 1: no date in the file's name"));
  CHECK(read_csv(dir / "out/matches.csv").column("speech_id") == Words{"a", "a"});
  CHECK(read_csv(dir / "out/matches.csv").rows[0].at("begin") == "29");  // Each line end counts once.
}

TEST_CASE("a refusal names the file, the record and the cure, and slant check gives the same") {
  const Corpus dir;
  std::string many_accents = "id,outlet,date,text\n";
  for (int i = 0; i < 10; ++i) many_accents += "1,a,2012-03-10,caf\xE9\n";
  struct Refusal {
    std::string bytes, cause, cure;
    Words options{};
  };
  for (const auto& [bytes, cause, cure, options] : std::vector<Refusal>{
           {packed("zip", {{"[Content_Types].xml", "x"}, {"xl/workbook.xml", "x"}}), "bad is a workbook", "as CSV"},
           {packed("gzip", {{"a", "WARC/1.0\r\nWARC-Type: warcinfo\r\n"}}), "bad is a web archive", "slant extract"},
           {"\n<!DOCTYPE html><html>id,outlet,date,text\n", "bad is HTML", "slant extract"},
           {"%PDF-1.7\n", "bad is a PDF", "export it as text"},
           {"id,outlet,date,body\n1,a,2012-03-10,b\n", "bad: no column is named 'text'", "--column text=NAME"},
           {R"({"outlet": "a", "when": "2012-03-10", "text": "b"})", "bad: no record has the field 'date'",
            "--column date=NAME"},
           {clean_articles(), "bad: no column is named 'bdy'", "--column text=NAME", {"--column", "bad:text=bdy"}},
           {"outlet,date,text\na,40977,b\n", "bad has no usable article: 1 with an unreadable date (first: record 2",
            "save it as YYYY-MM-DD"},
           {many_accents, "bad, record 11: the text is not UTF-8", "--encoding"},
           {clean_articles(), "bad is UTF-8, not cp1252", "--encoding FILE:cp1252", {"--encoding", "bad:cp1252"}},
           {"outlet,date,text\na,03/04/2012,b\na,05/04/2012,b\n", "bad, record 2: in dates such as '03/04/2012'",
            "--date-order"}}) {
    CAPTURE(cause);
    Words check{"check", "--articles", dir.write("bad", bytes)};
    check.insert(check.end(), options.begin(), options.end());
    const Outcome run = dir.match("speeches.csv", "bad", options), checked = run_slant(check);
    CHECK(run.exit_code != 0);
    CHECK(checked.exit_code != 0);
    CHECK_THAT(run.err, ContainsSubstring(cause) && ContainsSubstring(cure) && ContainsSubstring(checked.err));
  }
  for (const Words& wrong : {Words{"--column", "text"}, {"--date-order", "dd/mm"}, {"--encoding", ""}})
    CHECK(dir.match("speeches.csv", "articles.csv", wrong).exit_code == 2);
  CHECK_THAT(dir.match("speeches.csv", "articles.csv", {"--column", "text=bdy"}).err,
             ContainsSubstring("--column text=bdy had no effect"));
}

TEST_CASE("the outlets file's url column names the outlets of matches") {
  const Corpus dir;
  dir.write("outlets.csv", "outlet,leaning,url\nThe Post,L,https://www.Post.com/\n");
  CHECK(dir.result("speeches.csv", "articles.csv", {"--outlets", dir / "outlets.csv"})[0] ==
        Words{"The Post", "sun.co.uk", "The Post"});
}

TEST_CASE("slant check says what a run reads and skips, and what does not fit together") {
  const Corpus dir;
  dir.write(
      "news",
      packed("gzip", {{"a", each_story(news_please) + news_please({"a4", "star.org", "2013-01-01", "Late."}) + "\n" +
                                replaced(news_please({"a5", "post.com", "", "Undated."}), {{" 00:00:00", "None"}}) +
                                "\n{\n"}}));
  dir.write("outlets.csv", "outlet;leaning;url\nThe Post;L;post.com\nsun.co.uk;;\nDaily;Right;\n");
  dir.write("pictures.csv", "id,image,outlet\n1,a.gif,www.post.com\n2,gone.jpg,post.com\n3,news,post.com\n");
  dir.write("a.gif", std::string("GIF89a\1\0\1\0\x80\0\0\0\0\0\xFF\xFF\xFF,\0\0\0\0\1\0\1\0\0\2\2D\1\0;", 35));
  dir.write("edges.csv", "outlet,cluster\nwww.post.com,1\nthe post,1\n");
  const Outcome outcome = run_slant_ok(
      {"check", dir / "news", dir / "speeches.csv", dir / "outlets.csv", dir / "pictures.csv", dir / "edges.csv"});
  for (const char* fact :
       {"news: articles\n  format    JSON Lines (gzip)\n",
        "id from 'url', outlet from 'source_domain', date from 'date_publish', text from 'maintext', url\n",
        "4 usable, 2 skipped", "2012-03-10 to 2013-01-01", "3: The Post (2), star.org (1), sun.co.uk (1)",
        "1 at record 5: no date", "1 at record 6: not valid JSON", "speeches.csv: speeches",
        "outlets.csv: outlets\n  format    CSV with semicolons", "pictures.csv: pictures", "1 usable, 2 skipped",
        "gone.jpg\": the file does not exist", "the file is not a JPEG", "1 distinct edge to 1 cluster",
        "does not list 1 outlet of", "has no label for 1 outlet of", "No record comes from 1 listed outlet: Daily.",
        "For 1 of the 4 articles"})
    CHECK_THAT(outcome.out, ContainsSubstring(fact));

  REQUIRE(dir.match("speeches.csv", "news").exit_code == 0);
  std::string skipped;
  for (const Row& row : read_csv(dir / "out/skipped.csv").rows)
    skipped += message(row.at("file"), ", record ", row.at("record"), ": ", row.at("reason"), '\n');
  CHECK(run_slant_ok({"check", "--list-skipped", dir / "news"})
            .out.starts_with(skipped + (dir / "news").string() + ": articles"));
}

}  // namespace slant::test::reading
