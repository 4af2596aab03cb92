#pragma once

// CUDA's barriers, warp-wide calls and atomic operations.

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <type_traits>

#include "threads.hpp"

namespace emulator {

template <class T>
std::uint64_t bits_of(T value) {
  static_assert(sizeof(T) <= sizeof(std::uint64_t));
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T>
T from_bytes(const void* bytes) {
  T value;
  std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
  return value;
}

/// Every lane's value, for the plain C++ twins of warp-wide instructions such as mma and ldmatrix.
template <class T>
std::array<T, warpSize> from_all_lanes(const T& value) {
  static_assert(sizeof(T) <= sizeof(Payload));
  Payload payload{};
  std::memcpy(payload.data(), &value, sizeof value);
  const Gathered& all = gather(~0U, payload);
  if (all.lanes != ~0U) fail("a warp-wide instruction lacks some lanes");
  std::array<T, warpSize> values;
  for (unsigned i = 0; i < warpSize; ++i) values[i] = from_bytes<T>(all.values[i].data());
  return values;
}

/// Reads the lane at `place` in the caller's group of `width`, or the caller's own value if there is none.
template <class T>
T shuffle_within(unsigned mask, T value, int place, int width) {
  if (width > warpSize || !std::has_single_bit(static_cast<unsigned>(width))) fail("a shuffle has a bad width");
  const unsigned self = lane(), first = self & -static_cast<unsigned>(width);
  const std::uint64_t bits =
      shuffle(mask, bits_of(value), place >= 0 && place < width ? first + static_cast<unsigned>(place) : self);
  return from_bytes<T>(&bits);
}
inline int place_in(int width) { return static_cast<int>(lane()) & (width - 1); }

template <class T, class Combine>
T reduce(unsigned mask, T value, Combine combine) {
  static_assert(std::is_integral_v<T> && sizeof(T) == 4, "CUDA reduces only 32-bit integers");
  const Gathered& all = gather(mask, {bits_of(value)});
  for (unsigned rest = all.lanes & ~(1U << lane()); rest != 0; rest &= rest - 1) {
    value = static_cast<T>(combine(value, static_cast<T>(all.values[std::countr_zero(rest)][0])));
  }
  return value;
}

template <class T, class Change>
T change_atomically(T* address, Change change) {
  const std::atomic_ref<T> place(*address);
  T old = place.load(std::memory_order_relaxed);
  while (!place.compare_exchange_weak(old, static_cast<T>(change(old)), std::memory_order_relaxed)) {
  }
  follow_fences();
  return old;
}

/// Integers wrap.
template <class T>
T wrapping_sum(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::make_unsigned_t<T>>(a) + static_cast<std::make_unsigned_t<T>>(b));
  } else {
    return a + b;
  }
}

}  // namespace emulator

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
inline void __syncthreads(int line = __builtin_LINE()) { emulator::block_barrier(false, line); }
inline int __syncthreads_count(int vote, int line = __builtin_LINE()) {
  return static_cast<int>(emulator::block_barrier(vote != 0, line).yes);
}
inline int __syncthreads_or(int vote, int line = __builtin_LINE()) {
  return static_cast<int>(emulator::block_barrier(vote != 0, line).yes > 0);
}
inline int __syncthreads_and(int vote, int line = __builtin_LINE()) {
  return static_cast<int>(emulator::block_barrier(vote != 0, line).no == 0);
}
inline void __syncwarp(unsigned mask = ~0U) { emulator::warp_barrier(mask); }
inline void __threadfence() { emulator::fence(); }
inline void __threadfence_block() { emulator::fence(); }
inline void __nanosleep(unsigned /*nanoseconds*/) { emulator::yield(); }
[[noreturn]] inline void __trap() { emulator::fail("a kernel called __trap"); }

template <class T>
T __shfl_sync(unsigned mask, T value, int source, int width = warpSize) {
  return emulator::shuffle_within(mask, value, source & (width - 1), width);
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned distance, int width = warpSize) {
  return emulator::shuffle_within(mask, value, emulator::place_in(width) - static_cast<int>(distance % 32), width);
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned distance, int width = warpSize) {
  return emulator::shuffle_within(mask, value, emulator::place_in(width) + static_cast<int>(distance % 32), width);
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int flips, int width = warpSize) {
  if (flips >= width) emulator::fail("__shfl_xor_sync reaches out of its group");
  return emulator::shuffle_within(mask, value, emulator::place_in(width) ^ flips, width);
}

inline unsigned __ballot_sync(unsigned mask, int vote) { return emulator::lanes_with(mask, vote != 0 ? 1 : 0, 1); }
inline int __any_sync(unsigned mask, int vote) { return static_cast<int>(__ballot_sync(mask, vote) != 0); }
inline int __all_sync(unsigned mask, int vote) {
  return static_cast<int>(__ballot_sync(mask, static_cast<int>(vote == 0)) == 0);
}
template <class T>
unsigned __match_any_sync(unsigned mask, T value) {
  return emulator::lanes_with(mask, emulator::bits_of(value), emulator::bits_of(value));
}

template <class T>
T __reduce_add_sync(unsigned mask, T value) {
  return emulator::reduce(mask, value, emulator::wrapping_sum<T>);
}
template <class T>
T __reduce_min_sync(unsigned mask, T value) {
  return emulator::reduce(mask, value, std::ranges::min);
}
template <class T>
T __reduce_max_sync(unsigned mask, T value) {
  return emulator::reduce(mask, value, std::ranges::max);
}
inline unsigned __reduce_and_sync(unsigned mask, unsigned bits) { return emulator::reduce(mask, bits, std::bit_and()); }
inline unsigned __reduce_or_sync(unsigned mask, unsigned bits) { return emulator::reduce(mask, bits, std::bit_or()); }
inline unsigned __reduce_xor_sync(unsigned mask, unsigned bits) { return emulator::reduce(mask, bits, std::bit_xor()); }

#define SLANT_ATOMIC(name, result)                                                               \
  template <class T>                                                                             \
  T name(T* address, std::type_identity_t<T> value) {                                            \
    return emulator::change_atomically(address, [=]([[maybe_unused]] T old) { return result; }); \
  }
SLANT_ATOMIC(atomicAdd, emulator::wrapping_sum(old, value))
SLANT_ATOMIC(atomicSub, old - value)
SLANT_ATOMIC(atomicExch, value)
SLANT_ATOMIC(atomicMin, std::min(old, value))
SLANT_ATOMIC(atomicMax, std::max(old, value))
SLANT_ATOMIC(atomicAnd, (old & value))
SLANT_ATOMIC(atomicOr, old | value)
SLANT_ATOMIC(atomicXor, old ^ value)
SLANT_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
#undef SLANT_ATOMIC
template <class T>
T atomicCAS(T* address, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  return emulator::change_atomically(address, [=](T old) { return old == expected ? value : old; });
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
