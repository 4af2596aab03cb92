#pragma once

#include <cstddef>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "slant/embed/doc2vec_model.hpp"
#include "slant/embed/nearest_words.hpp"
#include "slant/io/csv_writer.hpp"
#include "slant/run/context.hpp"
#include "slant/text/words.hpp"

namespace slant::run {

/// Writes the nearest words to each phrase as CSV. Words that the model lacks are left out with a warning; if that
/// empties every phrase, it throws.
inline void write_similar_words(const Context& context, const embed::Doc2Vec& model,
                                std::span<const std::string> phrases, std::size_t count, std::ostream& stream) {
  require(count > 0, "count must be at least 1");
  const std::string rule =
      message(": it has the words seen at least ", model.options().min_count, " times (min_count)");
  std::vector<std::vector<embed::WordId>> known(phrases.size());
  bool any_known = false;
  for (std::size_t i = 0; i < phrases.size(); ++i) {
    const std::vector<std::string> words = text::words(phrases[i], text::Unspaced{model.vocabulary().word_rule});
    require(!words.empty(), "the phrase '", phrases[i], "' has no words");
    for (const std::string& word : words) {
      if (const auto id = model.vocabulary().find(word))
        known[i].push_back(*id);
      else
        context.warn(message("the model does not know '", word, "'", rule));
    }
    any_known = any_known || !known[i].empty();
  }
  require<DataError>(any_known, "the model knows none of these words", rule);

  io::CsvWriter table(stream, {"phrase", "rank", "word", "similarity"});
  for (std::size_t i = 0; i < phrases.size(); ++i) {
    if (known[i].empty()) continue;
    std::size_t rank = 0;
    for (const embed::SimilarWord& near : embed::nearest_words(model.words(), known[i], count))
      table.row(phrases[i], ++rank, model.vocabulary().word(near.word), near.similarity);
  }
}

}  // namespace slant::run
