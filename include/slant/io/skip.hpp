#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace slant::io {

/// Hears of each record that is passed over. `record` counts from 1: the line in JSON Lines, the row that a
/// spreadsheet shows in CSV, the position in a JSON array.
using SkipCallback = std::function<void(std::string_view file, std::size_t record, std::string_view reason)>;

}  // namespace slant::io
