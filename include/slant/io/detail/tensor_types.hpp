#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "slant/core/error.hpp"

/// The element types of safetensors files.
namespace slant::io::detail {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

template <class T>
concept TensorElement = std::is_arithmetic_v<T> && !std::same_as<T, bool> && sizeof(T) <= 8;

template <TensorElement T>
[[nodiscard]] std::string dtype_of() {
  constexpr char integer = std::is_signed_v<T> ? 'I' : 'U';
  return message(std::floating_point<T> ? 'F' : integer, sizeof(T) * 8);
}

/// 0 for an unknown type.
[[nodiscard]] inline std::size_t dtype_size(std::string_view dtype) {
  if (dtype == "BOOL" || dtype == "U8" || dtype == "I8" || dtype.starts_with("F8_")) return 1;
  if (dtype == "U16" || dtype == "I16" || dtype == "F16" || dtype == "BF16") return 2;
  if (dtype == "U32" || dtype == "I32" || dtype == "F32") return 4;
  if (dtype == "U64" || dtype == "I64" || dtype == "F64" || dtype == "C64") return 8;
  return 0;
}

/// Empty on overflow.
[[nodiscard]] inline std::optional<std::size_t> tensor_bytes(std::span<const std::size_t> shape, std::size_t element) {
  for (const std::size_t side : shape)
    if (__builtin_mul_overflow(element, side, &element)) return std::nullopt;
  return element;
}

[[nodiscard]] inline float from_bfloat16(std::uint16_t bits) {
  return std::bit_cast<float>(std::uint32_t{bits} << 16U);
}

[[nodiscard]] inline float from_half(std::uint16_t bits) {
  const std::uint32_t sign = (bits & 0x8000U) << 16U, magnitude = bits & 0x7FFFU;
  if (magnitude >= 0x7C00U) return std::bit_cast<float>(sign | 0x7F800000U | magnitude << 13U);  // infinity or NaN
  if (magnitude >= 0x400U) return std::bit_cast<float>(sign | ((magnitude << 13U) + ((127U - 15U) << 23U)));
  return std::bit_cast<float>(sign | std::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F));
}

/// The bytes need not be aligned. Empty if a value cannot be held: an integer out of range, or any float as an integer.
template <class T, class Stored, class Widen = std::identity>
[[nodiscard]] std::optional<std::vector<T>> convert_elements(std::span<const std::byte> bytes, Widen widen = {}) {
  using Wide = std::remove_cvref_t<std::invoke_result_t<Widen, Stored>>;
  if constexpr (std::integral<T> && std::floating_point<Wide>) {
    return std::nullopt;
  } else {
    std::vector<T> values(bytes.size() / sizeof(Stored));
    for (std::size_t i = 0; i < values.size(); ++i) {
      Stored stored;
      std::memcpy(&stored, &bytes[i * sizeof(Stored)], sizeof(Stored));
      values[i] = static_cast<T>(widen(stored));  // NOLINT(bugprone-signed-char-misuse): I8 is a number
      if constexpr (std::integral<T>)
        if (!std::cmp_equal(+values[i], stored)) return std::nullopt;
    }
    return values;
  }
}

template <TensorElement T>
[[nodiscard]] std::optional<std::vector<T>> convert_tensor(std::string_view dtype, std::span<const std::byte> bytes) {
  if (dtype == dtype_of<T>()) {
    std::vector<T> values(bytes.size() / sizeof(T));
    if (!bytes.empty()) std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  }
  if (dtype == "F16") return convert_elements<T, std::uint16_t>(bytes, [](auto bits) { return from_half(bits); });
  if (dtype == "BF16") return convert_elements<T, std::uint16_t>(bytes, [](auto bits) { return from_bfloat16(bits); });
  if (dtype == "F32") return convert_elements<T, float>(bytes);
  if (dtype == "F64") return convert_elements<T, double>(bytes);
  if (dtype == "U8" || dtype == "BOOL") return convert_elements<T, std::uint8_t>(bytes);
  if (dtype == "U16") return convert_elements<T, std::uint16_t>(bytes);
  if (dtype == "U32") return convert_elements<T, std::uint32_t>(bytes);
  if (dtype == "U64") return convert_elements<T, std::uint64_t>(bytes);
  if (dtype == "I8") return convert_elements<T, std::int8_t>(bytes);
  if (dtype == "I16") return convert_elements<T, std::int16_t>(bytes);
  if (dtype == "I32") return convert_elements<T, std::int32_t>(bytes);
  if (dtype == "I64") return convert_elements<T, std::int64_t>(bytes);
  return std::nullopt;
}

}  // namespace slant::io::detail
