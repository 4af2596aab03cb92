#pragma once

// The words and bigrams of the quotes (QUOTUS 4.3).

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "slant/core/error.hpp"
#include "slant/embed/vocabulary.hpp"
#include "slant/text/content_words.hpp"

namespace slant::quotes {

/// In how many quotes a term must occur.
struct TermOptions {
  std::optional<std::size_t> min_quotes{}, max_quotes{};

  void validate() const {
    require(min_quotes.value_or(1) >= 1 && min_quotes.value_or(1) <= max_quotes.value_or(SIZE_MAX),
            "the fewest quotes of a word must be at least 1, and at most the most");
  }

  /// The paper keeps terms in 100 to 1,000 of its 53,504 quotes. Bounds left open are in that proportion, from 10 up.
  [[nodiscard]] std::pair<std::size_t, std::size_t> bounds(std::size_t quotes) const {
    const std::size_t scaled = std::max<std::size_t>(10, quotes * 100 / 53'504);
    const std::size_t least = min_quotes.value_or(std::min(scaled, max_quotes.value_or(scaled)));
    return {least, max_quotes.value_or(10 * std::max(std::min(least, quotes), scaled))};
  }
};

struct Terms {
  std::size_t min_quotes = 0, max_quotes = 0;
  std::vector<std::string> names{};                ///< A bigram's has a space.
  std::vector<std::vector<std::size_t>> quotes{};  ///< Of each term, rising.
};

/// The content words, and pairs of adjacent ones, that occur in neither too few nor too many quotes.
[[nodiscard]] inline Terms find_terms(std::span<const std::string> quotes, const TermOptions& options = {}) {
  options.validate();
  embed::Vocabulary all;
  std::vector<std::vector<std::size_t>> quotes_of;
  for (std::size_t quote = 0; quote < quotes.size(); ++quote) {
    const auto add = [&](std::string_view term) {
      const embed::WordId id = all.add(term);
      if (id == quotes_of.size()) quotes_of.emplace_back();
      if (quotes_of[id].empty() || quotes_of[id].back() != quote) quotes_of[id].push_back(quote);
    };
    std::string previous;
    text::for_each_content_word(quotes[quote], [&](std::string_view word, bool follows) {
      add(word);
      if (follows) add(previous.append(" ").append(word));
      previous = word;
    });
  }
  const auto [least, most] = options.bounds(quotes.size());
  Terms terms{least, most};
  for (std::size_t id = 0; id < all.size(); ++id) {
    if (quotes_of[id].size() < least || quotes_of[id].size() > most) continue;
    terms.names.push_back(all.word(id));
    terms.quotes.push_back(std::move(quotes_of[id]));
  }
  return terms;
}

}  // namespace slant::quotes
