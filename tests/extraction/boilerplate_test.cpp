#include <cstdint>
#include <deque>
#include <set>
#include <string>
#include <vector>

#include "slant/core/random.hpp"
#include "slant/text/boilerplate_survey.hpp"

#include "support/catch.hpp"

namespace slant::text {
namespace {

struct Newsstand {
  std::deque<std::string> texts;
  std::vector<Story> stories;
  Random random{3};

  /// Sentences that occur nowhere else.
  std::string fresh(std::size_t count, const char* gap = "\n\n") {
    std::string text;
    while (count-- > 0)
      text += message("Ward ", random.below(1'000'000), " has item ", random.below(1'000'000), " to settle.", gap);
    return text;
  }
  void add(std::uint32_t outlet, const std::string& text, std::uint64_t article = 0) {
    stories.push_back({texts.emplace_back(text), outlet, article == 0 ? 1000 + stories.size() : article});
  }
  [[nodiscard]] std::set<std::string> found() const {
    std::set<std::string> lines;
    for (const BoilerplateLine& line : find_boilerplate(stories)) lines.insert(line.text);
    return lines;
  }
};

}  // namespace

TEST_CASE("an outlet's bylines and sign-up lines are found and stripped") {
  Newsstand stand;
  const std::string sign_up = "Get the morning briefing in your inbox every day.";
  for (int i = 0; i < 40; ++i)
    stand.add(0,
              (i < 6 ? "By Ann Lee\n" : "") + stand.fresh(6) + (i % 2 == 0 ? sign_up + "\r\n" : "") + stand.fresh(9));
  for (int i = 0; i < 8; ++i) stand.add(1, stand.fresh(5, " ") + "Thank you for reading the Courier.");
  const std::vector<BoilerplateLine> lines = find_boilerplate(stand.stories);
  REQUIRE(lines.size() == 3);
  CHECK((lines[0].text == sign_up && lines[0].articles == 20 && lines[0].outlet == 0));
  CHECK((lines[1].text == "By Ann Lee" && lines[1].articles == 6));
  CHECK((lines[2].text == "Thank you for reading the Courier." && lines[2].outlet == 1));

  Boilerplate boilerplate({lines[0].key, lines[1].key, lines[2].key});
  CHECK(boilerplate.strip("BY ANN LEE:\nNews by Ann Lee.\n" + sign_up) == "News by Ann Lee.\n");
  CHECK(boilerplate.strip("It rained. Thank you for reading the Courier.") == "It rained. ");
  CHECK(boilerplate.strip(sign_up) == sign_up);
  CHECK(boilerplate.removed_lines() == 3);
  CHECK(boilerplate.removed_words() == 18);
}

TEST_CASE("content that repeats is no boilerplate") {
  Newsstand stand;
  SECTION("an article under many pictures, and a wire story at many outlets") {
    const std::string story = stand.fresh(8);
    for (std::uint32_t i = 0; i < 40; ++i) stand.add(i < 20 ? 0 : i, story + stand.fresh(1), 1);
  }
  SECTION("a quote with which every article ends") {
    for (int i = 0; i < 30; ++i) stand.add(0, stand.fresh(8) + "“We will not go back to the old ways,” he said.");
  }
  SECTION("a sentence that all outlets cite") {
    for (std::uint32_t i = 0; i < 30; ++i)
      stand.add(i % 3, stand.fresh(5) + "We will not go back to the old ways.\n" + stand.fresh(7));
  }
  SECTION("a paragraph of background in a few of an outlet's articles") {
    for (int i = 0; i < 100; ++i)
      stand.add(0, stand.fresh(5) + (i < 12 ? "The pier was built in 1902.\n" : "") + stand.fresh(7));
  }
  SECTION("stock sentences in any order") {
    for (std::uint32_t i = 0; i < 3000; ++i) {
      std::string text;
      for (int line = 0; line < 9; ++line) text += message("This is stock sentence ", stand.random.below(100), ".\n");
      stand.add(i % 50, text);
    }
  }
  CHECK(stand.found().empty());
}

}  // namespace slant::text
