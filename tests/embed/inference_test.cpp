#include <sstream>

#include "fixtures.hpp"
#include "support/catch.hpp"

namespace slant::embed::test {
namespace {

Exact word_error(const Doc2Vec& model, WordId word, const Exact& hidden) {
  Exact error(hidden.size());
  for (const Branch branch : model.tree().path(word)) {
    const auto node = model.nodes().view().row(branch.node());
    add_scaled(error, branch_residual(branch, dot(hidden, node)), node);
  }
  return error;
}

/// The penalised objective's gradient over its penalty, every window summed afresh. The objective is strongly
/// concave, so this bounds the distance to the optimum.
Exact plain_gradient(const Doc2Vec& model, const Tokens& text, const std::vector<float>& document) {
  const Doc2VecOptions& options = model.options();
  double mean_share = 0, length = 0;
  for (std::size_t radius = 1; radius <= options.window; ++radius)
    mean_share += 1 / static_cast<double>((2 * radius + 1) * options.window);
  Exact places, gradient(document.size());
  for (const WordId word : text) places.push_back((length += model.keep_chance(word)) - model.keep_chance(word) / 2.0);
  const double rates = static_cast<double>(options.epochs) * (options.learning_rate + options.final_learning_rate) / 2;
  for (std::size_t centre = 0; centre < text.size(); ++centre) {
    Exact hidden(document.begin(), document.end());
    double mass = 1;
    for (std::size_t i = 0; i < text.size(); ++i) {
      if (i == centre || std::abs(places[i] - places[centre]) > 0.5 / mean_share) continue;
      add_scaled(hidden, model.keep_chance(text[i]), model.words().view().row(text[i]));
      mass += model.keep_chance(text[i]);
    }
    for (double& value : hidden) value /= mass;
    add_scaled(gradient, rates * model.keep_chance(text[centre]), word_error(model, text[centre], hidden));
  }
  add_scaled(gradient, -1, document);
  return gradient;
}

/// The usual inference: training's random steps, with only the document free to move.
Exact stochastic_inference(const Doc2Vec& model, const Tokens& text, Random random) {
  const Doc2VecOptions& options = model.options();
  Exact document(model.dimensions());
  for (std::size_t epoch = 0; epoch < options.epochs; ++epoch) {
    const double rate = std::lerp(options.learning_rate, options.final_learning_rate,
                                  static_cast<double>(epoch) / static_cast<double>(options.epochs - 1));
    Tokens kept;
    std::ranges::copy_if(text, std::back_inserter(kept),
                         [&](WordId word) { return random.uniform() < model.keep_chance(word); });
    for (std::size_t centre = 0; centre < kept.size(); ++centre) {
      const std::size_t radius = 1 + random.below(options.window);
      const std::size_t begin = centre - std::min(centre, radius), end = std::min(kept.size(), centre + radius + 1);
      Exact hidden = document;
      for (std::size_t i = begin; i < end; ++i)
        if (i != centre) add_scaled(hidden, 1, model.words().view().row(kept[i]));
      for (double& value : hidden) value /= static_cast<double>(end - begin);
      add_scaled(document, rate, word_error(model, kept[centre], hidden));
    }
  }
  return document;
}

}  // namespace

TEST_CASE("inference reaches the optimum of a plainly computed objective") {
  const std::size_t dimensions = GENERATE(3, 16, 200), window = GENERATE(1, 20), length = GENERATE(1, 2, 400);
  const double node_length = GENERATE(1.0, 8.0);  // Long nodes saturate the sigmoids, where Newton's steps overshoot.
  Random random(dimensions + window + length);
  const Doc2Vec model({.dimensions = dimensions, .window = window}, skewed_vocabulary(60),
                      random_table(60, dimensions, 3, random), random_table(59, dimensions, node_length, random));
  Tokens text(length);
  for (WordId& word : text) word = static_cast<WordId>(random.below(60));
  CAPTURE(dimensions, window, length, node_length);
  for (const double tolerance : {0.02, 0.005}) {
    const std::vector<float> vector = inferred(model, text, {.tolerance = tolerance});
    const Exact gradient = plain_gradient(model, text, vector);
    CHECK(std::sqrt(dot(gradient, gradient) / dot(vector, vector)) < tolerance + 1e-3);
  }
}

TEST_CASE("inference agrees with the usual stochastic one") {
  Random random(5);
  for (std::size_t topic = 0; topic < topics; ++topic) {
    const Tokens text = topic_text(topic, 150, random);
    const std::vector<float> vector = inferred(topic_model().model, text);
    const Exact usual = stochastic_inference(topic_model().model, text, random);
    CHECK(cosine(vector, usual) > 0.9);
    CHECK(std::sqrt(dot(vector, vector) / dot(usual, usual)) == Approx(1).margin(0.25));
  }
}

TEST_CASE("a text's vector does not depend on earlier calls, saving or threads") {
  const Doc2Vec& model = topic_model().model;
  const Corpus corpus = topic_texts().corpus();
  const std::vector<float> first = inferred(model, corpus[0]);
  Doc2VecInferrer inferrer(model);
  std::vector<float> again(first.size());
  for (const auto other : {corpus[1], corpus.tokens().first(999), corpus[2].first(1)}) {
    inferrer.infer(other, again);
    inferrer.infer(corpus[0], again);
    CHECK(again == first);
  }
  std::ostringstream stream;
  model.save(stream);
  CHECK(inferred(Doc2Vec::load(std::as_bytes(std::span(stream.view()))), corpus[0]) == first);
  Matrix<float> alone(corpus.size(), first.size()), together = alone;
  infer(Cpu(1), model, corpus, alone.view());
  infer(Cpu(2), model, corpus, together.view());
  CHECK(alone == together);
  CHECK(std::ranges::equal(alone.row(0), first));
}

TEST_CASE("a slice of a corpus holds its documents") {
  const Texts texts{{1, 2, 3, 4, 5, 6}, {1, 3, 3, 5, 6}};
  const Corpus part = texts.corpus().slice(1, 4).slice(1, 2);
  REQUIRE(part.size() == 2);
  CHECK(part[0].empty());
  CHECK(std::ranges::equal(part[1], Tokens{4, 5}));
  CHECK(std::ranges::equal(part.tokens(), part[1]));
}

TEST_CASE("inference uses the words after the 10,000th") {
  Random random(6);
  const Tokens start = topic_text(0, 10'000, random);
  Doc2VecInferrer inferrer(topic_model().model);
  Matrix<float> vectors(2, 200);
  for (const std::size_t i : {0, 1}) {
    Tokens text = start;
    std::ranges::copy(topic_text(i + 1, 2000, random), std::back_inserter(text));
    const Inference result = inferrer.infer(text, vectors.row(i));
    CHECK(result.tokens == 12'000);
    CHECK(result.converged);
  }
  CHECK(cosine(vectors.row(0), vectors.row(1)) < 0.99);
}

TEST_CASE("inference flags an empty text and an early stop, and refuses unknown ids") {
  Doc2VecInferrer inferrer(topic_model().model, {.tolerance = 1e-4, .max_iterations = 1});
  std::vector<float> vector(200);
  CHECK_FALSE(inferrer.infer(topic_texts().corpus()[0], vector).converged);
  CHECK(inferrer.infer({}, vector).tokens == 0);
  CHECK(vector == std::vector<float>(200));
  CHECK_THROWS_AS(inferrer.infer(Tokens{all_words}, vector), InvalidArgument);
}

TEST_CASE("training texts, inferred again, find their own trained vectors") {
  const auto& [model, documents] = topic_model();
  std::size_t found = 0;
  for (std::size_t i = 0; i < documents.rows(); ++i) {
    const std::vector<float> vector = inferred(model, topic_texts().corpus()[i]);
    Exact cosines;
    for (std::size_t j = 0; j < documents.rows(); ++j) cosines.push_back(cosine(vector, documents.view().row(j)));
    found += static_cast<std::size_t>(std::ranges::max(cosines) == cosines[i]);
  }
  CHECK(found >= 190);
}

TEST_CASE("nearest words are ranked by their cosine with the phrase's mean direction") {
  Random random(7);
  VectorTable words = random_table(50, 20, 1, random);
  std::fill_n(words[9], 20, 0.0F);
  Exact query(20);
  for (const std::size_t word : {3, 7})
    add_scaled(query, 1 / std::sqrt(dot(words.view().row(word), words.view().row(word))), words.view().row(word));
  const std::vector<SimilarWord> found = nearest_words(words, Tokens{3, 7}, 1000);
  REQUIRE(found.size() == 48);
  CHECK(std::ranges::is_sorted(found, std::greater(), &SimilarWord::similarity));
  for (const auto [word, similarity] : found)
    CHECK(similarity == Approx(word == 9 ? 0 : cosine(query, words.view().row(word))).margin(1e-5));
  CHECK(nearest_words(words, Tokens{3, 7}, 5).back().word == found[4].word);
  CHECK_THROWS_AS(nearest_words(words, {}, 5), InvalidArgument);
}

}  // namespace slant::embed::test
