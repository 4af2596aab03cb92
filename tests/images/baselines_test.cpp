#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "slant/images/calibration.hpp"
#include "slant/images/label_prediction.hpp"
#include "slant/images/picture_text.hpp"
#include "slant/images/rated_examples.hpp"
#include "slant/images/side_features.hpp"

#include "images/backend.hpp"
#include "support/catch.hpp"

namespace slant::images {
namespace {

Matrix<float> normal_matrix(std::size_t rows, std::size_t cols, Random random) {
  Matrix<float> values(rows, cols);
  for (float& value : values.values()) value = static_cast<float>(random.normal());
  return values;
}

/// 300 pictures to train on, 100 to validate on and 600 to test on, whose features are noise.
struct PlantedStudy {
  static constexpr std::size_t size = 1000, width = 32;
  Matrix<float> features;
  std::vector<std::uint32_t> labels = std::vector<std::uint32_t>(size);
  std::vector<std::size_t> rows = all_rows(size);

  explicit PlantedStudy(std::uint64_t seed) : features(normal_matrix(size, width, Random(seed).stream("features"))) {
    Random random = Random(seed).stream("labels");
    for (std::uint32_t& label : labels) label = static_cast<std::uint32_t>(random.below(2));
  }

  [[nodiscard]] Task task() const {
    return {{.features = source_of(features)}, labels, {}, Rows(rows).first(300), Rows(rows).subspan(300, 100)};
  }

  [[nodiscard]] double accuracy(const TrainedHead& head, const Examples& examples) const {
    const Rows test = Rows(rows).subspan(400);
    const Matrix<double> probabilities = probabilities_of(logits_of(*head.network, examples, test));
    double right = 0;
    for (std::size_t i = 0; i < test.size(); ++i) right += likeliest(probabilities.row(i)) == labels[test[i]] ? 1 : 0;
    return right / static_cast<double>(test.size());
  }

