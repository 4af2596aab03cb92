#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <unicode/utf8.h>

#include "slant/core/ascii.hpp"
#include "slant/text/utf8.hpp"

namespace slant::text {

namespace detail {

/// As in browsers, the numbers 128 to 159 are Windows-1252's.
[[nodiscard]] inline UChar32 numbered_character(std::uint32_t number) {
  constexpr std::u32string_view windows = U"€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008DŽ\u008F\u0090‘’“”•–—˜™š›œ\u009DžŸ";
  if (number >= 128 && number < 160) return static_cast<UChar32>(windows[number - 128]);
  return number == 0 || number > 0x10FFFF || U_IS_SURROGATE(number) ? 0xFFFD : static_cast<UChar32>(number);
}

/// HTML's names for the characters of Windows-1252, and for other spaces and punctuation.
[[nodiscard]] inline const std::unordered_map<std::string_view, UChar32>& named_characters() {
  static const auto table = [] {
    std::unordered_map<std::string_view, UChar32> names;
    // Each list names consecutive numbers; "-" passes over one.
    constexpr std::array<std::pair<std::uint32_t, std::string_view>, 15> lists{{
        {'!', "excl quot num dollar percnt amp apos lpar rpar ast plus comma - period sol"},
        {'"', "QUOT - - - AMP"},
        {':', "colon semi lt equals gt quest commat"},
        {'<', "LT - GT"},
        {'[', "lsqb bsol rsqb - lowbar grave"},
        {'[', "lbrack - rbrack"},
        {128,
         "euro - sbquo fnof bdquo hellip dagger Dagger circ permil Scaron lsaquo OElig - Zcaron - - lsquo rsquo ldquo "
         "rdquo bull ndash mdash tilde trade scaron rsaquo oelig - zcaron Yuml nbsp iexcl cent pound curren yen brvbar "
         "sect uml copy ordf laquo not shy reg macr deg plusmn sup2 sup3 acute micro para middot cedil sup1 ordm raquo "
         "frac14 frac12 frac34 iquest Agrave Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml "
         "Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc Uuml "
         "Yacute THORN szlig agrave aacute acirc atilde auml aring aelig ccedil egrave eacute ecirc euml igrave iacute "
         "icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash ugrave uacute ucirc uuml yacute thorn "
         "yuml"},
        {0x2002, "ensp emsp - - - numsp puncsp thinsp hairsp - zwnj zwj lrm rlm hyphen - - - - horbar"},
        {0x2010, "dash"},
        {0x2018, "OpenCurlyQuote CloseCurlyQuote - - OpenCurlyDoubleQuote CloseCurlyDoubleQuote"},
        {0x2019, "rsquor lsquor - - rdquor ldquor"},
        {0x2026, "mldr"},
        {0x2032, "prime Prime"},
        {0x2212, "minus"},
        {'\t', "Tab NewLine"},
    }};
    for (auto [number, list] : lists) {
      for (; !list.empty(); ++number) {
        const std::string_view name = list.substr(0, list.find(' '));
        if (name != "-") names.emplace(name, numbered_character(number));
        list.remove_prefix(std::min(list.size(), name.size() + 1));
      }
    }
    return names;
  }();
  return table;
}

/// The character that the text after an ampersand stands for, and how many bytes of that text say so.
[[nodiscard]] inline std::optional<Character> referenced_character(std::string_view rest) {
  constexpr std::size_t longest = 24;
  rest = rest.substr(0, longest);
  if (!rest.starts_with('#')) {
    const std::size_t end = rest.find(';');
    if (end == std::string_view::npos) return {};
    const auto found = named_characters().find(rest.substr(0, end));
    if (found == named_characters().end()) return {};
    return Character{found->second, end + 1};
  }
  const bool hexadecimal = rest.size() > 1 && ascii::to_lower(rest[1]) == 'x';
  std::uint32_t number = 0;
  const auto [end, error] =
      std::from_chars(rest.begin() + (hexadecimal ? 2 : 1), rest.end(), number, hexadecimal ? 16 : 10);
  if (error != std::errc{}) return {};
  const auto size = static_cast<std::size_t>(end - rest.begin());
  return Character{numbered_character(number), size + (rest.substr(size).starts_with(';') ? 1 : 0)};
}

}  // namespace detail

/// A text with HTML's character references, such as `&quot;` and `&#8217;`, replaced by their characters.
struct Decoded {
  /// Where a reference ends, in both texts.
  struct Shift {
    std::size_t decoded, original;
  };
  std::string text;
  std::vector<Shift> shifts;

  /// The place in the original text of a place between two characters.
  [[nodiscard]] std::size_t original(std::size_t at) const {
    const auto after = std::ranges::upper_bound(shifts, at, {}, &Shift::decoded);
    return after == shifts.begin() ? at : std::prev(after)->original + at - std::prev(after)->decoded;
  }
  [[nodiscard]] Span original(Span span) const { return {original(span.begin), original(span.end)}; }
};

/// Nothing if the text has no reference. One that was escaped again, as `&amp;quot;` is, gives its character too.
[[nodiscard]] inline std::optional<Decoded> decode_entities(std::string_view text) {
  Decoded result;
  std::size_t copied = 0;
  for (std::size_t at = text.find('&'); at != std::string_view::npos; at = text.find('&', std::max(at + 1, copied))) {
    Character found{'&', 1};
    while (found.code == '&') {
      const std::optional<Character> inner = detail::referenced_character(text.substr(at + found.size));
      if (!inner) break;
      found = {inner->code, found.size + inner->size};
    }
    if (found.size == 1) continue;
    std::array<char, U8_MAX_LENGTH> bytes{};
    std::size_t size = 0;
    U8_APPEND_UNSAFE(bytes, size, found.code);
    result.text.append(text.substr(copied, at - copied)).append(bytes.data(), size);
    copied = at + found.size;
    result.shifts.push_back({result.text.size(), copied});
  }
  if (copied == 0) return {};
  result.text.append(text.substr(copied));
  return result;
}

}  // namespace slant::text
