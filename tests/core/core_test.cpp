#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "slant/core/cpu.hpp"
#include "slant/core/matrix.hpp"
#include "slant/core/random.hpp"

#include "support/catch.hpp"

using namespace slant;

TEST_CASE("for_each visits every index once, with a valid worker") {
  const Cpu cpu(GENERATE(1, 3));
  const std::size_t count = GENERATE(0, 1, 1000);
  std::vector<int> visits(count);
  cpu.for_each(count, [&](std::size_t index, std::size_t worker) { visits[index] += worker < cpu.threads() ? 1 : 9; });
  CHECK(visits == std::vector<int>(count, 1));
}

TEST_CASE("for_parts covers the range and honours the grain") {
  const Cpu cpu(3);
  const std::size_t count = GENERATE(0, 5, 25, 1000);
  std::vector<int> visits(count);
  std::vector<std::size_t> sizes(cpu.part_count(count, 10));
  cpu.for_parts(count, 10, [&](std::size_t begin, std::size_t end, std::size_t part) {
    sizes.at(part) = end - begin;
    for (std::size_t i = begin; i < end; ++i) ++visits[i];
  });
  CHECK(visits == std::vector<int>(count, 1));
  for (const std::size_t size : sizes) CHECK(size >= std::min<std::size_t>(count, 10));
}

TEST_CASE("an exception in a worker reaches the caller") {
  const auto body = [](std::size_t index, std::size_t) { require<DataError>(index != 70, "row ", index, " is bad"); };
  CHECK_THROWS_WITH(Cpu(2).for_each(100, body), "row 70 is bad");
}

TEST_CASE("random streams repeat, differ from one another and have the right moments") {
  const Random root(7);
  CHECK(root.stream("a").bits() == Random(7).stream("a").bits());
  CHECK(root.stream("a").bits() != root.stream("b").bits());
  CHECK(root.stream(0).bits() != root.stream(1).bits());
  Random random = root;
  constexpr int draws = 100'000;
  double sum = 0, squares = 0;
  std::array<int, 5> counts{};
  for (int i = 0; i < draws; ++i) {
    const double value = random.normal();
    sum += value;
    squares += value * value;
    ++counts.at(random.below(counts.size()));
  }
  CHECK(sum / draws == Approx(0).margin(0.01));
  CHECK(squares / draws == Approx(1).margin(0.02));
  for (const int count : counts) CHECK(count == Approx(draws / 5.0).epsilon(0.03));
}

TEST_CASE("shuffle permutes") {
  std::vector<int> sorted(50);
  std::iota(sorted.begin(), sorted.end(), 0);
  std::vector<int> shuffled = sorted;
  Random(1).shuffle(shuffled);
  CHECK(shuffled != sorted);
  CHECK(std::ranges::is_permutation(shuffled, sorted));
}

TEST_CASE("a matrix view borrows rows") {
  std::vector<float> values{1, 2, 3, 4, 5, 6};
  const MatrixView<const float> view(values, 2);
  CHECK(view.rows() == 3);
  CHECK(view.slice(1, 2)(1, 0) == 5);
  CHECK_THROWS_AS(MatrixView<float>(values, 4), InvalidArgument);
}
