#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "slant/stats/moments.hpp"

#include "support/catch.hpp"
#include "support/program.hpp"

using namespace slant;

namespace {

std::vector<std::string> newsroom_run(const test::TempFolder& dir) {
  return {"quotes",
          "run",
          "--speeches",
          dir / "in/speeches.jsonl",
          "--articles",
          dir / "in/articles.jsonl",
          "--outlets",
          dir / "in/outlets.csv",
          "--out",
          dir / "out",
          "--sentiment-model=none"};
}

std::map<std::string, test::Row> rows_by_outlet(const std::string& path) {
  std::map<std::string, test::Row> rows;
  for (const test::Row& row : test::read_csv(path).rows) rows[row.at("outlet")] = row;
  return rows;
}

test::Outcome model_of_edges(const test::TempFolder& dir, const std::string& edges,
                             const std::vector<std::string>& options = {}) {
  dir.write("edges.csv", edges);
  std::vector<std::string> arguments{"quotes", "model", "--edges", dir / "edges.csv", "--out", dir / "out"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return test::run_slant(arguments);
}

}  // namespace

TEST_CASE("quotes run finds the sample's planted slant from its text, and quotes model repeats it from the edges") {
  const test::TempFolder dir;
  test::run_slant_ok({"sample", "quotes", "--out", dir / "in"});
  CHECK_THAT(test::run_slant_ok(newsroom_run(dir)).out, ContainsSubstring("The slant axis is supported"));
  const auto summary = test::read_json(dir / "out/summary.json");
  CHECK(summary.at("slant_supported") == true);
  CHECK(summary.at("singular_values").size() == 5);

  std::set<std::string> planted_edges;
  for (const test::Row& row : test::read_csv(dir / "in/truth/edges.csv").rows)
    planted_edges.insert(row.at("outlet") + row.at("cluster"));
  CHECK(summary.at("counts").at("edges").get<double>() == Approx(planted_edges.size()).epsilon(0.01));

  const auto truth = rows_by_outlet(dir / "in/truth/outlets.csv");
  std::vector<double> planted, found;
  for (const auto& [outlet, row] : rows_by_outlet(dir / "out/positions.csv")) {
    if (row.at("status") != "placed") continue;
    planted.push_back(std::stod(truth.at(outlet).at("position")));
    found.push_back(std::stod(row.at("slant")));
    CHECK(std::stod(row.at("slant_low")) < std::stod(row.at("slant_high")));
  }
  CHECK(stats::correlation(planted, found).value_or(0) > 0.85);

  const std::string speeches = test::read_file(dir / "in/speeches.jsonl");
  const test::Table quotes = test::read_csv(dir / "out/extreme_quotes.csv");
  REQUIRE(quotes.rows.size() == 6UL * 30);
  for (const test::Row& row : quotes.rows) {
    const std::size_t speech = speeches.find(row.at("speech_id"));
    CHECK(row.at("passage").size() > 20);
    CHECK(speeches.find(row.at("passage").substr(0, 40), speech) < speeches.find('\n', speech));
  }

  test::run_slant_ok({"quotes", "model", "--edges", dir / "out/edges.csv", "--outlets", dir / "in/outlets.csv", "--out",
                      dir / "again", "--threads", "1"});
  for (const std::string name : {"positions.csv", "quote_positions.csv", "axes.csv", "prediction.csv", "surprise.csv"})
    CHECK((test::read_file(dir / ("out/" + name)) == test::read_file(dir / ("again/" + name))));
}

TEST_CASE("quotes run says that the map is not supported when no slant is planted") {
  const test::TempFolder dir;
  test::run_slant_ok({"sample", "quotes", "--slant", "0", "--out", dir / "in"});
  CHECK_THAT(test::run_slant_ok(newsroom_run(dir)).out, ContainsSubstring("The map is not supported"));
  CHECK(test::read_json(dir / "out/summary.json").at("slant_supported") == false);
}

TEST_CASE("quotes model marks outlets with too few quotes or none, and gives them no slant") {
  const test::TempFolder dir;
  dir.write("outlets.csv", "outlet,leaning\nA,left\nSilent,right\n");
  const test::Outcome outcome =
      model_of_edges(dir, "outlet,cluster\nA,1\na,1\nA,2\n=B,1\n", {"--outlets", dir / "outlets.csv"});
  REQUIRE(outcome.exit_code == 0);
  CHECK_THAT(outcome.out, ContainsSubstring("The map is not supported"));
  const auto rows = rows_by_outlet(dir / "out/positions.csv");
  REQUIRE(rows.size() == 3);
  CHECK(rows.at("A").at("status") == "too few quotes");
  CHECK(rows.at("A").at("quotes") == "2");
  CHECK(rows.at("A").at("slant").empty());
  CHECK(std::stod(rows.at("'=B").at("dim1")) == Approx(std::sqrt(0.5)));
  CHECK(rows.at("Silent").at("status") == "no data");
  CHECK(rows.at("Silent").at("dim1").empty());
  CHECK(test::read_json(dir / "out/summary.json").at("prediction").is_null());
}

TEST_CASE("quotes model finishes on graphs that have no structure to find") {
  const test::TempFolder dir;
  std::string complete = "outlet,cluster\n", apart = complete, alone = complete;
  for (int k = 0; k < 600; ++k) {
    complete += message(k % 12, ',', k / 12, '\n');
    apart += message(k % 12, ',', k, '\n');
    alone += message("A,", k, '\n');
  }
  for (const std::string& edges : {complete, apart, alone, std::string("outlet,cluster\nA,1\n")}) {
    const test::Outcome outcome = model_of_edges(dir, edges, {"--min-quotes", "1"});
    INFO(outcome);
    REQUIRE(outcome.exit_code == 0);
    CHECK(test::read_json(dir / "out/summary.json").at("slant_supported") == false);
    CHECK(std::ranges::all_of(test::read_csv(dir / "out/positions.csv").column("slant"), &std::string::empty));
  }
}

TEST_CASE("quotes model skips a spreadsheet's total, takes categories alone, and names outlets that are not listed") {
  const test::TempFolder dir;
  dir.write("outlets.csv", "outlet,category\nA,tabloid\nTotal,1\n");
  const test::Outcome outcome =
      model_of_edges(dir, "outlet,cluster\nA,1\nTotal News,1\nNA,1\nTotal,3\n", {"--outlets", dir / "outlets.csv"});
  REQUIRE(outcome.exit_code == 0);
  CHECK(test::read_csv(dir / "out/positions.csv").column("outlet") == std::vector<std::string>{"A", "Total News"});
  CHECK(test::read_csv(dir / "out/skipped.csv").column("record") == std::vector<std::string>{"3", "4", "5"});
  CHECK_THAT(outcome.err, ContainsSubstring("does not list 1 of the 2 outlets with a quote, such as 'Total News'"));
}

TEST_CASE("quotes model names what is wrong with its input") {
  const test::TempFolder dir;
  const test::Outcome torn = model_of_edges(dir, "outlet,cluster,speech_id\nA,1,first\nB,1,second\n");
  CHECK(torn.exit_code == 1);
  CHECK_THAT(torn.err, ContainsSubstring("record 3: cluster '1' is in two speeches"));
  CHECK_THAT(model_of_edges(dir, "outlet,cluster\nA,\n").err, ContainsSubstring("no usable edge"));
  CHECK(model_of_edges(dir, "outlet,cluster\nA,1\n", {"--bootstrap", "5"}).exit_code == 2);

  REQUIRE(model_of_edges(dir, "outlet,cluster,date\nA,1,2012-02-30\nB,1,2012-02-03\nC,1,NA\nD,NA,\n").exit_code == 0);
  CHECK(test::read_csv(dir / "out/skipped.csv").column("record") == std::vector<std::string>{"2", "5"});
  CHECK(test::read_csv(dir / "out/positions.csv").column("outlet") == std::vector<std::string>{"B", "C"});
}
