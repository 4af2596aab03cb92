#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "slant/core/ascii.hpp"

namespace slant::text {

/// The length in bytes of the stage direction or editor's insertion that opens at `at`, or 0 if none does.
/// Square brackets always hold one. Round brackets do if they hold a few words, or a sentence of their own;
/// full-width ones, if they hold no more than a sentence.
[[nodiscard]] inline std::size_t aside_size(std::string_view text, std::size_t at) {
  constexpr std::size_t longest = 400, longest_sentence = 120;
  constexpr std::ptrdiff_t most_words = 4;
  if (at >= text.size()) return 0;
  if (text[at] == '\xEF' && text.substr(at).starts_with("（")) {
    const std::size_t close = text.substr(at, longest_sentence).find("）");
    return close == std::string_view::npos ? 0 : close + std::string_view("）").size();
  }
  if (text[at] != '(' && text[at] != '[') return 0;
  const bool square = text[at] == '[';
  const std::string_view rest = text.substr(at + 1, square ? longest : longest_sentence);
  const std::size_t close = rest.find(square ? ']' : ')');
  if (close == std::string_view::npos) return 0;
  const std::string_view inside = ascii::trim(rest.substr(0, close));
  const bool aside = square || std::ranges::count(inside, ' ') < most_words ||
                     (ascii::to_lower(inside.front()) != inside.front() && inside.ends_with('.'));
  return aside ? close + 2 : 0;
}

}  // namespace slant::text
