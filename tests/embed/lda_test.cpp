#include "slant/embed/lda.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "support/catch.hpp"

using namespace slant;

namespace {

/// Topic k owns 20 words. A document takes 80% of its words from one topic and the rest from any.
struct PlantedTopics {
  static constexpr std::size_t topics = 5, owned = 20, words = topics * owned;
  std::vector<embed::WordId> tokens;
  std::vector<std::size_t> ends;

  PlantedTopics(std::size_t documents, std::uint64_t seed) {
    Random random(seed);
    for (std::size_t document = 0; document < documents; ++document) {
      for (std::size_t left = 20 + random.below(30); left > 0; --left) {
        const std::size_t topic = random.uniform() < 0.8 ? document % topics : random.below(topics);
        tokens.push_back(
            static_cast<embed::WordId>(topic * owned + std::min(random.below(owned), random.below(owned))));
      }
      ends.push_back(tokens.size());
    }
  }
  [[nodiscard]] embed::Corpus corpus() const { return {tokens, ends}; }
};

/// The textbook sampler, with every count current. It gives the last state's word chances.
embed::Lda plain_lda(const embed::Corpus& corpus, std::size_t words, const embed::LdaOptions& options) {
  Random random(options.seed);
  Matrix<double> in_document(corpus.size(), options.topics), of_word(words, options.topics);
  std::vector<double> totals(options.topics, options.beta * static_cast<double>(words)), odds(options.topics);
  std::vector<std::size_t> topic_of(corpus.tokens().size());
  for (std::size_t sweep = 0; sweep <= options.sweeps; ++sweep) {
    for (std::size_t d = 0; d < corpus.size(); ++d) {
      for (std::size_t at = corpus.start(d); at < corpus.start(d + 1); ++at) {
        const embed::WordId word = corpus.tokens()[at];
        const auto count = [&](double change) {
          in_document(d, topic_of[at]) += change;
          of_word(word, topic_of[at]) += change;
          totals[topic_of[at]] += change;
        };
        if (sweep > 0) count(-1);
        for (std::size_t k = 0; k < odds.size(); ++k)
          odds[k] = (in_document(d, k) + options.alpha) * (of_word(word, k) + options.beta) / totals[k];
        if (sweep == 0) std::ranges::fill(odds, 1.0);
        std::partial_sum(odds.begin(), odds.end(), odds.begin());
        topic_of[at] = std::ranges::lower_bound(odds, random.uniform() * odds.back()) - odds.begin();
        count(1);
      }
    }
  }
  embed::Lda model{{words, options.topics}, {}, std::vector(options.topics, options.alpha)};
  for (std::size_t word = 0; word < words; ++word)
    for (std::size_t k = 0; k < options.topics; ++k)
      model.word_chances(word, k) = static_cast<float>((of_word(word, k) + options.beta) / totals[k]);
  return model;
}

/// Nats a word on the second half of each document, given the first.
double completion_likelihood(const embed::Lda& model, const embed::Corpus& corpus) {
  double sum = 0, count = 0;
  for (std::size_t d = 0; d < corpus.size(); ++d) {
    const std::vector<double> shares = model.infer(corpus[d].first(corpus[d].size() / 2));
    for (const embed::WordId word : corpus[d].subspan(corpus[d].size() / 2)) {
      sum += std::log(std::inner_product(shares.begin(), shares.end(), model.word_chances.row(word).begin(), 0.0));
      ++count;
    }
  }
  return sum / count;
}

}  // namespace

TEST_CASE("a topic is drawn with exactly the conditional chance") {
  const std::size_t topics = GENERATE(1, 3, 16, 17, 50), stride = simd::TopicDraw::stride(topics);
  Random random(topics);
  std::vector<float> document(stride), alpha(topics), scale(topics);
  std::vector<std::int32_t> word(stride);
  std::vector<double> odds(topics), drawn(topics);
  const std::size_t own = random.below(topics);
  for (std::size_t k = 0; k < topics; ++k) {
    document[k] = static_cast<float>(random.below(4));
    word[k] = static_cast<std::int32_t>(random.below(9));
    alpha[k] = static_cast<float>(random.uniform(0.1, 1));
    scale[k] = static_cast<float>(random.uniform(0.001, 0.002));
    odds[k] = (document[k] + alpha[k]) * (word[k] + 0.5) * scale[k];
  }
  ++word[own];
  simd::TopicDraw draw(topics, 0.5F);
  draw.set(alpha, scale);
  constexpr int steps = 20'000;
  for (int step = 0; step < steps; ++step)
    drawn.at(draw(document.data(), word.data(), own, own, (static_cast<float>(step) + 0.5F) / steps)) += 1.0 / steps;
  for (std::size_t k = 0; k < topics; ++k)
    CHECK(drawn[k] == Approx(odds[k] / std::accumulate(odds.begin(), odds.end(), 0.0)).margin(2.0 / steps));
  CHECK(draw(document.data(), word.data(), own, own, 1 - 0x1p-24F) < topics);
}

