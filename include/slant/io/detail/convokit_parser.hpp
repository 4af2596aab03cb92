#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <simdjson.h>

#include "slant/io/detail/json_parser.hpp"

namespace slant::io::detail {

/// By a conversation's id, its values for those of a request's columns that are named `conversation.KEY`.
using Conversations = std::map<std::string, std::vector<std::pair<std::size_t, std::string>>, std::less<>>;

/// Reads ConvoKit's `conversations.json`. Its older corpora do not wrap a conversation's facts in `meta`.
inline Conversations read_conversations(Window text, const Request& request, const std::string& file) {
  constexpr std::size_t max_bytes = std::size_t{1} << 30U;
  const std::string_view whole = text.peek(max_bytes + 1);
  require<DataError>(whole.size() <= max_bytes, file, " is longer than the limit of ", max_bytes, " bytes");
  simdjson::dom::parser parser;
  simdjson::dom::object all;
  require<DataError>(parser.parse(with_non_finite_as_null(whole)).get(all) == simdjson::SUCCESS, file,
                     " is not a JSON object of conversations; dump the corpus again, or remove this file");
  Conversations conversations;
  for (const auto [id, entry] : all) {
    simdjson::dom::object facts;
    if (entry["meta"].get(facts) != simdjson::SUCCESS && entry.get(facts) != simdjson::SUCCESS) continue;
    for (const auto [key, value] : facts) {
      const std::size_t column = request.find("conversation." + std::string(key));
      if (JsonDigits digits{}; column < request.columns.size())
        conversations[std::string(id)].emplace_back(column, scalar_text(value, digits));
    }
  }
  return conversations;
}

/// Reads ConvoKit's utterances, each with the facts of its conversation.
class ConvoKitParser : public JsonParser {
 public:
  ConvoKitParser(Window text, const Request& request, Conversations conversations)
      : JsonParser(std::move(text), request),
        conversations_(std::move(conversations)),
        link_(request.find("conversation_id")) {
    shown().format = "ConvoKit utterances";
  }

  bool next(RawRecord& record) override {
    if (!JsonParser::next(record)) return false;
    if (const auto found = conversations_.find(record.values.at(link_)); found != conversations_.end())
      for (const auto& [column, value] : found->second) {
        record.values[column] = value;
        shown().present[column] = true;
      }
    return true;
  }

 private:
  Conversations conversations_;
  std::size_t link_;
};

}  // namespace slant::io::detail
