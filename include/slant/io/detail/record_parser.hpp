#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "slant/io/detail/request.hpp"

namespace slant::io::detail {

/// One record, or why it cannot be used. Its values last until the next is read.
struct RawRecord {
  std::size_t number = 0;
  std::vector<std::string_view> values;  // In the order of the request's columns.
  std::string problem;
};

/// A file's own field names, for a message.
inline std::string list_names(std::span<const std::string> names) {
  constexpr std::size_t max_length = 300;
  std::string list;
  for (const std::string_view name : names) {
    if (list.size() + name.size() > max_length) return list + (list.empty() ? "..." : ", ...");
    list.append(list.empty() ? "'" : ", '").append(name).append("'");
  }
  return list;
}

/// What a file has shown of itself so far.
struct Layout {
  std::string format;
  /// Its header, or the keys of its first record.
  std::vector<std::string> names{};
  /// Which of the request's columns it has, even if empty.
  std::vector<bool> present{};
};

class RecordParser {
 public:
  explicit RecordParser(const Request& request) { layout_.present.resize(request.columns.size()); }
  RecordParser(const RecordParser&) = delete;
  RecordParser& operator=(const RecordParser&) = delete;
  virtual ~RecordParser() = default;
  /// Fills a record whose values and problem are empty. False at the end.
  virtual bool next(RawRecord& record) = 0;
  [[nodiscard]] const Layout& layout() const { return layout_; }

 protected:
  [[nodiscard]] Layout& shown() { return layout_; }

 private:
  Layout layout_;
};

}  // namespace slant::io::detail
