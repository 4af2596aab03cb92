#pragma once

// A network's values by name, as PyTorch stores them: convolution weights are OIHW there and OHWI here.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "slant/nn/parameters.hpp"

namespace slant::nn {

template <class T>
struct StoredTensor {
  std::vector<std::size_t> shape;
  std::vector<T> values;
  bool operator==(const StoredTensor&) const = default;
};

template <class T>
using State = std::map<std::string, StoredTensor<T>, std::less<>>;

namespace detail {

/// Transposes each of the `rows` by `cols` matrices that `values` holds.
template <class T>
std::vector<T> transpose_each(const std::vector<T>& values, std::size_t rows, std::size_t cols) {
  std::vector<T> result(values.size());
  for (std::size_t start = 0; start < values.size(); start += rows * cols) {
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = 0; j < cols; ++j) result[start + j * rows + i] = values[start + i * cols + j];
    }
  }
  return result;
}

inline std::vector<std::size_t> stored_shape(const std::vector<std::size_t>& shape) {
  return shape.size() == 4 ? std::vector{shape[0], shape[3], shape[1], shape[2]} : shape;
}

inline std::string describe(const std::vector<std::size_t>& shape) {
  std::string text;
  for (const std::size_t length : shape) text.append(text.empty() ? "" : "x").append(std::to_string(length));
  return text;
}

}  // namespace detail

/// One parameter's values, or their gradients, in stored form.
template <class T>
[[nodiscard]] StoredTensor<T> to_stored(const ParameterInfo& entry, std::vector<T> values) {
  const auto& shape = entry.shape;
  if (shape.size() == 4) values = detail::transpose_each(values, shape[1] * shape[2], shape[3]);
  return {detail::stored_shape(shape), std::move(values)};
}

template <Device D>
[[nodiscard]] State<typename D::Scalar> save_state(const Parameters<D>& parameters) {
  State<typename D::Scalar> state;
  for (const ParameterInfo& entry : parameters.layout().entries())
    state[entry.name] = to_stored(entry, parameters.read(entry.slot));
  return state;
}

/// Sets every parameter that `wanted` accepts by name; other tensors in `state` are ignored. Throws `DataError`, and
/// changes nothing, if one is missing, has another shape or is not finite.
template <Device D, std::predicate<const std::string&> Wanted>
void load_state(Parameters<D>& parameters, const State<typename D::Scalar>& state, const Wanted& wanted) {
  std::vector<std::pair<const ParameterInfo*, const std::vector<typename D::Scalar>*>> checked;
  for (const ParameterInfo& entry : parameters.layout().entries()) {
    if (!wanted(entry.name)) continue;
    const auto found = state.find(entry.name);
    require<DataError>(found != state.end(), "the weights have no tensor ", entry.name);
    const auto& [shape, values] = found->second;
    const auto expected = detail::stored_shape(entry.shape);
    require<DataError>(shape == expected && values.size() == entry.slot.size, "tensor ", entry.name, " is ",
                       detail::describe(shape), ", not ", detail::describe(expected));
    require<DataError>(std::ranges::all_of(values, [](auto value) { return std::isfinite(value); }), "tensor ",
                       entry.name, " holds a value that is not finite");
    checked.emplace_back(&entry, &values);
  }
  for (const auto& [entry, values] : checked) {
    const auto& shape = entry->shape;
    if (shape.size() == 4 && shape[1] * shape[2] > 1)
      parameters.write(entry->slot, detail::transpose_each(*values, shape[3], shape[1] * shape[2]));
    else
      parameters.write(entry->slot, *values);
  }
}

template <Device D>
void load_state(Parameters<D>& parameters, const State<typename D::Scalar>& state) {
  load_state(parameters, state, [](const std::string&) { return true; });
}

}  // namespace slant::nn
