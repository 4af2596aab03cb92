#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <set>
#include <stdexcept>
#include <vector>

#include "slant/cuda/search.cuh"

#include "search/fixtures.hpp"
#include "support/catch.hpp"

namespace {

using namespace search_fixtures;
using cuda::ExactIndex;
using cuda::Gpu;
using Rows = MatrixView<const float>;

/// The emulator's threads are slow, and slowest under the thread sanitizer.
constexpr std::size_t sized([[maybe_unused]] std::size_t on_gpu, [[maybe_unused]] std::size_t emulated) {
#ifdef __CUDACC__
  return on_gpu;
#else
  return emulated;
#endif
}

Rows first_rows(Rows rows, std::size_t count) { return rows.slice(0, std::min(count, rows.rows())); }

/// How many of the CPU's answers differ by more than rounding, which may only swap rows that are all but tied.
template <class M, class Keep = KeepAll>
std::size_t differences(const NeighborTable& table, Rows rows, Rows queries, std::size_t k, const Keep& keep = {}) {
  const NeighborTable expected = search::exact_search<float>(Cpu(), rows, queries, k, M{}, keep);
  std::size_t wrong = table.size() == expected.size() ? 0 : 1;
  for (std::size_t query = 0; query < std::min(table.size(), expected.size()); ++query) {
    const auto found = table[query], truth = expected[query];
    std::set<Id> ids;
    for (std::size_t i = 0; i < std::min(found.size(), truth.size()); ++i) {
      // A product may be the small difference of large terms.
      const float scale = std::same_as<M, InnerProduct> ? truth.front().distance : truth[i].distance;
      const auto close = [&](float distance) {
        return std::abs(distance - truth[i].distance) <= 2e-5F * std::abs(scale);
      };
      const bool in_order =
          i == 0 || std::pair(found[i - 1].distance, found[i - 1].id) < std::pair(found[i].distance, found[i].id);
      const auto distance_to = [&](Id id) {
        return search::exact_search<float>(Cpu(1), rows.slice(id, 1), queries.slice(query, 1), 1, M{})[0][0].distance;
      };
      const Id id = found[i].id;
      const bool fits =
          id == truth[i].id || (id < rows.rows() && keep(id) && truth[i].distance != 0 && close(distance_to(id)));
      if (in_order && fits && close(found[i].distance)) ids.insert(id);
    }
    wrong += found.size() == truth.size() && ids.size() == truth.size() ? 0 : 1;
  }
  return wrong;
}

/// Checks both product kernels, where the GPU has two.
template <class M>
void check_exact(Rows rows, Rows queries, std::size_t k) {
  const Gpu gpu;
  const NeighborTable table = cuda::exact_search(gpu, rows, queries, k, M{});
  CHECK(differences<M>(table, rows, queries, k) == 0);
  if (cuda::knn::sm90::available()) CHECK(ExactIndex<M>(gpu, rows, {.portable = true}).search(queries, k) == table);
}

/// The first `copies` rows are one row, with noise of this size.
Matrix<float> with_copies(std::size_t rows, std::size_t dims, std::size_t copies, double noise) {
  const Matrix<float> distinct = gaussian(rows, dims, 3);
  return generated(rows, dims, [&](std::size_t i, std::size_t j) {
    return i < copies ? distinct(0, j) + noise * distinct(i, j) : distinct(i, j);
  });
}

/// The GPU walks the CPU's graph by the CPU's rules, so rounding alone may tell their answers apart.
template <class M>
void check_hnsw(const Hnsw<float, M>& index, Rows queries, std::size_t k, std::size_t beam) {
  const Gpu gpu;
  cuda::Hnsw<M> copy(gpu, index);
  const NeighborTable table = copy.search(queries, k, {beam}), expected = index.search(Cpu(), queries, k, {beam});
  REQUIRE(table.size() == queries.rows());
  std::size_t as_near = 0, all = 0;
  for (std::size_t query = 0; query < table.size(); ++query) {
    REQUIRE(table[query].size() == expected[query].size());
    std::set<Id> ids;
    for (const auto [id, distance] : table[query]) {
      ids.insert(id);
      const auto same = std::ranges::find(expected[query], id, &Neighbor::id);
      const float last = expected[query].back().distance;
      const bool known = same != expected[query].end();
      if (known) REQUIRE(std::abs(distance - same->distance) <= 1e-4F * std::abs(last));
      as_near += known || distance < last + 1e-6F * std::abs(last) ? 1 : 0;
    }
    REQUIRE(ids.size() == expected[query].size());
    REQUIRE(std::ranges::is_sorted(table[query], {}, &Neighbor::distance));
    all += ids.size();
  }
  CHECK(static_cast<double>(as_near) >= 0.995 * static_cast<double>(all));
  if (sized(1, 0) == 1) CHECK(copy.search(queries, k, {beam}) == table);
}

}  // namespace

