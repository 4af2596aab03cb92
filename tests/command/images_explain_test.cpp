#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "command/image_sample.hpp"
#include "support/catch.hpp"

namespace slant::test {
namespace {

std::map<std::string, Row> explain_rows_by_id(const std::filesystem::path& file) {
  std::map<std::string, Row> rows;
  for (const Row& row : read_csv(file).rows) rows[row.at("id")] = row;
  return rows;
}

/// From the header of a PNG file, if both are below 256.
std::pair<int, int> explain_png_sides(const std::filesystem::path& file) {
  const std::string bytes = read_file(file);
  REQUIRE(bytes.starts_with("\x89PNG"));
  return {static_cast<std::uint8_t>(bytes.at(19)), static_cast<std::uint8_t>(bytes.at(23))};
}

/// A quick run whose last maps are 2 x 2, with generated votes: three on each of the first 60 pictures, for the planted
/// leaning, but for every third picture's last vote.
const std::filesystem::path& explain_voted_study() {
  static const TempFolder dir;
  [[maybe_unused]] static const Outcome made = [] {
    std::string votes = "id,voter,vote,vote_with_text,tags\n";
    const Table truth = read_csv(image_sample() / "truth.csv");
    for (std::size_t i = 0; i < 60; ++i) {
      const std::string &id = truth.rows[i].at("id"), &side = truth.rows[i].at("leaning");
      for (std::size_t voter = 0; voter < 3; ++voter)
        votes.append(id + ",generated " + std::to_string(3 * i + voter) + ",")
            .append(voter == 2 && i % 3 == 0 ? "unclear" : side)
            .append("," + side + (i % 2 == 0 ? ",Colour; <b>shape</b>\n" : ",colour\n"));
    }
    return run_slant_ok({"images", "run", "--manifest", image_sample() / "manifest.jsonl", "--out", dir.path(),
                         "--weights", "none", "--architecture", "resnet18", "--size", "48", "--quick", "--votes",
                         dir.write("generated.csv", votes)});
  }();
  return dir.path();
}

TEST_CASE("images explain writes overlays in each picture's shape, with predict's labels") {
  const TempFolder dir;
  std::filesystem::copy(sample_picture(0), dir / "a.jpg");
  std::filesystem::copy(sample_picture(1), dir / "a.jpeg");
  std::filesystem::copy(dir.write("page.txt", "<html></html>"), dir / "page.jpg");
  const std::vector<std::string> call{"images",   "explain", "--model",  explain_voted_study(),
                                      dir.path(), "--out",   dir / "out"};
  const auto with = [&](const std::string& option, const std::string& value) {
    std::vector<std::string> arguments = call;
    arguments.insert(arguments.end(), {option, value});
    return arguments;
  };
  run_slant_ok(call);
  const Table table = read_csv(dir / "out/explanations.csv");
  REQUIRE(table.rows.size() == 2);
  CHECK(table.rows[0].at("overlay") != table.rows[1].at("overlay"));
  CHECK(read_csv(dir / "out/skipped.csv").rows.size() == 1);
  const Row expected = explain_rows_by_id(explain_voted_study() / "predictions.csv").at("synthetic-0"),
            &row = table.rows[1];
  CHECK(row.at("label") == expected.at("predicted"));
  CHECK(std::stod(row.at("probability")) == Approx(std::stod(expected.at("probability"))).margin(1e-4));
  CHECK(row.at("evidence") == "positive");
  CHECK(explain_png_sides(dir / "out" / row.at("overlay")) == std::pair(128, 96));

  run_slant_ok(with("--longest-side", "64"));
  CHECK(explain_png_sides(dir / "out" / row.at("overlay")) == std::pair(64, 48));
  run_slant_ok(with("--class", "R"));
  CHECK(read_csv(dir / "out/explanations.csv").column("explained") == std::vector<std::string>{"right", "right"});
  run_slant_ok({"images", "explain", "--model", explain_voted_study(), sample_picture(2), "--out", dir / "out"});
  CHECK(!std::filesystem::exists(dir / "out" / row.at("overlay")));
  CHECK(run_slant(with("--class", "up")).exit_code == 2);
  CHECK(
      run_slant({"images", "explain", "--model", image_study(), sample_picture(0), "--out", image_study()}).exit_code ==
      2);
  CHECK(read_json(image_study() / "summary.json")["command"] == "images run");
}

TEST_CASE("images pairs joins a left and a right picture of one topic") {
  const TempFolder dir;
  run_slant_ok({"images", "pairs", "--model", image_study(), "--pairs", "3", "--out", dir.path()});
  const auto kept = explain_rows_by_id(image_study() / "predictions.csv");
  std::set<std::string> used;
  for (const Row& row : read_csv(dir / "pairs.csv").rows) {
    for (const auto& [column, label] : {std::pair("first_id", "left"), std::pair("second_id", "right")}) {
      CHECK(kept.at(row.at(column)).at("label") == label);
      CHECK(kept.at(row.at(column)).at("topic") == row.at("topic"));
      used.insert(row.at(column));
    }
  }
  CHECK(used.size() == 4UL * 3 * 2);
  CHECK(run_slant({"images", "pairs", "--model", image_study(), "--out", image_study()}).exit_code == 2);
  CHECK_THAT(run_slant({"images", "pairs", "--model", dir.path()}).err, ContainsSubstring("does not hold a finished"));
}

TEST_CASE("images words ranks held-out pictures, with a frozen backbone or a tuned one") {
  const auto pictures = explain_rows_by_id(image_study() / "predictions.csv");
  for (const std::string option : {"--quiet", "--tune"}) {
    const TempFolder dir;
    run_slant_ok({"images", "words", "--model", image_study(), "--out", dir.path(), "--words", "5", "--pictures", "2",
                  "--epochs", "1", option});
    CHECK(read_csv(dir / "words.csv").rows.size() == 5);
    const Table strongest = read_csv(dir / "word_pictures.csv");
    CHECK(strongest.rows.size() == 5UL * 2 * 2);
    for (const Row& row : strongest.rows)
      CHECK(std::set<std::string>{"test", "unseen"}.contains(pictures.at(row.at("id")).at("split")));
    CHECK(read_json(dir / "summary.json")["evaluation"]["unseen_outlets"]["picture"]["mean_auc"].is_number());
  }
  const TempFolder dir;
  CHECK_THAT(run_slant({"images", "words", "--model", image_study(), "--out", dir / "out", "--manifest",
                        dir.write("other.csv", "id,image,text\nx,x.jpg,Some words\n")})
                 .err,
             ContainsSubstring("lacks the run's picture"));
}

TEST_CASE("images run --votes tests on the voted pictures, and measures each model by tag") {
  const std::filesystem::path& out = explain_voted_study();
  const auto counts = read_json(out / "votes/summary.json")["counts"];
  CHECK(counts["votes"] == 180);
  CHECK(counts["left_out_as_trained_on"] == 0);
  CHECK(counts["votes_on_removed_duplicates"] == 9);
  const auto consensus = explain_rows_by_id(out / "votes/consensus.csv");
  CHECK(consensus.size() == 57);

  const Table predictions = read_csv(out / "model_predictions.csv"), accuracies = read_csv(out / "votes/accuracy.csv");
  CHECK(accuracies.rows.size() == 2UL * 3 * 4);
  for (const Row& row : accuracies.rows) {
    double right = 0, all = 0;
    for (const Row& guess : predictions.rows) {
      const auto found = consensus.find(guess.at("id"));
      if (guess.at("model") != row.at("model") || found == consensus.end()) continue;
      const Row& agreed = found->second;
      if (agreed.at("consensus").empty() || agreed.at("tags").find(row.at("tag")) == std::string::npos) continue;
      if (row.at("votes") == "unanimous" && agreed.at("unanimous") != "true") continue;
      ++all;
      right += guess.at("predicted") == agreed.at("consensus") ? 1 : 0;
    }
    CHECK(std::stod(row.at("pictures")) == all);
    CHECK(std::stod(row.at("accuracy")) == Approx(right / all));
  }
}

TEST_CASE("images votes counts the pictures that were trained on, and names the votes it cannot use") {
  const TempFolder dir;
  std::map<std::string, std::string> id_in;
  for (const Row& row : read_csv(image_study() / "predictions.csv").rows) id_in[row.at("split")] = row.at("id");
  const std::string test = id_in["test"];
  const auto votes = dir.write("generated.csv", "ID;Vote;Voter;Tags\n" + id_in["train"] + ";L;a;\n" +
                                                    id_in["validation"] + ";Lean right;a;\n" + id_in["scored"] +
                                                    ";left;a;\n" + test + ";RIGHT;a;['Logos', 'Text']\n" + test +
                                                    ";left;A;\n" + test + ";up;b;\nnobody;left;a;\n");
  const Outcome outcome =
      run_slant_ok({"images", "votes", "--model", image_study(), "--votes", votes, "--out", dir / "out"});
  CHECK_THAT(outcome.err, ContainsSubstring("2 pictures with a consensus were trained or validated on"));
  const auto counts = read_json(dir / "out/summary.json")["counts"];
  CHECK(counts["tested"] == 1);
  CHECK(counts["left_out_as_untested"] == 1);
  CHECK(read_csv(dir / "out/skipped.csv").column("record") == std::vector<std::string>{"6", "7", "8"});
  CHECK(explain_rows_by_id(dir / "out/consensus.csv").at(test).at("tags") == "logos;text");

  std::vector<std::string> arguments = image_study_arguments(dir / "run");
  arguments.insert(arguments.end(), {"--votes", dir.write("strangers.csv", "id,vote\nnobody,left\n")});
  CHECK_THAT(run_slant(arguments).err, ContainsSubstring("no voted id, such as 'nobody'"));
  arguments.back() = dir.write("numbers.csv", "id,vote\nnobody,left\n" + test + ",1\n");
  CHECK_THAT(run_slant(arguments).err, ContainsSubstring("no usable vote (record 3: the vote '1' is not"));
  CHECK(!std::filesystem::exists(dir / "run/model.safetensors"));
}

}  // namespace
}  // namespace slant::test
