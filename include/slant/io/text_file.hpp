#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include <simdjson.h>

#include "slant/io/detail/open_text.hpp"

namespace slant::io {

inline constexpr std::size_t max_text_bytes = std::size_t{64} << 20U;

/// A whole text file as valid UTF-8. Throws `DataError` for other bytes, or past the limit.
[[nodiscard]] inline std::string read_text_file(const std::filesystem::path& path,
                                                std::size_t max_bytes = max_text_bytes, std::string encoding = {}) {
  InputFile file(path);
  detail::Window window = detail::open_text(file, std::move(encoding));
  const std::string_view text = window.peek(max_bytes + 1);
  require<DataError>(text.size() <= max_bytes, path.string(), " is longer than ", max_bytes, " bytes");
  require<DataError>(text.empty() || simdjson::validate_utf8(text), path.string(), ": ", detail::not_utf8);
  return std::string(text);
}

}  // namespace slant::io
