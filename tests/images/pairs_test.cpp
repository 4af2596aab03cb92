#include "slant/images/pairs.hpp"

#include <algorithm>
#include <vector>

#include "images/backend.hpp"
#include "support/catch.hpp"

namespace slant::images {
namespace {

/// Takes the closest free pair again and again.
std::vector<PicturePair> pairs_by_brute_force(const Matrix<float>& features, const std::vector<std::uint32_t>& labels,
                                              std::vector<std::size_t> rows, std::size_t count) {
  std::vector<PicturePair> pairs;
  while (pairs.size() < count) {
    PicturePair best{.distance = 3};
    for (const std::size_t a : rows)
      for (const std::size_t b : rows)
        if (const float distance = search::Cosine{}(features.row(a), features.row(b));
            labels[a] < labels[b] && distance < best.distance)
          best = {a, b, distance};
    if (best.distance == 3) break;
    pairs.push_back(best);
    std::erase_if(rows, [&](std::size_t row) { return row == best.first || row == best.second; });
  }
  return pairs;
}

TEST_CASE("the closest pairs across classes are those of brute force, searched exactly or not") {
  Random random(3);
  for (std::size_t round = 0; round < 12; ++round) {
    Matrix<float> features(4 + random.below(150), 8);
    for (float& value : features.values()) value = static_cast<float>(random.normal());
    std::vector<std::uint32_t> labels(features.rows());
    for (std::uint32_t& label : labels) label = static_cast<std::uint32_t>(random.below(2 + round % 3));
    std::vector<std::size_t> rows = all_rows(features.rows());
    std::erase_if(rows, [](std::size_t row) { return row % 4 == 1; });
    const auto expected = pairs_by_brute_force(features, labels, rows, 6);
    const auto pairs = closest_pairs(Cpu(2), testing::backend(), features, labels, rows,
                                     {.count = 6, .exact_pictures = round % 2 * 1000});
    REQUIRE(pairs.size() == expected.size());
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      CHECK(std::pair(pairs[i].first, pairs[i].second) == std::pair(expected[i].first, expected[i].second));
      CHECK(pairs[i].distance == Approx(expected[i].distance).margin(1e-5));
    }
  }
}

TEST_CASE("copies, blank features and one class alone make no pair") {
  Matrix<float> features(4, 2);
  std::ranges::copy(std::vector<float>{1, 0, 1, 0, 1, 1, 0, 0}, features.values().begin());
  const std::vector<std::uint32_t> labels{0, 1, 1, 0};
  const auto pairs = closest_pairs(Cpu(1), testing::backend(), features, labels, all_rows(4), {},
                                   [](std::size_t a, std::size_t b) { return a + b == 1; });
  REQUIRE(pairs.size() == 1);
  CHECK(pairs.front().second == 2);
  CHECK(closest_pairs(Cpu(1), testing::backend(), features, labels, {1, 2}).empty());
}

}  // namespace
}  // namespace slant::images
