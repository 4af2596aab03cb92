#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include <simdjson.h>

#include "slant/io/detail/open_text.hpp"

namespace slant::io {

/// A whole text file as valid UTF-8. Throws `DataError` for other bytes, or past the limit.
[[nodiscard]] inline std::string read_text_file(const std::filesystem::path& path,
                                                std::size_t max_bytes = std::size_t{64} << 20U) {
  InputFile file(path);
  detail::Window window = detail::open_text(file);
  const std::string_view text = window.peek(max_bytes + 1);
  require<DataError>(text.size() <= max_bytes, path.string(), " is longer than ", max_bytes, " bytes");
  require<DataError>(text.empty() || simdjson::validate_utf8(text), path.string(), " is not UTF-8; save it as UTF-8");
  return std::string(text);
}

}  // namespace slant::io
