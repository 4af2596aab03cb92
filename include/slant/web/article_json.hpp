#pragma once

#include <string>
#include <utility>

#include "slant/io/json.hpp"
#include "slant/web/article.hpp"

namespace slant::web {

/// An article as a record of an articles file. Callers add where it came from.
[[nodiscard]] inline io::Json article_json(std::string id, Article article) {
  io::Json json = io::Json::object();
  json["id"] = std::move(id);
  json["outlet"] = std::move(article.outlet);
  json["date"] = std::move(article.date);
  json["title"] = std::move(article.title);
  json["url"] = std::move(article.url);
  json["author"] = std::move(article.author);
  json["language"] = std::move(article.language);
  json["text"] = std::move(article.text);
  json["pictures"] = io::Json::array();
  for (const ArticlePicture& picture : article.pictures)
    json["pictures"].push_back({{"url", picture.url}, {"caption", picture.caption}, {"alt", picture.alt}});
  return json;
}

}  // namespace slant::web
