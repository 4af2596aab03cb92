#include <numeric>
#include <vector>

#include "slant/align/batch_search.hpp"
#include "slant/align/substring_index.hpp"

#include "reference.hpp"
#include "support/catch.hpp"

using reference::Symbols;
using slant::align::DocumentHit;
using slant::align::SubstringIndex;

TEST_CASE("Batch search equals the full matrix for every lane width and tail") {
  slant::Random random(4);
  for (const std::size_t count : {0, 1, 7, 131, 400}) {
    const Symbols text = reference::draw(random, count == 7 ? 0 : 600, 30);
    std::vector<Symbols> patterns;
    std::vector<std::size_t> limits;
    for (std::size_t i = 0; i < count; ++i) {
      patterns.push_back(i % 3 == 0 ? reference::draw(random, i % 70, 40)
                                    : reference::excerpt(random, text, i % 70, 40));
      limits.push_back(i % 4 == 0 ? slant::align::unlimited : random.below(patterns.back().size() + 1));
    }
    const auto hits = slant::align::search_batch(slant::Cpu(2), patterns, text, limits);
    REQUIRE(hits.size() == count);
    for (std::size_t i = 0; i < count; ++i) REQUIRE(hits[i] == reference::search(patterns[i], text, limits[i]));
  }
}

TEST_CASE("The index finds what a full scan of each document finds") {
  slant::Random random(5);
  for (const std::size_t alphabet : {12, 5000}) {
    const Symbols text = reference::draw(random, 20000, alphabet);
    std::vector<std::size_t> bounds{0, 0};
    while (bounds.back() < text.size()) bounds.push_back(std::min(text.size(), bounds.back() + random.below(3000)));
    const SubstringIndex index(slant::Cpu(2), text, bounds);
    SubstringIndex::Scratch scratch;
    slant::align::UnitAligner<std::uint32_t> aligner;
    std::size_t found = 0;
    for (int round = 0; round < 1500; ++round) {
      const std::size_t longest = round % 300 == 0 ? 2500 : 200;
      const Symbols pattern =
          reference::excerpt(random, text, 2 + random.below(round % 3 == 0 ? longest : 20), alphabet);
      // The true cost as the cutoff leaves the filter no room for error.
      const std::size_t cost = aligner.search(pattern, text).value_or(slant::align::Hit{}).edits;
      const std::size_t limit = std::min(pattern.size() - 1, round % 2 == 0 ? cost : pattern.size() * 2 / 5);
      const std::size_t first = random.below(4), last = bounds.size() - 1 - random.below(3);
      std::vector<DocumentHit> expected;
      for (std::size_t i = first; i < last; ++i)
        if (const auto hit = aligner.search(pattern, std::span(text).first(bounds[i + 1]).subspan(bounds[i]), limit))
          expected.push_back({i, {hit->edits, bounds[i] + hit->end}});
      REQUIRE(std::ranges::equal(index.search(pattern, first, last, limit, scratch), expected));
      found += static_cast<std::size_t>(!expected.empty());
    }
    CHECK(found > 800);
  }
}

TEST_CASE("Scattered edits beat a decoy with the longest exact run") {
  Symbols quote(100), text(5000);
  std::iota(quote.begin(), quote.end(), 0);
  std::iota(text.begin(), text.end(), 1000);
  std::copy_n(quote.begin(), 70, text.begin() + 500);
  for (std::size_t i = 0; i < quote.size(); ++i)
    if (i % 5 != 2) text[3000 + i] = quote[i];
  const SubstringIndex index(slant::Cpu(1), text, {0, text.size()});
  SubstringIndex::Scratch scratch;
  CHECK(std::ranges::equal(index.search(quote, 0, 1, 40, scratch), std::vector<DocumentHit>{{0, {20, 3100}}}));
  CHECK(slant::align::find_substring(quote, text) == slant::align::Occurrence{20, 3000, 3100});
  CHECK_THROWS_AS(index.search(quote, 0, 2, 40, scratch), slant::InvalidArgument);
}
