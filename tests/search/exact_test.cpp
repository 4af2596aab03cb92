#include <array>
#include <limits>

#include "search/fixtures.hpp"
#include "support/catch.hpp"

using namespace search_fixtures;

TEST_CASE("exact search equals brute force for every tail length and tile edge") {
  const std::size_t dims = GENERATE(2, 3, 7, 8, 9, 15, 16, 17, 31, 33, 65, 200);
  CAPTURE(dims);
  const auto rows = gaussian(301 + dims, dims, dims), queries = gaussian(1 + dims * 7 % 150, dims, 0);
  const auto check = [&]<class M>(M metric) {
    CHECK(recall<M>(exact_search(Cpu(2), rows, queries, 7, metric), rows, queries, 7) == 1);
    CHECK(metric(rows.row(0), rows.row(1)) == Approx(plain_distance<M>(rows.row(0), rows.row(1))).margin(1e-5));
  };
  check(L2{});
  check(Cosine{});
  check(InnerProduct{});
}

TEST_CASE("exact search does not depend on threads or on the other queries, and keeps precision far from zero") {
  const auto noise = gaussian(3000, 21, 1);
  const auto rows = generated(3000, 21, [&](auto i, auto j) { return 1e4 + noise(i % 2000, j); });
  const auto queries = rows.view().slice(0, 100);
  const auto keep = [](Id id) { return id % 3 != 0; };
  const auto table = exact_search(Cpu(1), rows, queries, 5, L2{}, keep);
  CHECK(recall<L2>(table, rows, queries, 5, keep) == 1);
  CHECK(table == exact_search(Cpu(5), rows, queries, 5, L2{}, keep));
  CHECK(std::ranges::equal(table[4], exact_search(Cpu(3), rows, queries.slice(4, 1), 5, L2{}, keep)[0]));
  CHECK(table[2][0] == Neighbor{2, 0});
  CHECK(table[2][1] == Neighbor{2002, 0});
}

TEST_CASE("exact search takes doubles and few rows, and names an unusable one") {
  std::array values{0.0, 0.0, 3.0, 4.0, 1.0, 0.0};
  const MatrixView<const double> rows(values, 2);
  const auto table = exact_search<double>(Cpu(1), rows, rows, 200, L2{});
  CHECK(std::ranges::equal(table[0], std::array{Neighbor{0, 0}, Neighbor{2, 1}, Neighbor{1, 25}}));
  CHECK(exact_search<double>(Cpu(1), rows.slice(0, 0), rows, 200, L2{})[2].empty());
  CHECK_THROWS_WITH(exact_search<double>(Cpu(1), rows, rows, 1), ContainsSubstring("row 0 is zero"));
  values[3] = std::numeric_limits<double>::infinity();
  CHECK_THROWS_WITH(exact_search<double>(Cpu(1), rows, rows, 1, L2{}), ContainsSubstring("row 1 holds"));
}

TEST_CASE("codes keep within their stated error, and their dot products are exact") {
  const std::size_t record = GENERATE(64, 128, 2048), size = record - simd::code_start;
  auto rows = gaussian(4, size, size);
  std::ranges::fill(rows.row(0), -1.0F);  // The largest products, which must not saturate.
  Matrix<std::int8_t> codes(4, record);
  const auto values = [&](std::size_t i) { return codes.row(i).subspan(simd::code_start); };
  for (std::size_t i = 0; i < 4; ++i) {
    simd::encode(rows.row(i).data(), record, &codes(i, 0));
    const auto summary = simd::code_summary(&codes(i, 0));
    const auto decoded = generated(1, size, [&](auto, auto j) { return summary.scale * values(i)[j]; });
    const double error = std::sqrt(plain_distance<L2>(rows.row(i), decoded.row(0)));
    CHECK(error <= summary.error);
    CHECK(summary.error <= error + 1e-3 * std::sqrt(summary.squared_length));
    CHECK(summary.squared_length == Approx(-plain_distance<InnerProduct>(decoded.row(0), decoded.row(0))));
  }
  for (std::size_t i = 0; i < 4; ++i) {
    const auto dots = simd::dot_codes(&codes(i, 0), {&codes(0, 0), &codes(1, 0), &codes(2, 0), &codes(3, 0)}, record);
    for (std::size_t j = 0; j < 4; ++j)
      CHECK(dots.at(j) == std::inner_product(values(i).begin(), values(i).end(), values(j).begin(), 0));
  }
}

TEST_CASE("a beam holds the nearest of what it met, in order, with ties in order of arrival") {
  const std::size_t width = GENERATE(1, 2, 15, 16, 17, 32, 100);
  Random random(width);
  search::detail::Beam beam;
  beam.reset(width, width);
  std::vector<search::detail::Candidate> all;
  for (std::uint32_t node = 0; node < 400; ++node) {
    all.push_back({static_cast<float>(random.below(200)) - 100, node});
    if (all.back().distance < beam.bound()) beam.insert(all.back());
  }
  std::ranges::sort(all, std::less{});
  REQUIRE(beam.bound() == all[width - 1].distance);
  for (std::size_t i = 0; i < width; ++i) REQUIRE(beam.close_nearest() == all[i].node);
  CHECK(std::isinf(beam.open_distance()));
}
