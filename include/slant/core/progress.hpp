#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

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

}  // namespace slant
