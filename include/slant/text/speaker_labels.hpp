#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <unicode/uchar.h>

#include "slant/core/ascii.hpp"
#include "slant/text/asides.hpp"
#include "slant/text/paragraphs.hpp"
#include "slant/text/speaker_name.hpp"

namespace slant::text {

/// "THE PRESIDENT:", "Barack Obama:", "The President." and a bare "Q".
enum class LabelStyle : std::uint8_t { capitals, colon, period, question };

/// The label that opens a speaker's turn.
struct SpeakerLabel {
  Span written;          ///< The name, without its punctuation.
  std::size_t turn = 0;  ///< Where the spoken words start.
  SpeakerName name;
  LabelStyle style = LabelStyle::capitals;
};

/// Whether a line reads as a heading: its longer words are capitalised, and it does not end as a sentence does.
[[nodiscard]] inline bool is_heading(std::string_view line) {
  constexpr std::size_t longest = 250, longest_minor_word = 4;
  line = trim(line, {0, line.size()}).of(line);
  if (line.size() > longest || is_one_of(character_before(line, line.size()).code, U".,?!;—-")) return false;
  std::size_t capitalised = 0, plain = 0;
  for_each_word(line, [&](const Word& word) {
    if (u_isupper(character_at(line, word.span.begin).code) != 0)
      ++capitalised;
    else if (word.span.size() > longest_minor_word || plain > 0 || capitalised == 0)
      plain += ascii::is_digit(word.folded[0]) ? 0 : 1;
  });
  return plain * 2 <= capitalised && plain <= 3;
}

namespace detail {

inline constexpr std::size_t longest_label = 120;

[[nodiscard]] inline bool is_abbreviation(std::string_view word) {
  return word.size() == 1 ||
         is_listed(ascii::lower(word), " mr mrs ms dr rev prof sen rep gov gen pres lt col sgt st ");
}

/// The style of a name, or nothing if the text is not one.
[[nodiscard]] inline std::optional<LabelStyle> name_style(std::string_view name) {
  constexpr std::size_t most_words = 8;
  std::size_t count = 0, upper = 0, lower = 0;
  bool plausible = u_isupper(character_at(name, 0).code) != 0 && name.find_first_of("?!;/\"") == std::string_view::npos;
  for_each_word(name, [&](const Word& word) {
    const bool ends_sentence = word.span.end + 1 < name.size() && name[word.span.end] == '.';
    const bool minor = is_listed(word.folded, " of the de del da van von bin al la member members ");
    plausible = plausible && ++count <= most_words && (!ends_sentence || is_abbreviation(word.folded)) &&
                (minor || u_islower(character_at(name, word.span.begin).code) == 0);
    for (const char letter : minor ? std::string_view() : word.span.of(name))
      if (ascii::is_letter(letter)) ++(ascii::to_lower(letter) == letter ? lower : upper);
  });
  if (!plausible) return {};
  return upper > 2 * lower ? LabelStyle::capitals : LabelStyle::colon;
}

/// Words that head a document or a point, and never name a speaker.
[[nodiscard]] inline bool is_caption(const SpeakerName& name) {
  constexpr std::string_view captions =
      "  address release sheet correction note notes subject source date time location venue update transcript title "
      "remarks"
      " statement summary topic contact re cc from to end fact myth first second third finally number point step dear"
      " remember look listen now and but so ";
  const std::string_view key = name.key;
  return !name.is_titled() && !name.crowd &&
         (is_listed(key.substr(0, key.find(' ')), captions) || is_listed(key.substr(key.rfind(' ') + 1), captions));
}

[[nodiscard]] inline std::optional<SpeakerLabel> make_label(std::string_view text, Span written, std::size_t turn,
                                                            LabelStyle style) {
  SpeakerName name = parse_speaker_name(written.of(text));
  const bool vocative = name.is_role() && !name.honorific.empty() && style != LabelStyle::capitals;  // Mr. Speaker:
  if (name.key.empty() || vocative || is_caption(name)) return {};
  return SpeakerLabel{written, turn, std::move(name), style};
}

/// A name and a colon, perhaps with a description between them: "SEN. JOHN DOE (R), OHIO:".
[[nodiscard]] inline std::optional<SpeakerLabel> colon_label(std::string_view text, std::size_t at, std::size_t colon) {
  if (ascii::is_digit(text[colon - 1]) && colon + 1 < text.size() && ascii::is_digit(text[colon + 1])) return {};
  const std::string_view head = text.substr(at, colon - at);
  const Span written = trim(text, {at, at + std::min(head.find_first_of(",(["), head.size())});
  const std::optional<LabelStyle> style = name_style(written.of(text));
  if (!style) return {};
  const std::size_t rest = skip_blanks(text, written.end);
  const bool described = rest < colon && rest + aside_size(text, rest) != colon;
  if (described && (style != LabelStyle::capitals || written.size() < 3 ||
                    std::ranges::count_if(head, [](char c) { return c >= 'a' && c <= 'z'; }) > 3))
    return {};
  return make_label(text, written, colon + 1, *style);
}

[[nodiscard]] inline std::optional<SpeakerLabel> period_label(std::string_view text, Span line) {
  constexpr std::size_t longest = 70;
  const std::string_view head = line.of(text).substr(0, longest);
  std::size_t period = head.find('.');
  for (; period != std::string_view::npos; period = head.find('.', period + 1))
    if (const std::string_view before = head.substr(0, period); !is_abbreviation(before.substr(before.rfind(' ') + 1)))
      break;
  if (period == std::string_view::npos || head.find(',') < period) return {};
  const Span written = trim(text, {line.begin, line.begin + period});
  const std::size_t turn = line.begin + period + 1;
  if (skip_blanks(text, turn) >= line.end || is_word_character(character_at(text, turn).code) ||
      !name_style(written.of(text)))
    return {};
  return make_label(text, written, turn, LabelStyle::period);
}

[[nodiscard]] inline std::optional<SpeakerLabel> label_at_start(std::string_view text, Span line) {
  if (line.size() == 0) return {};
  const Character second = character_at(text, line.begin + 1);
  if (text[line.begin] == 'Q' && (is_space(second.code) || is_one_of(second.code, U".:")) &&
      character_at(text, skip_blanks(text, line.begin + 1)).code != '&')
    return make_label(text, {line.begin, line.begin + 1}, line.begin + 1 + second.size,
                      second.code == '.' ? LabelStyle::period : LabelStyle::question);
  const std::size_t colon = line.of(text).substr(0, longest_label).find(':');
  std::optional<SpeakerLabel> label;
  if (colon != std::string_view::npos && colon > 0) label = colon_label(text, line.begin, line.begin + colon);
  return label ? label : period_label(text, line);
}

/// A label in capitals that follows a sentence on the same line, as in a transcript that has lost its line breaks.
[[nodiscard]] inline std::optional<SpeakerLabel> label_before(std::string_view text, std::size_t limit,
                                                              std::size_t colon) {
  std::size_t begin = colon;
  std::optional<std::size_t> article;  // What comes before THE is no part of a name: "2:00 P.M. EDT THE PRESIDENT:".
  const auto is_capital = [&](std::size_t at) { return text[at] >= 'A' && text[at] <= 'Z'; };
  for (std::size_t end = colon; colon - begin < longest_label;) {
    std::size_t start = end;
    while (start > limit && is_capital(start - 1)) --start;
    const bool dotted = end < colon && text[end] == '.';
    if (end - start < 2 || (dotted && !is_abbreviation(text.substr(start, end - start)))) break;
    begin = start;
    if (text.substr(start, end - start) == "THE") article = start;
    if (start < limit + 2 || text[start - 1] != ' ') break;
    end = text[start - 2] == '.' ? start - 2 : start - 1;
  }
  const Span before = trim(text, {limit, begin});
  if (begin == colon || before.size() == 0 || before.end == begin ||
      !is_one_of(character_before(text, before.end).code, U".?!)]\"”—-"))
    return {};
  return colon_label(text, article.value_or(begin), colon);
}

[[nodiscard]] inline std::vector<SpeakerLabel> possible_labels(std::string_view text) {
  std::vector<SpeakerLabel> labels;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find_first_of('\n', at), text.size());
    at = skip_blanks(text, at);
    if (auto label = label_at_start(text, {at, end})) {
      at = label->turn;
      labels.push_back(*std::move(label));
    }
    const std::string_view line = text.substr(0, end);
    for (std::size_t colon = line.find(':', at); colon != std::string_view::npos; colon = line.find(':', at)) {
      if (auto label = label_before(text, at, colon)) labels.push_back(*std::move(label));
      at = colon + 1;
    }
    at = end + 1;
  }
  return labels;
}

