#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <ostream>
#include <span>
#include <sstream>
#include <string>
#include <type_traits>

#include "slant/core/matrix.hpp"

namespace slant::io {

/// Starts a NumPy file (format 1.0) of `rows` x `cols` values, which must follow in row order.
template <class T>
  requires(std::is_arithmetic_v<T> && !std::same_as<T, bool>)
void write_npy_header(std::ostream& stream, std::size_t rows, std::size_t cols) {
  constexpr char order = std::endian::native == std::endian::little ? '<' : '>';
  constexpr char integer = std::is_signed_v<T> ? 'i' : 'u';
  std::string header = message("{'descr': '", order, std::floating_point<T> ? 'f' : integer, sizeof(T),
                               "', 'fortran_order': False, 'shape': (", rows, ", ", cols, "), }");
  constexpr std::size_t preamble = 10, alignment = 64;
  header.resize(round_up(preamble + header.size() + 1, alignment) - preamble, ' ');
  header.back() = '\n';
  stream << "\x93NUMPY" << '\1' << '\0' << static_cast<char>(header.size() & 255U)
         << static_cast<char>(header.size() >> 8U) << header;
}

template <class T>
void write_npy_rows(std::ostream& stream, MatrixView<T> rows) {
  for (std::size_t i = 0; i < rows.rows(); ++i)
    stream.write(reinterpret_cast<const char*>(rows.row(i).data()),
                 static_cast<std::streamsize>(rows.row(i).size_bytes()));
}

template <class T>
void write_npy(std::ostream& stream, MatrixView<T> matrix) {
  write_npy_header<std::remove_const_t<T>>(stream, matrix.rows(), matrix.cols());
  write_npy_rows(stream, matrix);
}

/// The values in the bytes of a file that was written here with this shape. Other bytes throw `DataError(complaint)`.
template <class T>
[[nodiscard]] MatrixView<const T> view_npy(std::span<const std::byte> bytes, std::size_t rows, std::size_t cols,
                                           const std::string& complaint) {
  std::ostringstream stream;
  write_npy_header<T>(stream, rows, cols);
  const auto header = std::as_bytes(std::span(stream.view()));
  require<DataError>(
      bytes.size() == header.size() + rows * cols * sizeof(T) && std::ranges::equal(bytes.first(header.size()), header),
      complaint);
  return {reinterpret_cast<const T*>(bytes.data() + header.size()), rows, cols};
}

}  // namespace slant::io
