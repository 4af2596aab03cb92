#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstddef>
#include <utility>
#include <vector>

#include "slant/core/cpu.hpp"
#include "slant/search/detail/beam.hpp"

namespace slant::search::detail {

/// Where a descent left each of its last levels. In this order, walks follow others that met the same nodes, and so
/// find them in cache.
struct Route {
  std::array<Node, 4> stops{};
  [[nodiscard]] Node end() const { return stops.back(); }
  auto operator<=>(const Route&) const = default;
};

/// Calls `body(index, route, worker)` for each index below `count`, in the order of `route_of(index, worker)`.
template <class RouteOf, class Body>
void for_each_by_route(const Cpu& cpu, std::size_t count, const RouteOf& route_of, const Body& body) {
  std::vector<std::pair<Route, std::size_t>> order(count);
  const std::size_t run = std::clamp<std::size_t>(count / (16 * cpu.threads()), 1, 256);
  const auto in_runs = [&](const auto& step) {
    cpu.for_each(divide_up(count, run), [&](std::size_t task, std::size_t worker) {
      for (std::size_t i = task * run; i < std::min(count, (task + 1) * run); ++i) step(i, worker);
    });
  };
  in_runs([&](std::size_t i, std::size_t worker) { order[i] = {route_of(i, worker), i}; });
  std::ranges::sort(order);
  in_runs([&](std::size_t i, std::size_t worker) { body(order[i].second, order[i].first, worker); });
}

}  // namespace slant::search::detail
