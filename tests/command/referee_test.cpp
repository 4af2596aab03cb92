#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "support/program.hpp"

using namespace slant;

namespace {

/// Two of 100 verbatim matches, and two of 40 near misses.
const char* const referee_small_key =
    "item,stratum,stratum_size,sample_size,unseen_quotes,format_version\n"
    "BB,verbatim,100,4,7,1\nCC,verbatim,100,4,7,1\nDD,chance,40,4,7,1\nFF,chance,40,4,7,1\n";

test::Outcome referee_score_of(const test::TempFolder& dir, const std::vector<std::string>& sheets,
                               const std::string& key = referee_small_key) {
  std::vector<std::string> arguments{"referee", "score", "--key", dir.write("key.csv", key), "--out", dir / "scores"};
  for (const std::string& sheet : sheets)
    arguments.insert(arguments.end(), {"--codes", dir.write(std::to_string(arguments.size()) + ".csv", sheet)});
  return test::run_slant(arguments);
}

}  // namespace

TEST_CASE("codes from the newsroom's planted truth give its precision and recall") {
  const test::TempFolder dir;
  test::run_slant_ok({"sample", "quotes", "--out", dir / "in"});
  // So strict a threshold makes near misses of the paraphrases.
  const auto call = [&](std::vector<std::string> words) {
    words.insert(words.end(), {"--speeches", dir / "in/speeches.jsonl", "--articles", dir / "in/articles.jsonl",
                               "--max-edits", "0.03", "--out", dir / "out"});
    return words;
  };
  test::run_slant_ok(call({"referee", "sample"}));
  const std::string sheet_text = test::read_file(dir / "out/to_code.csv");
  const test::Table sheet = test::parse_csv(sheet_text.substr(3)), key = test::read_csv(dir / "out/key.csv");
  REQUIRE(sheet.rows.size() == 300);
  REQUIRE(sheet.column("item") == key.column("item"));
  CHECK(sheet.header == std::vector<std::string>{"item", "code", "quote", "passage", "article_paragraph",
                                                 "speech_paragraph", "article_date", "speech_date", "speech_title",
                                                 "spoken_by", "notes"});

  std::map<std::string, std::string> passages;
  for (const test::Row& row : test::read_csv(dir / "in/truth/passages.csv").rows)
    passages[row.at("cluster")] = row.at("passage");
  std::multimap<std::string, test::Row> planted;
  for (const char* name : {"in/truth/edges.csv", "in/truth/copies.csv"})
    for (const test::Row& row : test::read_csv(dir / name).rows) planted.emplace(row.at("article_id"), row);
  const auto is_planted = [&](const test::Row& source, const std::string& passage) {
    const auto [first, last] = planted.equal_range(source.at("article_id"));
    return std::any_of(first, last, [&](const auto& entry) {
      return entry.second.at("speech_id") == source.at("speech_id") &&
             passages.at(entry.second.at("cluster")).find(passage) != std::string::npos;
    });
  };
  std::string codes = "item,code\n";
  for (std::size_t i = 0; i < sheet.rows.size(); ++i) {
    const test::Row& row = sheet.rows[i];
    CHECK_THAT(row.at("article_paragraph"), ContainsSubstring(row.at("quote")));
    CHECK_THAT(row.at("speech_paragraph"), ContainsSubstring(row.at("passage")));
    codes += row.at("item") + (is_planted(key.rows[i], row.at("passage")) ? ",yes\n" : ",no\n");
  }
  dir.write("out/to_code.csv", codes);

  // The coded sheet outlives another sample, and other commands, in its folder.
  CHECK_THAT(test::run_slant(call({"referee", "sample"})).err, ContainsSubstring("someone's work"));
  test::run_slant_ok(call({"quotes", "match"}));
  double right = 0;
  const test::Table matches = test::read_csv(dir / "out/matches.csv");
  for (const test::Row& row : matches.rows) right += is_planted(row, row.at("passage")) ? 1 : 0;

  test::run_slant_ok(
      {"referee", "score", "--key", dir / "out/key.csv", "--codes", dir / "out/to_code.csv", "--out", dir / "out"});
  const nlohmann::json summary = test::read_json(dir / "out/summary.json");
  const double recall = right / static_cast<double>(planted.size());
  REQUIRE(recall < 0.95);
  for (const auto& [name, truth] : {std::pair{"precision_interval", right / static_cast<double>(matches.rows.size())},
                                    {"recall_interval", recall}}) {
    const std::vector<double> interval = summary.at(name);
    CHECK(interval.at(0) <= truth);
    CHECK(interval.at(1) >= truth);
    CHECK(interval.at(1) - interval.at(0) < 0.05);
  }
}

TEST_CASE("codes are read as spreadsheets save them") {
  const test::TempFolder dir;
  for (const char* sheet : {"item,code\nBB,yes\nCC,no\nDD,yes\nFF,no\n",
                            "\xEF\xBB\xBF"
                            "Coding round 1;;\r\n\r\nCode;Quote;Item\r\nFALSE;caf\xE9;ff\r\n Y ;;bb "
                            "\r\n;;\r\n0;;CC\r\n1,0;;DD\r\n;;Done\r\n"}) {
    CHECK_THAT(referee_score_of(dir, {sheet}).out, ContainsSubstring("cannot see the 7 other"));
    const nlohmann::json summary = test::read_json(dir / "scores/summary.json");
    CHECK(summary.at("precision") == 0.5);
    CHECK(summary.at("recall") == 50.0 / 70);
  }
}

TEST_CASE("coders may have a file, a column or rows of their own, and leave rows uncoded") {
  const test::TempFolder dir;
  for (const std::vector<std::string>& sheets :
       std::vector<std::vector<std::string>>{{"item,code\nBB,y\nCC,y\nDD,n\nFF,\n", "item,code\nBB,y\nCC,n\nFF,?\n"},
                                             {"item,Code 1,code2\nBB,y,y\nCC,y,n\nDD,n,NA\nFF,,unsure\n"},
                                             {"item,coder,code\nBB,a,y\nCC,A,y\nDD,a,n\nBB,b,y\nCC,b,n\nFF,b,?\n"}}) {
    CHECK_THAT(referee_score_of(dir, sheets).out, ContainsSubstring("1 unsure and 0 uncoded"));
    const test::Table rates = test::read_csv(dir / "scores/precision_recall.csv");
    CHECK(rates.column("precision") == std::vector<std::string>{"0.75", "1", "0.5"});
    CHECK(rates.column("recall") == std::vector<std::string>{"1", "1", ""});
    CHECK(test::read_csv(dir / "scores/verdicts.csv").column("verdict") ==
          std::vector<std::string>{"1", "0.5", "0", ""});
  }
}

TEST_CASE("codes that cannot be trusted stop the scoring, with the record") {
  const test::TempFolder dir;
  for (const auto& [sheet, why] : {std::pair{"item,code\nBB,x\n", "record 2: the code 'x'"},
                                   {"item,code\nBB,y\nZZ,y\n", "record 3: the key has no item 'ZZ'"},
                                   {"item,code\nBB,y\nBB,n\n", "already coded otherwise"},
                                   {"item,verdict\nBB,y\n", "has no code"}}) {
    const test::Outcome outcome = referee_score_of(dir, {sheet});
    CHECK(outcome.exit_code == 1);
    CHECK_THAT(outcome.err, ContainsSubstring(why));
  }
  const std::string key = referee_small_key;
  CHECK_THAT(referee_score_of(dir, {"item,code\nBB,y\n"}, key.substr(0, key.find("DD"))).err,
             ContainsSubstring("not the whole key"));
}
