// What the page shows is tested in a browser, under tests/browser.

#include <filesystem>
#include <string>

#include "support/catch.hpp"
#include "support/program.hpp"

namespace {

void report_small_model(const slant::test::TempFolder& dir) {
  dir.write("edges.csv", "outlet,cluster\n</script><b>,1\nB,1\nB,2\nC,2\nC,3\n</script><b>,3\n");
  slant::test::run_slant_ok({"quotes", "model", "--edges", dir / "edges.csv", "--out", dir / "out"});
}

}  // namespace

TEST_CASE("slant report rebuilds the page from the folder alone") {
  const slant::test::TempFolder dir;
  report_small_model(dir);
  const std::string page = slant::test::read_file(dir / "out/report.html");
  CHECK(page.find("default-src 'none'") != std::string::npos);
  CHECK(page.find("</script><b>") == std::string::npos);
  std::filesystem::remove(dir / "out/report.html");
  std::filesystem::remove(dir / "edges.csv");
  slant::test::run_slant_ok({"report", dir / "out", "--threads", "1"});
  CHECK(slant::test::read_file(dir / "out/report.html") == page);
}

TEST_CASE("slant report says what is wrong with a folder, and keeps the old page") {
  const slant::test::TempFolder dir;
  report_small_model(dir);
  const std::string page = slant::test::read_file(dir / "out/report.html");
  const auto check_refused = [&](const std::string& reason) {
    const auto result = slant::test::run_slant({"report", dir / "out"});
    CHECK(result.exit_code == 1);
    INFO(result.err);
    CHECK(result.err.find(reason) != std::string::npos);
    CHECK(slant::test::read_file(dir / "out/report.html") == page);
  };
  std::filesystem::remove(dir / "out/axes.csv");
  check_refused("axes.csv, which is missing");
  dir.write("out/summary.json", R"({"format_version": 1, "command": "text train", "inputs": []})");
  check_refused("'slant text train', which has no report");
  dir.write("out/summary.json", R"({"format_version": 99, "command": "quotes run", "inputs": []})");
  check_refused("has format 99");
  dir.write("out/summary.json", "{");
  check_refused("is not a summary");
  std::filesystem::remove(dir / "out/summary.json");
  check_refused("holds no finished run");
}
