#pragma once

#include <algorithm>
#include <cstddef>

#include <benchmark/benchmark.h>

#include "slant/core/matrix.hpp"
#include "slant/core/random.hpp"

namespace slant::micro {

using benchmark::State;

inline std::size_t argument(const State& state, std::size_t index) {
  return static_cast<std::size_t>(state.range(index));
}

inline Matrix<float> random_matrix(std::size_t rows, std::size_t cols) {
  Random random(rows + cols);
  Matrix<float> matrix(rows, cols);
  std::generate_n(&matrix(0, 0), rows * cols, [&] { return static_cast<float>(random.uniform(-0.1, 0.1)); });
  return matrix;
}

}  // namespace slant::micro
