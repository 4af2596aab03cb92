#pragma once

// Texts with known structure, and measures of how much of it a Doc2Vec model finds.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "fixtures.hpp"

namespace slant::embed::test {

struct Planting {
  std::size_t documents = 0;
  std::size_t words = 0;
  double median_length = 0;
  double length_spread = 0.5;  ///< The standard deviation of the lengths' logarithms.
  std::size_t topics = 20;
};

/// Word frequencies follow Zipf's law. Some words belong to the text's topic, which is its number modulo `topics`;
/// some are favoured by this text alone, and some follow from the word before.
inline Texts planted_texts(const Planting& planting, std::uint64_t seed) {
  Texts texts;
  Random random(seed);
  const double top = std::log(static_cast<double>(planting.words));
  const auto zipf = [&] { return static_cast<std::size_t>(std::exp(random.uniform(0, top))) - 1; };
  const auto favoured_by = [&](std::size_t key) { return mix_bits(key * planting.words + zipf()) % planting.words; };
  for (std::size_t document = 0; document < planting.documents; ++document) {
    Tokens text(1 +
                static_cast<std::size_t>(planting.median_length * std::exp(planting.length_spread * random.normal())));
    const std::uint64_t own_key = random.bits();
    for (std::size_t i = 0; i < text.size(); ++i) {
      const double kind = i == 0 ? 1 : random.uniform();
      std::size_t word = zipf();
      if (kind < 0.25) {
        word = favoured_by(document % planting.topics);
      } else if (kind < 0.4) {
        word = favoured_by(own_key);
      } else if (kind < 0.5) {
        word = mix_bits(text[i - 1]) % planting.words;
      }
      text[i] = static_cast<WordId>(word);
    }
    texts.add(text);
  }
  return texts;
}

/// Of each text's first 2,000 words.
inline Texts halves(const Corpus& corpus, bool second) {
  Texts result;
  for (std::size_t i = 0; i < corpus.size(); ++i) {
    const std::size_t half = std::min<std::size_t>(corpus[i].size() / 2, 1000);
    const auto part = corpus[i].subspan(second ? half : 0, half);
    result.add({part.begin(), part.end()});
  }
  return result;
}

inline Matrix<float> inferred_rows(const Cpu& cpu, const Doc2Vec& model, const Corpus& corpus) {
  Matrix<float> vectors(corpus.size(), model.dimensions());
  infer(cpu, model, corpus, vectors.view());
  return vectors;
}

/// Nats for each word of the texts, thinned and in windows as in training.
inline double loss(const Cpu& cpu, const Doc2Vec& model, const Corpus& corpus, MatrixView<const float> vectors) {
  std::vector<double> losses(corpus.size()), counts(corpus.size());
  cpu.for_each(corpus.size(), [&](std::size_t document, std::size_t /*worker*/) {
    Random random(document);
    Tokens kept;
    std::ranges::copy_if(corpus[document], std::back_inserter(kept),
                         [&](WordId word) { return random.uniform() < model.keep_chance(word); });
    VectorTable sum(1, model.dimensions());
    for (std::size_t centre = 0; centre < kept.size(); ++centre) {
      const std::size_t radius = 1 + random.below(model.options().window);
      const std::size_t begin = centre - std::min(centre, radius), end = std::min(kept.size(), centre + radius + 1);
      std::ranges::copy(vectors.row(document), sum[0]);
      for (std::size_t i = begin; i < end; ++i)
        if (i != centre) simd::combine(1, sum[0], 1, model.words()[kept[i]], sum.width(), sum[0]);
      for (const Branch branch : model.tree().path(kept[centre])) {
        const double logit =
            simd::dot_padded(sum[0], model.nodes()[branch.node()], sum.width()) / static_cast<double>(end - begin);
        losses[document] += std::log1p(std::exp(branch.side() == 1 ? -logit : logit));
      }
    }
    counts[document] = static_cast<double>(kept.size());
  });
  return std::accumulate(losses.begin(), losses.end(), 0.0) / std::accumulate(counts.begin(), counts.end(), 0.0);
}

/// The share of queries for which `right(query, row)` holds, at the row with the highest cosine.
template <class Right>
double share_found(const Cpu& cpu, MatrixView<const float> queries, MatrixView<const float> rows, const Right& right) {
  const VectorTable from(queries), to(rows);
  std::vector<float> lengths(to.rows());
  for (std::size_t j = 0; j < to.rows(); ++j) lengths[j] = std::sqrt(simd::dot_padded(to[j], to[j], to.width()));
  std::vector<double> found(from.rows());
  cpu.for_each(from.rows(), [&](std::size_t i, std::size_t /*worker*/) {
    std::vector<float> scores(to.rows());
    for (std::size_t j = 0; j < to.rows(); ++j)
      scores[j] = lengths[j] == 0 ? -INFINITY : simd::dot_padded(from[i], to[j], to.width()) / lengths[j];
    found[i] = right(i, static_cast<std::size_t>(std::ranges::max_element(scores) - scores.begin()));
  });
  return std::accumulate(found.begin(), found.end(), 0.0) / static_cast<double>(found.size());
}

struct Quality {
  double loss = 0;    ///< On the second halves of new texts, given the vectors of their first halves.
  double halves = 0;  ///< The share of those first halves that are nearest to their own second half.
  double topics = 0;  ///< The share of new texts that are nearest to a training text of their topic.
  double selves = 0;  ///< The share of training texts, inferred again, that are nearest to their trained vector.

  /// The margins allow for what another seed changes.
  [[nodiscard]] bool as_good_as(const Quality& other) const {
    return loss <= other.loss * 1.005 && halves >= other.halves - 0.04 && topics >= other.topics - 0.04 &&
           selves >= other.selves - 0.03;
  }
  [[nodiscard]] std::string text() const {
    return message("loss ", loss, ", halves ", halves, ", topics ", topics, ", selves ", selves);
  }
};

inline Quality quality_of(const Cpu& cpu, const TrainedDoc2Vec& trained, const Texts& training, const Texts& held_out,
                          std::size_t topic_count) {
  const Doc2Vec& model = trained.model;
  const Texts second = halves(held_out.corpus(), true);
  const Matrix<float> firsts = inferred_rows(cpu, model, halves(held_out.corpus(), false).corpus());
  const std::size_t count = std::min<std::size_t>(training.ends.size(), 1000);
  const Matrix<float> again = inferred_rows(cpu, model, training.corpus().slice(0, count));
  const auto same_topic = [&](std::size_t a, std::size_t b) { return a % topic_count == b % topic_count; };
  return {.loss = loss(cpu, model, second.corpus(), firsts),
          .halves = share_found(cpu, firsts, inferred_rows(cpu, model, second.corpus()), std::equal_to()),
          .topics = share_found(cpu, inferred_rows(cpu, model, held_out.corpus()), again, same_topic),
          .selves = share_found(cpu, again, trained.documents.view().slice(0, count), std::equal_to())};
}

}  // namespace slant::embed::test
