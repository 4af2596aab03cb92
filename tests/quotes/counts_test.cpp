#include "slant/quotes/counts.hpp"

#include <cmath>
#include <string>
#include <vector>

#include "slant/stats/moments.hpp"

#include "matching_fixtures.hpp"
#include "support/catch.hpp"

using namespace slant;

namespace {

/// Outlets a, b, c, ... that run one quote at these dates.
quotes::Matching race_of(const std::vector<text::Date>& dates) {
  quotes::Matching matching;
  for (std::size_t i = 0; i < dates.size(); ++i) {
    const std::string name(1, static_cast<char>('a' + i));
    matching.outlets.push_back({name, 1});
    matching.articles.push_back({{name, name, dates[i]}, 10, 1});
    matching.edges.push_back({i, 0});
  }
  return matching;
}

double mean_of(const quotes::Profile& profile, std::size_t panel) {
  return profile.measures[panel].mean().value_or(NAN);
}

/// On one of three days, half of them with a time in one of two zones.
text::Date random_race_date(Random& random) {
  const text::Date day = text::Date::from_day(static_cast<std::int64_t>(random.below(3)));
  if (random.below(2) == 0) return day;
  return {day.seconds + 14'400 * static_cast<std::int64_t>(random.below(6)), random.below(2) == 0 ? 0 : -18'000, true};
}

}  // namespace

TEST_CASE("Table 2 and Figure 3 of a corpus small enough to count by hand") {
  Random random(1);
  const std::vector<std::string> said = test::made_up_words(random, 100);
  const auto report = [&](const std::string& quote, std::size_t prose) {
    return "“" + quote + "” " + test::joined(test::made_up_words(random, prose));
  };
  const std::string first = report(test::joined(said, 0, 10), 89) + " Obama";
  const test::Study study({{"s", test::on("2010-01-01"), test::joined(said), "", "Barack Obama"}},
                          {test::article("1", "big", "2010-01-02", first),
                           test::article("2", "BIG", "2010-01-02",
                                         report(test::joined(said, 20, 30) + " ... " + test::joined(said, 50, 60), 30)),
                           test::article("3", "big", "2010-01-02", "Nothing is quoted."),
                           test::article("4", "small", "2010-01-02", report(test::joined(said, 0, 10) + '!', 10)),
                           test::article("5", "copier", "2010-01-03", first)});

  const quotes::CorpusCounts counts = quotes::count_corpus(study.corpus, study);
  CHECK(std::vector{counts.outlets, counts.speeches, counts.articles, counts.quotes, counts.wordings, counts.clusters,
                    counts.pairs, counts.republished} == std::vector<std::size_t>{2, 1, 3, 3, 2, 3, 4, 1});

  const quotes::Profiles profiles = quotes::profile_outlets(study, std::vector<std::string>{"x", "x", "x"});
  const quotes::Profile &big = profiles.outlets.at(0), &all = profiles.categories.at(0);
  CHECK(mean_of(big, quotes::panel::mention_share) == Approx(1.0 / 3));
  CHECK(mean_of(big, quotes::panel::article_words) == 75);
  CHECK(big.measures[quotes::panel::article_words].standard_error().value_or(NAN) == Approx(25));
  CHECK(mean_of(big, quotes::panel::quoted_share) == Approx((0.1 + 0.4) / 2));
  CHECK(mean_of(all, quotes::panel::mention_share) == Approx((1.0 / 3 + 1 + 0) / 3));
  CHECK(mean_of(all, quotes::panel::article_words) == (75 + 20) / 2.0);
  CHECK(all.measures[quotes::panel::article_words].count() == 2);
  CHECK_FALSE(profiles.outlets.at(2).measures[quotes::panel::article_words].standard_error());
  CHECK(profiles.ranked_quotes == 0);
}

TEST_CASE("reaction times run from 0 to 1 among five labelled outlets or more") {
  std::vector<text::Date> dates;
  for (const char* date :
       {"2010-01-01T09:00Z", "2010-01-01T10:00Z", "2010-01-02", "2010-01-02T08:00Z", "2010-01-03", "2010-01-01T09:30Z"})
    dates.push_back(test::on(date));
  std::vector<std::string> categories{"x", "x", "y", "y", "y", ""};
  const quotes::Profiles profiles = quotes::profile_outlets(race_of(dates), categories);
  std::vector<double> ranks;
  ranks.reserve(dates.size());
  for (const quotes::Profile& outlet : profiles.outlets) ranks.push_back(mean_of(outlet, quotes::panel::reaction_time));
  CHECK(ranks == std::vector{0.0, 0.25, 0.625, 0.625, 1.0, 0.2});
  CHECK(profiles.pairs == 20);
  CHECK(profiles.tied_pairs == 2);
  categories[0].clear();
  CHECK(quotes::profile_outlets(race_of(dates), categories).ranked_quotes == 0);
}

TEST_CASE("reaction times equal those from comparing every pair of dates") {
  Random random(2);
  for (int trial = 0; trial < 50; ++trial) {
    std::vector<text::Date> dates(5 + random.below(15));
    for (text::Date& date : dates) date = random_race_date(random);
    const quotes::Profiles profiles = quotes::profile_outlets(race_of(dates), std::vector<std::string>(dates.size()));
    for (std::size_t i = 0; i < dates.size(); ++i) {
      double before = -0.5;
      for (const text::Date& other : dates) {
        const auto gap =
            other.has_time && dates[i].has_time ? dates[i].seconds - other.seconds : dates[i].day() - other.day();
        before += (gap > 0 ? 1 : 0) + (gap == 0 ? 0.5 : 0);
      }
      CHECK(mean_of(profiles.outlets[i], quotes::panel::reaction_time) ==
            Approx(before / static_cast<double>(dates.size() - 1)));
    }
  }
}

TEST_CASE("a running mean's error equals the two-pass one, far from zero too") {
  Random random(3);
  std::vector<double> values(200);
  stats::RunningMean running;
  for (double& value : values) running.add(value = 1e8 + random.normal());
  CHECK(running.standard_error().value_or(NAN) ==
        Approx(std::sqrt(stats::covariance(values, values) / 200)).epsilon(1e-6));
}
