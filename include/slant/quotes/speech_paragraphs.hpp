#pragma once

// The studied person's paragraphs, and which of them holds a quote.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "slant/core/error.hpp"
#include "slant/quotes/documents.hpp"
#include "slant/text/asides.hpp"
#include "slant/text/entities.hpp"
#include "slant/text/paragraphs.hpp"

namespace slant::quotes {

/// A paragraph or a quote.
struct SpeechSpan {
  std::size_t speech = 0;  ///< A position among the speeches.
  text::Span bytes{};
};

/// Longer paragraphs are cut, for some transcripts have no line breaks.
inline constexpr std::size_t longest_paragraph = 1500;

namespace detail {

/// Where to cut a long paragraph: after a sentence if one ends in the later half of the piece, else after a word.
inline std::size_t first_piece_size(std::string_view paragraph) {
  if (paragraph.size() <= longest_paragraph) return paragraph.size();
  // Even pieces, so that the last is no scrap.
  std::size_t size = paragraph.size() / (paragraph.size() / longest_paragraph + 1);
  const auto is_gap = [&](std::size_t at) { return paragraph[at] == ' ' || paragraph[at] == '\n'; };
  for (std::size_t at = size; at > size / 2; --at)
    if (text::is_one_of(text::character_before(paragraph, at).code, is_gap(at) ? U".?!।؟。？！" : U"。？！")) return at;
  for (std::size_t at = size; at > size / 2; --at)
    if (is_gap(at)) return at;
  for (int back = 1; back < U8_MAX_LENGTH && U8_IS_TRAIL(paragraph[size]); ++back) --size;
  return size;
}

inline void add_paragraphs(std::size_t speech, std::string_view text, text::Span turn, std::vector<SpeechSpan>& all) {
  for (std::size_t at = turn.begin; at < turn.end;) {
    const std::size_t end = text::paragraph_end(text, at, turn.end);
    for (text::Span rest = text::trim(text, {at, end}); rest.size() > 0;) {
      const std::size_t cut = rest.begin + first_piece_size(rest.of(text));
      all.push_back({speech, text::trim(text, {rest.begin, cut})});
      rest = text::trim(text, {cut, rest.end});
    }
    at = end + 1;
  }
}

}  // namespace detail

/// The paragraphs of the counted turns, in order. A second transcript of an event gives none unless it is quoted.
[[nodiscard]] inline std::vector<SpeechSpan> speech_paragraphs(std::span<const Speech> speeches,
                                                               std::span<const SpeechSpan> quotes = {}) {
  std::vector<bool> quoted(speeches.size());
  for (const SpeechSpan& quote : quotes) quoted.at(quote.speech) = true;
  std::vector<SpeechSpan> paragraphs;
  for (std::size_t i = 0; i < speeches.size(); ++i) {
    if (speeches[i].merged_into && !quoted[i]) continue;
    for (const Turn& turn : speeches[i].turns)
      if (turn.counted) detail::add_paragraphs(i, speeches[i].text, turn.span, paragraphs);
  }
  return paragraphs;
}

/// The position of the paragraph that holds most of a quote.
[[nodiscard]] inline std::size_t paragraph_of(std::span<const SpeechSpan> paragraphs, const SpeechSpan& quote) {
  const auto end_of = [](const SpeechSpan& paragraph) { return std::pair(paragraph.speech, paragraph.bytes.end); };
  std::size_t best = 0, most = 0;
  auto i = static_cast<std::size_t>(
      std::ranges::upper_bound(paragraphs, std::pair(quote.speech, quote.bytes.begin), {}, end_of) -
      paragraphs.begin());
  for (; i < paragraphs.size() && paragraphs[i].speech == quote.speech; ++i) {
    const text::Span bytes = paragraphs[i].bytes;
    if (bytes.begin >= quote.bytes.end) break;
    const std::size_t shared = std::min(bytes.end, quote.bytes.end) - std::max(bytes.begin, quote.bytes.begin);
    if (shared > most) best = i;
    most = std::max(most, shared);
  }
  require(most > 0, "a quote lies in none of the studied person's paragraphs");
  return best;
}

/// What the studied person says there, on one line: no labels, other voices or stage directions such as (Applause.)
[[nodiscard]] inline std::string spoken_text(const Speech& speech, text::Span bytes) {
  std::string spoken;
  spoken.reserve(bytes.size());
  const auto add_space = [&] {
    if (!spoken.empty() && spoken.back() != ' ') spoken += ' ';
  };
  auto turn = std::ranges::upper_bound(speech.turns, bytes.begin, {}, [](const Turn& each) { return each.span.end; });
  for (; turn != speech.turns.end() && turn->span.begin < bytes.end; ++turn) {
    if (!turn->counted) continue;
    for (std::size_t at = std::max(bytes.begin, turn->span.begin); at < std::min(bytes.end, turn->span.end);) {
      const std::size_t aside = text::aside_size(speech.text, at);
      if (aside > 0 || static_cast<unsigned char>(speech.text[at]) <= ' ')
        add_space();
      else
        spoken += speech.text[at];
      at += std::max<std::size_t>(aside, 1);
    }
    add_space();
  }
  if (spoken.ends_with(' ')) spoken.pop_back();
  if (auto decoded = text::decode_entities(spoken)) return std::move(decoded->text);
  return spoken;
}

}  // namespace slant::quotes
