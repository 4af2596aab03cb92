#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "slant/images/word_prediction.hpp"
#include "slant/stats/ranking.hpp"

#include "images/backend.hpp"
#include "images/fixtures.hpp"
#include "support/catch.hpp"

namespace slant::images {
namespace {

/// "flag" and "boat" show in the features, and so does the outlet, which also signs its articles. No other word does.
struct WordCorpus {
  static constexpr std::size_t size = 900, width = 24;
  std::vector<Item> items = testing::newsroom(6, size, Random(4));
  std::vector<std::string> articles = std::vector<std::string>(size);
  Matrix<float> features{size, width};
  Texts texts = [this](std::size_t row) { return std::string_view(articles[row]); };

  WordCorpus() {
    Random random(5);
    for (std::size_t row = 0; row < size; ++row) {
      for (float& value : features.row(row)) value = static_cast<float>(3 + random.normal());
      const auto outlet = static_cast<std::size_t>(items[row].outlet.back() - '0');
      articles[row] = message("The the byline", outlet, row % 3 == 0 ? " 2020" : "");
      features(row, 2 + outlet) += 3;
      for (const auto& [word, column] : {std::pair(" Flag flag", 0), std::pair(" boat", 1)}) {
        if (random.uniform() > 0.2) continue;
        articles[row] += word;
        features(row, column) += 1.2F;
      }
      for (std::size_t word = 0; word < 400; ++word)
        if (random.uniform() < 0.006) articles[row] += message(" rare", word);
    }
  }
};

TEST_CASE("visual words are found among rare words that agree by chance, bylines and numbers") {
  const WordCorpus corpus;
  const VisualWords words = choose_visual_words(Cpu(2), corpus.features, corpus.items, corpus.texts,
                                                all_rows(WordCorpus::size), {.least_articles = 2});
  const std::vector<VisualWord>& chosen = words.chosen;
  REQUIRE(chosen.size() == 20);
  CHECK(words.candidates > 300);
  const auto place = [&](const char* word) {
    return std::ranges::find(chosen, word, &VisualWord::word) - chosen.begin();
  };
  CHECK(place("flag") < 5);
  CHECK(place("boat") < 5);
  for (const char* word : {"the", "2020", "byline0"}) CHECK(place(word) == std::ssize(chosen));
  const VisualWord& flag = chosen[static_cast<std::size_t>(place("flag"))];
  CHECK(flag.assured > 0);
  // The plain mean would put it behind most of the rare words here.
  CHECK(std::ranges::count_if(chosen, [&](const VisualWord& it) { return it.consistency > flag.consistency; }) > 10);

  Matrix<float> centred = corpus.features;
  for (std::size_t j = 0; j < WordCorpus::width; ++j) {
    double mean = 0;
    for (std::size_t i = 0; i < WordCorpus::size; ++i) mean += centred(i, j) / double{WordCorpus::size};
    for (std::size_t i = 0; i < WordCorpus::size; ++i) centred(i, j) -= static_cast<float>(mean);
  }
  std::vector<std::size_t> rows = all_rows(WordCorpus::size);
  std::erase_if(rows, [&](std::size_t row) { return corpus.articles[row].find("flag") == std::string::npos; });
  const auto mean_cosine = [&](Rows pictures) {
    std::vector<double> cosines;
    for (const std::size_t a : pictures)
      for (const std::size_t b : pictures)
        if (corpus.items[a].outlet != corpus.items[b].outlet)
          cosines.push_back(1 - search::Cosine{}.operator()<float>(centred.row(a), centred.row(b)));
    return stats::mean(cosines);
  };
  CHECK(flag.articles == rows.size());
  CHECK(flag.consistency == Approx(mean_cosine(rows) - mean_cosine(all_rows(WordCorpus::size))).margin(1e-5));
  CHECK_THROWS_AS(choose_visual_words(Cpu(1), corpus.features, corpus.items, corpus.texts, all_rows(5)), DataError);
}

TEST_CASE("a word predictor beats chance on what pictures show, and not by knowing outlets") {
  const WordCorpus corpus;
  const std::vector<std::size_t> all = all_rows(WordCorpus::size);
  const Rows training = Rows(all).first(500), validation = Rows(all).subspan(500, 100), test = Rows(all).subspan(600);
  const Examples examples{.features = source_of(corpus.features)};
  for (const std::string word : {"flag", "byline1"}) {
    const WordPresence presence(Cpu(2), std::vector<VisualWord>{{word}, {"absent"}}, corpus.texts, all.size());
    const TrainedHead head = train_label_head(testing::backend(), {.given_features = WordCorpus::width, .outputs = 2},
                                              {examples, {}, presence.scores(), training, validation});
    const Matrix<float> logits = logits_of(*head.network, examples, test);
    const WordMeasures measures = measure_words(Cpu(2), logits, presence, corpus.items, test);
    std::vector<float> scores;
    std::vector<bool> has;
    for (std::size_t i = 0; i < test.size(); ++i) {
      scores.push_back(logits(i, 0));
      has.push_back(corpus.articles[test[i]].find(word) != std::string::npos);
    }
    CHECK(measures.auc[0].value_or(0) == Approx(stats::auc(scores, has).value_or(-1)));
    CHECK(!measures.auc[1]);
    CHECK(measures.mean_auc > 0.7);
    CHECK(measures.p_value == (word == "flag" ? 0.005 : 1));

    const auto strongest = strongest_pictures(*head.network, examples, test, 3).front();
    REQUIRE(strongest.size() == 3);
    CHECK(strongest[0].row == test[static_cast<std::size_t>(std::ranges::max_element(scores) - scores.begin())]);
    CHECK(strongest[1].probability < strongest[0].probability);
  }
}

TEST_CASE("a predictor that scores all pictures alike has an AUC of one half") {
  const WordCorpus corpus;
  const WordPresence presence(Cpu(1), std::vector<VisualWord>{{"boat"}}, corpus.texts, 100);
  CHECK(measure_words(Cpu(1), Matrix<float>(100, 1), presence, corpus.items, all_rows(100)).mean_auc == 0.5);
}

}  // namespace
}  // namespace slant::images
