#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iterator>
#include <map>
#include <string>
#include <vector>

#include <sys/stat.h>

#include "support/catch.hpp"
#include "support/program.hpp"

using namespace slant;

namespace {

/// A command on the speeches and articles of `dir/in`, into `dir/out`.
std::vector<std::string> counts_call(const test::TempFolder& dir, const std::string& command,
                                     std::vector<std::string> options = {}) {
  options.insert(options.begin(), {"quotes", command, "--speeches", dir / "in/speeches.jsonl", "--articles",
                                   dir / "in/articles.jsonl", "--out", dir / "out"});
  if (command == "run") options.insert(options.end(), {"--sentiment-model", "none"});
  return options;
}

/// Six outlets run one quote, each at `date` with its number for the #, and each prints `other` too.
void counts_write_corpus(const test::TempFolder& dir, const std::string& date, const std::string& other) {
  const std::string quote = "Lighthouse keepers deserve generous pensions throughout every northern province tomorrow";
  dir.write("in/speeches.jsonl", "id,date,speaker,text\ns,2010-01-01,Ada Quill," + quote + '\n');
  std::string articles = "id,outlet,date,text\n";
  const std::string rows = "a#,paper#," + date + ",Quill said “" + quote + "”\nb#,paper#,2010-01-02," + other + '\n';
  for (const char digit : std::string("123456"))
    std::ranges::replace_copy(rows, std::back_inserter(articles), '#', digit);
  dir.write("in/articles.jsonl", articles);
}

}  // namespace

TEST_CASE("a panel that the data cannot give is blank, and the summary says why") {
  const test::TempFolder dir;
  counts_write_corpus(dir, "2010-01-02", "More on Quill");
  test::run_slant_ok(counts_call(dir, "run", {"--keep-republished"}));
  nlohmann::json figure = test::read_json(dir / "out/summary.json").at("figure3");
  CHECK_THAT(figure["missing"].get<std::string>(), ContainsSubstring("--outlets"));
  CHECK_THAT(figure["panels"]["mention_share"]["missing"].get<std::string>(), ContainsSubstring("All the articles"));
  CHECK_THAT(figure["panels"]["reaction_time"]["missing"].get<std::string>(), ContainsSubstring("without times"));
  const test::Row outlet = test::read_csv(dir / "out/outlet_counts.csv").rows.at(0);
  CHECK(outlet.at("mention_share").empty());
  CHECK(outlet.at("reaction_time").empty());
  CHECK(outlet.at("article_words") == "12");

  counts_write_corpus(dir, "2010-01-02T0#:00Z", "The weather");
  dir.write(
      "outlets.csv",
      "outlet,leaning,category\npaper1,,Wire\npaper2,,wire\npaper3,,WIRE\npaper4,,blog\npaper5,,blog\npaper6,,NA\n");
  test::run_slant_ok(counts_call(dir, "run", {"--keep-republished", "--outlets", dir / "outlets.csv"}));
  CHECK(test::read_json(dir / "out/summary.json")["figure3"]["panels"]["reaction_time"]["missing"].is_null());
  const test::Table categories = test::read_csv(dir / "out/category_counts.csv");
  CHECK(categories.column("category") == std::vector<std::string>{"Wire", "blog"});
  CHECK(categories.column("mention_share") == std::vector<std::string>{"0.5", "0.5"});
  CHECK(categories.column("reaction_time") == std::vector<std::string>{"0.25", "0.875"});
  CHECK(categories.rows.at(1).at("reaction_time_se") == "0.125");
}

TEST_CASE("a sweep's variant is the run with that option, and a rerun removes the sweep") {
  const test::TempFolder dir;
  test::run_slant_ok({"sample", "quotes", "--out", dir / "in"});
  const test::Outcome swept = test::run_slant_ok(counts_call(dir, "run", {"--sweep", "--near-misses", "5"}));
  CHECK_THAT(swept.out, ContainsSubstring("stays supported under all 7"));
  const test::Table steps = test::read_csv(dir / "out/sweep.csv");
  const test::Table moved = test::read_csv(dir / "out/sweep_positions.csv");

  dir.write("out/notes.csv", "mine");
  CHECK_THAT(test::run_slant_ok(counts_call(dir, "run", {"--keep-republished"})).out, ContainsSubstring("--sweep"));
  for (const char* name : {"sweep.csv", "sweep_positions.csv", "near_misses.csv"})
    CHECK_FALSE(exists(dir / "out" / name));
  CHECK(exists(dir / "out/notes.csv"));

  const auto is_kept = [](const test::Row& row) {
    return row.at("variant") == "copies kept" && row.at("axis") == "slant";
  };
  const auto step = std::ranges::find_if(steps.rows, is_kept);
  REQUIRE(step != steps.rows.end());
  const nlohmann::json summary = test::read_json(dir / "out/summary.json");
  CHECK(std::stoul(step->at("edges")) == summary["counts"]["edges"]);
  CHECK(std::stod(step->at("slant_t")) == Approx(summary["slant_test"]["t"].get<double>()));
  std::map<std::string, double> slants;
  for (const test::Row& row : test::read_csv(dir / "out/positions.csv").rows)
    slants[row.at("outlet")] = std::stod(row.at("slant"));
  CHECK(std::ranges::count_if(moved.rows, is_kept) == 30);
  for (const test::Row& row : moved.rows)
    if (is_kept(row)) CHECK(std::abs(std::stod(row.at("position"))) == Approx(std::abs(slants.at(row.at("outlet")))));
}

TEST_CASE("matching and modelling share a folder, and keep only what is still current") {
  const test::TempFolder dir;
  counts_write_corpus(dir, "2010-01-02", "The weather");
  // A window of 0 days matches nothing here.
  const test::Outcome swept = test::run_slant_ok(counts_call(dir, "run", {"--sweep", "--window-days", "1"}));
  CHECK_THAT(swept.out, ContainsSubstring("Too few outlets"));
  test::run_slant_ok(counts_call(dir, "match"));
  for (const char* name : {"positions.csv", "sweep.csv", "report.html"}) CHECK_FALSE(exists(dir / "out" / name));
  test::run_slant_ok({"quotes", "model", "--edges", dir / "out/edges.csv", "--out", dir / "out"});
  for (const char* name : {"matches.csv", "edges.csv", "positions.csv"}) CHECK(exists(dir / "out" / name));

  std::filesystem::remove(dir / "in/articles.jsonl");
  REQUIRE(::mkfifo((dir / "in/articles.jsonl").c_str(), 0600) == 0);
  CHECK_THAT(test::run_slant(counts_call(dir, "run", {"--sweep"})).err, ContainsSubstring("not a pipe"));
}
