#include <array>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "slant/quotes/referee_scores.hpp"
#include "slant/stats/moments.hpp"

#include "matching_fixtures.hpp"
#include "support/catch.hpp"

using namespace slant;

namespace {

void add_votes(std::vector<quotes::Votes>& votes, std::size_t stratum, std::size_t yes, std::size_t no) {
  votes.insert(votes.end(), yes, {stratum, 1, 0});
  votes.insert(votes.end(), no, {stratum, 0, 1});
}

stats::Interval interval_of(const quotes::Rate& rate) { return rate.interval.value_or(stats::Interval{NAN, NAN}); }

}  // namespace

TEST_CASE("draws are shared by the root of each stratum's size, after a floor, within what is available") {
  using Sizes = std::vector<std::size_t>;
  CHECK(stats::allocate(135, Sizes{90'000, 10'000, 16, 5, 0}, Sizes{90'000, 10'000, 16, 5, 0}) ==
        Sizes{90, 30, 10, 5, 0});
  CHECK(stats::allocate(3, Sizes{900, 1, 1}, Sizes{900, 1, 1}) == Sizes{1, 1, 1});
  CHECK(stats::allocate(99, Sizes{900, 4}, Sizes{20, 4}) == Sizes{20, 4});
}

TEST_CASE("gamma draws have their shape as mean and variance") {
  Random random(1);
  for (const double shape : {0.5, 1.0, 30.5}) {
    std::vector<double> draws(50'000);
    for (double& draw : draws) draw = stats::gamma(shape, random);
    CHECK(stats::mean(draws) == Approx(shape).epsilon(0.02));
    CHECK(stats::covariance(draws, draws) == Approx(shape).epsilon(0.06));
  }
}

TEST_CASE("a sample holds each kind of decision, in an order that says nothing of it") {
  Random random(4);
  const std::vector<std::string> said = test::made_up_words(random, 4000);
  std::vector<quotes::Article> articles;
  // Of 20 words: 0, 2 and 6 edits match, 9 are a near miss, and 16 are out of sight.
  for (std::size_t i = 0; i < 500; ++i) {
    std::vector<std::string> words(said.begin() + static_cast<std::ptrdiff_t>(7 * i),
                                   said.begin() + static_cast<std::ptrdiff_t>(7 * i + 20));
    std::fill_n(words.begin() + 2, std::array{0, 2, 6, 9, 16}[i % 5], "changed");
    articles.push_back(test::article(std::to_string(i), "paper", "2010-01-02", "“" + test::joined(words) + "”"));
  }
  const test::Study study({{"s", test::on("2010-01-01"), test::joined(said)}}, articles,
                          {.alignment = {.chance_filter = false}, .near_misses = 60});
  std::vector<double> places, strata;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const quotes::RefereeSample sample = quotes::draw_referee_sample(study, 80, Random(seed));
    REQUIRE(sample.sizes == quotes::StratumSizes{100, 100, 100, 0, 0, 100});
    REQUIRE(sample.unseen_quotes == 100);
    REQUIRE(sample.items.size() == 80);
    for (const quotes::SampleItem& item : sample.items) {
      REQUIRE(item.stratum == std::array<std::size_t, 4>{0, 1, 2, 5}.at(std::stoul(item.article->id) % 5));
      places.push_back(static_cast<double>(places.size() % 80));
      strata.push_back(static_cast<double>(item.stratum));
    }
  }
  CHECK(std::abs(stats::correlation(places, strata).value_or(1)) < 0.07);
}

TEST_CASE("precision and recall weigh each stratum by its size") {
  const quotes::StratumSizes sizes{900, 100, 0, 200, 0, 0};
  std::vector<quotes::Votes> votes;
  add_votes(votes, 0, 10, 0);
  add_votes(votes, 1, 4, 5);
  votes.insert(votes.end(), {{1, 2, 1}, {1, 0, 0}});

  SECTION("an uncoded stratum leaves only a range") {
    const quotes::MatchQuality quality = quotes::estimate_quality(sizes, votes, Random(0));
    CHECK(quality.precision.value.value_or(NAN) == Approx(0.95));
    CHECK_FALSE(quality.recall.value);
    CHECK(interval_of(quality.recall).low < 950.0 / 1150);
    CHECK(interval_of(quality.recall).high == 1);
  }
  SECTION("a tie counts half") {
    add_votes(votes, 3, 2, 7);
    votes.push_back({3, 1, 1});
    CHECK(quotes::estimate_quality(sizes, votes, Random(0)).recall.value.value_or(NAN) == Approx(0.95));
  }
}

TEST_CASE("a perfect sample still has an interval, and a census has none") {
  std::vector<quotes::Votes> votes;
  add_votes(votes, 0, 20, 0);
  const quotes::MatchQuality sampled = quotes::estimate_quality({1'000'000}, votes, Random(0));
  CHECK(interval_of(sampled.precision).low == Approx(0.8834).margin(0.012));  // Beta(20.5, 0.5) at 0.025.
  CHECK(interval_of(sampled.precision).high == 1);
  CHECK_FALSE(sampled.recall.interval);
  add_votes(votes, 0, 0, 5);
  CHECK(interval_of(quotes::estimate_quality({25}, votes, Random(0)).precision) == stats::Interval{0.8, 0.8});
}

TEST_CASE("the intervals cover the truth about 95 times in 100") {
  constexpr quotes::StratumSizes sizes{3000, 800, 300, 400, 30, 600}, truly{2990, 720, 150, 40, 20, 180};
  const std::vector<std::size_t> taken = stats::allocate(300, sizes, sizes);
  Random random(5);
  int precise = 0, recalled = 0;
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<quotes::Votes> votes;
    for (std::size_t k = 0; k < sizes.size(); ++k) {
      std::size_t yes = 0;
      for (std::size_t i = 0; i < taken[k]; ++i) yes += random.below(sizes[k] - i) < truly[k] - yes ? 1 : 0;
      add_votes(votes, k, yes, taken[k] - yes);
    }
    const quotes::MatchQuality quality = quotes::estimate_quality(sizes, votes, random.stream(trial));
    precise += interval_of(quality.precision).contains(3860.0 / 4100) ? 1 : 0;
    recalled += interval_of(quality.recall).contains(3860.0 / 4100) ? 1 : 0;
  }
  CHECK(precise == Approx(190).margin(9));
  CHECK(recalled == Approx(190).margin(9));
}

TEST_CASE("Krippendorff's alpha equals one less observed over expected disagreement") {
  // 20 values, 6 of them yes, and 4 pairs that differ: 1 - (4 / 10) / (2 * 6 * 14 / (20 * 19)).
  std::vector<quotes::Votes> votes{{0, 2, 0}, {0, 1, 0}};
  votes.insert(votes.end(), 4, {0, 1, 1});
  votes.insert(votes.end(), 5, {0, 0, 2});
  const quotes::Agreement agreement = quotes::coder_agreement(votes);
  CHECK(agreement.items == 10);
  CHECK(agreement.unanimous == 6);
  CHECK(agreement.alpha.value_or(NAN) == Approx(1 - 0.4 / (168.0 / 380)));
  CHECK_FALSE(quotes::coder_agreement(std::vector<quotes::Votes>{{0, 2, 0}}).alpha);
}
