#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <string>
#include <string_view>
#include <vector>

#include "slant/run/sentiment_model.hpp"

#include "support/catch.hpp"
#include "support/tiny_sentiment.hpp"

using namespace slant;

namespace {

/// The network as its paper gives it, one number at a time, in double precision.
class PlainBert {
 public:
  explicit PlainBert(const test::TinySentiment& model) : model_(&model) {}

  /// Of a text whose words are single letters.
  [[nodiscard]] double score(std::string_view letters) const {
    std::vector<std::size_t> ids{2};
    for (const char letter : letters)
      if (letter != ' ') ids.push_back(4 + 2 * static_cast<std::size_t>(letter - 'a'));
    ids.push_back(3);
    Rows x(ids.size(), Row(width));
    for (std::size_t i = 0; i < ids.size(); ++i)
      for (std::size_t j = 0; j < width; ++j)
        x[i][j] = at("distilbert.embeddings.word_embeddings.weight")[ids[i] * width + j] +
                  at("distilbert.embeddings.position_embeddings.weight")[i * width + j];
    x = norm("distilbert.embeddings.LayerNorm", x, Rows(x.size(), Row(width)));
    for (std::size_t layer = 0; layer < test::TinySentiment::layers; ++layer) {
      const std::string name = message("distilbert.transformer.layer.", layer, '.');
      x = norm(name + "sa_layer_norm", x, linear(name + "attention.out_lin", attention(name + "attention.", x)));
      Rows hidden = linear(name + "ffn.lin1", x);
      for (Row& row : hidden)
        for (double& value : row) value *= (1 + std::erf(value / std::numbers::sqrt2)) / 2;
      x = norm(name + "output_layer_norm", x, linear(name + "ffn.lin2", hidden));
    }
    Rows pooled = linear("pre_classifier", {x[0]});
    for (double& value : pooled[0]) value = std::max(value, 0.0);
    const Row logits = linear("classifier", pooled)[0];
    return (std::exp(logits[1]) - std::exp(logits[0])) / (std::exp(logits[1]) + std::exp(logits[0]));
  }

 private:
  using Row = std::vector<double>;
  using Rows = std::vector<Row>;
  static constexpr std::size_t width = test::TinySentiment::width, head = width / test::TinySentiment::heads;

  [[nodiscard]] const std::vector<float>& at(const std::string& name) const { return model_->tensors.at(name).values; }

  [[nodiscard]] Rows linear(const std::string& name, const Rows& x) const {
    const std::vector<float>&weight = at(name + ".weight"), &bias = at(name + ".bias");
    Rows y(x.size(), Row(bias.begin(), bias.end()));
    for (std::size_t i = 0; i < x.size(); ++i)
      for (std::size_t k = 0; k < weight.size(); ++k) y[i][k / x[i].size()] += weight[k] * x[i][k % x[i].size()];
    return y;
  }

  [[nodiscard]] Rows norm(const std::string& name, Rows x, const Rows& added) const {
    const std::vector<float>&weight = at(name + ".weight"), &bias = at(name + ".bias");
    for (std::size_t i = 0; i < x.size(); ++i) {
      double mean = 0, variance = 0;
      for (std::size_t j = 0; j < width; ++j) mean += (x[i][j] += added[i][j]) / width;
      for (const double value : x[i]) variance += (value - mean) * (value - mean) / width;
      for (std::size_t j = 0; j < width; ++j)
        x[i][j] = (x[i][j] - mean) / std::sqrt(variance + 1e-12) * weight[j] + bias[j];
    }
    return x;
  }

  [[nodiscard]] Rows attention(const std::string& name, const Rows& x) const {
    const Rows q = linear(name + "q_lin", x), k = linear(name + "k_lin", x), v = linear(name + "v_lin", x);
    Rows y(x.size(), Row(width));
    for (std::size_t i = 0; i < x.size(); ++i) {
      for (std::size_t j = 0; j < width; ++j) {
        double total = 0;
        for (std::size_t other = 0; other < x.size(); ++other) {
          double dot = 0;
          for (std::size_t c = j - j % head; c < j - j % head + head; ++c) dot += q[i][c] * k[other][c];
          const double odds = std::exp(dot / std::sqrt(head));
          total += odds;
          y[i][j] += odds * v[other][j];
        }
        y[i][j] /= total;
      }
    }
    return y;
  }

  const test::TinySentiment* model_;
};

std::string random_letters(std::size_t count, Random& random) {
  std::string text;
  for (; count > 0; --count) text += {static_cast<char>('a' + random.below(26)), ' '};
  return text;
}

quotes::SentimentModel saved_and_loaded(const test::TinySentiment& tiny) {
  const test::TempFolder dir;
  tiny.save(dir, "model");
  return run::load_sentiment_model({}, dir / "model");
}

}  // namespace

