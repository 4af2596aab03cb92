#include "slant/quotes/graph.hpp"

#include <cmath>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "slant/quotes/newsroom.hpp"
#include "slant/quotes/prediction.hpp"
#include "slant/quotes/surprise.hpp"

#include "support/catch.hpp"

using namespace slant;
using namespace slant::quotes;
using Names = std::vector<std::string>;

TEST_CASE("the graph ignores the order, repetition and letter case of its edges") {
  std::vector<std::tuple<std::string, std::string, std::string, int>> edges{
      {"Écho", "10", "s2", 40}, {"écho", "10", "s2", 30}, {"Post", "9", "s1", 5}, {"Écho", "9", "", 10}};
  for (Random random(1); const int trial : {0, 1, 2, 3}) {
    CAPTURE(trial);
    random.shuffle(edges);
    GraphBuilder builder;
    for (const auto& [outlet, cluster, speech, day] : edges) builder.add(outlet, cluster, speech, day);
    const QuoteGraph graph = std::move(builder).build();
    CHECK(graph.outlets == Names{"Post", "Écho"});
    CHECK(graph.clusters == Names{"9", "10"});
    CHECK(graph.speeches == Names{"s1", "s2"});
    CHECK(graph.speech_of == std::vector<Index>{0, 1});
    CHECK(graph.mean_day[1] == 20);
    CHECK(graph.first_day[0] == 5);
    CHECK(shared_quotes(graph.cites) == std::vector<std::size_t>{1, 1});
    const auto matrix = weighted<double>(graph.cites);
    REQUIRE(matrix.values().size() == 3);
    CHECK(matrix.values()[0] == Approx(1));
    CHECK(matrix.values()[1] == Approx(std::sqrt(1.0 / 3)));
    CHECK(matrix.values()[2] == Approx(std::sqrt(2.0 / 3)));
  }
}

TEST_CASE("a tenth of the cells is held out, in equal halves, and nothing of the test cells reaches the fit") {
  const matrix::SparsePattern cites = plan_newsroom(NewsroomOptions::small()).graph().cites;
  const HoldOut split = hold_out(cites, {}, Random(1));
  CHECK(split.hidden.size() == cites.rows() * cites.cols() / 10);
  CHECK(split.tuning.cells.size() == split.hidden.size() / 2);
  CHECK(split.training.size() + std::ranges::count(split.tuning.cited, 1) + std::ranges::count(split.test.cited, 1) ==
        cites.size());
  CHECK(hold_out(cites, {.max_cells = 100}, Random(1)).hidden.size() == 100);

  std::set<matrix::Cell> cells;
  cites.for_each([&](matrix::Cell cell, std::size_t /*at*/) { cells.insert(cell); });
  for (const matrix::Cell cell : split.test.cells)
    if (cells.erase(cell) == 0) cells.insert(cell);
  const HoldOut flipped =
      hold_out({cites.rows(), cites.cols(), std::vector(cells.begin(), cells.end())}, {}, Random(1));
  const Prediction one = evaluate_prediction(Cpu(1), split, {}, Random(2)).value_or(Prediction{});
  const Prediction other = evaluate_prediction(Cpu(1), flipped, {}, Random(2)).value_or(Prediction{});
  CHECK(one.chosen.lambda == other.chosen.lambda);
  for (std::size_t m = 0; m < 3; ++m) {
    const MethodScores &scores = *one.methods()[m].second, &mirror = *other.methods()[m].second;
    CHECK(scores.counts.true_positives > 0);
    CHECK(scores.counts.true_positives == mirror.counts.false_positives);
    CHECK(scores.cutoff == mirror.cutoff);
    CHECK(scores.mcc.value == scores.counts.mcc());
    CHECK(scores.mcc.interval.contains(scores.mcc.value));
    const double recall = scores.recall.value, edges = static_cast<double>(scores.counts.positives());
    CHECK(scores.recall.interval.high - scores.recall.interval.low ==
          Approx(2 * 2.576 * std::sqrt(recall * (1 - recall) / edges)).epsilon(0.15));
  }
}

