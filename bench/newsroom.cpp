// Fits the slant axis to the edges of generated newsrooms, and prints for each seed how well it finds the truth.

#include "slant/quotes/newsroom.hpp"

#include <cmath>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "slant/io/csv_writer.hpp"
#include "slant/quotes/model.hpp"

using namespace slant;

namespace {

/// The planted positions of the placed outlets on the slant axis's scale: mean 0 and deviation 1, each outlet
/// weighted by its squared row norm.
quotes::Values true_positions(const quotes::Newsroom& room, const quotes::QuoteGraph& graph,
                              const std::vector<bool>& placed) {
  std::map<std::string, double> planted;
  for (const auto& outlet : room.outlets) planted[outlet.name] = outlet.position;
  const std::vector<std::size_t> citers = graph.cites.column_sizes();
  double total = 0, sum = 0, squares = 0;
  graph.cites.for_each([&](matrix::Cell cell, std::size_t /*at*/) {
    const double weight = placed[cell.row] ? 1 / static_cast<double>(citers[cell.col]) : 0;
    const double position = planted[graph.outlets[cell.row]];
    total += weight;
    sum += weight * position;
    squares += weight * position * position;
  });
  const double mean = sum / total, deviation = std::sqrt(squares / total - mean * mean);
  quotes::Values result;
  for (const std::string& name : graph.outlets) result.emplace_back((planted[name] - mean) / deviation);
  return quotes::only(result, [&](std::size_t i) { return placed[i]; });
}

void study(const quotes::NewsroomOptions& options, std::size_t replicates, io::CsvWriter& csv) {
  const quotes::Newsroom room = quotes::plan_newsroom(options);
  const quotes::QuoteGraph graph = room.graph();
  const quotes::OutletMap map = quotes::map_outlets(Cpu(), graph, quotes::Values(graph.outlets.size()),
                                                    {.intervals = {.replicates = replicates}}, Random(options.seed));
  const quotes::Values truth = true_positions(room, graph, map.placed);
  const auto r = [&](const quotes::Axis& axis) { return quotes::paired_correlation(axis.outlets, truth).value_or(0); };
  double best_dimension = 0, intervals = 0, covered = 0;
  for (std::size_t k = 1; k < map.axes.size(); ++k) best_dimension = std::max(best_dimension, std::abs(r(map.axes[k])));
  const double sign = r(map.slant()) < 0 ? -1 : 1;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const auto interval = map.slant().intervals[i];
    if (!interval) continue;
    ++intervals;
    covered += interval->contains(sign * truth[i].value_or(NAN)) ? 1 : 0;
  }
  csv.row(options.seed, graph.clusters.size(), graph.cites.size(), std::ranges::count(map.placed, true), map.test.t,
          map.test.supported(), std::abs(r(map.slant())), best_dimension, covered / intervals);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  require((arguments.size() == 4 || arguments.size() == 5) && (arguments[0] == "small" || arguments[0] == "paper"),
          "usage: bench_newsroom small|paper SLANT SEEDS REPLICATES [FIRST_SEED]");
  auto options = arguments[0] == "small" ? quotes::NewsroomOptions::small() : quotes::NewsroomOptions{};
  options.slant = std::stod(arguments[1]);
  io::CsvWriter csv(std::cout,
                    {"seed", "clusters", "edges", "placed", "t", "supported", "r_slant", "r_best_dim", "coverage"});
  const std::size_t first = arguments.size() == 5 ? std::stoul(arguments[4]) : 0;
  for (options.seed = first; options.seed < first + std::stoul(arguments[2]); ++options.seed)
    study(options, std::stoul(arguments[3]), csv);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
