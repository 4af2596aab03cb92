#pragma once

// The frame of the library's stored formats: a magic string, a version, little-endian fields and a checksum.
// An array is its length as a uint64 and then its elements.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ostream>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>

#include "slant/core/error.hpp"
#include "slant/core/hash.hpp"

namespace slant {

static_assert(std::endian::native == std::endian::little, "Slant's stored formats are little-endian");

struct BinaryFormat {
  std::string_view name;  ///< For messages: "HNSW index".
  std::string_view magic;
  std::uint32_t version;
};

class BinaryWriter {
 public:
  BinaryWriter(std::ostream& out, const BinaryFormat& format) : out_(out), format_(format) {
    write(std::as_bytes(std::span(format.magic)));
    value(format.version);
  }

  template <class T>
    requires std::is_arithmetic_v<T>
  void value(T field) {
    write(std::as_bytes(std::span(&field, 1)));
  }

  template <std::ranges::contiguous_range Range>
  void array(const Range& elements) {
    value<std::uint64_t>(std::ranges::size(elements));
    write(std::as_bytes(std::span(elements)));
  }

  /// Writes the checksum, and throws if the stream failed at any point.
  void finish() {
    value(checksum_);
    require<Error>(out_.flush().good(), "could not write the ", format_.name);
  }

 private:
  void write(std::span<const std::byte> bytes) {
    checksum_ = hash_bytes(bytes, checksum_);
    out_.write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
  }

  std::ostream& out_;
  BinaryFormat format_;
  std::uint64_t checksum_ = 0;
};

/// Throws DataError at the first fault, and never allocates more than the bytes that are left.
class BinaryReader {
 public:
  BinaryReader(std::span<const std::byte> bytes, const BinaryFormat& format) : rest_(bytes), name_(format.name) {
    const auto magic = std::as_bytes(std::span(format.magic));
    require<DataError>(bytes.size() >= magic.size() && std::ranges::equal(take(magic.size()), magic),
                       "the data is not a Slant ", name_);
    const auto found = value<std::uint32_t>();
    require<DataError>(found == format.version, "the ", name_, " has format version ", found,
                       "; this Slant reads version ", format.version);
  }

  template <class T>
    requires std::is_arithmetic_v<T>
  [[nodiscard]] T value() {
    T field{};
    std::memcpy(&field, take(sizeof(T)).data(), sizeof(T));
    return field;
  }

  template <class Container>
  [[nodiscard]] Container array() {
    using T = Container::value_type;
    const auto count = value<std::uint64_t>();
    need(count, sizeof(T));
    Container elements(count, T{});
    std::ranges::copy(take(count * sizeof(T)), reinterpret_cast<std::byte*>(elements.data()));
    return elements;
  }

  void expect(bool condition, std::string_view fault) const {
    require<DataError>(condition, "the ", name_, " is corrupt: ", fault);
  }

  void finish() {
    const std::uint64_t computed = checksum_;
    expect(value<std::uint64_t>() == computed, "its checksum is wrong");
    expect(rest_.empty(), "bytes follow its end");
  }

 private:
  void need(std::size_t count, std::size_t size) const {
    require<DataError>(count <= rest_.size() / size, "the ", name_, " is cut short");
  }

  std::span<const std::byte> take(std::size_t size) {
    need(size, 1);
    const auto bytes = rest_.first(size);
    rest_ = rest_.subspan(size);
    checksum_ = hash_bytes(bytes, checksum_);
    return bytes;
  }

  std::span<const std::byte> rest_;
  std::string_view name_;
  std::uint64_t checksum_ = 0;
};

}  // namespace slant
