#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "slant/web/detail/declarations.hpp"
#include "slant/web/detail/outline.hpp"

namespace slant::web::detail {

/// For comparing texts that differ in spacing, case and style of punctuation.
[[nodiscard]] inline std::string letters_of(std::string_view text) {
  std::string letters;
  for (std::size_t at = 0; at < text.size();) {
    const text::Character next = text::character_at(text, at);
    if (text::is_word_character(next.code))
      for (const char byte : text.substr(at, next.size)) letters += ascii::to_lower(byte);
    at += next.size;
  }
  return letters;
}

/// "Talks resume | World | The Courier" is "Talks resume". After a dash, only the site's name is taken off.
[[nodiscard]] inline std::string without_site(std::string title, std::string_view site_letters) {
  const auto names_site = [&](std::string_view part) {
    const std::string letters = letters_of(part);
    return letters.size() >= 3 && site_letters.find(letters) != std::string_view::npos;
  };
  for (const std::string_view mark : {" | ", " :: ", " » ", " - ", " – ", " — ", " · ", " • "}) {
    for (std::size_t at = title.rfind(mark); at != std::string::npos; at = title.rfind(mark)) {
      const std::string before = title.substr(0, at), after = title.substr(at + mark.size());
      if (names_site(after) || (mark == " | " && before.size() >= after.size() && !names_site(before)))
        title = before;
      else if (names_site(before))
        title = after;
      else
        break;
    }
  }
  return title;
}

struct Headline {
  std::string title;
  /// Where the page shows it, if it does.
  const Passage* shown = nullptr;
};

/// The heading that a declared title repeats; or else the declared title, and the first `<h1>` as its place.
[[nodiscard]] inline Headline find_headline(const Outline& outline, const Declarations& declared,
                                            std::string_view site) {
  constexpr std::size_t longest = 600;
  const std::string site_letters = letters_of(site.substr(0, longest));
  std::array<std::string, 4> titles{tidied(declared.linked().first("headline")), tidied(declared["og:title"]),
                                    tidied(declared["twitter:title"]), declared.title()};
  Headline best;
  for (std::string& title : titles) {
    title = title.size() > longest ? "" : without_site(title, site_letters);
    if (best.title.empty()) best.title = title;
    title = letters_of(title);
  }
  float best_score = 0;
  for (const Passage& passage : outline.passages()) {
    if (passage.text.size() > longest) continue;
    const bool top = passage.block->name == "h1", heading = passage.block->tag == Tag::heading;
    if (!heading && (passage.link_share > 0 || passage.length < 15 || best_score >= 2)) continue;
    if (!top && best_score >= 3) continue;
    const std::string letters = letters_of(passage.text);
    if (site_letters.find(letters) != std::string::npos) continue;
    const bool repeated = std::ranges::any_of(titles, [&](const std::string& title) {
      return 2 * letters.size() > title.size() && title.find(letters) != std::string::npos;
    });
    const float score =
        (repeated ? 2.F : 0.F) + (top ? 1.5F - passage.link_share : 0.F) + (repeated && heading ? 1.F : 0.F);
    if (score <= best_score) continue;
    best_score = score;
    best.shown = &passage;
  }
  if (best.shown != nullptr && (best_score >= 2 || best.title.empty())) best.title = best.shown->text;
  return best;
}

}  // namespace slant::web::detail
