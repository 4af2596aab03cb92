#pragma once

// What a line's own words say about whether it belongs to the article.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "slant/core/ascii.hpp"
#include "slant/web/detail/outline.hpp"

namespace slant::web::detail {

/// Whether `found` holds for any of the phrases that `|` separates.
template <class Test>
[[nodiscard]] bool any_phrase(std::string_view phrases, const Test& found) {
  for (std::size_t end = 0; end != std::string_view::npos; phrases.remove_prefix(end + 1)) {
    end = phrases.find('|');
    if (found(phrases.substr(0, end))) return true;
  }
  return false;
}

[[nodiscard]] inline bool mentions(std::string_view lower, std::string_view phrases) {
  return any_phrase(phrases, [&](std::string_view phrase) { return lower.find(phrase) != std::string_view::npos; });
}

/// The phrase must be whole words.
[[nodiscard]] inline bool opens_with(std::string_view lower, std::string_view phrases) {
  return any_phrase(phrases, [&](std::string_view phrase) {
    return lower.starts_with(phrase) && (lower.size() == phrase.size() || !ascii::is_letter(lower[phrase.size()]));
  });
}

/// In lower case, without the brackets, dashes and arrows around it.
[[nodiscard]] inline std::string bare_words(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of("([-*> "), line.size()));
  return ascii::lower(line.substr(0, line.find_last_not_of(")]-*:.> ") + 1));
}

/// A word or two that marks a slot of the page's template.
[[nodiscard]] inline bool is_page_label(const Passage& passage) {
  if (passage.length > 45) return false;
  const std::string words = bare_words(passage.text);
  return words.empty() ||
         any_phrase(
             "ad|ads|advert|advertisement|advertising|sponsored|anzeige|werbung|publicité|publicidad|"
             "publicidade|pubblicità|реклама|share|share this|tweet|comments|tags|loading|related|you may also like",
             [&](std::string_view label) { return words == label; }) ||
         opens_with(words,
                    "story continues|article continues|continue reading|scroll down|scroll to continue|share this|"
                    "advertisement");
}

/// A credit is mostly names, unlike "Reporting by the Herald showed that the fund was empty."
[[nodiscard]] inline bool is_mostly_names(std::string_view line) {
  std::size_t words = 0, plain = 0;
  for (; !line.empty(); ++words)
    if (const std::string_view word = take_token(line); !word.empty() && word[0] >= 'a' && word[0] <= 'z') ++plain;
  return plain < 6 || 3 * plain < 2 * words;
}

/// The site speaking for itself: a call to follow or subscribe, a credit, or a copyright notice.
[[nodiscard]] inline bool is_appeal(const Passage& passage) {
  if (passage.length > 350 || passage.line->block_quote != nullptr) return false;
  const std::string words = bare_words(passage.text);
  if (opens_with(words, "reporting by")) return is_mostly_names(passage.text);
  if (opens_with(words, "©|copyright ©|additional reporting by|photo credit|image credit|like this story") ||
      (opens_with(words, "copyright") && mentions(words, " 20| 19") && passage.length < 200 &&
       mentions(words, "rights")))
    return true;
  if (opens_with(words, "follow|subscribe|sign up|click here|download|join us|get the latest|like us"))
    return passage.link_share > 0 || mentions(words, "twitter|facebook|instagram|newsletter|inbox");
  return passage.link_share > 0 && mentions(words, "sign up for our|subscribe to our|follow us on");
}

/// As in "Read more: <link>", in any language.
[[nodiscard]] inline bool has_label(const Passage& passage) {
  const std::size_t colon = passage.text.find(':');
  return colon < 30 && colon + 4 + passage.line->link_bytes >= passage.text.size();
}

/// As "More on this story:" does.
[[nodiscard]] inline bool introduces_links(const Passage& passage) {
  return passage.length < 50 && (passage.block->tag == Tag::heading || !ends_sentence(passage.text));
}

/// For a line above the text.
[[nodiscard]] inline bool is_byline(const Passage& passage) {
  if (passage.length > 160 || passage.block->tag == Tag::heading || passage.block->tag == Tag::cell) return false;
  const std::string words = bare_words(passage.text);
  return opens_with(words, "by|posted|published|updated|written by") ||
         (passage.block->tag == Tag::block && (passage.link_share > 0 || mentions(words, " 20|/20|.20")));
}

}  // namespace slant::web::detail