// A Gibbs sampler sometimes merges two topics and splits another, so recovery is counted over seeds.
TEST_CASE("LDA finds planted topics, and each document's") {
  const PlantedTopics planted(500, 1);
  int recovered = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const embed::Lda model = embed::train_lda(Cpu(1), planted.corpus(), 100, {.topics = 5, .seed = seed});
    std::vector<std::size_t> truth;
    bool exact = true;
    for (std::size_t k = 0; k < model.topics(); ++k) {
      const std::vector<embed::WordId> top = model.top_words(k, 12);
      truth.push_back(top.at(0) / PlantedTopics::owned);
      for (const embed::WordId word : top) exact = exact && word / PlantedTopics::owned == truth.back();
      double total = 0;
      for (std::size_t word = 0; word < PlantedTopics::words; ++word) total += model.word_chances(word, k);
      CHECK(total == Approx(1));
    }
    for (std::size_t d = 0; d < 500; ++d) {
      const std::span<const float> shares = model.topic_shares.row(d);
      REQUIRE(std::accumulate(shares.begin(), shares.end(), 0.0) == Approx(1));
      exact = exact && truth[std::ranges::max_element(shares) - shares.begin()] == d % 5;
    }
    recovered += exact ? 1 : 0;
  }
  CHECK(recovered >= 8);
}

TEST_CASE("LDA predicts held-out words as well as the textbook sampler") {
  const PlantedTopics training(500, 2), held_out(300, 3);
  const embed::LdaOptions options{.topics = 7, .sweeps = 100, .learn_alpha = false};
  const double plain = completion_likelihood(plain_lda(training.corpus(), 100, options), held_out.corpus());
  const double ours =
      completion_likelihood(embed::train_lda(Cpu(1), training.corpus(), 100, options), held_out.corpus());
  CHECK(plain > std::log(0.01) + 0.7);
  CHECK(ours > plain - 0.02);
}

TEST_CASE("a learnt alpha follows how often each topic is used") {
  PlantedTopics planted(0, 0);
  Random random(4);
  for (std::size_t d = 0; d < 400; ++d) {  // Words 0 to 9 are everywhere; the others have one of three subjects.
    for (std::size_t i = 0; i < 40; ++i)
      planted.tokens.push_back(static_cast<embed::WordId>(random.below(10) + (i < d % 31 + 5 ? 0 : 10 + d % 3 * 10)));
    planted.ends.push_back(planted.tokens.size());
  }
  int found = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const embed::Lda model = embed::train_lda(Cpu(1), planted.corpus(), 40, {.topics = 4, .seed = seed});
    const auto common = static_cast<std::size_t>(std::ranges::max_element(model.alpha) - model.alpha.begin());
    const auto rare = std::ranges::count_if(model.alpha, [&](double alpha) { return 2 * alpha < model.alpha[common]; });
    found += model.top_words(common, 1).at(0) < 10 && rare == 3 ? 1 : 0;
  }
  CHECK(found >= 8);
}

TEST_CASE("LDA repeats for a seed with any number of threads") {
  const PlantedTopics planted(3000, 5);
  const auto fit = [&](std::size_t threads, std::uint64_t seed) {
    return embed::train_lda(Cpu(threads), planted.corpus(), 100, {.topics = 19, .sweeps = 20, .seed = seed});
  };
  const embed::Lda one = fit(1, 7), three = fit(3, 7);
  CHECK((one.word_chances == three.word_chances && one.topic_shares == three.topic_shares && one.alpha == three.alpha));
  CHECK_FALSE((one.word_chances == fit(1, 8).word_chances));
}

TEST_CASE("LDA takes empty documents and tiny corpora, and refuses what it cannot fit") {
  const std::vector<embed::WordId> tokens{1};
  const std::vector<std::size_t> ends{0, 1, 1};
  const embed::Corpus corpus(tokens, ends);
  const embed::Lda model = embed::train_lda(Cpu(2), corpus, 2, {.topics = 4, .learn_alpha = false});
  CHECK(model.topic_shares(0, 3) == Approx(0.25));
  CHECK(model.infer({})[2] == Approx(0.25));
  CHECK(embed::train_lda(Cpu(1), corpus, 2, {.topics = 1}).topic_shares(1, 0) == Approx(1));
  CHECK_THROWS_WITH(embed::train_lda(Cpu(1), corpus, 1, {}), ContainsSubstring("outside the vocabulary"));
  CHECK_THROWS_WITH(embed::train_lda(Cpu(1), corpus, 2, {.topics = 0}), ContainsSubstring("topics"));
  CHECK_THROWS_WITH(embed::train_lda(Cpu(1), corpus, 2, {.beta = 0}), ContainsSubstring("beta"));
  CHECK_THROWS_AS(embed::train_lda(Cpu(1), {{}, {}}, 2, {}), DataError);
}
