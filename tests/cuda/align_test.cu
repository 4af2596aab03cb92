#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "slant/cuda/align.cuh"

#include "align/reference.hpp"
#include "support/catch.hpp"

namespace {

using reference::Symbols;
using slant::Random;
using slant::align::AlignOptions;
using slant::align::DocumentQuery;
using slant::align::MatchMismatch;
using slant::align::Packed;
using slant::align::Pair;
using slant::align::ScoreTable;
using slant::cuda::AlignTiling;
using slant::cuda::Gpu;
using slant::cuda::PairAligner;
using Scores = std::vector<std::int64_t>;

#ifdef __CUDACC__
constexpr std::size_t scale = 20;
#else
constexpr std::size_t scale = 3;
#endif

constexpr AlignTiling crowded{.busy_threads = 1};        // The smallest teams.
constexpr AlignTiling roomy{.busy_threads = 1'000'000};  // The largest.

struct Batch {
  Packed<> sequences;
  std::vector<Pair> pairs;

  void add(const Symbols& a, const Symbols& b) {
    const auto first = static_cast<std::uint32_t>(sequences.size());
    pairs.push_back({first, first + 1});
    sequences.push_back(a);
    sequences.push_back(b);
  }
};

/// Related, unrelated and contained pairs.
Batch random_batch(Random& random, std::size_t count, std::size_t longest, std::size_t alphabet) {
  Batch batch;
  for (std::size_t i = 0; i < count; ++i) {
    const Symbols b = reference::draw(random, random.below(longest + 1), alphabet);
    if (i % 3 == 0) batch.add(reference::mutate(random, b, random.below(b.size() / 3 + 1), alphabet), b);
    if (i % 3 == 1) batch.add(reference::draw(random, random.below(longest + 1), alphabet), b);
    if (i % 3 == 2) batch.add(reference::excerpt(random, b, random.below(longest), alphabet), b);
  }
  return batch;
}

/// Compares both kinds of ends with the CPU's plain matrix.
template <class S = MatchMismatch>
void check_batch(PairAligner<>& aligner, const Batch& batch, const AlignOptions& options = {}, const S& scorer = {}) {
  Scores global, substring;
  for (const auto [a, b] : batch.pairs) {
    global.push_back(slant::align::global_score(batch.sequences[a], batch.sequences[b], options, scorer));
    substring.push_back(slant::align::substring_score(batch.sequences[a], batch.sequences[b], options, scorer));
  }
  CAPTURE(options.gap_open, options.gap_extend, options.band.value_or(slant::align::unlimited));
  CHECK(aligner.global_scores(batch.sequences, batch.pairs, options, scorer) == global);
  CHECK(aligner.substring_scores(batch.sequences, batch.pairs, options, scorer) == substring);
}

Symbols counting(std::size_t count, std::uint32_t first) {
  Symbols symbols(count);
  std::iota(symbols.begin(), symbols.end(), first);
  return symbols;
}

TEST_CASE("pair scores equal the CPU's for every option", "[align]") {
  Gpu gpu;
  Random random(1);
  constexpr std::size_t alphabet = 5;
  std::vector<int> table(alphabet * alphabet);
  for (int& score : table) score = static_cast<int>(random.below(13)) - 7;
  for (const AlignTiling& tiling : {crowded, roomy}) {
    PairAligner<> aligner(gpu, tiling);
    for (std::size_t repeat = 0; repeat < scale; ++repeat) {
      const Batch batch = random_batch(random, tiling.busy_threads == 1 ? 30 : 6, 70 + 40 * repeat, alphabet);
      check_batch(aligner, batch);
      check_batch(aligner, batch, {.band = repeat});
      check_batch(aligner, batch, {.gap_open = 4, .gap_extend = 1}, MatchMismatch{2, -3});
      check_batch(aligner, batch, {.gap_open = 3, .gap_extend = 0, .band = 3 + 5 * repeat},
                  ScoreTable{table, alphabet});
    }
  }
}

TEST_CASE("empty sides, uneven pairs and lengths around a lane's width are scored", "[align]") {
  Gpu gpu;
  Random random(2);
  Batch batch;
  for (const auto& [rows, cols] : std::vector<std::pair<std::size_t, std::size_t>>{{0, 0},
                                                                                   {4, 0},
                                                                                   {0, 4},
                                                                                   {0, 90},
                                                                                   {1, 1},
                                                                                   {15, 16},
                                                                                   {16, 17},
                                                                                   {33, 32},
                                                                                   {63, 64},
                                                                                   {65, 128},
                                                                                   {2, 301},
                                                                                   {101, 2}})
    batch.add(reference::draw(random, rows, 3), reference::draw(random, cols, 3));
  PairAligner<> aligner(gpu, crowded);
  check_batch(aligner, batch);
  check_batch(aligner, batch, {.gap_open = 2, .gap_extend = 2, .band = 1}, MatchMismatch{3, -1});
  CHECK(slant::cuda::global_scores(gpu, batch.sequences, std::span(batch.pairs).first(3)) == Scores{0, -4, -4});
  CHECK(slant::cuda::substring_scores(gpu, batch.sequences, std::span(batch.pairs).first(3)) == Scores{0, -4, 0});
  CHECK(aligner.global_scores(Packed<>(), {}).empty());
}

TEST_CASE("symbols of any size stay distinct", "[align]") {
  Gpu gpu;
  Batch batch;
  Symbols other = counting(300, 4'000'000'000);
  other[150] ^= 1U << 24U;
  batch.add(counting(300, 4'000'000'000), other);
  CHECK(slant::cuda::global_scores(gpu, batch.sequences, batch.pairs) == Scores{-1});
  Packed<std::uint8_t> bytes;
  bytes.push_back(std::vector<std::uint8_t>{200, 0, 255});
  bytes.push_back(std::vector<std::uint8_t>{200, 255});
  CHECK(slant::cuda::global_scores(gpu, bytes, batch.pairs, {.gap_open = 2}, MatchMismatch{5, -5}) == Scores{7});
}

TEST_CASE("scores past 32 bits do not overflow", "[align]") {
  Gpu gpu;
  Random random(3);
  PairAligner<> aligner(gpu, crowded);
  const Batch batch = random_batch(random, 12 * scale, 40, 4);
  check_batch(aligner, batch, {.gap_open = 2'000'000'000, .gap_extend = 900'000'000, .band = 4},
              MatchMismatch{2'000'000'000, -2'000'000'000});
  check_batch(aligner, batch, {.gap_open = 150'000, .gap_extend = 150'000},
              MatchMismatch{1, -150'000});  // Just within.
}

TEST_CASE("several warps share a large matrix", "[align]") {
  Gpu gpu;
  Random random(4);
  PairAligner<> aligner(gpu, roomy);
  Batch batch;
  const Symbols text = reference::draw(random, 1100 * scale, 4);
  batch.add(reference::mutate(random, {text.end() - 200 * scale, text.end()}, 20, 4), text);
  check_batch(aligner, batch);
  check_batch(aligner, batch, {.gap_open = 3, .gap_extend = 1}, MatchMismatch{2, -2});
}

TEST_CASE("rounds of any size give the same scores", "[align]") {
  Gpu gpu;
  Random random(5);
  PairAligner<> aligner(gpu, {.round_items = 5, .round_bytes = 300, .busy_threads = 1});
  check_batch(aligner, random_batch(random, 7 * scale, 40, 3), {.gap_open = 1});
}

TEST_CASE("a batch of many megabytes arrives whole", "[align]") {
  Gpu gpu;
  Batch batch;
  for (std::uint32_t i = 0; i < 5; ++i) {
    batch.sequences.push_back(Symbols(600'000));
    batch.add(counting(30, i), counting(30, 2 * i));
  }
  CHECK(PairAligner<>(gpu, {.copy_threads = 2}).global_scores(batch.sequences, batch.pairs) ==
        Scores{0, -2, -4, -6, -8});
}

TEST_CASE("bad pairs, tables and gaps are refused", "[align]") {
  Gpu gpu;
  PairAligner<> aligner(gpu);
  Batch batch;
  batch.add({0, 1}, {2});
  const std::vector<int> table(4);
  CHECK_THROWS_AS(aligner.global_scores(batch.sequences, std::vector<Pair>{{0, 2}}), slant::InvalidArgument);
  CHECK_THROWS_AS(aligner.global_scores(batch.sequences, batch.pairs, {.gap_open = -1}), slant::InvalidArgument);
  CHECK_THROWS_AS(aligner.global_scores(batch.sequences, batch.pairs, {}, ScoreTable{table, 2}),
                  slant::InvalidArgument);
  CHECK_THROWS_AS(aligner.global_scores(batch.sequences, batch.pairs, {}, ScoreTable{table, 3}),
                  slant::InvalidArgument);
}

/// Compares with the textbook matrix of each document, and returns how many hits there were.
std::size_t check_search(const Symbols& text, const std::vector<std::size_t>& bounds, const Packed<>& patterns,
                         const std::vector<DocumentQuery>& queries, const AlignTiling& tiling) {
  Gpu gpu;
  slant::cuda::SubstringIndex index(gpu, slant::align::SubstringIndex(slant::Cpu(1), text, bounds), tiling);
  const slant::align::DocumentHits hits = index.search(patterns, queries);
  REQUIRE(hits.size() == queries.size());
  std::size_t count = 0;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    std::vector<slant::align::DocumentHit> expected;
    for (std::size_t document = queries[i].first; document < queries[i].last; ++document) {
      const auto words = std::span(text).subspan(bounds[document], bounds[document + 1] - bounds[document]);
      if (const auto hit = reference::search(patterns[queries[i].pattern], words, queries[i].max_edits))
        expected.push_back({document, {hit->edits, bounds[document] + hit->end}});
    }
    CAPTURE(i);
    CHECK(std::ranges::equal(hits[i], expected));
    count += expected.size();
  }
  return count;
}

TEST_CASE("searches give the hits of a full scan", "[align]") {
  Random random(6);
  const Symbols text = reference::draw(random, 5000 * scale, 300);
  std::vector<std::size_t> bounds{0, 0, 1, text.size()};
  for (int i = 0; i < 40; ++i) bounds.push_back(random.below(text.size()));
  std::ranges::sort(bounds);
  const auto documents = static_cast<std::uint32_t>(bounds.size() - 1);
  Packed<> patterns;
  patterns.push_back(Symbols{0});  // In nearly every document.
  std::vector<DocumentQuery> queries{{0, 0, documents, 0}, {0, 5, 5, 0}, {0, 0, 1, 0}};
  for (std::uint32_t i = 1; i < 12 * scale; ++i) {
    patterns.push_back(reference::excerpt(random, text, 6 + random.below(i % 4 == 0 ? 60 : 12), 300));
    const auto first = static_cast<std::uint32_t>(random.below(10));
    queries.push_back({i, first, documents - first / 2, static_cast<std::uint32_t>(patterns[i].size() * 2 / 5)});
  }
  CHECK(check_search(text, bounds, patterns, queries, crowded) > 20);
  queries.resize(6 * scale);
  CHECK(check_search(text, bounds, patterns, queries, {.round_items = 40, .round_bytes = 900}) > 20);
}

TEST_CASE("a search finds the cheapest place far into a document, and nothing where nothing is shared", "[align]") {
  Symbols text = counting(70'000, 1000);
  const Symbols quote = counting(12, 1);
  std::copy_n(quote.begin(), 8, &text[500]);  // The longest exact run, but four edits away.
  std::ranges::copy(Symbols{1, 2, 3, 99, 4, 5, 6, 7, 98, 9, 10, 11, 12}, &text[69'000]);
  Packed<> patterns;
  patterns.push_back(quote);
  patterns.push_back(counting(100, 500'000));
  Gpu gpu;
  slant::cuda::SubstringIndex index(gpu, slant::align::SubstringIndex(slant::Cpu(1), text, {0, text.size()}));
  const auto hits = index.search(patterns, std::vector<DocumentQuery>{{0, 0, 1, 4}, {1, 0, 1, 4}});
  CHECK(std::ranges::equal(hits[0], std::vector<slant::align::DocumentHit>{{0, {2, 69'013}}}));
  CHECK(hits[1].empty());
  CHECK(index.search(patterns, {}).size() == 0);
  for (const DocumentQuery& bad : {DocumentQuery{2, 0, 1, 0}, {0, 0, 2, 0}, {0, 1, 0, 0}, {0, 0, 1, 12}})
    CHECK_THROWS_AS(index.search(patterns, std::vector{bad}), slant::InvalidArgument);
}

TEST_CASE("a pattern too long for the filter is aligned in full", "[align]") {
  Random random(7);
  const Symbols text = reference::draw(random, 500 * scale, 50);
  Symbols pattern(text.end() - 400, text.end());
  pattern.resize(1100, 7);
  Packed<> patterns;
  patterns.push_back(pattern);
  CHECK(check_search(text, {0, 10, text.size()}, patterns, {{0, 0, 2, 1000}}, roomy) == 1);
}

#ifdef __CUDACC__
TEST_CASE("long pairs are scored, with and without a band", "[align][large]") {
  Gpu gpu;
  Random random(8);
  PairAligner<> aligner(gpu);
  Batch batch;
  const Symbols text = reference::draw(random, 40'000, 1000);
  batch.add(reference::mutate(random, text, 3000, 1000), text);
  for (const std::size_t band : {0, 40, 2000})
    check_batch(aligner, batch, {.gap_open = 2, .band = band}, MatchMismatch{1, -1});
  batch.add(counting(40'000, 5000), text);
  CHECK(aligner.global_scores(batch.sequences, batch.pairs) ==
        slant::align::global_scores(slant::Cpu(), batch.sequences, batch.pairs));
  CHECK(aligner.global_scores(batch.sequences, batch.pairs, {.gap_extend = 3}, MatchMismatch{1, -5})[1] == -200'000);
}
#endif

}  // namespace
