#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

namespace slant {
namespace detail {

/// Whether a word is `stem`, alone or run together with what qualifies a leaning, as in "farleft" or "rightwing".
[[nodiscard]] inline bool is_form_of(std::string_view word, std::string_view stem) {
  constexpr auto before =
      std::to_array<std::string_view>({"", "alt", "center", "centre", "extreme", "far", "hard", "lean", "leaning",
                                       "leans", "moderate", "neo", "paleo", "ultra", "very"});
  constexpr auto after = std::to_array<std::string_view>(
      {"", "bias", "center", "centre", "ish", "ism", "ist", "ists", "lean", "leaning", "s", "ward", "wing", "y"});
  const std::size_t start = word.find(stem);
  return start != std::string_view::npos && std::ranges::count(before, word.substr(0, start)) > 0 &&
         std::ranges::count(after, word.substr(start + stem.size())) > 0;
}

}  // namespace detail

/// "left" for a lower-case label with the word left or liberal, such as "lean left" or "leftist", and "right" for one
/// with right or conservative. Empty if it has neither or both.
[[nodiscard]] inline std::string_view side_of(std::string_view label) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
  const bool neoliberal =
      label.find("neoliberal") != std::string_view::npos || label.find("neo-liberal") != std::string_view::npos;
  bool left = false, right = false;
  for (std::size_t start = label.find_first_of(letters); start != std::string_view::npos;) {
    const std::size_t end = label.find_first_not_of(letters, start);
    const std::string_view word = label.substr(start, end - start);
    left = left || detail::is_form_of(word, "left") || (detail::is_form_of(word, "liberal") && !neoliberal);
    right =
        right || (detail::is_form_of(word, "right") && word != "rights") || detail::is_form_of(word, "conservative");
    start = label.find_first_of(letters, end);
  }
  if (left == right) return {};
  return left ? "left" : "right";
}

}  // namespace slant