TEST_CASE("sentiment equals a plain reference at every length, whatever shares the batch") {
  const test::TinySentiment tiny;
  const quotes::SentimentModel model = saved_and_loaded(tiny);
  Random random(1);
  std::vector<std::string> texts;
  for (std::size_t length = 0; length <= 38; ++length) texts.push_back(random_letters(length, random));
  texts.push_back(texts[7]);
  const std::vector<std::string_view> views(texts.begin(), texts.end());
  const std::vector<double> scores = model.score(Cpu(2), views);
  CHECK(std::ranges::max(scores) - std::ranges::min(scores) > 0.5);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    CHECK(std::abs(scores[i] - PlainBert(tiny).score(texts[i])) < 1e-4);
    CHECK(model.score(Cpu(1), {&views[i], 1})[0] == scores[i]);
  }
  CHECK(model.score(Cpu(2), {}).empty());
}

TEST_CASE("a text longer than the network gets the mean of even windows") {
  const test::TinySentiment tiny;
  Random random(2);
  const std::string a = random_letters(26, random), b = random_letters(26, random), c = random_letters(26, random);
  const std::string whole = a + b + c;
  const PlainBert plain(tiny);
  CHECK(saved_and_loaded(tiny).score(Cpu(1), std::vector<std::string_view>{whole})[0] ==
        Approx((plain.score(a) + plain.score(b) + plain.score(c)) / 3).margin(1e-4));
}

TEST_CASE("the model's labels say which class is positive") {
  test::TinySentiment tiny;
  tiny.config["id2label"] = {{"0", "POSITIVE"}, {"1", "NEGATIVE"}};
  CHECK(saved_and_loaded(tiny).score(Cpu(1), std::vector<std::string_view>{"a b"})[0] ==
        Approx(-PlainBert(tiny).score("a b")).margin(1e-4));
}

TEST_CASE("a broken sentiment model is refused with the cause") {
  const auto refusal = [](const auto& damage) -> std::string {
    test::TinySentiment tiny;
    damage(tiny);
    try {
      static_cast<void>(saved_and_loaded(tiny));
    } catch (const DataError& error) {
      return error.what();
    }
    return "accepted";
  };
  CHECK_THAT(refusal([](auto& m) { m.config["model_type"] = "bert"; }), ContainsSubstring("DistilBERT"));
  CHECK_THAT(refusal([](auto& m) { m.config["n_heads"] = 0; }), ContainsSubstring("0 heads"));
  CHECK_THAT(refusal([](auto& m) { m.config["dim"] = 1'000'000'000'000; }), ContainsSubstring("shape"));
  CHECK_THAT(refusal([](auto& m) { m.config.erase("n_layers"); }), ContainsSubstring("n_layers"));
  CHECK_THAT(refusal([](auto& m) { m.tensors.erase("classifier.bias"); }), ContainsSubstring("classifier.bias"));
  CHECK_THAT(refusal([](auto& m) { m.tensors["classifier.bias"].values[0] = std::numeric_limits<float>::quiet_NaN(); }),
             ContainsSubstring("not finite"));
}

TEST_CASE("WordPiece follows BERT's rules") {
  const std::string vocabulary =
      "[UNK]\r\nun\r\n##aff\r\n##able\r\ncafe\r\n,\r\n中\r\n$\r\nοσ\r\na\r\n##a\r\nCafé\r\n’";
  const text::WordPiece pieces(vocabulary);
  using Ids = std::vector<std::uint32_t>;
  CHECK(pieces.encode("").empty());
  CHECK(pieces.encode("UNaffable,\u00A0CAFÉ cafe\u0301") == Ids{1, 2, 3, 5, 4, 4});
  CHECK(pieces.encode("unaffx un") == Ids{0, 1});
  CHECK(pieces.encode("a中中a$a’a") == Ids{9, 6, 6, 9, 7, 9, 12, 9});
  CHECK(pieces.encode("ca\u200B\f\xFF\x01"
                      "fe\ta") == Ids{4, 9});
  CHECK(pieces.encode("ΟΣ") == Ids{8});
  CHECK(pieces.encode(std::string(100, 'a')).size() == 100);
  CHECK(pieces.encode(std::string(101, 'a')) == Ids{0});
  CHECK(text::WordPiece(vocabulary, false).encode("Café") == Ids{11});
  CHECK_THROWS_WITH(text::WordPiece("a\nb\n"), ContainsSubstring("[UNK]"));
}
