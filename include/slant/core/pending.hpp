#pragma once

#include <functional>
#include <utility>

namespace slant {

/// A result that a device may still be working on. Calling it, once, waits for the result.
template <class T>
using Pending = std::function<T()>;

template <class T>
[[nodiscard]] Pending<T> ready(T value) {
  return [result = std::move(value)]() mutable { return std::move(result); };
}

}  // namespace slant
