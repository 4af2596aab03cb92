#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "slant/core/error.hpp"

namespace slant {

/// How far a long stage has come. `total` is 0 when it is not known.
struct Progress {
  std::string_view stage;
  std::size_t done = 0;
  std::size_t total = 0;
};

/// Called from one thread at a time, and may be empty. An exception from it stops the work and reaches the caller.
using ProgressCallback = std::function<void(const Progress&)>;

inline void report(const ProgressCallback& callback, const Progress& progress) {
  if (callback) callback(progress);
}

[[nodiscard]] inline std::string duration_text(double seconds) {
  const auto whole = std::llround(std::ceil(seconds));
  if (whole < 60) return message(whole, " s");
  if (whole < 3600) return message(whole / 60, " min ", whole % 60, " s");
  return message(whole / 3600, " h ", whole % 3600 / 60, " min");
}

}  // namespace slant