/// Tells labels from sentences and headings that look like them, by the habits of the whole transcript.
class LabelJudge {
 public:
  LabelJudge(std::string_view text, std::span<const SpeakerLabel> labels, std::span<const SpeakerName> people)
      : text_(text), people_(people) {
    for (const SpeakerLabel& label : labels) ++uses_[label.name.key];
    for (const SpeakerLabel& label : labels)
      if (is_evident(label)) ++evident_[static_cast<std::size_t>(label.style)];
    constexpr std::size_t opening = 500;
    const auto first = std::ranges::find(labels, LabelStyle::colon, &SpeakerLabel::style);
    opens_with_name_ = first != labels.end() && first->written.begin < opening && evident(LabelStyle::capitals) == 0 &&
                       (uses_[first->name.key] > 1 || trim(text, {0, first->written.begin}).size() == 0) &&
                       !heads_title(*first);
  }

  [[nodiscard]] bool is_sure(const SpeakerLabel& label) const {
    if (!suits_transcript(label)) return false;
    if (is_evident(label)) return true;
    if (label.style == LabelStyle::period)
      return label.name.is_titled() && !label.name.is_role() && evident(LabelStyle::period) > 0;
    return label.style == LabelStyle::colon && !heads_title(label) &&
           (evident(LabelStyle::colon) > evident(LabelStyle::capitals) || opens_with_name_);
  }

