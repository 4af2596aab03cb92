#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace slant::text::detail {

/// The first 64 bytes of a text, sorted eight at a time, so that finding a word's end takes no branch.
struct AsciiBlock {
  static constexpr std::size_t size = 64;
  static_assert(std::endian::native == std::endian::little);

  std::array<char, size + 8> folded{};  ///< Letters in lower case, and digits. The other bytes are of no use.
  std::uint64_t letters = 0;            ///< A bit for each letter or digit, up to the first unusual byte.
  std::uint64_t unusual = 0;            ///< A bit for each apostrophe and each byte past ASCII.

  explicit AsciiBlock(std::string_view text) {
    constexpr std::uint64_t each = 0x0101010101010101U, top = 0x80 * each;
    const auto within = [](std::uint64_t bytes, std::uint64_t first, std::uint64_t last) {
      return (bytes + (0x80 - first) * each) & ~(bytes + (0x7F - last) * each);
    };
    const auto top_bits = [](std::uint64_t bytes) { return (bytes & top) * 0x0002040810204081U >> 56U; };
    const char* from = text.data();
    if (text.size() < size) {
      std::ranges::copy(text, folded.begin());
      from = folded.data();
    }
    for (std::size_t at = 0; at < size; at += 8) {
      std::uint64_t bytes = 0;
      std::memcpy(&bytes, from + at, 8);
      const std::uint64_t low = bytes & ~top, lower = low | 0x20 * each;
      letters |= top_bits(within(lower, 'a', 'z') | within(low, '0', '9')) << at;
      unusual |= top_bits(bytes | within(low, '\'', '\'')) << at;
      std::memcpy(&folded[at], &lower, 8);
    }
  }
};

}  // namespace slant::text::detail
