#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "slant/quotes/model.hpp"
#include "slant/quotes/newsroom.hpp"

#include "support/catch.hpp"

using namespace slant;
using namespace slant::quotes;

namespace {

Values planted_positions(const Newsroom& room, const QuoteGraph& graph) {
  Values positions;
  for (const std::string& name : graph.outlets)
    positions.emplace_back(std::ranges::find(room.outlets, name, &Newsroom::Outlet::name)->position);
  return positions;
}

}  // namespace

TEST_CASE("a weighted co-citation fit equals the SVD of a graph whose speeches are repeated that often") {
  const QuoteGraph graph = plan_newsroom(NewsroomOptions::small()).graph();
  const Units units(graph);
  UnitWeights weights(units.count, 2);
  for (std::size_t unit = 0; unit < units.count; ++unit) {
    weights.add(unit, 0);
    for (std::size_t copy = 0; copy < unit % 3; ++copy) weights.add(unit, 1);
  }
  std::vector<matrix::Cell> cells;
  graph.cites.for_each([&](matrix::Cell cell, std::size_t /*at*/) {
    for (Index copy = 0; copy < graph.speech_of[cell.col] % 3; ++copy) cells.push_back({cell.row, 2 * cell.col + copy});
  });
  const std::array versions{graph.cites, matrix::SparsePattern(graph.cites.rows(), 2 * graph.cites.cols(), cells)};
  const auto fits = CoCitation(graph, units).fit(weights, std::vector<double>(graph.outlets.size(), 1), {.count = 3});
  for (std::size_t version = 0; version < 2; ++version) {
    const auto want = matrix::truncated_svd(Cpu(1), weighted<double>(versions[version]), {.count = 3}).factors;
    const matrix::Eigenpairs& got = fits.at(version).pairs;
    for (std::size_t k = 0; k < 3; ++k) {
      CHECK(got.values[k] + 1 == Approx(want.values[k] * want.values[k]).epsilon(1e-4));
      double overlap = 0;
      for (std::size_t i = 0; i < graph.outlets.size(); ++i) overlap += got.vectors(i, k) * want.left(i, k);
      CHECK(std::abs(overlap) == Approx(1).epsilon(1e-4));
    }
  }
}

TEST_CASE("the map finds a planted slant, and labels set its sign and nothing else") {
  const Newsroom room = plan_newsroom(NewsroomOptions::small());
  const QuoteGraph graph = room.graph();
  const Values truth = planted_positions(room, graph);
  Values mirrored = truth;
  for (auto& value : mirrored) value = -value.value_or(0);
  const OutletMap map = map_outlets(Cpu(1), graph, truth, {}, Random(0));
  const OutletMap mirror = map_outlets(Cpu(3), graph, mirrored, {}, Random(0));
  CHECK(map.test.supported());
  CHECK(map.test.t == mirror.test.t);
  CHECK(map.slant().correlations.labels > 0.85);
  CHECK(std::ranges::any_of(map.axes,
                            [](const Axis& axis) { return std::abs(axis.correlations.date.value_or(0)) > 0.5; }));
  Axis flipped = mirror.slant();
  flipped.flip();
  CHECK((flipped.outlets == map.slant().outlets));
  CHECK((flipped.intervals == map.slant().intervals));
  CHECK((flipped.quotes == map.slant().quotes));
  for (const Axis& axis : map.axes) {
    std::size_t inside = 0;
    for (std::size_t i = 0; i < truth.size(); ++i)
      inside += axis.intervals[i].value_or(stats::Interval{}).contains(axis.outlets[i].value_or(NAN)) ? 1 : 0;
    CHECK(inside + 2 >= truth.size());
  }

  const OutletMap unlabelled = map_outlets(Cpu(1), graph, Values(truth.size()), {.min_quotes = 80}, Random(0));
  REQUIRE(std::ranges::count(unlabelled.placed, false) > 0);
  for (const Axis& axis : unlabelled.axes) {
    CHECK_FALSE(axis.signed_by_labels);
    CHECK(furthest(only(axis.outlets, [&](std::size_t i) { return unlabelled.placed[i]; })) > 0);
    for (std::size_t i = 0; i < truth.size(); ++i) CHECK(axis.intervals[i].has_value() == unlabelled.placed[i]);
  }
}

TEST_CASE("the slant intervals cover the planted positions, those of the largest outlets too") {
  NewsroomOptions options = NewsroomOptions::small();
  stats::BinaryCounts all, largest;
  for (options.seed = 500; options.seed < 520; ++options.seed) {
    const Newsroom room = plan_newsroom(options);
    const QuoteGraph graph = room.graph();
    const Axis axis = slant_axis(Cpu(1), graph, std::vector(graph.outlets.size(), true), {}, {}, Random(1)).axis;
    const Values truth = planted_positions(room, graph);
    const std::vector<std::size_t> citers = graph.cites.column_sizes();
    double total = 0, sum = 0, squares = 0;
    graph.cites.for_each([&](matrix::Cell cell, std::size_t /*at*/) {
      const double weight = 1 / static_cast<double>(citers[cell.col]), position = truth[cell.row].value_or(NAN);
      total += weight;
      sum += weight * position;
      squares += weight * position * position;
    });
    const double mean = sum / total;
    const double unit =
        std::copysign(std::sqrt(squares / total - mean * mean), paired_correlation(axis.outlets, truth).value_or(1));
    for (std::size_t i = 0; i < truth.size(); ++i) {
      const bool covers =
          axis.intervals[i].value_or(stats::Interval{}).contains((truth[i].value_or(NAN) - mean) / unit);
      all.add(true, covers);
      if (graph.cites.row(i).size() * truth.size() > 2 * graph.cites.size()) largest.add(true, covers);
    }
  }
  CHECK(all.recall() > 0.91);
  CHECK(largest.recall() > 0.85);
}

TEST_CASE("years, sizes and neighbouring quotes are not taken for slant") {
  NewsroomOptions options = NewsroomOptions::small();
  options.slant = 0;
  int alarms = 0;
  for (options.seed = 0; options.seed < 20; ++options.seed) {
    const QuoteGraph graph = plan_newsroom(options).graph();
    const SlantTest test =
        slant_axis(Cpu(1), graph, std::vector(graph.outlets.size(), true), {}, {.replicates = 0}, Random(1)).test;
    REQUIRE(test.t.has_value());
    alarms += test.supported() ? 1 : 0;
  }
  CHECK(alarms <= 2);
}

TEST_CASE("leanings become sides, and extremes do not overlap") {
  CHECK(side("lean left") == -1);
  CHECK(side("center-right") == 1);
  CHECK(side("declared conservative") == 1);
  CHECK(side("center") == 0);
  CHECK(side("-0.5") == -0.5);
  for (const char* unknown : {"", "mixed", "nan", "left/right", "human rights", "illiberal"})
    CHECK_FALSE(side(unknown).has_value());

  const Extremes ends = extremes({3, std::nullopt, 7, 1, 5, 2, 6, 4, 0}, 5);
  CHECK(ends.top == std::vector<Index>{2, 6});
  CHECK(ends.middle == std::vector<Index>{7, 0});
  CHECK(ends.bottom == std::vector<Index>{3, 8});
}
