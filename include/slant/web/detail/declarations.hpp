#pragma once

// What a page says of itself to machines: meta tags, Open Graph, microdata and JSON-LD.

#include <initializer_list>
#include <string>
#include <string_view>
#include <unordered_map>

#include "slant/core/ascii.hpp"
#include "slant/text/entities.hpp"
#include "slant/web/detail/linked_data.hpp"
#include "slant/web/html.hpp"
#include "slant/web/html_text.hpp"

namespace slant::web::detail {

/// On one line, and without the character references that sites leave in JSON or escape twice.
[[nodiscard]] inline std::string tidied(std::string_view value) {
  const auto decoded = text::decode_entities(value);
  std::string tidy;
  for (std::string_view rest = decoded ? decoded->text : value; !rest.empty();)
    if (const std::string_view word = take_token(rest); !word.empty())
      tidy.append(tidy.empty() ? "" : " ").append(word);
  return tidy;
}

/// The page must outlive it.
class Declarations {
 public:
  explicit Declarations(const Page& page) : linked_(page.nodes()) {
    const Node* title = nullptr;
    for (const Node& node : page.nodes()) {
      if (node.name == "meta")
        for (const std::string_view key : {"property", "name", "itemprop", "http-equiv"})
          add(node.attribute(key), node.attribute("content"));
      if (node.name == "link" && has_token(node.attribute("rel"), "canonical"))
        add("<canonical>", node.attribute("href"));
      if (node.name == "base") add("<base>", node.attribute("href"));
      if (node.name == "html") add("<lang>", node.attribute(node.has_attribute("lang") ? "lang" : "xml:lang"));
      if (node.name == "title" && title == nullptr && node.parent()->name != "svg") title = &node;
    }
    if (title != nullptr) title_ = line_of(*title);
  }

  /// The first value of a meta tag, named in lower case, or of `<canonical>`, `<base>` or `<lang>`.
  [[nodiscard]] std::string_view operator[](std::string_view name) const {
    const auto found = values_.find(std::string(name));
    return found == values_.end() ? std::string_view() : found->second;
  }
  [[nodiscard]] const LinkedData& linked() const { return linked_; }
  /// Of the browser's window.
  [[nodiscard]] const std::string& title() const { return title_; }

 private:
  void add(std::string_view name, std::string_view value) {
    if (!name.empty() && !ascii::trim(value).empty()) values_.try_emplace(ascii::lower(name), ascii::trim(value));
  }

  LinkedData linked_;
  std::unordered_map<std::string, std::string_view> values_;
  std::string title_;
};

}  // namespace slant::web::detail
