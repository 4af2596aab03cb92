#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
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

/// 2 or more if one of the titles, given as letters, repeats it. Some that cannot beat `best` get 0 unread.
[[nodiscard]] inline float headline_score(const Passage& passage, std::span<const std::string> titles,
                                          std::string_view site_letters, float best) {
  const bool top = passage.block->name == "h1", heading = passage.block->tag == Tag::heading;
  if (!heading && (passage.link_share > 0 || passage.length < 15 || best >= 2)) return 0;
  if (!top && best >= 3) return 0;
  const std::string letters = letters_of(passage.text);
  if (site_letters.find(letters) != std::string_view::npos) return 0;
  const bool repeated = std::ranges::any_of(titles, [&](const std::string& title) {
    return 2 * letters.size() > title.size() && title.find(letters) != std::string::npos;
  });
  const float rank = top ? 1.5F - passage.link_share : 0;
  if (!repeated) return rank;
  return rank + (heading ? 3.F : 2.F);
}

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
    const float score = passage.text.size() > longest ? 0 : headline_score(passage, titles, site_letters, best_score);
    if (score <= best_score) continue;
    best_score = score;
    best.shown = &passage;
  }
  if (best.shown != nullptr && (best_score >= 2 || best.title.empty())) best.title = best.shown->text;
  return best;
}

}  // namespace slant::web::detail
