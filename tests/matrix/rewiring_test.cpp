#include "slant/matrix/rewiring.hpp"

#include <bit>
#include <cmath>
#include <map>
#include <vector>

#include "support/catch.hpp"

using namespace slant;
using namespace slant::matrix;

TEST_CASE("rewiring visits every graph with the same degrees equally often") {
  constexpr Index rows = 5, cols = 4;
  const std::vector<Cell> cells{{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {2, 0}, {2, 3}, {3, 2}, {4, 1}};
  const SparsePattern start(rows, cols, cells);
  const auto as_bits = [](const SparsePattern& graph) {
    unsigned bits = 0;
    graph.for_each([&](Cell cell, std::size_t /*at*/) { bits |= 1U << (cell.row * cols + cell.col); });
    return bits;
  };
  const unsigned start_bits = as_bits(start);
  std::map<unsigned, double> visits;
  for (unsigned bits = 0; bits < 1U << (rows * cols); ++bits) {
    const auto agrees = [&](unsigned mask) { return std::popcount(bits & mask) == std::popcount(start_bits & mask); };
    bool same = true;
    for (Index i = 0; same && i < rows; ++i) same = agrees(0xFU << (i * cols));
    for (Index j = 0; same && j < cols; ++j) same = agrees(0x11111U << j);
    if (same) visits[bits] = 0;
  }
  REQUIRE(visits.size() == 65);

  constexpr std::size_t each = 200;
  for (std::size_t draw = 0; draw < each * visits.size(); ++draw) {
    Rewiring walk(start, Random(draw));
    walk.mix(20);
    ++visits.at(as_bits(walk.graph()));
  }
  double chi_squared = 0;
  for (const auto& [graph, count] : visits) chi_squared += std::pow(count - each, 2) / each;
  const auto freedom = static_cast<double>(visits.size() - 1);
  CHECK(std::abs(chi_squared - freedom) < 4 * std::sqrt(2 * freedom));
}

TEST_CASE("a graph that its degrees fix stays as it is") {
  const std::vector<Cell> nested{{0, 0}, {0, 1}, {1, 0}};
  for (const SparsePattern& graph : {SparsePattern(), SparsePattern(3, 0, {}), SparsePattern(3, 2, nested)}) {
    Rewiring walk(graph, Random(1));
    walk.mix(10);
    CHECK((walk.graph() == graph));
  }
}
