#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "slant/align/pair_scores.hpp"
#include "slant/align/substring_index.hpp"

#include "reference.hpp"
#include "support/catch.hpp"

namespace slant::align {

TEST_CASE("A batch of pairs scores as each pair does alone") {
  Random random(11);
  const std::uint32_t offset = GENERATE(0U, 4'000'000'000U);  // Too large a number to index a table.
  Packed<> sequences;
  std::vector<Pair> pairs;
  for (std::uint32_t i = 0; i < 300; ++i) {
    reference::Symbols symbols = reference::draw(random, random.below(90), 4);
    for (std::uint32_t& symbol : symbols) symbol += offset;
    sequences.push_back(symbols);
    pairs.push_back({i, static_cast<std::uint32_t>(random.below(i + 1))});
  }
  for (const AlignOptions& options : {AlignOptions{}, AlignOptions{.band = 2}, AlignOptions{.gap_open = 2}}) {
    std::vector<std::int64_t> global, substring;
    for (const auto [a, b] : pairs) {
      global.push_back(global_score(sequences[a], sequences[b], options));
      substring.push_back(substring_score(sequences[a], sequences[b], options));
    }
    CHECK(global_scores(Cpu(2), sequences, pairs, options) == global);
    CHECK(substring_scores(Cpu(2), sequences, pairs, options) == substring);
  }
}

TEST_CASE("A score table has a row for the first sequence's symbol") {
  Packed<std::uint8_t> sequences;
  sequences.push_back(std::vector<std::uint8_t>{0});
  sequences.push_back(std::vector<std::uint8_t>{1});
  const std::vector<Pair> pairs{{0, 1}, {1, 0}};
  const std::vector<int> table{1, 2, 3, 4};
  CHECK(global_scores(Cpu(1), sequences, pairs, {}, ScoreTable{table, 2}) == std::vector<std::int64_t>{2, 3});
  CHECK_THROWS_AS(global_scores(Cpu(1), sequences, pairs, {}, ScoreTable{table, 1}), InvalidArgument);
}

TEST_CASE("A batch of searches finds what each does alone") {
  Random random(12);
  const reference::Symbols text = reference::draw(random, 3000, 200);
  const SubstringIndex index(Cpu(1), text, {0, 1000, 1000, 3000});
  Packed<> patterns;
  std::vector<DocumentQuery> queries;
  for (std::uint32_t i = 0; i < 400; ++i) {
    patterns.push_back(reference::excerpt(random, text, 10, 200));
    queries.push_back({i, i % 2, 3, 3});
  }
  const DocumentHits hits = index.search(Cpu(2), patterns, queries);
  SubstringIndex::Scratch scratch;
  std::size_t found = 0;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    REQUIRE(std::ranges::equal(hits[i], index.search(patterns[i], i % 2, 3, 3, scratch)));
    found += hits[i].size();
  }
  CHECK(found > 200);
  CHECK_THROWS_AS(index.search(Cpu(2), patterns, std::vector<DocumentQuery>{{400, 0, 1, 0}}), InvalidArgument);
}

}  // namespace slant::align
