#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>

#include "slant/core/aligned.hpp"
#include "slant/core/error.hpp"

namespace slant {

/// Borrowed row-major rows, `stride` elements apart.
template <class T>
class MatrixView {
 public:
  MatrixView() = default;
  MatrixView(T* data, std::size_t rows, std::size_t cols) : MatrixView(data, rows, cols, cols) {}
  MatrixView(T* data, std::size_t rows, std::size_t cols, std::size_t stride)
      : data_(data), rows_(rows), cols_(cols), stride_(stride) {}
  /// Cuts contiguous values into rows of `cols`.
  MatrixView(std::span<T> values, std::size_t cols)
      : MatrixView(values.data(), cols == 0 ? 0 : values.size() / cols, cols) {
    require(rows_ * cols == values.size(), values.size(), " values do not make whole rows of ", cols);
  }
  template <class Mutable>
    requires(std::is_const_v<T> && std::same_as<Mutable, std::remove_const_t<T>>)
  MatrixView(MatrixView<Mutable> other) : MatrixView(other.data(), other.rows(), other.cols(), other.stride()) {}

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t cols() const { return cols_; }
  [[nodiscard]] std::size_t stride() const { return stride_; }
  [[nodiscard]] std::span<T> row(std::size_t i) const { return {data_ + i * stride_, cols_}; }
  [[nodiscard]] T& operator()(std::size_t i, std::size_t j) const { return data_[i * stride_ + j]; }
  [[nodiscard]] MatrixView slice(std::size_t first_row, std::size_t count) const {
    return {data_ + first_row * stride_, count, cols_, stride_};
  }

 private:
  T* data_ = nullptr;
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  std::size_t stride_ = 0;
};

/// Owned, contiguous row-major values, zero at first.
template <class T>
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t cols) : values_(rows * cols), rows_(rows), cols_(cols) {}

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t cols() const { return cols_; }
  [[nodiscard]] std::span<T> values() { return values_; }
  [[nodiscard]] std::span<const T> values() const { return values_; }
  [[nodiscard]] MatrixView<T> view() { return {values_.data(), rows_, cols_}; }
  [[nodiscard]] MatrixView<const T> view() const { return {values_.data(), rows_, cols_}; }
  operator MatrixView<const T>() const { return view(); }
  [[nodiscard]] std::span<T> row(std::size_t i) { return view().row(i); }
  [[nodiscard]] std::span<const T> row(std::size_t i) const { return view().row(i); }
  [[nodiscard]] T& operator()(std::size_t i, std::size_t j) { return view()(i, j); }
  [[nodiscard]] const T& operator()(std::size_t i, std::size_t j) const { return view()(i, j); }
  bool operator==(const Matrix&) const = default;

 private:
  AlignedVector<T> values_;
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
};

}  // namespace slant
