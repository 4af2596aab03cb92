#pragma once

// Plain dense algorithms that share no code with the library's.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <vector>

#include "slant/core/matrix.hpp"
#include "slant/core/random.hpp"
#include "slant/matrix/low_rank.hpp"

namespace reference {

using Dense = slant::Matrix<double>;

/// a = scaled * rotation', where the columns of `scaled` are orthogonal and their norms are the singular values.
struct Svd {
  Dense scaled;
  Dense rotation;
  std::vector<double> values;
};

template <class T>
double column_dot(const slant::Matrix<T>& a, std::size_t p, std::size_t q) {
  double sum = 0;
  for (std::size_t i = 0; i < a.rows(); ++i) sum += static_cast<double>(a(i, p)) * a(i, q);
  return sum;
}

inline void turn(Dense& a, std::size_t p, std::size_t q, double angle) {
  const double c = std::cos(angle), s = std::sin(angle);
  for (std::size_t i = 0; i < a.rows(); ++i) {
    const double first = a(i, p);
    a(i, p) = c * first + s * a(i, q);
    a(i, q) = c * a(i, q) - s * first;
  }
}

/// One-sided Jacobi, starting from `rotation` if one is given.
inline Svd svd(const Dense& a, Dense rotation = {}) {
  const std::size_t n = a.cols();
  if (rotation.rows() == 0) {
    rotation = Dense(n, n);
    for (std::size_t k = 0; k < n; ++k) rotation(k, k) = 1;
  }
  Dense scaled(a.rows(), n);
  for (std::size_t cell = 0; cell < a.rows() * n; ++cell)
    for (std::size_t k = 0; k < n; ++k) scaled(cell / n, k) += a(cell / n, cell % n) * rotation(cell % n, k);
  for (bool turned = true; turned;) {
    turned = false;
    for (std::size_t p = 0; p < n; ++p) {
      for (std::size_t q = p + 1; q < n; ++q) {
        const double overlap = column_dot(scaled, p, q);
        if (std::abs(overlap) < 1e-10) continue;
        const double angle = std::atan2(2 * overlap, column_dot(scaled, p, p) - column_dot(scaled, q, q)) / 2;
        turn(scaled, p, q, angle);
        turn(rotation, p, q, angle);
        turned = true;
      }
    }
  }
  std::vector<double> values(n);
  for (std::size_t k = 0; k < n; ++k) values[k] = std::sqrt(column_dot(scaled, k, k));
  return {scaled, rotation, values};
}

struct Fit {
  Dense matrix;
  double objective = 0;
};

/// Soft-impute by its definition, with Nesterov's momentum. NaN marks an unknown cell.
inline Fit soft_impute(const Dense& x, double lambda, int iterations) {
  const std::size_t n = x.cols(), cells = x.rows() * n;
  Fit fit{Dense(x.rows(), n)};
  Dense last = fit.matrix, filled = x;
  Svd parts;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    for (std::size_t at = 0; at < cells; ++at) {
      const double now = fit.matrix.values()[at];
      if (std::isnan(x.values()[at])) filled.values()[at] = now + 0.85 * (now - last.values()[at]);
    }
    parts = svd(filled, parts.rotation);
    last = std::exchange(fit.matrix, Dense(x.rows(), n));
    fit.objective = 0;
    for (std::size_t k = 0; k < n; ++k) {
      if (parts.values[k] <= lambda) continue;
      fit.objective += lambda * (parts.values[k] - lambda);
      for (std::size_t at = 0; at < cells; ++at)
        fit.matrix.values()[at] += parts.scaled(at / n, k) * (1 - lambda / parts.values[k]) * parts.rotation(at % n, k);
    }
  }
  for (std::size_t at = 0; at < cells; ++at)
    if (!std::isnan(x.values()[at])) fit.objective += std::pow(x.values()[at] - fit.matrix.values()[at], 2) / 2;
  return fit;
}

template <class T>
double relative_error(const slant::matrix::LowRank<T>& got, const Dense& want) {
  double error = 0, size = 1e-30;
  for (std::size_t i = 0; i < want.rows(); ++i) {
    for (std::size_t j = 0; j < want.cols(); ++j) {
      error += std::pow(got(i, j) - want(i, j), 2);
      size += std::pow(want(i, j), 2);
    }
  }
  return std::sqrt(error / size);
}

template <class T>
double distance_from_orthonormal(const slant::Matrix<T>& a) {
  double sum = 0;
  for (std::size_t p = 0; p < a.cols(); ++p)
    for (std::size_t q = 0; q < a.cols(); ++q) sum += std::pow(column_dot(a, p, q) - (p == q ? 1 : 0), 2);
  return std::sqrt(sum);
}

inline Dense random_low_rank(std::size_t rows, std::size_t cols, std::size_t rank, slant::Random& random) {
  Dense result(rows, cols);
  std::vector<double> right(cols);
  for (std::size_t k = 0; k < rank; ++k) {
    for (double& value : right) value = random.normal();
    for (std::size_t i = 0; i < rows; ++i) {
      const double left = random.normal();
      for (std::size_t j = 0; j < cols; ++j) result(i, j) += left * right[j];
    }
  }
  return result;
}

}  // namespace reference
