#pragma once

// A NumPy file that someone else wrote.

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "slant/io/file.hpp"

namespace slant::io {

/// A matrix, or a vector as one column, of little-endian floats, integers or booleans, in either order. It borrows the
/// file's bytes.
class NpyArray {
 public:
  /// Throws `DataError`, naming the file, for anything else.
  NpyArray(std::span<const std::byte> bytes, const std::string& name) {
    const std::string_view file = as_text(bytes);
    require<DataError>(file.size() >= 12 && file.starts_with("\x93NUMPY"), name, " is not a NumPy file");
    const std::size_t start = file[6] == 1 ? 10 : 12;
    const auto length =
        static_cast<std::size_t>(file[6] == 1 ? load<std::uint16_t>(&file[8]) : load<std::uint32_t>(&file[8]));
    require<DataError>(start + length <= file.size(), name, " is cut short");
    const std::string_view header = file.substr(start, length);
    const auto entry = [&](std::string_view key, char open, char close) {
      const std::size_t at = header.find(key), begin = at == npos ? npos : header.find(open, at + key.size());
      require<DataError>(begin != npos, name, " is damaged: its header has no ", key);
      return header.substr(begin + 1, header.find(close, begin + 1) - begin - 1);
    };
    choose_type(entry("'descr'", '\'', '\''), name);
    by_column_ = entry("'fortran_order'", ':', ',').find("True") != npos;
    std::vector<std::size_t> shape;
    for (std::string_view rest = entry("'shape'", '(', ')'); rest.find_first_of("0123456789") != npos;) {
      rest.remove_prefix(rest.find_first_of("0123456789"));
      const char* end = std::from_chars(rest.data(), rest.data() + rest.size(), shape.emplace_back()).ptr;
      rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
    }
    require<DataError>(shape.size() == 1 || shape.size() == 2, name, " has ", shape.size(), " dimensions, not 1 or 2");
    rows_ = shape.front();
    cols_ = shape.size() == 2 ? shape.back() : 1;
    values_ = file.substr(start + length);
    require<DataError>(rows_ > 0 && cols_ > 0, name, " is empty");
    require<DataError>(values_.size() / size_ / cols_ >= rows_, name, " is cut short");
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t cols() const { return cols_; }
  [[nodiscard]] double operator()(std::size_t i, std::size_t j) const {
    return load_(&values_[size_ * (by_column_ ? j * rows_ + i : i * cols_ + j)]);
  }

 private:
  static constexpr std::size_t npos = std::string_view::npos;

  template <class T>
  static double load(const char* bytes) {
    T value{};
    std::memcpy(&value, bytes, sizeof value);
    return static_cast<double>(value);
  }

  void choose_type(std::string_view type, const std::string& name) {
    using Load = double (*)(const char*);
    for (const auto& [code, loader] : {std::pair<std::string_view, Load>("<f4", load<float>),
                                       {"<f8", load<double>},
                                       {"<i4", load<std::int32_t>},
                                       {"<i8", load<std::int64_t>},
                                       {"|u1", load<std::uint8_t>},
                                       {"|b1", load<std::uint8_t>}})
      if (type == code) load_ = loader;
    require<DataError>(load_ != nullptr, name, " holds values of the type '", type, "'; save them as float32");
    size_ = static_cast<std::size_t>(type.back() - '0');
  }

  std::string_view values_;
  double (*load_)(const char*) = nullptr;
  std::size_t size_ = 1, rows_ = 0, cols_ = 0;
  bool by_column_ = false;
};

}  // namespace slant::io
