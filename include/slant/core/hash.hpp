#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "slant/core/random.hpp"

namespace slant {

/// A fast 64-bit hash for tables and checksums; no defence against forgery. Stored formats depend on its values.
[[nodiscard]] inline std::uint64_t hash_bytes(std::span<const std::byte> bytes, std::uint64_t seed = 0) {
  using Block = std::array<std::uint64_t, 4>;
  Block state{1, 2, 3, 4};
  const auto absorb = [&](std::size_t offset, std::size_t size) {
    Block block{};
    std::memcpy(block.data(), bytes.data() + offset, size);
    for (std::size_t i = 0; i < state.size(); ++i) state[i] = std::rotl(state[i] ^ block[i], 29) * 0x9E3779B97F4A7C15U;
  };
  std::size_t offset = 0;
  for (; offset + sizeof(Block) <= bytes.size(); offset += sizeof(Block)) absorb(offset, sizeof(Block));
  if (offset < bytes.size()) absorb(offset, bytes.size() - offset);
  std::uint64_t hash = mix_bits(seed) + bytes.size();
  for (const std::uint64_t part : state) hash = mix_bits(hash ^ part);
  return hash;
}

}  // namespace slant