TEST_CASE("exact search gives the CPU's neighbours under each metric", "[search]") {
  const Matrix<float> rows = gaussian(sized(9001, 531), sized(333, 67), 1),
                      queries = gaussian(sized(301, 5), rows.cols(), 2);
  check_exact<Cosine>(rows, queries, sized(200, 40));
  check_exact<L2>(rows, queries, 1);
  check_exact<InnerProduct>(rows, queries, 7);
  CHECK(recall<Cosine>(cuda::exact_search(Gpu(), rows, first_rows(queries, 3), 9), rows, first_rows(queries, 3), 9) ==
        1);
}

TEST_CASE("exact search of all rows against all", "[search]") {
  const Gpu gpu;
  // One tile, then an even and an odd number of them.
  for (const std::size_t count : {sized(256, 9), sized(2900, 259), sized(3100, 515)}) {
    const Matrix<float> rows = gaussian(count, sized(130, 3), count);
    const std::size_t k = sized(50, 2);
    std::vector<std::size_t> done;
    const NeighborTable table = ExactIndex<L2>(gpu, rows).search_own_rows(k, [&](const Progress& progress) {
      REQUIRE(progress.total == count);
      done.push_back(progress.done);
    });
    CHECK(differences<L2>(table, rows, rows, k) == 0);
    CHECK(std::ranges::is_sorted(done));
    CHECK(done.back() == count);
    if (count == sized(0, 515)) continue;
    CHECK(ExactIndex<L2>(gpu, rows, {.portable = true, .scratch_bytes = 1}).search_own_rows(k) == table);
  }
}

TEST_CASE("exact search tells apart more near copies than a shortlist holds", "[search]") {
  const std::size_t copies = sized(3000, 600), k = sized(200, 5);
  for (const double noise : {0.0, 1e-6}) {
    const Matrix<float> rows = with_copies(copies + sized(4000, 700), sized(96, 8), copies, noise);
    check_exact<L2>(rows, rows.view().slice(copies - sized(150, 2), sized(300, 4)), k);
    if (sized(1, 0) == 1) CHECK(differences<L2>(ExactIndex<L2>(Gpu(), rows).search_own_rows(k), rows, rows, k) == 0);
  }
}

TEST_CASE("exact search copes with magnitudes outside fp16, an offset and sorted rows", "[search]") {
  const Matrix<float> normal = gaussian(sized(5000, 300), sized(70, 6), 4);
  const auto shaped = [&](const auto& value) { return generated(normal.rows(), normal.cols(), value); };
  const Matrix<float> mixed = shaped([&](std::size_t i, std::size_t j) {
    return i == 2 ? 0 : normal(i, j) * std::pow(10.0, static_cast<double>(i % 29) - 14);
  });
  const Matrix<float> offset = shaped([&](std::size_t i, std::size_t j) { return 1e6 + normal(i, j); });
  const Matrix<float> line = shaped(
      [&](std::size_t i, std::size_t j) { return static_cast<double>(normal.rows() - i) + 1e-2 * normal(i, j); });
  const std::size_t queries = sized(100, 3);
  for (const Rows rows : {mixed.view(), offset.view(), line.view()})
    check_exact<L2>(rows, rows.slice(rows.rows() - queries, queries), 6);
  check_exact<InnerProduct>(mixed, first_rows(mixed, queries), 6);
}

TEST_CASE("exact search with few rows, a filter and a stride", "[search]") {
  const Gpu gpu;
  const Matrix<float> wide = gaussian(40, 7, 5);
  const Rows rows(wide.values().data(), 40, 5, 7), none = first_rows(rows, 0), three = first_rows(rows, 3);
  check_exact<Cosine>(three, first_rows(rows, 4), 200);
  CHECK(cuda::exact_search(gpu, none, three, 5) == NeighborTable(3, 0));
  CHECK(cuda::exact_search(gpu, rows, three, 0) == NeighborTable(3, 0));
  CHECK(cuda::exact_search(gpu, rows, none, 5).size() == 0);
  CHECK(ExactIndex<Cosine>(gpu, none).search_own_rows(5).size() == 0);
  const auto keep = [](Id id) { return id % 9 == 4; };
  CHECK(differences<L2>(cuda::exact_search(gpu, rows, three, 6, L2{}, keep), rows, three, 6, keep) == 0);
}

