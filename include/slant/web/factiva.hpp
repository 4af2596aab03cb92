#pragma once

// Articles saved from Factiva as HTML, with or without its indexing.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "slant/web/detail/export_dates.hpp"
#include "slant/web/exported_article.hpp"
#include "slant/web/html.hpp"
#include "slant/web/html_text.hpp"

namespace slant::web {

namespace detail {

/// The language in a class such as "article enArticle"; empty for any other element.
[[nodiscard]] inline std::string_view factiva_language(const Node& node) {
  constexpr std::string_view before = "article ", after = "Article";
  const std::string_view classes = node.attribute("class");
  if (node.name != "div" || !classes.starts_with(before) || !classes.ends_with(after)) return {};
  const std::string_view language = classes.substr(before.size(), classes.size() - before.size() - after.size());
  return language.size() <= 4 && std::ranges::all_of(language, ascii::is_letter) ? language : std::string_view();
}

/// From "Document NYTF000020050408dp1900j9s", in any language.
[[nodiscard]] inline std::string accession_number(std::string_view line) {
  constexpr std::size_t length = 25;
  const std::string_view number = line.substr(line.rfind(' ') + 1);
  const auto is_plain = [](char c) { return ascii::is_letter(c) || ascii::is_digit(c); };
  return std::string(number.size() == length && std::ranges::all_of(number, is_plain) ? number : "");
}

inline void add_factiva_text(const Node& part, Article& article) {
  if (const std::string text = text_of(part); !text.empty())
    article.text += (article.text.empty() ? "" : "\n\n") + text;
}

/// With indexing, an article is a table of field codes and values.
inline void read_factiva_field(const Node& code_cell, ExportedArticle& result) {
  const Node* value = nullptr;
  for (const Node& cell : code_cell.parent()->children())
    if (cell.name == "td") value = &cell;
  const std::string code = line_of(code_cell);
  Article& article = result.article;
  if (code == "HD") article.title = line_of(*value);
  if (code == "BY") article.author = line_of(*value);
  if (code == "SN") article.outlet = line_of(*value);
  if (code == "AN") result.id = accession_number(line_of(*value));
  if (code == "LP" || code == "TD") add_factiva_text(*value, article);
  if (code != "PD") return;
  if (const auto date = leading_date(line_of(*value))) article.date = text::to_string(*date);
}

/// Without it, bare lines follow the headline: the word count, the date, perhaps a time, and the source.
inline void read_factiva_lines(const Node& whole, ExportedArticle& result) {
  Article& article = result.article;
  bool counted = false;
  for (const Node& node : whole.descendants()) {
    if (node.has_class("articleParagraph")) {
      add_factiva_text(node, article);
    } else if (node.attribute("id") == "hd") {
      article.title = line_of(node);
      const Node* headline = node.find("span");
      if (headline != nullptr && headline->has_class("counted")) article.title.erase(0, article.title.find(' ') + 1);
    } else if (node.has_class("author")) {
      article.author = line_of(node);
    } else if (node.name == "p") {
      if (std::string id = accession_number(line_of(node)); !id.empty()) result.id = std::move(id);
    } else if (node.name == "div" && article.outlet.empty() && article.text.empty()) {
      const std::string line = line_of(node);
      const bool numeric = !line.empty() && ascii::is_digit(line[0]);
      if (!article.date.empty() && !(numeric && line.find(':') <= 2))
        article.outlet = line;
      else if (const auto date = counted ? leading_date(line) : std::nullopt)
        article.date = text::to_string(*date);
      counted = counted || numeric;
    }
  }
}

}  // namespace detail

/// The articles of a page saved from Factiva; none for any other page.
[[nodiscard]] inline std::vector<ExportedArticle> read_factiva(const Page& page) {
  std::vector<ExportedArticle> articles;
  bool any_number = false;
  for (const Node& node : page.root().descendants()) {
    const std::string_view language = detail::factiva_language(node);
    if (language.empty()) continue;
    ExportedArticle& result = articles.emplace_back();
    result.article.language = language.substr(0, 2);
    bool indexed = false;
    for (const Node& cell : node.descendants()) {
      if (cell.name != "td" || !cell.has_class("index")) continue;
      detail::read_factiva_field(cell, result);
      indexed = true;
    }
    if (!indexed) detail::read_factiva_lines(node, result);
    any_number = any_number || indexed || !result.id.empty();
    if (result.article.text.empty())
      result.problem = "it has no text; in Factiva, display the full articles before saving";
    else if (result.id.empty())
      result.problem = "it has no accession number (AN), so it may be cut short; save it again with the full article";
  }
  if (!any_number) articles.clear();  // Other sites may use the same class.
  return articles;
}

}  // namespace slant::web
