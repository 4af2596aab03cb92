#include <string>
#include <utility>
#include <vector>

#include "slant/quotes/projection.hpp"
#include "slant/quotes/speech_paragraphs.hpp"
#include "slant/quotes/terms.hpp"
#include "slant/quotes/topics.hpp"

#include "support/catch.hpp"

using namespace slant;

namespace {

quotes::Speech monologue(std::string text) {
  quotes::Speech speech{"id", {}, std::move(text)};
  speech.turns.push_back({.span = {0, speech.text.size()}, .counted = true});
  return speech;
}

}  // namespace

TEST_CASE("negation is not, cannot and n't") {
  for (const char* text : {"We will NOT yield", "we can’t", "It isn't.", "I cannot", "WON'T"})
    CHECK(text::has_negation(text));
  for (const char* text : {"", "nothing notable", "a knot", "the president's wont", "no, never", "'t"})
    CHECK_FALSE(text::has_negation(text));
}

TEST_CASE("terms are content words and their adjacent pairs, counted once a quote") {
  const std::vector<std::string> quotes{"We’re for Health-care. Health care!", "We don't cut America's health care",
                                        "health, care of 2,000 in America"};
  const quotes::Terms terms = quotes::find_terms(quotes, {.min_quotes = 2, .max_quotes = 2});
  CHECK(terms.names == std::vector<std::string>{"health care", "america"});
  CHECK(terms.quotes == std::vector<std::vector<std::size_t>>{{0, 1}, {1, 2}});
  using Bounds = std::pair<std::size_t, std::size_t>;
  CHECK(quotes::TermOptions{}.bounds(53'504) == Bounds{100, 1000});
  CHECK(quotes::TermOptions{}.bounds(500) == Bounds{10, 100});
  CHECK(quotes::TermOptions{.max_quotes = 4}.bounds(500) == Bounds{4, 4});
  CHECK_THROWS_AS(quotes::find_terms(quotes, {.min_quotes = 3, .max_quotes = 2}), InvalidArgument);
}

TEST_CASE("paragraphs hold only the studied person's words") {
  quotes::Speech speech{"id", {}, "A: One two. (Applause.)\n\nThree\nfour five.\nQ: Why?\nA: Six."};
  const auto at = [&](const char* word) { return speech.text.find(word); };
  speech.turns = {{.span = {3, at("Q:")}, .counted = true},
                  {.span = {at("Why"), at("A: Six")}},
                  {.span = {at("Six"), speech.text.size()}, .counted = true}};
  std::vector speeches{speech, speech};
  speeches[1].merged_into = 0;
  const std::vector<quotes::SpeechSpan> paragraphs = quotes::speech_paragraphs(speeches);
  std::vector<std::string> texts;
  texts.reserve(paragraphs.size());
  for (const quotes::SpeechSpan& paragraph : paragraphs) texts.push_back(quotes::spoken_text(speech, paragraph.bytes));
  CHECK(texts == std::vector<std::string>{"One two.", "Three four five.", "Six."});
  CHECK(quotes::spoken_text(speech, {at("five"), speech.text.size()}) == "five. Six.");
  CHECK(quotes::paragraph_of(paragraphs, {0, {at("One"), at("ree")}}) == 0);
  CHECK(quotes::paragraph_of(paragraphs, {0, {at("ause"), at("five")}}) == 1);
  const quotes::SpeechSpan in_copy{1, {at("Six"), speech.text.size()}};
  CHECK_THROWS_AS(quotes::paragraph_of(paragraphs, in_copy), InvalidArgument);
  CHECK(quotes::paragraph_of(quotes::speech_paragraphs(speeches, {&in_copy, 1}), in_copy) == 5);
}

TEST_CASE("a transcript without line breaks is cut into paragraphs, and nothing is lost") {
  const std::string unit = GENERATE("This is one more sentence. ", "word ", "中");
  std::string text;
  while (text.size() < 10'000) text += unit;
  const std::vector speeches{monologue(text)};
  std::string joined;
  for (const quotes::SpeechSpan& paragraph : quotes::speech_paragraphs(speeches)) {
    CHECK(paragraph.bytes.size() <= quotes::longest_paragraph);
    CHECK(paragraph.bytes.size() > quotes::longest_paragraph / 4);
    CHECK(paragraph.bytes.begin % unit.size() == 0);
    joined.append(paragraph.bytes.of(text)).append(unit.ends_with(' ') ? " " : "");
  }
  CHECK((joined == text));
}

TEST_CASE("a topic is dominant only by a margin, and a corpus of rare words has none") {
  CHECK(quotes::dominant_topic(std::vector{0.3F, 0.5F, 0.2F}, 0.1).value_or(quotes::DominantTopic{}).topic == 1);
  CHECK_FALSE(quotes::dominant_topic(std::vector{0.45F, 0.5F, 0.05F}, 0.1));
  const std::vector speeches{monologue("Taxes rise.")};
  const quotes::Topics topics = quotes::find_topics(Cpu(1), speeches, quotes::speech_paragraphs(speeches), {}, 0);
  CHECK(topics.words.empty());
  CHECK(topics.dominant.size() == 1);
}

TEST_CASE("sets of quotes are projected by the paper's formula, and by the mean on the slant axis") {
  quotes::OutletMap map;
  map.singular_values = {4};
  map.axes = {{.name = "slant", .quotes = {1.0, std::nullopt, 2.0, 6.0}},
              {.name = "dim1", .quotes = {0.1, 0.3, 0.8, -1.0}}};
  const quotes::Projector projector(map, {0, 0, 1, 2});
  const std::vector<quotes::Placement> placed = projector.place(std::vector<std::vector<std::size_t>>{{0, 1, 2}, {}});
  CHECK(projector.mean_slant() == Approx(3));
  CHECK(placed[0].speeches == 2);
  CHECK(placed[0].axes[0].value.value_or(0) == Approx(1.5));
  CHECK(placed[0].axes[1].value.value_or(0) == Approx(0.4 / 4));
  CHECK_FALSE(placed[0].stands_out());
  CHECK_FALSE(placed[1].axes[1].value);
  const std::vector<stats::GroupedEstimate> rho = projector.correlate({3.0, 9.0, 2.0, 1.0});
  CHECK(rho[0].items == 3);
  CHECK(rho[0].value.value_or(0) == Approx(-1));
}

TEST_CASE("sets drawn by chance do not stand out, although most quotes lie together and a few far off") {
  Random random(3);
  quotes::OutletMap map;
  map.axes = {{.name = "slant"}};
  std::vector<std::size_t> speech_of;
  std::vector<std::vector<std::size_t>> sets(201);
  for (std::size_t quote = 0; quote < 8000; ++quote) {
    const std::size_t set = random.below(sets.size());
    map.axes[0].quotes.emplace_back((random.uniform() < 0.05 ? -4 : 0.5) + random.normal() / 10 + (set == 0 ? 2 : 0));
    speech_of.push_back(quote / 8);
    sets[set].push_back(quote);
  }
  const std::vector<quotes::Placement> placed = quotes::Projector(map, speech_of).place(sets);
  CHECK(placed[0].stands_out());
  CHECK(std::ranges::count_if(placed, &quotes::Placement::stands_out) == 1);
}
