#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "slant/core/ascii.hpp"

namespace slant::web::detail {

/// Takes the first of the words that white space separates; empty when there is none left.
constexpr std::string_view take_token(std::string_view& list) {
  list = ascii::trim(list);
  const std::string_view token(list.begin(), std::ranges::find_if(list, ascii::is_space));
  list.remove_prefix(token.size());
  return token;
}

[[nodiscard]] constexpr bool has_token(std::string_view list, std::string_view wanted) {
  while (!list.empty())
    if (ascii::equal_ignoring_case(take_token(list), wanted)) return !wanted.empty();
  return false;
}

/// Gives each word of some lists, which must outlive it, its list's value.
template <class Value>
class Keywords {
 public:
  Keywords(std::initializer_list<std::pair<Value, std::string_view>> lists) {
    for (auto [value, list] : lists)
      while (!list.empty()) values_.emplace(take_token(list), value);
  }

  /// `Value{}` for any other word.
  [[nodiscard]] Value operator[](std::string_view word) const {
    const auto found = values_.find(word);
    return found == values_.end() ? Value{} : found->second;
  }

 private:
  std::unordered_map<std::string_view, Value> values_;
};

}  // namespace slant::web::detail
