#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <vector>

#include "slant/search/hnsw.hpp"

namespace search_fixtures {

using namespace slant;
using namespace slant::search;

template <class Value>
Matrix<float> generated(std::size_t rows, std::size_t dims, const Value& value) {
  Matrix<float> matrix(rows, dims);
  for (std::size_t i = 0; i < rows; ++i)
    for (std::size_t j = 0; j < dims; ++j) matrix(i, j) = static_cast<float>(value(i, j));
  return matrix;
}

inline Matrix<float> gaussian(std::size_t rows, std::size_t dims, std::uint64_t seed) {
  Random random(seed);
  return generated(rows, dims, [&](std::size_t, std::size_t) { return random.normal(); });
}

/// The textbook formulas, in double.
template <class M>
double plain_distance(std::span<const float> a, std::span<const float> b) {
  double ab = 0, aa = 0, bb = 0, squares = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double x = a[i], y = b[i];
    ab += x * y;
    aa += x * x;
    bb += y * y;
    squares += (x - y) * (x - y);
  }
  if constexpr (std::same_as<M, Cosine>) return 1 - ab / std::sqrt(aa * bb);
  return std::same_as<M, L2> ? squares : -ab;
}

/// The share of the k true neighbours found, where anything as near as the k-th counts. A row that is out of order,
/// repeats an id, breaks the filter or misstates a distance makes it 0.
template <class M, class Keep = KeepAll>
double recall(const NeighborTable& table, MatrixView<const float> rows, MatrixView<const float> queries, std::size_t k,
              const Keep& keep = {}) {
  std::size_t hits = 0;
  for (std::size_t query = 0; query < queries.rows(); ++query) {
    const auto distance = [&](Id id) { return plain_distance<M>(queries.row(query), rows.row(id)); };
    std::vector<double> truth;
    for (Id id = 0; id < rows.rows(); ++id)
      if (keep(id)) truth.push_back(distance(id));
    std::ranges::nth_element(truth, truth.begin() + static_cast<std::ptrdiff_t>(k) - 1);
    std::set<Id> seen;
    for (const Neighbor& found : table[query]) {
      const double actual = distance(found.id);
      const bool accurate = std::abs(found.distance - actual) <= 1e-4 * std::abs(actual) + 1e-5;
      if (!accurate || !keep(found.id) || !seen.insert(found.id).second) return 0;
      hits += actual <= truth[k - 1] + 1e-6 * std::abs(truth[k - 1]) + 1e-15 ? 1 : 0;
    }
    if (seen.size() != k || !std::ranges::is_sorted(table[query], {}, &Neighbor::distance)) return 0;
  }
  return static_cast<double>(hits) / static_cast<double>(k * queries.rows());
}

template <class M>
Hnsw<float, M> indexed(MatrixView<const float> rows, std::size_t batch = 0, std::size_t threads = 1) {
  Hnsw<float, M> index(rows.cols(), {.build_beam = 100});
  if (batch == 0) batch = rows.rows();
  for (std::size_t first = 0; first < rows.rows(); first += batch)
    index.add(Cpu(threads), rows.slice(first, std::min(batch, rows.rows() - first)));
  return index;
}

}  // namespace search_fixtures
