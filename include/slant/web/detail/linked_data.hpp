#pragma once

// What a page's JSON-LD says of its article, in the terms of schema.org.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <simdjson.h>

#include "slant/web/html_node.hpp"

namespace slant::web::detail {

class LinkedData {
 public:
  explicit LinkedData(std::span<const Node> nodes) {
    documents_.reserve(most_scripts);  // Elements point at their documents.
    for (const Node& node : nodes)
      if (node.name == "linked-data" && documents_.size() < most_scripts) read(node.attribute("json"));
    for (const Element thing : things_) {
      if (const auto id = text_at(thing, "@id"); !id.empty()) by_id_.emplace(id, thing);
      if (has_type(thing, "Article") || has_type(thing, "BlogPosting")) articles_.push_back(thing);
      if (has_type(thing, "WebPage")) pages_.push_back(thing);
    }
  }

  [[nodiscard]] std::size_t article_count() const { return articles_.size(); }

  /// The values of a property of the first article, or else web page, that has it. Of a value that is a thing, such as
  /// a person, its `inner` property is given.
  [[nodiscard]] std::vector<std::string_view> all(std::string_view property, std::string_view inner = "name") const {
    std::vector<std::string_view> found;
    const auto add = [&](Element value) {
      std::string_view text;
      if (value.get(text) != simdjson::SUCCESS) text = text_at(value, inner);
      if (const auto named = by_id_.find(text_at(value, "@id")); text.empty() && named != by_id_.end())
        text = text_at(named->second, inner);
      if (!text.empty()) found.push_back(text);
    };
    for (const auto* things : {&articles_, &pages_})
      for (const Element thing : *things)
        if (found.empty()) for_each_value(thing[property], add);
    return found;
  }

  [[nodiscard]] std::string_view first(std::string_view property, std::string_view inner = "name") const {
    const std::vector<std::string_view> found = all(property, inner);
    return found.empty() ? std::string_view() : found.front();
  }

 private:
  using Element = simdjson::dom::element;
  static constexpr std::size_t most_scripts = 64, most_values = 200;

  static std::string_view text_at(Element thing, std::string_view key) {
    std::string_view text;
    return thing[key].get(text) == simdjson::SUCCESS ? text : std::string_view();
  }

  /// Any property may have one value or a list.
  template <class Visit>
  static void for_each_value(const simdjson::simdjson_result<Element>& found, const Visit& visit) {
    if (found.error() != simdjson::SUCCESS) return;
    const Element value = found.value_unsafe();
    simdjson::dom::array list;
    if (value.get(list) != simdjson::SUCCESS) {
      visit(value);
      return;
    }
    std::size_t left = most_values;
    for (auto item = list.begin(); item != list.end() && left > 0; ++item, --left) visit(*item);
  }

  static bool has_type(Element thing, std::string_view ending) {
    bool found = false;
    for_each_value(thing["@type"], [&](Element type) {
      std::string_view name;
      found = found || (type.get(name) == simdjson::SUCCESS && name.ends_with(ending));
    });
    return found;
  }

  /// Sites leave line breaks in strings and wrap the whole in CDATA. What is still no JSON says nothing.
  void read(std::string_view script) {
    script = script.substr(0, script.rfind("]]>"));
    if (const std::size_t at = script.find("CDATA["); at != std::string_view::npos) script.remove_prefix(at + 6);
    std::string json(script.substr(0, script.find_last_of("}]") + 1));
    json.erase(0, json.find_first_of("{["));
    std::ranges::replace_if(json, ascii::is_space, ' ');
    const auto add = [&](Element thing) { things_.push_back(thing); };
    simdjson::dom::parser parser;
    for_each_value(parser.parse_into_document(documents_.emplace_back(), json), [&](Element thing) {
      add(thing);
      for_each_value(thing["@graph"], add);
      for_each_value(thing["mainEntity"], add);
    });
  }

  std::vector<simdjson::dom::document> documents_;
  std::vector<Element> things_, articles_, pages_;
  std::unordered_map<std::string_view, Element> by_id_;
};

}  // namespace slant::web::detail
