#include "slant/run/output.hpp"

#include "support/catch.hpp"
#include "support/tables.hpp"

using namespace slant;

TEST_CASE("a finished run leaves its summary and its skipped records") {
  const test::TempFolder folder;
  std::string warning;
  const run::Context context{.cpu = Cpu(2), .seed = 5, .warning = [&](std::string_view text) { warning += text; }};
  run::Output output(context, folder / "new/out", "quotes match");
  output.add_input("articles", folder.write("in.csv", "abc"));
  output.options()["days"] = 7;
  output.figures()["mcc"] = 0.5;
  output.time("read").stop();
  output.skip("in.csv", 2, "=bad, very");
  context.cpu.for_each(1000, [&](std::size_t i, std::size_t) { output.skip("in.csv", i + 3, "no text"); });
  output.finish();

  const nlohmann::json summary = test::read_json(folder / "new/out/summary.json");
  CHECK(summary.at("format_version") == 1);
  CHECK(summary.at("command") == "quotes match");
  CHECK(summary.at("options").at("seed") == 5);
  CHECK(summary.at("options").at("days") == 7);
  CHECK(summary.at("mcc") == 0.5);
  CHECK(summary.at("counts").at("skipped_records") == 1001);
  CHECK(summary.at("inputs").at(0).at("sha256") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK(summary.at("seconds").contains("read"));

  const test::Table skipped = test::read_csv(folder / "new/out/skipped.csv");
  REQUIRE(skipped.rows.size() == 1001);
  CHECK(skipped.rows[0] == test::Row{{"file", "in.csv"}, {"record", "2"}, {"reason", "'=bad, very"}});
  CHECK_THAT(warning, ContainsSubstring("skipped 1001 records"));
  CHECK_THROWS_AS(output.skip("in.csv", 1, "late"), InvalidArgument);
}

TEST_CASE("a summary never stands beside another run's files") {
  const test::TempFolder folder;
  folder.write("skipped.csv", "an earlier run's");
  run::Output({}, folder.path(), "first").finish();
  CHECK_FALSE(exists(folder / "skipped.csv"));
  run::Output second({}, folder.path(), "second");

  SECTION("a run that has touched nothing leaves the folder as it was") {
    CHECK(test::read_json(folder / "summary.json").at("command") == "first");
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
  }
  SECTION("a run that has written a file") {
    second.write("stage/a.csv", [](std::ostream& stream) { stream << "a"; });
    CHECK(test::read_file(folder / "stage/a.csv") == "a");
    CHECK_FALSE(exists(folder / "summary.json"));
  }
  SECTION("a failed run that skipped records") {
    run::Output({}, folder.path(), "failed").skip("in.csv", 2, "no text");
    CHECK(test::read_csv(folder / "skipped.csv").rows.size() == 1);
    CHECK_FALSE(exists(folder / "summary.json"));
  }
}

TEST_CASE("an input is never overwritten, under any name") {
  const test::TempFolder folder;
  create_symlink(folder.write("out/edges.csv", "precious"), folder / "link.csv");
  run::Output output({}, folder / "out", "test");
  output.add_input("edges", folder / "link.csv");
  CHECK_THROWS_WITH(output.open("edges.csv"), ContainsSubstring("would overwrite the input"));
  CHECK_THROWS_AS(output.add_input("articles", folder.write("out/skipped.csv", "precious")), InvalidArgument);
  CHECK(test::read_file(folder / "out/edges.csv") == "precious");
}

TEST_CASE("a folder that cannot be made fails before any work") {
  const test::TempFolder folder;
  CHECK_THROWS_AS(run::Output({}, folder.write("file", ""), "test"), io::IoError);
  CHECK_THROWS_AS(run::Output({}, "", "test"), InvalidArgument);
}
