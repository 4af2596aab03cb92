#pragma once

// The OCR baseline's feature (image paper 5.1): the words read in a picture, corrected, and their vectors averaged.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "slant/core/matrix.hpp"
#include "slant/core/picture.hpp"
#include "slant/images/spelling.hpp"
#include "slant/text/words.hpp"

namespace slant::images {

struct ReadWord {
  std::string text;
  float confidence = 0;  ///< From 0 to 1.
  bool operator==(const ReadWord&) const = default;
};

/// An OCR program.
struct TextRecogniser {
  using Engine = std::function<std::vector<ReadWord>(const Picture&)>;

  std::string description;        ///< It differs whenever the readings might.
  std::function<Engine()> start;  ///< Gives an engine for one thread.
};

/// The words that a reading may be corrected to, commonest first.
struct Lexicon {
  embed::Vocabulary words;
  Matrix<float> vectors;  ///< A row for each word; zero for one too rare to have a vector.

  [[nodiscard]] bool has_vector(embed::WordId word) const {
    return std::ranges::any_of(vectors.row(word), [](float value) { return value != 0; });
  }
};

/// The `size` commonest of the `counted` words, with the vectors that `known` words have.
[[nodiscard]] inline Lexicon make_lexicon(const embed::Vocabulary& counted, std::size_t size,
                                          const embed::Vocabulary& known, MatrixView<const float> vectors) {
  const embed::Vocabulary ordered = counted.frequent(1);
  Lexicon lexicon{{}, Matrix<float>(std::min(size, ordered.size()), vectors.cols())};
  for (std::size_t id = 0; id < lexicon.vectors.rows(); ++id) {
    lexicon.words.add(ordered.word(id), ordered.counts()[id]);
    if (const auto row = known.find(ordered.word(id)))
      std::ranges::copy(vectors.row(*row), lexicon.vectors.row(id).begin());
  }
  return lexicon;
}

struct CorrectedWord {
  embed::WordId word = 0;
  float confidence = 0;
};

/// Turns readings into vectors. The lexicon must outlive it. Its const calls may run concurrently.
class PictureText {
 public:
  PictureText(const Lexicon& lexicon, double least_confidence)
      : lexicon_(&lexicon), speller_(lexicon.words), least_confidence_(least_confidence) {}

  /// The lexicon's words for a reading. Textures read as scraps of one or two letters, so those are dropped.
  [[nodiscard]] std::vector<CorrectedWord> correct(std::span<const ReadWord> reading) const {
    std::vector<CorrectedWord> words;
    for (const ReadWord& read : reading) {
      if (read.confidence < least_confidence_) continue;
      text::for_each_word(read.text, [&](const text::Word& word) {
        const std::size_t letters = text::count_code_points(word.folded);
        if (letters < 3 && letters == word.folded.size()) return;
        const bool number = word.folded.find_first_not_of("0123456789") == std::string_view::npos;
        if (const auto id = speller_.nearest(word.folded, number ? 0 : edits_allowed(letters)))
          words.push_back({*id, read.confidence});
      });
    }
    return words;
  }

  /// The paper's mean of confidence times vector, over the words that have one. Zero if none has.
  void average(std::span<const CorrectedWord> words, std::span<float> mean) const {
    std::ranges::fill(mean, 0.0F);
    const auto count = std::ranges::count_if(words, [&](const auto& it) { return lexicon_->has_vector(it.word); });
    if (count == 0) return;
    for (const auto& [word, confidence] : words)
      for (std::size_t j = 0; j < mean.size(); ++j)
        mean[j] += confidence * lexicon_->vectors(word, j) / static_cast<float>(count);
  }

  [[nodiscard]] std::string spelt(std::span<const CorrectedWord> words) const {
    std::string text;
    for (const CorrectedWord& it : words) text.append(text.empty() ? "" : " ").append(lexicon_->words.word(it.word));
    return text;
  }

 private:
  /// Nearly any four letters are one edit from some word.
  static std::size_t edits_allowed(std::size_t letters) { return (letters >= 5 ? 1 : 0) + (letters >= 8 ? 1 : 0); }

  const Lexicon* lexicon_;
  Speller speller_;
  double least_confidence_;
};

}  // namespace slant::images
