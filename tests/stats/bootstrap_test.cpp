#include "slant/stats/bootstrap.hpp"

#include <cmath>
#include <numeric>
#include <vector>

#include "slant/stats/moments.hpp"

#include "support/catch.hpp"

TEST_CASE("a percentile interval leaves equal tails") {
  std::vector<double> values(199);
  std::iota(values.rbegin(), values.rend(), 1);
  const slant::stats::Interval interval = slant::stats::percentile_interval(values, 0.95);
  CHECK(interval.low == Approx(5));
  CHECK(interval.high == Approx(195));
  CHECK(slant::stats::percentile_interval({3}, 0.99) == slant::stats::Interval{3, 3});
  CHECK_THROWS(slant::stats::percentile_interval({1, NAN}, 0.9));
}

TEST_CASE("resampled counts keep their total, and have a multinomial's means and variances") {
  slant::Random random(1);
  for (const std::vector<std::size_t>& counts : {std::vector<std::size_t>{1, 0, 3}, {250'000, 2, 4000, 0}}) {
    const std::size_t total = std::accumulate(counts.begin(), counts.end(), std::size_t{0});
    std::vector<std::vector<double>> draws(counts.size());
    bool totals_kept = true;
    for (int draw = 0; draw < 20'000; ++draw) {
      const auto resample = slant::stats::resample_counts(counts, random);
      totals_kept = totals_kept && std::accumulate(resample.begin(), resample.end(), std::size_t{0}) == total;
      for (std::size_t k = 0; k < counts.size(); ++k) draws[k].push_back(static_cast<double>(resample[k]));
    }
    CHECK(totals_kept);
    for (std::size_t k = 0; k < counts.size(); ++k) {
      const auto count = static_cast<double>(counts[k]);
      const double variance = count * (1 - count / static_cast<double>(total));
      CHECK(std::abs(slant::stats::mean(draws[k]) - count) <= 4 * std::sqrt(variance / 20'000));
      CHECK(slant::stats::covariance(draws[k], draws[k]) == Approx(variance).epsilon(0.05));
    }
  }
}
