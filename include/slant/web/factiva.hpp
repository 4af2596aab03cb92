#pragma once

// Articles saved from Factiva as HTML, with or without its indexing.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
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
  if ((node.name != "div" && node.name != "table") || !classes.starts_with(before) || !classes.ends_with(after))
    return {};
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

/// With indexing, an article is a table of field codes and values. An editor that saves the page drops the class.
[[nodiscard]] inline bool is_factiva_code(const Node& cell) {
  if (cell.tag != Tag::cell) return false;
  if (cell.has_class("index")) return true;
  constexpr std::size_t most_nodes = 8;
  const std::string code = cell.descendants().size() > most_nodes ? "" : line_of(cell);
  return (code.size() == 2 || code.size() == 3) &&
         std::ranges::all_of(code, [](char c) { return c >= 'A' && c <= 'Z'; });
}

inline void read_factiva_field(std::string_view code, const Node& value, ExportedArticle& result) {
  Article& article = result.article;
  if (code == "HD") article.title = line_of(value);
  if (code == "BY") article.author = line_of(value);
  if (code == "SN") article.outlet = line_of(value);
  if (code == "AN") {
    result.id = line_of(value);
    result.id.erase(0, result.id.rfind(' ') + 1);
  }
  if (code == "LP" || code == "TD") add_factiva_text(value, article);
  if (code == "PD") article.date = leading_date(line_of(value));
}

/// Without it, bare lines follow the headline: the word count, the date, perhaps a time, and the source.
inline void read_factiva_line(const std::string& line, bool& counted, Article& article) {
  const bool numeric = !line.empty() && ascii::is_digit(line[0]);
  if (article.date.empty() && counted)
    article.date = leading_date(line);
  else if (!article.date.empty() && (!numeric || line.find(':') > 2))
    article.outlet = line;
  counted = counted || numeric;
}

[[nodiscard]] inline std::string factiva_headline(const Node& block) {
  const std::string title = line_of(block);
  const Node* headline = block.find("span");
  return headline != nullptr && headline->has_class("counted") ? title.substr(title.find(' ') + 1) : title;  // "1) "
}

[[nodiscard]] inline ExportedArticle read_factiva_article(std::span<const Node> nodes) {
  ExportedArticle result;
  Article& article = result.article;
  std::string code;
  bool counted = false;
  const Node* last_read = nullptr;
  for (const Node& node : nodes) {
    if (last_read != nullptr && last_read->holds(node)) continue;
    if ((code.empty() || node.has_class("index")) && is_factiva_code(node))
      code = line_of(node);
    else if (node.name == "td" && !code.empty())
      read_factiva_field(std::exchange(code, {}), node, result);
    else if (node.has_class("articleParagraph"))
      add_factiva_text(node, article);
    else if (node.attribute("id") == "hd")
      article.title = factiva_headline(node);
    else if (node.has_class("author"))
      article.author = line_of(node);
    else if (node.name == "p" && !article.text.empty() && result.id.empty())
      result.id = accession_number(line_of(node));
    else if (node.name == "div" && article.outlet.empty() && article.text.empty() && node.find("div") == nullptr &&
             node.find("p") == nullptr)
      read_factiva_line(line_of(node), counted, article);
    else
      continue;
    last_read = &node;
  }
  if (article.text.empty())
    result.problem = "it has no text; in Factiva, display the full articles before saving";
  else if (result.id.empty())
    result.problem = "it has no accession number (AN), so it may be cut short; save it again with the full article";
  return result;
}

}  // namespace detail

/// The articles of a page saved from Factiva; none for any other page.
[[nodiscard]] inline std::vector<ExportedArticle> read_factiva(const Page& page) {
  std::vector<ExportedArticle> articles;
  const auto opens = [](const Node& node) { return !detail::factiva_language(node).empty(); };
  for (const Node& node : page.root().descendants()) {
    if (!opens(node)) continue;
    const std::span<const Node> within = node.descendants();
    articles.push_back(detail::read_factiva_article({within.begin(), std::ranges::find_if(within, opens)}));
    articles.back().article.language = detail::factiva_language(node).substr(0, 2);
  }
  // Other sites may use the same class.
  if (std::ranges::all_of(articles, [](const ExportedArticle& read) { return read.id.empty(); })) articles.clear();
  return articles;
}

}  // namespace slant::web
