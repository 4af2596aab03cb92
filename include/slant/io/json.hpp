#pragma once

#include <ostream>
#include <string>

#include <nlohmann/json.hpp>

namespace slant::io {

/// JSON whose keys stay in the order of insertion. Adding a key moves the object's other values, so do not keep
/// references to them.
using Json = nlohmann::ordered_json;

/// On one line unless `indent` is given. Bytes that are not UTF-8, as a file name may have, become U+FFFD.
[[nodiscard]] inline std::string json_text(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// Writes one record of a JSON Lines file.
inline void write_json_line(std::ostream& stream, const Json& record) { stream << json_text(record) << '\n'; }

}  // namespace slant::io
