#pragma once

#include <cstdint>

#include "vector_types.hpp"

namespace emulator {

/// A 16-bit number that computes as a float. `Format` rounds to it and widens it.
template <class Format>
struct ShortFloat {
  ShortFloat() = default;
  ShortFloat(float value) : bits(Format::round(value)) {}
  operator float() const { return Format::widen(bits); }

  std::uint16_t bits;
};

template <class T>
struct alignas(4) Pair {
  T x, y;
};

}  // namespace emulator

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
template <class T>
float __low2float(emulator::Pair<T> pair) {
  return pair.x;
}
template <class T>
float __high2float(emulator::Pair<T> pair) {
  return pair.y;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
