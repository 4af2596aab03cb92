#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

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

/// Gives each word of some lists, which must outlive it, its list's value. Every word of every class on a page is
/// looked up, which is too many for `std::unordered_map`.
template <class Value>
class Keywords {
 public:
  Keywords(std::initializer_list<std::pair<Value, std::string_view>> lists) {
    std::size_t letters = 0;
    for (const auto& list : lists) letters += list.second.size();
    slots_.resize(std::bit_ceil(letters + 1));
    for (auto [value, list] : lists)
      for (std::string_view word = take_token(list); !word.empty(); word = take_token(list))
        slots_[slot(word)] = {word, value};
  }

  /// `Value{}` for any other word.
  [[nodiscard]] Value operator[](std::string_view word) const { return slots_[slot(word)].second; }

 private:
  [[nodiscard]] std::size_t slot(std::string_view word) const {
    const auto byte = [&](std::size_t at) { return word.empty() ? 0U : static_cast<unsigned char>(word[at]); };
    std::size_t at = word.size() * 131 + byte(0) * 37 + byte(word.size() / 2) * 11 + byte(word.size() - 1);
    for (;; ++at) {
      at &= slots_.size() - 1;
      if (slots_[at].first.empty() || slots_[at].first == word) return at;
    }
  }

  std::vector<std::pair<std::string_view, Value>> slots_;
};

}  // namespace slant::web::detail
