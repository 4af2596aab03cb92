#include "slant/images/evaluation.hpp"

#include <cmath>
#include <vector>

#include "slant/images/pooling.hpp"
#include "slant/stats/confusion.hpp"
#include "slant/stats/ranking.hpp"

#include "support/catch.hpp"

namespace slant::images::testing {
namespace {

struct Trial {
  std::vector<std::uint32_t> labels;
  std::vector<std::size_t> outlets;
  std::vector<Matrix<double>> models;
};

/// Two equally good models, each right on 70% of pictures on average, but on 45% to 95% by outlet.
Trial uneven_outlets(std::size_t outlets, Random random) {
  Trial trial;
  for (std::size_t outlet = 0; outlet < outlets; ++outlet) {
    trial.outlets.resize(trial.outlets.size() + 10 + random.below(40), outlet);
    trial.labels.resize(trial.outlets.size(), outlet % 2);
  }
  for (std::size_t model = 0; model < 2; ++model) {
    Matrix<double>& scores = trial.models.emplace_back(trial.labels.size(), 2);
    for (std::size_t i = 0; i < trial.labels.size(); ++i) {
      const double skill = random.stream(model).stream(trial.outlets[i]).uniform(0.45, 0.95);
      const double sureness = 0.55 + 0.1 * static_cast<double>(random.below(4));
      scores(i, trial.labels[i]) = random.uniform() < skill ? sureness : 1 - sureness;
      scores(i, 1 - trial.labels[i]) = 1 - scores(i, trial.labels[i]);
    }
    random = Random(random.bits());
  }
  return trial;
}

TEST_CASE("Student's t matches published tables") {
  CHECK(stats::student_reach(0.95, 1) == Approx(12.7062).epsilon(1e-5));
  CHECK(stats::student_reach(0.95, 4) == Approx(2.7764).epsilon(1e-4));
  CHECK(stats::student_reach(0.99, 15) == Approx(2.9467).epsilon(1e-4));
  CHECK(stats::student_reach(0.95, 1'000'000) == Approx(1.96).epsilon(2e-4));
}

TEST_CASE("the weighted measures agree with the plain ones") {
  const Trial trial = uneven_outlets(6, Random(3));
  const Evaluation evaluation(Cpu(2), trial.labels, trial.outlets, trial.models);
  std::vector<double> scores;
  std::vector<int> guesses;
  for (std::size_t i = 0; i < trial.labels.size(); ++i) {
    scores.push_back(trial.models[1](i, 1));
    guesses.push_back(scores.back() > 0.5 ? 1 : 0);
  }
  const stats::ConfusionMatrix confusion(2, trial.labels, guesses);
  CHECK(evaluation.estimate(1, Measure::accuracy).value.value_or(-1) == Approx(confusion.accuracy()));
  CHECK(evaluation.estimate(1, Measure::balanced_accuracy).value.value_or(-1) == Approx(confusion.balanced_accuracy()));
  CHECK(evaluation.estimate(1, Measure::auc).value.value_or(-1) ==
        Approx(stats::auc(scores, trial.labels).value_or(2)));
}

TEST_CASE("intervals cover the truth, and equal models seldom differ, when outlets vary") {
  const auto outlets = GENERATE(6, 20);
  constexpr std::size_t trials = 200;
  std::size_t covered = 0, alarms = 0;
  double width = 0;
  for (std::size_t seed = 0; seed < trials; ++seed) {
    const Trial trial = uneven_outlets(outlets, Random(seed));
    const Evaluation evaluation(Cpu(1), trial.labels, trial.outlets, trial.models, {.resamples = 100});
    const Estimate estimate = evaluation.estimate(0, Measure::balanced_accuracy);
    covered += estimate.low <= 0.7 && estimate.high >= 0.7 ? 1 : 0;
    width += (estimate.high.value_or(9) - estimate.low.value_or(0)) / trials;
    alarms += evaluation.difference(0, 1, Measure::balanced_accuracy).beyond_noise() ? 1 : 0;
  }
  CHECK(covered >= 184);
  CHECK(alarms <= 16);
  CHECK(width < 1 / std::sqrt(outlets));
}

TEST_CASE("one outlet to a class gives no interval, and one class no AUC") {
  Trial trial = uneven_outlets(2, Random(4));
  const Evaluation two(Cpu(1), trial.labels, trial.outlets, trial.models);
  CHECK(two.estimate(0, Measure::auc).value);
  CHECK(!two.estimate(0, Measure::auc).low);
  CHECK(!two.difference(0, 1, Measure::accuracy).p_value);
  trial = uneven_outlets(1, Random(4));
  CHECK(!Evaluation(Cpu(1), trial.labels, trial.outlets, trial.models).estimate(0, Measure::auc).value);
}

TEST_CASE("a perfect score on a few pictures is not certain, but beats a guess") {
  std::vector<std::uint32_t> labels;
  std::vector<std::size_t> outlets;
  std::vector models(2, Matrix<double>(12, 2));
  for (std::size_t i = 0; i < 12; ++i) {
    labels.push_back(i % 2);
    outlets.push_back(i);
    models[0](i, i % 2) = models[1](i, 0) = 1;
  }
  const Evaluation evaluation(Cpu(1), labels, outlets, models);
  CHECK(evaluation.estimate(0, Measure::accuracy).low.value_or(1) < 0.8);
  CHECK(evaluation.difference(0, 1, Measure::accuracy).beyond_noise());
}

TEST_CASE("on one class, beating a fixed guess is no finding") {
  Trial trial = uneven_outlets(8, Random(6));
  std::ranges::fill(trial.labels, 1);
  std::ranges::fill(trial.models[1].values(), 0.5);
  CHECK(!Evaluation(Cpu(1), trial.labels, trial.outlets, trial.models).difference(0, 1, Measure::accuracy).p_value);
}

TEST_CASE("calibration undoes overconfidence") {
  Random random(5);
  Matrix<float> logits(4000, 2);
  std::vector<std::uint32_t> labels;
  for (std::size_t i = 0; i < logits.rows(); ++i) {
    const double odds = 1.5 * random.normal();
    labels.push_back(random.uniform() < 1 / (1 + std::exp(-odds)) ? 1 : 0);
    logits(i, 1) = static_cast<float>(4 * odds);
  }
  const double sharpness = fit_sharpness(logits, labels);
  CHECK(sharpness == Approx(0.25).margin(0.02));
  const auto bins = reliability(probabilities_of(logits, sharpness), labels);
  CHECK(bins.size() == 5);
  for (const ReliabilityBin& bin : bins) CHECK(bin.accuracy == Approx(bin.confidence).margin(0.05));
}

TEST_CASE("a pool's interval is Student's") {
  ScorePool pool;
  pool.add(std::array{0.4, 0.6});
  CHECK(!pool.score().low);
  for (const double right : {0.7, 0.5, 0.8, 0.65}) pool.add(std::array{1 - right, right});
  CHECK(pool.score().label == 1);
  CHECK(pool.score().low.value_or(0) == Approx(0.65 - 2.7764 * 0.05).epsilon(1e-4));
}

}  // namespace
}  // namespace slant::images::testing
