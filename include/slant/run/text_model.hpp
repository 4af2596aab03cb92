#pragma once

// From raw texts to a Doc2Vec model.

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "slant/embed/doc2vec.hpp"
#include "slant/io/scratch_array.hpp"
#include "slant/run/accelerator.hpp"
#include "slant/run/text_inference.hpp"
#include "slant/text/words.hpp"

namespace slant::run {

/// Collects texts one at a time, as word ids on disk, and trains Doc2Vec on them.
class TextTrainer {
 public:
  /// The ids take 4 bytes a word in a nameless file in `scratch_folder`.
  TextTrainer(const embed::Doc2VecOptions& options, const std::filesystem::path& scratch_folder)
      : options_(options), tokens_(scratch_folder) {
    options.validate();
  }

  /// Returns the text's number of words.
  std::size_t add(std::string_view text) {
    require(!corpus_, "a text was added after training");
    ids_.clear();
    text::for_each_word(text, [&](const text::Word& word) { ids_.push_back(all_words_.add(word.folded)); });
    tokens_.append(ids_);
    ends_.push_back(tokens_.size());
    return ids_.size();
  }

  /// Call it once. The seed is the context's. A context with one thread trains on that thread, and so repeats exactly.
  [[nodiscard]] embed::Doc2Vec train(const Context& context) {
    require(!corpus_, "the texts were already trained on");
    embed::Vocabulary vocabulary = embed::training_vocabulary(options_, all_words_);
    warn_if_too_little(context, vocabulary);
    corpus_ = embed::renumber(std::exchange(all_words_, {}), vocabulary, tokens_.map(), ends_);
    options_.seed = context.seed;
    constexpr std::string_view stage = "doc2vec training";
    const auto on_cpu = [&] {
      return embed::train_doc2vec(context.cpu, options_, std::move(vocabulary), *corpus_, context.progress).model;
    };
    const auto on_gpu = [&](embed::Doc2VecWork& gpu) {
      return gpu.train(options_, vocabulary, *corpus_, context.progress, 0).model;
    };
    // Only on request: no quick check proves the quality of hundreds of documents trained at once.
    if (context.cpu.threads() > 1)
      return on_best_device<embed::Doc2VecWork>(context, stage, /*worthwhile=*/false, on_gpu, on_cpu);
    note_device(context, stage, "cpu");
    return on_cpu();
  }

  /// The texts in the trained model's ids.
  [[nodiscard]] const embed::Corpus& corpus() const {
    if (!corpus_) throw InvalidArgument("the texts have no ids before training");
    return *corpus_;
  }

 private:
  /// The defaults suit thousands of full articles. Past these limits, the two halves of a news article find each
  /// other markedly less often.
  void warn_if_too_little(const Context& context, const embed::Vocabulary& kept) const {
    constexpr std::size_t least_steps = 200'000;
    const std::size_t words = all_words_.total();
    if (kept.total() * 3 < words * 2)
      context.warn(message("min_count ", options_.min_count, " leaves Doc2Vec only ", 100 * kept.total() / words,
                           "% of the text; lower it or add texts"));
    if (kept.total() * options_.epochs < least_steps)
      context.warn(message("Doc2Vec learns little from ", kept.total(), " words in ", options_.epochs,
                           " epochs; raise epochs or add texts"));
    if (words < 2 * options_.window * ends_.size())
      context.warn(message("the texts average ", words / ends_.size(), " words, so a window of ", options_.window,
                           " leaves their Doc2Vec vectors little to explain; lower window or use longer texts"));
  }

  embed::Doc2VecOptions options_;
  embed::Vocabulary all_words_;
  io::ScratchArray<embed::WordId> tokens_;
  std::vector<std::size_t> ends_;
  std::vector<embed::WordId> ids_;
  std::optional<embed::Corpus> corpus_;
};

}  // namespace slant::run
