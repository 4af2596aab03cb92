#pragma once

// libxml2 2.9 reads HTML 4. This pass takes out what it would misread or be slow on, which is about half of a page.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "slant/core/ascii.hpp"
#include "slant/core/error.hpp"
#include "slant/web/detail/keywords.hpp"

namespace slant::web::detail {

/// libxml2 compares each attribute of a tag with all before it.
inline constexpr std::size_t max_tag_attributes = 512;

/// Where the tag at the start of the text ends, past its `>`. A `>` within a quoted value does not end it.
[[nodiscard]] inline std::size_t tag_size(std::string_view text) {
  std::size_t words = 0;
  bool value_next = false, in_word = true;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '>') return at + 1;
    if (ascii::is_space(c) || c == '=') {
      value_next = value_next || c == '=';
      in_word = false;
    } else if (value_next) {
      at = c == '"' || c == '\'' ? text.find(c, at + 1) : text.find_first_of(" \t\n\r\f>", at) - 1;
      if (at >= text.size()) break;
      value_next = false;
    } else if (!std::exchange(in_word, true)) {
      require<DataError>(++words <= max_tag_attributes, "a tag has more than ", max_tag_attributes, " attributes");
    }
  }
  return std::string_view::npos;
}

/// Where the end tag of a script, or of another element that holds no markup, begins.
[[nodiscard]] inline std::size_t raw_text_size(std::string_view text, std::string_view name) {
  std::size_t at = text.find("</");
  while (at != std::string_view::npos && !ascii::equal_ignoring_case(text.substr(at + 2, name.size()), name))
    at = text.find("</", at + 2);
  return std::min(at, text.size());
}

enum class Treatment : std::uint8_t { keep, drop_tag, drop_end_tag, drop_contents, close_at_once };

/// Copies or drops the tag at the start of `rest`, and moves past it.
inline void take_tag(std::string_view& rest, std::string& lean) {
  static const Keywords<Treatment> treatments{{Treatment::drop_tag, "path"},
                                              {Treatment::drop_end_tag, "body html"},  // Text may follow them.
                                              {Treatment::drop_contents, "script style textarea"},
                                              {Treatment::close_at_once, "source track wbr embed"}};
  const std::size_t size = tag_size(rest);
  const std::string_view tag = rest.substr(0, size);
  rest.remove_prefix(tag.size());
  if (size == std::string_view::npos) return;
  const bool end_tag = tag[1] == '/';
  const std::string_view inside = tag.substr(end_tag ? 2 : 1);
  const std::string name = ascii::lower(inside.substr(0, ascii::find_any<' ', '>', '/', '\n', '\t', '\r'>(inside)));
  const Treatment treatment = treatments[name];
  if (treatment == Treatment::keep || (treatment == Treatment::drop_end_tag && !end_tag)) {
    lean += end_tag && name == "br" ? "<br>" : tag;
  } else if (treatment == Treatment::close_at_once && !end_tag) {
    lean.append(tag.substr(0, size - 1)).append(" />");
  } else if (treatment == Treatment::drop_contents && !end_tag) {
    const std::string_view contents = rest.substr(0, raw_text_size(rest, name));
    rest.remove_prefix(contents.size());
    if (name != "script" || tag.find("ld+json") == std::string_view::npos) return;
    lean += "<script type=application/ld+json>";
    for (const char c : contents) c == '<' ? lean += "\\u003c" : lean += c;
    lean += "</script>";
  }
}

/// The page without comments, styles, drawings' paths and scripts other than JSON-LD.
[[nodiscard]] inline std::string lean_markup(std::string_view rest) {
  std::string lean;
  lean.reserve(rest.size());
  const auto pass = [&](std::string_view end) {
    rest.remove_prefix(std::min(rest.find(end, 2), rest.size() - end.size()) + end.size());
  };
  for (std::size_t at = rest.find('<'); at < rest.size() && at + 1 < rest.size(); at = rest.find('<')) {
    lean += rest.substr(0, at);
    rest.remove_prefix(at);
    if (ascii::is_letter(rest[1]) || (rest[1] == '/' && rest.size() > 2 && ascii::is_letter(rest[2]))) {
      take_tag(rest, lean);
    } else if (rest.starts_with("<!--")) {
      pass("-->");
    } else if (rest[1] == '!' || rest[1] == '?' || rest[1] == '/') {
      pass(">");
    } else {
      lean += "&lt;";
      rest.remove_prefix(1);
    }
  }
  lean += rest;
  if (lean.find('\0') != std::string::npos) std::ranges::replace(lean, '\0', ' ');
  return lean;
}

}  // namespace slant::web::detail