  [[nodiscard]] double plain() const {
    return accuracy(train_head(testing::backend(), {.given_features = width, .outputs = 2}, task()), task().examples);
  }
  [[nodiscard]] double fused(const SideFeatures& side) const {
    return accuracy(train_fusion(testing::backend(), width, side, 2, task()).head,
                    {{}, source_of(features), side.values});
  }
  [[nodiscard]] double alone(const SideFeatures& side) const {
    return accuracy(train_on_side_alone(testing::backend(), side, 2, task()), {.features = side.values});
  }
};

/// Three standard errors of guessing on the test pictures.
bool at_chance(double accuracy) { return std::abs(accuracy - 0.5) < 0.062; }

TEST_CASE("fusion finds one telling side feature among others of any scale, and nothing where there is none") {
  const bool planted = GENERATE(true, false);
  const PlantedStudy study(1);
  Matrix<float> values = normal_matrix(PlantedStudy::size, 4, Random(2));
  for (std::size_t row = 0; row < values.rows(); ++row) {
    values(row, 0) = 1.6e9F + 1e6F * values(row, 0);
    values(row, 1) = 1e-4F * (values(row, 1) + (planted ? 5.0F * static_cast<float>(study.labels[row]) : 0));
    values(row, 2) = 7;
  }
  const SideFeatures side{.values = source_of(values), .width = 4, .one_scale = false};
  for (const double accuracy : {study.fused(side), study.alone(side)}) {
    CAPTURE(planted, accuracy);
    CHECK((planted ? accuracy > 0.95 : at_chance(accuracy)));
  }
  CHECK(at_chance(study.plain()));
}

TEST_CASE("side features that are noise do not hide what the picture tells") {
  PlantedStudy study(3);
  for (std::size_t row = 0; row < PlantedStudy::size; ++row)
    for (std::size_t j = 0; j < 8; ++j) study.features(row, j) += 1.5F * static_cast<float>(study.labels[row]);
  const Matrix<float> noise = normal_matrix(PlantedStudy::size, 20, Random(4));
  CHECK(study.fused({source_of(noise), 20}) > study.plain() - 0.03);
}

TEST_CASE("concepts and attributes see what no linear model of the features can, and nothing if it is absent") {
  const bool planted = GENERATE(true, false);
  const Merging merging = GENERATE(Merging::highest, Merging::mean);
  // Two opposite looks, either of which marks the second class.
  const auto add_look = [](std::span<float> features, float sign) {
    for (float& value : features.first(8)) value += 2.5F * sign;
  };
  PlantedStudy study(5);
  Random random(6);
  for (std::size_t row = 0; row < PlantedStudy::size; ++row)
    if ((planted ? study.labels[row] : random.below(2)) == 1)
      add_look(study.features.row(row), random.below(2) == 0 ? 1 : -1);

  // A concept's example is all or nothing. An attribute is rated roughly, and sometimes not at all.
  Matrix<float> examples = normal_matrix(900, PlantedStudy::width, Random(7)), ratings(900, 2);
  std::vector<std::optional<std::size_t>> pictures;
  for (std::size_t i = 0; i < examples.rows(); ++i) {
    add_look(examples.row(i), static_cast<float>(i % 3) - 1);
    pictures.emplace_back(i);
    for (std::size_t j = 0; j < 2; ++j) {
      ratings(i, j) = i % 3 == 2 * j ? 1 : 0;
      if (merging == Merging::highest) continue;
      ratings(i, j) = std::abs(ratings(i, j) - static_cast<float>(random.uniform(0, 0.1)));
      if (random.below(20) == 0) ratings(i, j) = std::numeric_limits<float>::quiet_NaN();
    }
  }
  const RatedExamples rated = rate_examples(ratings, pictures, examples.rows(), merging);
  const TrainedHead predictor = train_label_head(
      testing::backend(), {.given_features = PlantedStudy::width, .outputs = 2},
      {{.features = source_of(examples)}, {}, source_of(rated.scores), rated.training, rated.validation});
  const Matrix<float> scores = label_scores(*predictor.network, study.task().examples, study.rows);
  const double accuracy = study.fused({source_of(scores), 2});
  CAPTURE(planted, accuracy);
  CHECK((planted ? accuracy > 0.9 : at_chance(accuracy)));
  CHECK(at_chance(study.plain()));
}

TEST_CASE("ratings of one picture are merged, blanks take the training mean, and a fifth is validated on") {
  const float blank = std::numeric_limits<float>::quiet_NaN();
  const std::vector<float> values{1, 0, 0, 1, 0.5F, blank, 1, 1, blank, blank};
  const MatrixView<const float> ratings(values, 2);
  const std::vector<std::optional<std::size_t>> pictures{0, 0, 1, std::nullopt, 2};
  const RatedExamples mean = rate_examples(ratings, pictures, 4, Merging::mean);
  CHECK(std::ranges::equal(mean.scores.values().first(4), std::array{0.5F, 0.5F, 0.5F, 0.5F}));
  CHECK(std::ranges::equal(mean.counts.values(), std::array{2, 2, 1, 0, 0, 0, 0, 0}));
  CHECK(mean.training.size() + mean.validation.size() == 2);
  CHECK(std::ranges::equal(rate_examples(ratings, pictures, 4, Merging::highest).scores.row(0), std::array{1, 1}));

  Matrix<float> concepts(100, 10);
  std::vector<std::optional<std::size_t>> own;
  for (std::size_t i = 0; i < 100; ++i) concepts(own.emplace_back(i).value_or(0), i % 10) = 1;
  std::array<int, 10> validated{};
  for (const std::size_t row : rate_examples(concepts, own, 100, Merging::highest, 9).validation)
    ++validated.at(row % 10);
  CHECK(std::ranges::count(validated, 2) == 10);
}

/// Letters are numbered, and some take two bytes.
std::string spelt_from(std::span<const std::size_t> letters) {
  constexpr std::array<const char*, 6> alphabet{"a", "b", "c", "!", "é", "я"};  // '!' is 'a' modulo 32.
  std::string word;
  for (const std::size_t letter : letters) word += alphabet.at(letter);
  return word;
}

std::size_t table_distance(std::span<const std::size_t> a, std::span<const std::size_t> b) {
  std::vector<std::size_t> row = all_rows(b.size() + 1);
  for (const std::size_t letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j)
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
  }
  return row.back();
}

TEST_CASE("the speller finds the word that a full search finds") {
  Random random(11);
  const auto draw = [&] {
    std::vector<std::size_t> letters(1 + random.below(8));
    for (std::size_t& letter : letters) letter = random.below(6);
    return letters;
  };
  embed::Vocabulary lexicon;
  std::vector<std::vector<std::size_t>> words;
  while (words.size() < 400)
    if (const auto word = draw(); lexicon.add(spelt_from(word)) == words.size()) words.push_back(word);
  const Speller speller(lexicon);
  std::array<int, 5> outcomes{};
  for (int trial = 0; trial < 2000; ++trial) {
    const std::vector<std::size_t> query = draw();
    const std::size_t limit = random.below(4);
    std::optional<embed::WordId> expected;
    std::size_t fewest = limit + 1;
    for (embed::WordId id = 0; id < words.size(); ++id) {
      if (const std::size_t edits = table_distance(query, words[id]); edits < fewest) {
        fewest = edits;
        expected = id;
      }
    }
    REQUIRE(speller.nearest(spelt_from(query), limit) == expected);
    ++outcomes.at(expected ? fewest : 4);
  }
  CHECK(std::ranges::min(outcomes) > 20);
  CHECK_FALSE(speller.nearest(std::string(500, 'a'), 2));
}

embed::Vocabulary vocabulary_of(std::string_view text) {
  embed::Vocabulary vocabulary;
  for (const std::string& word : text::words(text)) vocabulary.add(word);
  return vocabulary;
}

TEST_CASE("a picture's text is the mean of its corrected words' vectors times their confidences") {
  const std::vector<float> vectors{1, 0, 0, 2, 5, 5, 9, 9};
  const Lexicon lexicon =
      make_lexicon(vocabulary_of("border border taxes taxes manafort manafort of of 10000 10000 zebra"), 5,
                   vocabulary_of("taxes border zebra of"), MatrixView<const float>(vectors, 2));
  const PictureText corrector(lexicon, 0.5);
  const std::vector<ReadWord> reading{{"“B0RDER,”", 0.5F}, {"Taxes", 1},     {"MANAF0R7", 1},
                                      {"zebra", 1},        {"taxes", 0.49F}, {"of", 0.99F},
                                      {"taxe", 1},         {"bqrdqr", 1},    {"10001", 1}};
  const std::vector<CorrectedWord> words = corrector.correct(reading);
  CHECK(corrector.spelt(words) == "border taxes manafort");
  std::array<float, 2> mean{};
  corrector.average(words, mean);
  CHECK(mean == std::array{0.5F, 0.5F});
  corrector.average(std::span(words).last(1), mean);
  CHECK(mean == std::array{0.0F, 0.0F});
}

TEST_CASE("misread words tell the class through their vectors, and nothing if they are unrelated to it") {
  const bool planted = GENERATE(true, false);
  const embed::Vocabulary words = vocabulary_of("healthcare climate equality border liberty tradition weather traffic");
  const Lexicon lexicon = make_lexicon(words, 100'000, words, normal_matrix(words.size(), 16, Random(12)));
  const PictureText corrector(lexicon, 0.7);
  const PlantedStudy study(13);
  Random random(14);
  Matrix<float> values(PlantedStudy::size, 16);
  for (std::size_t row = 0; row < values.rows(); ++row) {
    std::string word = words.word(3 * (planted ? study.labels[row] : random.below(2)) + random.below(3));
    word[random.below(word.size())] = '1';
    const std::vector<ReadWord> reading{{word, static_cast<float>(random.uniform(0.7, 1))},
                                        {words.word(6 + random.below(2)), 0.9F}};
    corrector.average(corrector.correct(reading), values.row(row));
  }
  const double accuracy = study.fused({source_of(values), 16});
  CAPTURE(planted, accuracy);
  CHECK((planted ? accuracy > 0.95 : at_chance(accuracy)));
}

}  // namespace
}  // namespace slant::images
