#pragma once

// The English words that carry a subject, and negation.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string_view>
#include <unordered_set>

#include "slant/core/ascii.hpp"
#include "slant/text/paragraphs.hpp"
#include "slant/text/words.hpp"

namespace slant::text {

/// Whether a folded word is one of English's function words, or a commonplace of spoken English.
[[nodiscard]] inline bool is_stop_word(std::string_view word) {
  static constexpr std::string_view list =
      "an the this that these those some any each every all both either neither no none other another such own same "
      "much many more most few less least lot lots several one me my mine myself we us our ours ourselves you your "
      "yours yourself yourselves he him his himself she her hers herself it its itself they them their theirs "
      "themselves who whom whose which what whatever when where why how anybody anyone anything everybody everyone "
      "everything nobody nothing somebody someone something am is are was were be been being have has had having do "
      "does did doing done can cannot could may might must shall should will would about above across after against "
      "along among around at before behind below between beyond by down during for from in into of off on onto out "
      "over through throughout to toward towards under until up upon with within without and but or nor so yet "
      "although as because if since than though unless whether while not never again almost already also always even "
      "ever here there just now only quite rather really still then too very well yes oh okay ok uh um get gets got "
      "getting go goes going gonna let make makes made making say says said saying think know want thing things like "
      "way sure mr mrs ms ";
  static const auto stop_words = [] {
    std::unordered_set<std::string_view> set;
    for (std::size_t at = 0; at < list.size(); at = list.find(' ', at) + 1)
      set.insert(list.substr(at, list.find(' ', at) - at));
    return set;
  }();
  return stop_words.contains(word);
}

namespace detail {

/// The ending after a word's apostrophe, such as "ll" or "t", or nothing.
inline std::string_view clitic(std::string_view text, const Word& word) {
  if (word.span.size() == word.folded.size()) return {};
  for (const std::string_view ending : {"s", "t", "d", "m", "re", "ve", "ll"})
    if (word.folded.size() > ending.size() && word.folded.ends_with(ending) &&
        is_one_of(character_before(text, word.span.end - ending.size()).code, U"'\u2019\u2018\u02BC\u00B4"))
      return ending;
  return {};
}

inline bool is_negation(std::string_view word, std::string_view ending) {
  return word == "not" || word == "cannot" || (ending == "t" && word.ends_with("nt"));
}

}  // namespace detail

/// Whether a text has "not", "cannot" or "n't".
[[nodiscard]] inline bool has_negation(std::string_view text) {
  bool found = false;
  for_each_word(
      text, [&](const Word& word) { found = found || detail::is_negation(word.folded, detail::clitic(text, word)); });
  return found;
}

/// Calls `visit(word, follows)` with each folded word, less endings such as 's, that is no stop word, number or lone
/// letter. `follows` says that at most a space or a hyphen parts it from the previous such word.
template <std::invocable<std::string_view, bool> Visit>
void for_each_content_word(std::string_view text, const Visit& visit) {
  std::size_t previous_end = text.size();
  for_each_word(text, [&](const Word& word) {
    const std::string_view ending = detail::clitic(text, word);
    const std::string_view stem = word.folded.substr(0, word.folded.size() - ending.size());
    const Character first = character_at(stem, 0);
    const bool lone = stem.size() == first.size && u_hasBinaryProperty(first.code, UCHAR_IDEOGRAPHIC) == 0;
    if (lone || std::ranges::all_of(stem, ascii::is_digit) || is_stop_word(stem) ||
        detail::is_negation(word.folded, ending))
      return;
    const Character gap = character_at(text, previous_end);
    const bool spaced = previous_end + gap.size == word.span.begin && (gap.code == '-' || is_space(gap.code));
    visit(stem, gap.size > 0 && (spaced || previous_end == word.span.begin));
    previous_end = word.span.end;
  });
}

}  // namespace slant::text
