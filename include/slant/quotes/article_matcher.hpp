#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "slant/core/ascii.hpp"
#include "slant/quotes/matches.hpp"
#include "slant/quotes/source_finder.hpp"
#include "slant/text/case_fold.hpp"
#include "slant/text/paragraphs.hpp"
#include "slant/text/quote_marks.hpp"

namespace slant::quotes {

namespace detail {

[[nodiscard]] inline bool has_whole_word(const std::string& lower, std::string_view word) {
  const std::boyer_moore_horspool_searcher searcher(word.begin(), word.end());
  const auto extends = [](text::Character next) {
    return text::is_word_character(next.code) && !text::detail::stands_alone(next.code);
  };
  for (auto at = lower.begin(); (at = std::search(at, lower.end(), searcher)) != lower.end(); ++at) {
    const auto begin = static_cast<std::size_t>(at - lower.begin());
    if (!extends(text::character_before(lower, begin)) && !extends(text::character_at(lower, begin + word.size())))
      return true;
  }
  return false;
}

}  // namespace detail

/// Whether `text` has `word` as a whole word, in any case and with any accents. `word` is `text::plain_folded`.
[[nodiscard]] inline bool mentions(std::string_view text, std::string_view word) {
  if (word.empty()) return false;
  // Most English text has nothing past ASCII but spaces and punctuation, which start with these two bytes.
  const auto starts_letter = [](char byte) { return U8_IS_LEAD(byte) && byte != '\xC2' && byte != '\xE2'; };
  return detail::has_whole_word(ascii::lower(text), word) ||
         (std::ranges::any_of(text, starts_letter) && detail::has_whole_word(text::plain_folded(text), word));
}

/// What one article quotes.
struct ArticleQuotes {
  std::vector<text::Span> quotes;  ///< Everything that it has in quotation marks.
  std::vector<Match> matches;
  std::vector<std::pair<Outcome, Match>> near_misses;
  std::array<std::size_t, outcome_names.size()> outcomes{};
};

/// Matches the quotes of one article at a time. It holds scratch memory, so give each thread its own.
class ArticleMatcher {
 public:
  ArticleMatcher(const SpeechCorpus& corpus, const AlignmentOptions& options)
      : corpus_(&corpus), finder_(corpus, options), near_misses_(options.near_miss_margin > 0) {}

  /// With no date, every speech is searched.
  [[nodiscard]] ArticleQuotes match(std::string_view text, const std::optional<text::Date>& date) {
    ArticleQuotes result{text::find_quotes(text), {}, {}};
    std::size_t matched_end = 0;
    for (const text::Span quote : result.quotes) {
      if (quote.begin < matched_end) continue;  // A quote within a quote counts only if the outer one is not matched.
      read_pieces(text, quote);
      const Source source = finder_.find(pieces_, date);
      const std::size_t number = result.outcomes[static_cast<std::size_t>(source.outcome)]++;
      if (source.outcome == Outcome::matched) {
        matched_end = quote.end;
        for (std::size_t i = 0; i < pieces_.size(); ++i)
          if (const auto& place = source.pieces[i]) result.matches.push_back(describe(text, i, number, source, *place));
      } else if (near_misses_ && !source.pieces.empty()) {
        const auto i = static_cast<std::size_t>(std::ranges::max_element(pieces_, {}, &SourceFinder::Piece::size) -
                                                pieces_.begin());
        if (const auto& place = source.pieces[i])
          result.near_misses.emplace_back(source.outcome, describe(text, i, 0, source, *place));
      }
    }
    return result;
  }

 private:
  void read_pieces(std::string_view text, text::Span quote) {
    spans_.clear();
    pieces_.clear();
    for (const text::Span span : text::split_at_ellipses(text, quote)) {
      SourceFinder::Piece piece;
      piece.reserve(span.size() / 4);
      for_each_token(text, span, [&](const Token& token) { piece.push_back(corpus_->lexicon().find(token)); });
      if (piece.empty()) continue;
      spans_.push_back(span);
      pieces_.push_back(std::move(piece));
    }
  }

  [[nodiscard]] Match describe(std::string_view text, std::size_t piece, std::size_t quote, const Source& source,
                               const align::Occurrence& place) const {
    constexpr std::size_t paragraph_reach = 1000;
    return {.quote = quote,
            .text = std::string(spans_[piece].of(text)),
            .paragraph = std::string(text::paragraph_around(text, spans_[piece], paragraph_reach).of(text)),
            .words = pieces_[piece].size(),
            .edits = place.edits,
            .speech = source.speech,
            .passage = corpus_->passage(source.speech, place.begin, place.end),
            .first_word = place.begin,
            .end_word = place.end,
            .bits = source.bits,
            .next_day = source.next_day};
  }

  const SpeechCorpus* corpus_;
  SourceFinder finder_;
  bool near_misses_;
  std::vector<text::Span> spans_;
  std::vector<SourceFinder::Piece> pieces_;
};

}  // namespace slant::quotes
