#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "slant/core/aligned.hpp"
#include "slant/core/error.hpp"
#include "slant/core/random.hpp"

namespace slant::nn {

enum class Initial : std::uint8_t { zeros, ones, xavier };

/// Weights are trained by gradient. Statistics, such as batch norm's running mean, are not.
enum class Role : std::uint8_t { weight, statistic };

/// Where a parameter lies in the flat buffer for its role.
struct Slot {
  std::size_t offset = 0;
  std::size_t size = 0;
  Role role = Role::weight;
};

struct ParameterInfo {
  std::string name;
  std::vector<std::size_t> shape;  ///< Outputs first and inputs last.
  Initial initial = Initial::zeros;
  Slot slot;

  /// Xavier values are uniform, with a variance of 2 / (fan in + fan out) (Glorot and Bengio, 2010). They depend on
  /// the name and the seed, not on the other parameters.
  template <class T>
  [[nodiscard]] std::vector<T> initial_values(std::uint64_t seed) const {
    std::vector<T> values(slot.size, initial == Initial::ones ? 1 : 0);
    if (initial != Initial::xavier) return values;
    const std::size_t fans = slot.size / shape.front() + slot.size / shape.back();
    const double bound = std::sqrt(6 / static_cast<double>(fans));
    Random random = Random(seed).stream(name);
    for (T& value : values) value = static_cast<T>(random.uniform(-bound, bound));
    return values;
  }
};

/// Layers declare their parameters here as they are built. `Parameters` then holds the values.
class ParameterLayout {
 public:
  Slot add(std::string name, std::vector<std::size_t> shape, Initial initial, Role role = Role::weight) {
    require(std::ranges::find(entries_, name, &ParameterInfo::name) == entries_.end(), "two parameters are named ",
            name);
    const std::size_t count = std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{});
    require(!shape.empty() && count > 0, "parameter ", name, " has no values");
    std::size_t& end = role == Role::weight ? weights_ : statistics_;
    const Slot slot{end, count, role};
    end += round_up(count, alignment);
    entries_.push_back({std::move(name), std::move(shape), initial, slot});
    return slot;
  }

  [[nodiscard]] const std::vector<ParameterInfo>& entries() const { return entries_; }
  /// The length of the flat buffer, padding included.
  [[nodiscard]] std::size_t size(Role role) const { return role == Role::weight ? weights_ : statistics_; }

 private:
  static constexpr std::size_t alignment = 16;

  std::vector<ParameterInfo> entries_;
  std::size_t weights_ = 0;
  std::size_t statistics_ = 0;
};

}  // namespace slant::nn
