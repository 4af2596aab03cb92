#pragma once

// Lines that an outlet adds to its articles whatever they are about: bylines, sign-up lines, notices.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "slant/core/ascii.hpp"
#include "slant/core/hash.hpp"
#include "slant/text/sentences.hpp"
#include "slant/text/words.hpp"

namespace slant::text {

/// A line of a text, or a sentence of a text that has only one line.
struct KeyedLine {
  /// With the line's end.
  std::string_view text;
  /// The same for lines with the same words, whatever their case and punctuation. Saved models depend on its values.
  std::uint64_t key = 0;
  std::size_t words = 0;
};

/// Use it from one thread at a time.
class LineKeyer {
 public:
  /// Those that have words. They last until the next call.
  std::span<const KeyedLine> lines(std::string_view text) {
    const bool unbroken = ascii::trim(text).find('\n') == std::string_view::npos;
    if (unbroken && !sentences_) sentences_.emplace();
    lines_.clear();
    while (!text.empty()) {
      KeyedLine line{unbroken ? sentences_->first(text, 1)
                              : text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1)};
      text.remove_prefix(line.text.size());
      words_.clear();
      for_each_word(line.text, [&](const Word& word) {
        words_.append(word.folded).push_back(' ');
        ++line.words;
      });
      line.key = hash_bytes(std::as_bytes(std::span(words_)));
      if (line.words > 0) lines_.push_back(line);
    }
    return lines_;
  }

 private:
  std::optional<SentenceSplitter> sentences_;
  std::vector<KeyedLine> lines_;
  std::string words_;
};

/// A set of lines to take out of texts; `find_boilerplate` makes one. Use it from one thread at a time.
class Boilerplate {
 public:
  Boilerplate() = default;
  explicit Boilerplate(std::vector<std::uint64_t> keys) : keys_(std::move(keys)) {
    std::ranges::sort(keys_);
    keys_.erase(std::ranges::unique(keys_).begin(), keys_.end());
  }

  /// Ascending.
  [[nodiscard]] std::span<const std::uint64_t> keys() const { return keys_; }

  /// The text without its boilerplate, which lasts until the next call. A text with nothing else is left whole.
  std::string_view strip(std::string_view text) {
    if (keys_.empty()) return text;
    const std::span<const KeyedLine> lines = keyer_.lines(text);
    const auto is_listed = [&](const KeyedLine& line) { return std::ranges::binary_search(keys_, line.key); };
    if (std::ranges::none_of(lines, is_listed) || std::ranges::all_of(lines, is_listed)) return text;
    stripped_.clear();
    const auto* copied = text.begin();
    for (const KeyedLine& line : lines) {
      if (!is_listed(line)) continue;
      stripped_.append(copied, line.text.begin());
      copied = line.text.end();
      ++removed_lines_;
      removed_words_ += line.words;
    }
    return stripped_.append(copied, text.end());
  }

  /// By all calls of `strip`.
  [[nodiscard]] std::size_t removed_lines() const { return removed_lines_; }
  [[nodiscard]] std::size_t removed_words() const { return removed_words_; }

 private:
  std::vector<std::uint64_t> keys_;
  LineKeyer keyer_;
  std::string stripped_;
  std::size_t removed_lines_ = 0, removed_words_ = 0;
};

}  // namespace slant::text
