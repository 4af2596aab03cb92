#include "slant/align/levenshtein.hpp"

#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "slant/align/needleman_wunsch.hpp"

#include "reference.hpp"
#include "support/catch.hpp"

using namespace std::string_view_literals;
using reference::Symbols;
using slant::align::find_substring;
using slant::align::levenshtein;
using slant::align::Occurrence;

TEST_CASE("Levenshtein equals the full matrix, and the cutoff is exact") {
  slant::Random random(1);
  for (int round = 0; round < 1500; ++round) {
    const std::size_t alphabet = round % 2 == 0 ? 4 : 500;
    const Symbols a = reference::draw(random, random.below(400), alphabet);
    const Symbols b = round % 5 == 0 ? reference::draw(random, random.below(400), alphabet)
                                     : reference::mutate(random, a, random.below(200), alphabet);
    const std::size_t expected = reference::distance(a, b);
    REQUIRE(levenshtein(a, b) == expected);
    REQUIRE(levenshtein(b, a, expected) == expected);
    if (expected > 0) REQUIRE_FALSE(levenshtein(a, b, expected - 1));
  }
}

TEST_CASE("Substring search equals the full matrix, and its span has the stated cost") {
  slant::Random random(2);
  for (int round = 0; round < 1500; ++round) {
    const std::size_t alphabet = round % 2 == 0 ? 3 : 100;
    const Symbols text = reference::draw(random, random.below(500), alphabet);
    const Symbols pattern = reference::excerpt(random, text, random.below(300), alphabet);
    const auto expected = reference::search(pattern, text, pattern.size()).value_or(slant::align::Hit{});
    for (const std::size_t limit : {expected.edits, slant::align::unlimited}) {
      const Occurrence found = find_substring(pattern, text, limit).value_or(Occurrence{.edits = 9999});
      REQUIRE(slant::align::Hit{found.edits, found.end} == expected);
      REQUIRE(reference::distance(pattern, std::span(text).first(found.end).subspan(found.begin)) == found.edits);
    }
    if (expected.edits > 0) REQUIRE_FALSE(find_substring(pattern, text, expected.edits - 1));
  }
}

TEST_CASE("Symbols may be bytes, code points or words, without a limit of 256") {
  CHECK(levenshtein("kitten\xFF"sv, "sitting\xFF"sv) == 3);
  CHECK(levenshtein(U"é"sv, U"ñ"sv) == 1);
  std::vector<std::string> a;
  a.reserve(300);
  for (int i = 0; i < 300; ++i) a.push_back(std::to_string(i));
  std::vector<std::string> b = a;
  b[280] = "24";
  CHECK(levenshtein(a, b) == 1);
}

TEST_CASE("An empty side obeys the cutoff and has a path") {
  const Symbols four{1, 2, 3, 4}, none;
  CHECK_FALSE(levenshtein(four, none, 1));
  CHECK(levenshtein(four, none, 5) == 4);
  CHECK(levenshtein(none, none) == 0);
  CHECK_FALSE(find_substring(four, none, 1));
  CHECK(find_substring(four, none, 5) == Occurrence{4, 0, 0});
  CHECK(slant::align::global_align(four, none).edits ==
        std::vector<slant::align::EditRun>{{slant::align::Edit::insertion, 4}});
}

TEST_CASE("Nothing shared is no match, at every block boundary") {
  for (const std::size_t size : {63, 64, 65, 100, 128}) {
    Symbols quote(size), text(50);
    std::iota(quote.begin(), quote.end(), 0);
    std::iota(text.begin(), text.end(), 1000);
    CHECK_FALSE(find_substring(quote, text, size - 1));
    CHECK(find_substring(quote, text) == Occurrence{size, 0, 0});
  }
}

TEST_CASE("Offsets and scores past 16 bits are right") {
  Symbols text(70000);
  std::iota(text.begin(), text.end(), 0);
  const Symbols quote(text.begin() + 69000, text.begin() + 69020);
  CHECK(find_substring(quote, text) == Occurrence{0, 69000, 69020});
  CHECK(slant::align::substring_align(quote, text).begin == 69000);

  // Only every hundredth word is shared, in place, so the distance is known.
  const Symbols a(text.begin(), text.begin() + 40000);
  Symbols b = a;
  for (std::uint32_t& word : b) word += word % 100 == 50 ? 0 : 100000;
  CHECK(levenshtein(a, b) == 39600);
  CHECK(slant::align::global_score(a, b, {.band = 20}) == -39600);
}

TEST_CASE("A filler in the source does not cut the match short") {
  const std::vector quote{"we"sv, "will"sv, "not"sv, "go"sv, "back"sv, "to"sv, "the"sv, "old"sv, "ways"sv};
  std::vector speech = quote;
  speech.insert(speech.begin() + 3, "uh");
  speech.emplace_back("again");
  CHECK(find_substring(quote, speech) == Occurrence{1, 0, 10});
}
