#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>

#include "slant/core/error.hpp"
#include "slant/simd/distance.hpp"

namespace slant::search {

/// A symmetric distance between rows of T; smaller is nearer. It is called concurrently.
/// If it has a static `name`, a saved index records it and loads only under the same name.
template <class M, class T>
concept Metric = std::is_arithmetic_v<T> && requires(const M metric, std::span<const T> row) {
  { metric(row, row) } -> std::convertible_to<float>;
};

namespace detail {

/// A metric that is `Factor` times a sum over the dimensions, which lets search use register tiles and codes.
template <simd::Term Kind, bool UnitLength>
struct SummedMetric {
  static constexpr simd::Term term = Kind;
  static constexpr bool unit_length = UnitLength;
  static constexpr float distance_factor = UnitLength ? 0.5F : 1.0F;
  static constexpr float factor = Kind == simd::Term::product ? -1.0F : distance_factor;

  /// The distance between rows that are already of unit length, if the metric asks for that.
  template <std::floating_point T>
  static float between_prepared(std::span<const T> a, std::span<const T> b) {
    return factor * static_cast<float>(simd::sum_terms<term>(a.data(), b.data(), a.size()));
  }

  template <std::floating_point T>
  float operator()(std::span<const T> a, std::span<const T> b) const {
    require(a.size() == b.size(), "vectors of ", a.size(), " and ", b.size(), " dimensions have no distance");
    if constexpr (!unit_length) return between_prepared(a, b);
    const auto dot = [](auto x, auto y) { return static_cast<double>(simd::dot(x.data(), y.data(), x.size())); };
    return static_cast<float>(1 - dot(a, b) / std::sqrt(dot(a, a) * dot(b, b)));
  }
};

}  // namespace detail

/// The squared Euclidean distance.
struct L2 : detail::SummedMetric<simd::Term::squared_difference, false> {
  static constexpr std::string_view name = "l2";
};

/// One minus the cosine. Search takes it as half the squared distance between unit vectors, which is exactly 0 for
/// copies and keeps its precision for near ones.
struct Cosine : detail::SummedMetric<simd::Term::squared_difference, true> {
  static constexpr std::string_view name = "cosine";
};

/// Minus the dot product, so that the largest product is the nearest.
struct InnerProduct : detail::SummedMetric<simd::Term::product, false> {
  static constexpr std::string_view name = "inner_product";
};

namespace detail {

template <class M>
concept BuiltIn = std::same_as<M, L2> || std::same_as<M, Cosine> || std::same_as<M, InnerProduct>;

template <class M>
[[nodiscard]] constexpr std::string_view metric_name() {
  if constexpr (requires { std::string_view(M::name); }) return M::name;
  return "custom";
}

/// Why the metric cannot use a row, or nothing.
template <class M, class T>
[[nodiscard]] std::string_view row_fault(std::span<const T> row) {
  if constexpr (BuiltIn<M>) {
    const T squared_length = simd::dot(row.data(), row.data(), row.size());
    if (std::same_as<M, Cosine> && squared_length < 1e-30) return "is zero or too short to have a cosine";
    if (squared_length <= 1e36) return {};
  }
  if constexpr (std::floating_point<T>)
    for (const T value : row)
      if (!std::isfinite(value)) return "holds a NaN or an infinity";
  return BuiltIn<M> ? "is longer than 1e18, so its distances overflow" : "";
}

template <class M, class T>
void check_row(std::span<const T> row, std::string_view kind, std::size_t number) {
  const std::string_view fault = row_fault<M>(row);
  require<DataError>(fault.empty(), kind, " ", number, " ", fault);
}

/// Copies a checked row in the form that `prepared_distance` takes.
template <class M, class T>
void prepare_row(std::span<const T> row, std::span<T> out) {
  if constexpr (std::same_as<M, Cosine>) {
    simd::normalize(row.data(), row.size(), out.data());
  } else {
    std::ranges::copy(row, out.begin());
  }
}

template <class M, class T>
[[nodiscard]] float prepared_distance(const M& metric, std::span<const T> a, std::span<const T> b) {
  if constexpr (BuiltIn<M>) {
    return M::between_prepared(a, b);
  } else {
    const auto distance = static_cast<float>(metric(a, b));
    require<DataError>(!std::isnan(distance), "the metric returned NaN");
    return distance;
  }
}

}  // namespace detail
}  // namespace slant::search
