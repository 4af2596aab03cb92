#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "slant/text/case_fold.hpp"

namespace slant::io {

/// A finite number as spreadsheets save it: with a decimal point or comma, and any sign.
[[nodiscard]] inline std::optional<double> cell_number(std::string_view cell) {
  std::string digits = text::case_folded(cell.substr(cell.starts_with('+') ? 1 : 0));
  if (constexpr std::string_view minus = "\u2212"; digits.starts_with(minus)) digits.replace(0, minus.size(), "-");
  std::ranges::replace(digits, ',', '.');
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc{} || end != digits.data() + digits.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

}  // namespace slant::io
