#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <unicode/uchar.h>

#include "slant/core/error.hpp"
#include "slant/text/detail/mid_line_labels.hpp"
#include "slant/text/label_forms.hpp"

namespace slant::text {

namespace detail {

/// Tells labels from sentences and headings that look like them, by the habits of the whole transcript.
class LabelJudge {
 public:
  LabelJudge(std::string_view text, std::span<const SpeakerLabel> labels, std::span<const SpeakerName> people)
      : text_(text), people_(people) {
    for (const SpeakerLabel& label : labels)
      if (++uses_[label.name.key] == 2) ++recurring_;
    has_speakers_ = std::ranges::any_of(labels, [&](const SpeakerLabel& label) {
      return label.style != LabelStyle::period && label.style != LabelStyle::bare &&
             (label.name.crowd || label.name.is_titled() || is_known(label.name) || uses_[label.name.key] > 1);
    });
    // Initials are in capitals whatever the transcript's style.
    for (const SpeakerLabel& label : labels)
      if (is_evident(label) && (label.style != LabelStyle::capitals || label.written.size() > 2))
        ++evident_[static_cast<std::size_t>(label.style)];
    constexpr std::size_t opening = 500;
    const auto first = std::ranges::find(labels, LabelStyle::colon, &SpeakerLabel::style);
    opens_with_name_ = first != labels.end() && first->written.begin < opening && evident(LabelStyle::capitals) == 0 &&
                       (uses_[first->name.key] > 1 || trim(text, {0, first->written.begin}).size() == 0) &&
                       !heads_title(*first);
  }

  [[nodiscard]] bool is_sure(const SpeakerLabel& label) const {
    if (!suits_transcript(label) || is_rhetoric(label)) return false;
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
    if (label.style == LabelStyle::bare)
      return evident(LabelStyle::bare) > std::max({std::size_t{1}, evident(LabelStyle::capitals),
                                                   evident(LabelStyle::colon), evident(LabelStyle::period)});
    return label.style != LabelStyle::period || label.name.crowd ||
           evident(LabelStyle::period) > evident(LabelStyle::capitals);
  }

  [[nodiscard]] bool is_known(const SpeakerName& name) const {
    return std::ranges::any_of(
        people_, [&](const SpeakerName& person) { return person.key == name.key || names_agree(person, name); });
  }

  /// A speech's own colon, which must not hand the rest of it to someone else: "President Doe: you will fail", or
  /// "JOBS: We will…" where nobody else speaks and the prose has that word too.
  [[nodiscard]] bool is_rhetoric(const SpeakerLabel& label) const {
    const SpeakerName& name = label.name;
    if (label.style == LabelStyle::period || name.names.empty() || name.crowd || uses_.at(name.key) > 1 ||
        is_known(name))
      return false;
    if (uses_.size() == 1 && u_islower(character_at(text_, skip_blanks(text_, label.turn)).code) != 0) return true;
    constexpr std::size_t most_topics = 200;  // Each costs a pass over the text.
    if (has_speakers_ || uses_.size() > most_topics) return false;
    const auto in_prose = [&](std::string_view word) {
      const std::string spaced = message(' ', word);
      for (std::size_t at = text_.find(spaced); at != std::string_view::npos; at = text_.find(spaced, at + 1))
        if (at + 1 != label.written.begin && !is_word_character(character_at(text_, at + spaced.size()).code))
          return true;
      return false;
    };
    return in_prose(name.key) || (label.style == LabelStyle::capitals && in_prose(label.written.of(text_)));
  }

  /// "WEEKLY BRIEFING: Jobs and Growth"
  [[nodiscard]] bool heads_title(const SpeakerLabel& label) const {
    const std::string_view rest = text_.substr(skip_brackets(text_, label.turn), 2 * longest_label);
    const std::string_view line = rest.substr(0, rest.find('\n'));
    return uses_.at(label.name.key) == 1 && line.size() < 2 * longest_label && words(line).size() >= 2 &&
           line.find_first_of(".?!") == std::string_view::npos && is_heading(line);
  }

  [[nodiscard]] bool is_evident(const SpeakerLabel& label) const {
    const SpeakerName& name = label.name;
    if (name.crowd)
      return (label.style != LabelStyle::period && label.style != LabelStyle::bare) ||
             is_listed(name.key.substr(0, name.key.find(' ')), crowds) || name.key.ends_with(" pro tempore");
    const bool known = is_known(name);
    const bool office = name.is_role() && is_listed(name.key.substr(name.key.rfind(' ') + 1), offices);
    if (label.style == LabelStyle::period)
      return office || (known && name.is_titled()) ||
             ((known || (name.is_titled() && !name.is_role())) && uses_.at(name.key) > 1);
    if (known || office || (name.is_titled() && !name.is_role())) return true;
    // One name that recurs may be a heading; two are a dialogue.
    if (label.style == LabelStyle::bare) return name.names.size() >= 2 && uses_.at(name.key) > 1 && recurring_ > 1;
    return label.style == LabelStyle::capitals && !heads_title(label);
  }

  std::string_view text_;
  std::span<const SpeakerName> people_;
  std::map<std::string, std::size_t> uses_;
  std::array<std::size_t, 5> evident_{};
  std::size_t recurring_ = 0;
  bool has_speakers_ = false;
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
  detail::add_mid_line_labels(text, people, labels);
  return labels;
}

}  // namespace slant::text
