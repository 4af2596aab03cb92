#include "slant/images/split.hpp"

#include <map>
#include <set>
#include <string>
#include <vector>

#include "slant/images/articles.hpp"

#include "images/fixtures.hpp"
#include "support/catch.hpp"

namespace slant::images::testing {
namespace {

std::vector<Item> labelled(const std::vector<std::string>& labels) {
  std::vector<Item> items;
  items.reserve(labels.size());
  for (const std::string& label : labels) items.push_back({.label = label});
  return items;
}

Split split_all(const std::vector<Item>& items, const SplitOptions& options = {}) {
  return split_pictures(items, choose_classes(items), std::vector<std::uint8_t>(items.size(), 1), options);
}

TEST_CASE("political labels give left against right, and others give a class each") {
  const auto items = labelled({"right", "center", "lean left", "", "far-right", "copyright"});
  CHECK(choose_classes(items).names == std::vector<std::string>{"left", "right"});
  CHECK(choose_classes(items).of_item == std::vector<std::uint32_t>{1, no_class, 0, no_class, 1, no_class});
  const std::vector<std::string> wanted{"right", "center"};
  CHECK(choose_classes(items, wanted).of_item ==
        std::vector<std::uint32_t>{1, 0, no_class, no_class, no_class, no_class});
  CHECK(choose_classes(labelled({"state", "private", "public", ""})).of_item ==
        std::vector<std::uint32_t>{2, 0, 1, no_class});
  CHECK_THROWS_WITH(choose_classes(items, std::vector<std::string>{"green"}), ContainsSubstring("'green'"));
}

TEST_CASE("no article and no unseen outlet is on both sides of a split") {
  const auto seed = GENERATE(range<std::uint64_t>(0, 25));
  Random random(seed);
  auto items = newsroom(8 + random.below(30), 600, random);
  for (Item& item : items)
    if (random.below(4) == 0) item.article = random.below(600);
  const Split split = split_all(items, {.seed = seed});

  std::map<std::uint64_t, std::set<Part>> parts_of_article;
  for (std::size_t i = 0; i < items.size(); ++i) {
    REQUIRE((split.parts[i] == Part::unseen) == split.unseen_outlets.contains(items[i].outlet));
    if (items[i].article != 0 && split.parts[i] != Part::overlap)
      parts_of_article[items[i].article].insert(split.parts[i]);
  }
  for (const auto& entry : parts_of_article) REQUIRE(entry.second.size() == 1);
  CHECK(split.unseen_outlets.size() >= 2);
  const auto size = [&](Part part) { return static_cast<double>(split.rows(part).size()); };
  const double seen = size(Part::train) + size(Part::validation) + size(Part::test);
  CHECK(size(Part::test) / seen == Approx(0.15).margin(0.01));
  CHECK(size(Part::validation) / seen == Approx(0.15).margin(0.01));
}

TEST_CASE("a requested split is kept, less training pictures of tested articles") {
  auto items = newsroom(10, 100, Random(1));
  for (std::size_t i = 0; i < items.size(); ++i) items[i].requested = i < 20 ? Part::test : Part::train;
  items[50].article = items[0].article;
  const Split split = split_all(items);
  CHECK(split.rows(Part::test).size() == 20);
  CHECK(split.rows(Part::test).back() == 19);
  CHECK(split.rows(Part::overlap) == std::vector<std::size_t>{50});
  CHECK(!split.rows(Part::validation).empty());
  CHECK_THAT(split.why_no_unseen, ContainsSubstring("its own split"));
}

TEST_CASE("duplicates and centre pictures take no part, and pinned pictures are tested") {
  auto items = newsroom(2, 60, Random(2));
  items[0].label = "center";
  std::vector<std::uint8_t> kept(items.size(), 1);
  kept[1] = 0;
  const std::vector<std::size_t> pinned{0, 2, 3, 4};
  const Split split = split_pictures(items, choose_classes(items), kept, {}, pinned);
  CHECK(std::vector(split.parts.begin(), split.parts.begin() + 5) ==
        std::vector{Part::scored, Part::duplicate, Part::test, Part::test, Part::test});
  CHECK_THAT(split.why_no_unseen, ContainsSubstring("too few outlets"));
}

TEST_CASE("four equal outlets to a class spare two, so that there is an interval") {
  auto items = newsroom(1, 80, Random(0));
  for (std::size_t i = 0; i < items.size(); ++i) {
    items[i].outlet = std::to_string(i % 8);
    items[i].label = i % 2 == 0 ? "left" : "right";
  }
  CHECK(split_all(items).unseen_outlets.size() == 4);
}

TEST_CASE("retitled and trimmed copies are one article, and shared boilerplate is none") {
  const auto prose = [](std::size_t seed, std::size_t words) {
    Random random(seed);
    std::string text;
    for (std::size_t i = 0; i < words; ++i) text += message("w", random.below(500), " ");
    return text;
  };
  ArticleLinker linker;
  for (std::size_t story = 0; story < 40; ++story) {
    linker.add(prose(story, 300));
    linker.add("(Wire) - " + prose(story + 100, 10) + prose(story, 220));
    linker.add(prose(story + 200, 30) + prose(999, 200));
  }
  for (const char* text : {"Two words", "two,  WORDS!", " "}) linker.add(text);
  const std::vector<std::uint64_t> articles = linker.articles();
  for (std::size_t story = 0; story < 40; ++story) CHECK(articles[3 * story] == articles[3 * story + 1]);
  CHECK(articles[120] == articles[121]);
  CHECK(articles[122] == 0);
  CHECK(std::set(articles.begin(), articles.end()).size() == 82);
}

TEST_CASE("a class too small to split is refused by name") {
  CHECK(split_all(labelled({"left", "left", "left", "right", "right", "right"})).rows(Part::train).size() == 2);
  CHECK_THROWS_WITH(split_all(labelled({"left", "left", "left", "right", "right"})),
                    ContainsSubstring("class 'right'"));
}

}  // namespace
}  // namespace slant::images::testing