TEST_CASE("completion beats the baselines on two camps of outlets, and not on chance") {
  for (const bool camps : {true, false}) {
    Random random(3);
    std::vector<matrix::Cell> cells;
    for (Index i = 0; i < 40; ++i)
      for (Index j = 0; j < 400; ++j)
        if (random.uniform() < (camps && i % 2 == j % 2 ? 0.7 : 0.1)) cells.push_back({i, j});
    const auto result = evaluate_prediction(Cpu(1), hold_out({40, 400, cells}, {}, random), {}, random);
    REQUIRE(result.has_value());
    CHECK(result.value_or(Prediction{}).beats_baselines() == camps);
  }
}

namespace {

using Rows = std::array<unsigned, 5>;  // Each outlet's quotes, as bits.

/// The paper's formula as it is written.
double proportion_score(const Rows& rows, const Names& categories, const CategoryPair& pair) {
  double sum = 0, edges = 0;
  for (std::size_t at = 0; at < 20; ++at) {
    const std::size_t u = at / 4;
    const unsigned quote = 1U << (at % 4);
    if (categories[u] != pair.given || (rows[u] & quote) == 0) continue;
    double citers = 0, others = 0;
    for (std::size_t a = 0; a < rows.size(); ++a) {
      if ((rows[a] & quote) == 0) continue;
      ++citers;
      others += categories[a] == pair.citing && a != u ? 1 : 0;
    }
    sum += others / citers;
    ++edges;
  }
  return sum / edges;
}

std::vector<Rows> with_same_degrees(const Rows& rows) {
  const auto degrees = [](const Rows& graph) {
    std::array<unsigned, 9> counts{};
    for (std::size_t at = 0; at < 20; ++at)
      for (const std::size_t node : {at / 4, 5 + at % 4}) counts[node] += (graph[at / 4] >> (at % 4)) & 1U;
    return counts;
  };
  const auto wanted = degrees(rows);
  std::vector<Rows> graphs;
  for (unsigned bits = 0; bits < 1U << 20U; ++bits) {
    const Rows graph{bits & 15U, (bits >> 4U) & 15U, (bits >> 8U) & 15U, (bits >> 12U) & 15U, bits >> 16U};
    if (degrees(graph) == wanted) graphs.push_back(graph);
  }
  return graphs;
}

}  // namespace

TEST_CASE("surprise agrees with an enumeration of all graphs with the same degrees") {
  const Rows rows{0b0111, 0b0011, 0b1001, 0b0100, 0b0010};
  const Names categories{"x", "x", "y", "y", "y", ""};
  GraphBuilder builder;
  for (std::size_t at = 0; at < 20; ++at)
    if (((rows[at / 4] >> (at % 4)) & 1U) != 0) builder.add(message(at / 4), message(at % 4), message(at % 4));
  builder.add("5", "0");  // An outlet without a category must change nothing.
  const auto pairs = category_surprise(Cpu(2), std::move(builder).build(), categories, {.samples = 20'000}, Random(4));
  const std::vector<Rows> graphs = with_same_degrees(rows);
  REQUIRE(pairs.size() == 4);
  for (const CategoryPair& pair : pairs) {
    double mean = 0, square = 0;
    for (const Rows& graph : graphs) {
      const double score = proportion_score(graph, categories, pair);
      mean += score / static_cast<double>(graphs.size());
      square += score * score / static_cast<double>(graphs.size());
    }
    CHECK(pair.proportion == Approx(proportion_score(rows, categories, pair)));
    CHECK(pair.surprise.expected == Approx(mean).epsilon(0.02));
    CHECK(pair.surprise.value.value_or(NAN) ==
          Approx((pair.proportion - mean) / std::sqrt(square - mean * mean)).margin(0.04));
    // Each quote is a speech of its own here, so no edge can move.
    const Surprise within = pair.within_speeches.value_or(Surprise{});
    CHECK(within.expected == Approx(pair.proportion));
    CHECK_FALSE(within.value.has_value());
  }
}
