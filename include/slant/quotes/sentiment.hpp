#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "slant/core/aligned.hpp"
#include "slant/core/cpu.hpp"
#include "slant/core/error.hpp"
#include "slant/core/progress.hpp"
#include "slant/nn/cpu/distilbert.hpp"
#include "slant/text/wordpiece.hpp"

namespace slant::quotes {

/// A two-class DistilBERT with its tokenizer. Its const calls may run concurrently.
class SentimentModel {
 public:
  SentimentModel(text::WordPiece pieces, nn::DistilBert network, std::size_t positive_class = 1)
      : pieces_(std::move(pieces)),
        network_(std::move(network)),
        positive_(positive_class),
        opener_(pieces_.id("[CLS]")),
        closer_(pieces_.id("[SEP]")) {
    require<DataError>(network_.shape().classes == 2 && positive_ < 2, "a sentiment model needs two classes");
    require<DataError>(pieces_.size() <= network_.shape().words, "the vocabulary has ", pieces_.size(),
                       " pieces, but the model only ", network_.shape().words);
  }

  [[nodiscard]] const text::WordPiece& pieces() const { return pieces_; }

  /// For each text, the chance that it is positive less the chance that it is negative. A text too long for the
  /// network is cut into the fewest even windows that fit, and gets their mean. Repeats are run once.
  [[nodiscard]] std::vector<double> score(const Cpu& cpu, std::span<const std::string_view> texts,
                                          const ProgressCallback& progress = {}) const {
    std::map<nn::DistilBert::Tokens, std::size_t> rows;
    std::vector<nn::DistilBert::Tokens> distinct;
    std::vector<std::vector<std::size_t>> rows_of(texts.size());
    for (std::size_t i = 0; i < texts.size(); ++i) {
      for (nn::DistilBert::Tokens& window : windows(texts[i])) {
        const auto [entry, is_new] = rows.try_emplace(window, distinct.size());
        if (is_new) distinct.push_back(std::move(window));
        rows_of[i].push_back(entry->second);
      }
    }
    const Matrix<float> logits = network_.classify(cpu, distinct, [&](const Progress& so_far) {
      report(progress, {"Scoring sentiment", so_far.done, so_far.total});
    });
    std::vector<double> scores(texts.size());
    for (std::size_t i = 0; i < texts.size(); ++i) {
      for (const std::size_t row : rows_of[i])
        scores[i] += std::tanh(static_cast<double>(logits(row, positive_) - logits(row, 1 - positive_)) / 2);
      scores[i] /= static_cast<double>(rows_of[i].size());
      require<DataError>(std::isfinite(scores[i]), "the sentiment model gave a score that is not a number");
    }
    return scores;
  }

 private:
  [[nodiscard]] std::vector<nn::DistilBert::Tokens> windows(std::string_view text) const {
    const std::vector<std::uint32_t> ids = pieces_.encode(text);
    const std::size_t count = ids.empty() ? 1 : divide_up(ids.size(), network_.shape().positions - 2);
    std::vector<nn::DistilBert::Tokens> result(count, {opener_});
    for (std::size_t w = 0; w < count; ++w) {
      for (std::size_t i = ids.size() * w / count; i < ids.size() * (w + 1) / count; ++i) result[w].push_back(ids[i]);
      result[w].push_back(closer_);
    }
    return result;
  }

  text::WordPiece pieces_;
  nn::DistilBert network_;
  std::size_t positive_;
  std::uint32_t opener_, closer_;
};

}  // namespace slant::quotes
