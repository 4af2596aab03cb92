#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "slant/text/words.hpp"

namespace slant::text {

/// Where `text` first has a space, `word` and another space.
[[nodiscard]] inline std::size_t find_spaced(std::string_view word, std::string_view text) {
  for (std::size_t at = text.find(word, 1); at != std::string_view::npos; at = text.find(word, at + 1))
    if (text[at - 1] == ' ' && text.substr(at + word.size()).starts_with(' ')) return at - 1;
  return std::string_view::npos;
}

/// Whether `word` is in a list that has a space before and after each of its words.
[[nodiscard]] inline bool is_listed(std::string_view word, std::string_view list) {
  return find_spaced(word, list) != std::string_view::npos;
}

/// A speaker's name or a transcript's label, taken apart. All its words are folded, without accents.
struct SpeakerName {
  std::string key;                 ///< The same for every spelling of one label.
  std::string office;              ///< "president", of "THE PRESIDENT" and of "President Obama".
  std::string honorific;           ///< Such as "mr".
  std::vector<std::string> names;  ///< The surname last.
  std::string seat;                ///< "of texas", of "Mr. SMITH of Texas".
  bool crowd = false;              ///< Nobody in particular: the audience, a questioner, a moderator.

  /// An office with no name, whose holder only the corpus can tell.
  [[nodiscard]] bool is_role() const { return names.empty() && !crowd; }
  [[nodiscard]] bool is_titled() const { return !office.empty() || !honorific.empty(); }
  /// Many voices at once, which interject and never hold the floor.
  [[nodiscard]] bool is_chorus() const {
    return is_listed(
        std::string_view(key).substr(key.rfind(' ') + 1),
        " audience members crowd all students children troops soldiers sailors marines cadets protesters ");
  }
  /// A form that often names the spouse of the better-known bearer of a surname.
  [[nodiscard]] bool may_be_spouse() const { return is_listed(honorific, " mrs ms miss ") || office == "first lady"; }
};

namespace detail {

inline constexpr std::string_view honorifics =
    " mr mrs ms miss dr madam madame sir rev reverend prof professor hon rt ";
inline constexpr std::string_view offices =
    " president presidente pres vice prime minister senator sen secretary governor gov representative rep congressman"
    " congresswoman mayor chancellor king queen prince pope general gen admiral justice judge chief speaker chairman"
    " chairwoman chair ambassador director administrator commissioner press elect leader premier taoiseach lady"
    " attorney deputy former majesty ";
inline constexpr std::string_view crowds =
    " q question audience moderator reporter reporters journalist interviewer interpreter translator participant"
    " participants student students child children crowd voice voices unidentified announcer host aide operator"
    " protester protesters journalists media presiding tempore ";

inline void append_word(std::string& text, std::string_view word) { text.append(text.empty() ? "" : " ").append(word); }

/// A name's words, with one spelling for "Right Hon." and "Rt Hon", and for "PM" and "Prime Minister".
[[nodiscard]] inline std::vector<std::string> name_words(std::string_view written) {
  std::vector<std::string> parts = words(plain_folded(written));
  if (parts.size() > 1 && parts[0] == "right" && parts[1] == "hon") parts[0] = "rt";
  if (!parts.empty() && parts[0] == "pm") {
    parts[0] = "minister";
    parts.insert(parts.begin(), "prime");
  }
  return parts;
}

[[nodiscard]] inline bool belongs_to_seat(const SpeakerName& so_far, std::string_view word) {
  return !so_far.seat.empty() || (!so_far.names.empty() && so_far.is_titled() && word == "of");
}

}  // namespace detail

[[nodiscard]] inline SpeakerName parse_speaker_name(std::string_view written) {
  SpeakerName name;
  const std::vector<std::string> parts = detail::name_words(written);
  const bool definite = !parts.empty() && is_listed(parts.front(), " the el ");
  for (std::size_t i = definite ? 1 : 0; i < parts.size(); ++i) {
    const std::string& word = parts[i];
    const bool last = i + 1 == parts.size();
    if (definite && word == "of") break;
    detail::append_word(name.key, word);
    name.crowd = name.crowd || (is_listed(word, detail::crowds) && (word != "q" || i == 0));
    const bool office =
        is_listed(word, detail::offices) && !(last && is_listed(word, " king prince pope justice judge "));
    const bool part_of_office = !last && (is_listed(word, " first his her ") ||
                                          (!name.office.empty() && (word == "of" || name.office.ends_with(" of"))));
    if (detail::belongs_to_seat(name, word))
      detail::append_word(name.seat, word);
    else if (name.names.empty() && is_listed(word, detail::honorifics))
      name.honorific = word;
    else if (name.names.empty() && (definite || office || part_of_office || (last && is_listed(word, " a answer "))))
      detail::append_word(name.office, word);
    else if (!is_listed(word, " jr sr ii iii "))
      name.names.push_back(word);
  }
  name.crowd = name.crowd || name.is_chorus();
  return name;
}

/// Whether two names can be one person's: the same surname and no given names that disagree, or initials.
[[nodiscard]] inline bool names_agree(const SpeakerName& a, const SpeakerName& b) {
  if (a.names.empty() || b.names.empty() || a.crowd || b.crowd) return false;
  const SpeakerName& brief = a.names.size() <= b.names.size() ? a : b;
  const std::vector<std::string>& full = (&brief == &a ? b : a).names;
  if (std::equal(brief.names.rbegin(), brief.names.rend(), full.rbegin())) return true;
  if (brief.names.size() == 1 && full.size() > 1 && brief.key == std::string{full.front()[0], full.back()[0]})
    return true;                                                                           // An interview's initials.
  if (brief.names.size() == 1) return !brief.office.empty() && brief.names[0] == full[0];  // President Xi, Xi Jinping
  const std::size_t letters = std::min({std::size_t{2}, brief.names[0].size(), full[0].size()});  // Joe, Joseph, J.
  return brief.names.back() == full.back() && brief.names[0].compare(0, letters, full[0], 0, letters) == 0;
}

}  // namespace slant::text