TEST_CASE("searches refuse what they cannot use", "[search]") {
  const Gpu gpu;
  const Matrix<float> good = gaussian(20, 4, 6);
  Matrix<float> bad = good;
  bad(7, 1) = std::numeric_limits<float>::quiet_NaN();
  std::ranges::fill(bad.row(8), 0);
  CHECK_THROWS_WITH(cuda::exact_search(gpu, bad, good, 3), "row 7 holds a NaN or an infinity");
  CHECK_THROWS_WITH(cuda::exact_search(gpu, good, bad.view().slice(8, 2), 3),
                    "query 0 is zero or too short to have a cosine");
  CHECK_THROWS_AS(cuda::exact_search(gpu, good, gaussian(1, 5, 1), 3), InvalidArgument);
  cuda::Hnsw<Cosine> index(gpu, indexed<Cosine>(good));
  CHECK_THROWS_WITH(index.search(bad, 3), "query 7 holds a NaN or an infinity");
  CHECK_THROWS_AS(index.search(gaussian(1, 5, 1), 3), InvalidArgument);
  CHECK(index.search(first_rows(good, 1), 1)[0][0] == Neighbor{0, 0});
#ifndef __CUDACC__
  const emulator::MemoryLimit limit(10'000);
  CHECK_THROWS_AS(cuda::exact_search(gpu, good, good, 3), DeviceMemoryError);
#endif
}

TEST_CASE("HNSW search finds what the CPU finds", "[search]") {
  const std::size_t count = sized(3000, 300), queries = sized(200, 8);
  const Matrix<float> text = gaussian(count + queries, 37, 7), short_rows = gaussian(count + queries, 5, 8);
  const Matrix<float> long_rows = gaussian(count / 3 + queries, 515, 9);
  const auto check = [&]<class M>(M /*metric*/, Rows all, std::size_t k, std::size_t beam) {
    check_hnsw(indexed<M>(all.slice(queries, all.rows() - queries)), first_rows(all, queries), k, beam);
  };
  check(Cosine{}, text, 10, 40);
  check(InnerProduct{}, text, 5, 12);
  check(L2{}, short_rows, 1, 8);
  check(Cosine{}, long_rows, sized(200, 9), 1);
}

TEST_CASE("HNSW search among copies, on wide graphs and on tiny ones", "[search]") {
  const std::size_t copies = sized(1000, 150), queries = sized(200, 8);
  for (const double noise : {0.0, 1e-6}) {
    const Matrix<float> rows = with_copies(2 * copies, 24, copies, noise);
    Hnsw<float, L2> index(rows.cols(), {.build_beam = 80});
    std::vector<Id> ids(rows.rows());
    std::iota(ids.rbegin(), ids.rend(), Id{1} << 40U);
    index.add(Cpu(1), rows, ids);
    check_hnsw(index, rows.view().slice(copies - queries / 2, queries), sized(200, 12), 1);
  }
  // Lists of more links than a warp has lanes are walked in another order than the CPU's, so the beam is generous.
  const Matrix<float> many = gaussian(sized(3000, 400), 20, 14);
  Hnsw<float, L2> wide(many.cols(), {.degree = 35, .build_beam = 80});
  wide.add(Cpu(1), many);
  check_hnsw(wide, gaussian(queries, many.cols(), 15), 5, 100);

  const Matrix<float> rows = gaussian(70, 20, 10);
  check_hnsw(indexed<Cosine>(first_rows(rows, 3)), first_rows(rows, 4), 200, 64);
  check_hnsw(Hnsw<float, Cosine>(20), first_rows(rows, 20), 5, 64);
  Hnsw<float, Cosine> interrupted(20);
  CHECK_THROWS(interrupted.add(Cpu(1), rows, {}, [](const Progress&) { throw std::runtime_error("stop"); }));
  check_hnsw(interrupted, first_rows(rows, 2), 5, 8);
}

#ifdef __CUDACC__
TEST_CASE("exact search at its limits", "[search][large]") {
  const Matrix<float> rows = gaussian(70'001, 9, 11), long_rows = gaussian(600, 65'536, 12);
  check_exact<L2>(rows, first_rows(rows, 20), ExactIndex<L2>::max_k);
  CHECK_THROWS_AS(cuda::exact_search(Gpu(), rows, first_rows(rows, 1), ExactIndex<L2>::max_k + 1), InvalidArgument);
  check_exact<L2>(first_rows(rows, 700), rows, 3);
  const Matrix<float> crowd = with_copies(150'000, 16, 140'000, 1e-5);
  check_exact<L2>(crowd, crowd.view().slice(139'990, 20), 200);
  const Rows few = first_rows(long_rows, 4);
  CHECK(recall<Cosine>(cuda::exact_search(Gpu(), long_rows, few, 10), long_rows, few, 10) == 1);
}

TEST_CASE("fp16 products stay within their bracket when the rounding all goes one way", "[search][large]") {
  // Under products nothing is centred, and all terms are positive, so tensor cores' truncation adds up.
  const Matrix<float> noise = gaussian(900, 4096, 13);
  const Matrix<float> rows = generated(900, 4096, [&](std::size_t i, std::size_t j) { return 1 + 0.05 * noise(i, j); });
  check_exact<InnerProduct>(rows, first_rows(rows, 64), 50);
}
#endif