  /// A full name counts if it stands between two turns of one speaker, who would not be labelled twice in a row.
  [[nodiscard]] bool may_interrupt(const SpeakerLabel& label) const {
    return label.name.names.size() >= 2 && suits_transcript(label) && !heads_title(label);
  }

 private:
  [[nodiscard]] std::size_t evident(LabelStyle style) const { return evident_[static_cast<std::size_t>(style)]; }

  [[nodiscard]] bool suits_transcript(const SpeakerLabel& label) const {
    return label.style != LabelStyle::period || label.name.crowd ||
           evident(LabelStyle::period) > evident(LabelStyle::capitals);
  }

  /// "WEEKLY BRIEFING: Jobs and Growth"
  [[nodiscard]] bool heads_title(const SpeakerLabel& label) const {
    const std::string_view rest = text_.substr(label.turn, 2 * longest_label);
    const std::string_view line = rest.substr(0, rest.find('\n'));
    return uses_.at(label.name.key) == 1 && line.size() < 2 * longest_label && words(line).size() >= 2 &&
           line.find_first_of(".?!") == std::string_view::npos && is_heading(line);
  }

  [[nodiscard]] bool is_evident(const SpeakerLabel& label) const {
    const SpeakerName& name = label.name;
    if (name.crowd)
      return label.style != LabelStyle::period || is_listed(name.key.substr(0, name.key.find(' ')), crowds);
    const bool known = std::ranges::any_of(
        people_, [&](const SpeakerName& person) { return person.key == name.key || names_agree(person, name); });
    const bool office = name.is_role() && is_listed(name.key.substr(name.key.rfind(' ') + 1), offices);
    if (label.style == LabelStyle::period)
      return office || (known && name.is_titled()) ||
             ((known || (name.is_titled() && !name.is_role())) && uses_.at(name.key) > 1);
    if (known || office || (name.is_titled() && !name.is_role())) return true;
    return label.style == LabelStyle::capitals && !heads_title(label);
  }

  std::string_view text_;
  std::span<const SpeakerName> people_;
  std::map<std::string, std::size_t> uses_;
  std::array<std::size_t, 4> evident_{};
  bool opens_with_name_ = false;
};

}  // namespace detail

/// The labels that open a transcript's turns, in order. `people` are those known to speak in it, if any.
[[nodiscard]] inline std::vector<SpeakerLabel> find_speaker_labels(std::string_view text,
                                                                   std::span<const SpeakerName> people = {}) {
  const std::vector<SpeakerLabel> possible = detail::possible_labels(text);
  const detail::LabelJudge judge(text, possible, people);
  std::vector<SpeakerLabel> labels;
  const SpeakerLabel* interruption = nullptr;
  for (const SpeakerLabel& label : possible) {
    if (judge.is_sure(label)) {
      if (interruption != nullptr && !labels.empty() && labels.back().name.key == label.name.key)
        labels.push_back(*interruption);
      labels.push_back(label);
      interruption = nullptr;
    } else if (judge.may_interrupt(label)) {
      interruption = &label;
    }
  }
  return labels;
}

}  // namespace slant::text
