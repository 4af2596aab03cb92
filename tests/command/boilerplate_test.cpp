#include <string>
#include <vector>

#include "slant/core/error.hpp"
#include "slant/core/random.hpp"

#include "support/catch.hpp"
#include "support/program.hpp"

namespace slant::test {
namespace {

/// Twenty articles of two outlets, each listed twice. One outlet signs its own off.
std::string signed_articles(const std::string& sign_off) {
  Random random(1);
  std::string lines;
  for (int i = 0; i < 20; ++i) {
    std::string text;
    for (int word = 1; word <= 200; ++word) text += message("w", random.below(60), word % 50 == 0 ? ".\\n" : " ");
    for (const char* copy : {"a", "b"})
      lines += message(R"({"id":")", copy, i, R"(","outlet":")", i < 10 ? "www.Courier.example" : "Post",
                       R"(","text":")", text, i < 10 ? sign_off : "", "\"}\n");
  }
  return lines;
}

}  // namespace

TEST_CASE("text train and text infer leave out an outlet's boilerplate") {
  const TempFolder dir;
  const auto articles = dir.write("signed.jsonl", signed_articles("Sign up for the Courier, it is free."));
  const auto train = [&](const std::filesystem::path& file, const std::string& out, const std::string& option) {
    run_slant_ok(
        {"text", "train", "--articles", file, "--out", dir / out, "--dimensions", "8", "--threads", "1", option});
    return read_file(dir / out / "vectors.npy");
  };
  const std::string clean = train(dir.write("clean.jsonl", signed_articles("")), "clean", "--quiet");
  CHECK((train(articles, "model", "--quiet") == clean));
  CHECK(read_csv(dir / "model/boilerplate.csv").rows ==
        std::vector<Row>{
            {{"outlet", "courier.example"}, {"articles", "10"}, {"line", "Sign up for the Courier, it is free."}}});
  CHECK(read_json(dir / "model/summary.json")["counts"]["boilerplate"]["removed_lines"] == 20);

  run_slant_ok({"text", "infer", "--model", dir / "model", "--articles", articles, "--out", dir / "again"});
  CHECK((read_file(dir / "again/vectors.npy") == clean));
  CHECK(read_json(dir / "again/summary.json")["counts"]["boilerplate"]["removed_words"] == 160);

  CHECK((train(articles, "model", "--keep-boilerplate") != clean));
  CHECK_FALSE(std::filesystem::exists(dir / "model/boilerplate.csv"));
}

}  // namespace slant::test
