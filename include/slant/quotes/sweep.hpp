#pragma once

// How far the outlets move when the rules of matching change.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "slant/core/matrix.hpp"
#include "slant/matrix/procrustes.hpp"
#include "slant/quotes/match_articles.hpp"
#include "slant/quotes/model.hpp"
#include "slant/text/case_fold.hpp"

namespace slant::quotes {

/// The rules of a run with one of them changed.
struct Variant {
  std::string name;
  std::string setting;
  std::string value;
  MatchOptions options;
};

/// A shorter and a longer window, a stricter and a looser threshold, the chance filter the other way, and two other
/// rules for republished articles.
[[nodiscard]] inline std::vector<Variant> sweep_variants(MatchOptions base) {
  base.near_misses = 0;
  std::vector<Variant> variants;
  const auto add = [&](std::string name, const char* setting, const auto& value) -> MatchOptions& {
    return variants.emplace_back(Variant{std::move(name), setting, message(value), base}).options;
  };
  const std::size_t window = base.alignment.window_days;
  for (const std::size_t days : {window / 2, std::clamp<std::size_t>(2 * window, 1, max_window_days)})
    if (days != window)
      add(message("window of ", days, days == 1 ? " day" : " days"), "window_days", days).alignment.window_days = days;
  const double threshold = base.alignment.max_edits_per_word;
  for (const double edits : {threshold / 2, threshold + 0.1})
    if (edits != threshold && edits < 1)
      add(message("at most ", edits, " edits a word"), "max_edits", edits).alignment.max_edits_per_word = edits;
  const bool filter = !base.alignment.chance_filter;
  add(filter ? "chance filter on" : "chance filter off", "chance_filter", filter ? "on" : "off")
      .alignment.chance_filter = filter;
  const bool drop = !base.republished.enabled;
  add(drop ? "copies dropped" : "copies kept", "republished", drop ? "dropped" : "kept").republished.enabled = drop;
  if (base.republished.enabled && base.republished.min_containment <= 1)
    add("trimmed copies kept", "republished", "trimmed kept").republished.min_containment = 2;
  return variants;
}

/// One axis of another map, aligned to that of the first. All figures are over the outlets that both place.
struct Movement {
  Values positions{};  ///< For each outlet of the first map.
  std::size_t outlets = 0;
  std::optional<double> correlation{};
  std::optional<double> median_shift{}, max_shift{};
  std::optional<double> median_half_interval{};   ///< Of the first map's bootstrap intervals.
  std::optional<double> share_inside_interval{};  ///< Of the outlets that have one.
};

namespace detail {

[[nodiscard]] inline std::optional<double> median_of(std::vector<double> values) {
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// An outlet's place in the first map, and in the other.
using OutletPairs = std::vector<std::pair<std::size_t, std::size_t>>;

/// Turns and mirrors the `moved` axes together onto `fixed`, as the bootstrap does. Gives a list for each of `fixed`,
/// which is blank where `moved` has no such axis.
[[nodiscard]] inline std::vector<Values> align_axes(std::span<const Axis> fixed, std::span<const Axis> moved,
                                                    OutletPairs pairs) {
  if (fixed.empty()) return {};
  std::vector<Values> result(fixed.size(), Values(fixed[0].outlets.size()));
  const std::size_t axes = std::min(fixed.size(), moved.size());
  std::erase_if(pairs, [&](const auto& pair) {
    return axes == 0 || !fixed[0].outlets[pair.first] || !moved[0].outlets[pair.second];
  });
  if (pairs.empty()) return result;
  Matrix<double> target(pairs.size(), axes), points(pairs.size(), axes);
  for (std::size_t row = 0; row < pairs.size(); ++row) {
    for (std::size_t k = 0; k < axes; ++k) {
      target(row, k) = fixed[k].outlets[pairs[row].first].value_or(0);
      points(row, k) = moved[k].outlets[pairs[row].second].value_or(0);
    }
  }
  const Matrix<double> aligned = matrix::aligned_to(target, points);
  for (std::size_t row = 0; row < pairs.size(); ++row)
    for (std::size_t k = 0; k < axes; ++k) result[k][pairs[row].first] = aligned(row, k);
  return result;
}

[[nodiscard]] inline Movement measure_movement(const Axis& axis, Values positions) {
  std::vector<double> shifts, reaches;
  double inside = 0;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const std::optional<double> before = axis.outlets[i], after = positions[i];
    if (!before || !after) continue;
    shifts.push_back(std::abs(*after - *before));
    if (const std::optional<stats::Interval> interval = axis.intervals[i]) {
      reaches.push_back((interval->high - interval->low) / 2);
      inside += interval->contains(*after) ? 1 : 0;
    }
  }
  Movement movement{.outlets = shifts.size(),
                    .correlation = paired_correlation(axis.outlets, positions),
                    .median_shift = median_of(shifts),
                    .median_half_interval = median_of(reaches)};
  if (!shifts.empty()) movement.max_shift = std::ranges::max(shifts);
  if (!reaches.empty()) movement.share_inside_interval = inside / static_cast<double>(reaches.size());
  movement.positions = std::move(positions);
  return movement;
}

}  // namespace detail

/// A `Movement` for each axis of `first`. The slant axis may be mirrored; the paper's dimensions may also turn among
/// themselves, since nearly equal singular values swap at the least change.
[[nodiscard]] inline std::vector<Movement> compare_maps(std::span<const std::string> first_outlets,
                                                        const OutletMap& first,
                                                        std::span<const std::string> other_outlets,
                                                        const OutletMap& other) {
  require(first_outlets.size() == first.placed.size() && other_outlets.size() == other.placed.size(),
          "each outlet of a map needs a name");
  std::unordered_map<std::string, std::size_t> places;
  for (std::size_t j = 0; j < other_outlets.size(); ++j) places.emplace(text::case_folded(other_outlets[j]), j);
  detail::OutletPairs pairs;
  std::vector<bool> placed(first_outlets.size());
  for (std::size_t i = 0; i < first_outlets.size(); ++i) {
    const auto found = places.find(text::case_folded(first_outlets[i]));
    if (found == places.end()) continue;
    pairs.emplace_back(i, found->second);
    placed[i] = first.placed[i] && other.placed[found->second];
  }
  const auto part = [](const OutletMap& map, bool slant) {
    const std::span<const Axis> axes = map.axes;
    if (axes.empty()) return axes;
    return slant ? axes.first(1) : axes.subspan(1);
  };
  std::vector<Movement> movements;
  for (const bool slant : {true, false})
    for (Values& positions : detail::align_axes(part(first, slant), part(other, slant), pairs))
      movements.push_back(detail::measure_movement(
          first.axes[movements.size()], only(std::move(positions), [&](std::size_t i) -> bool { return placed[i]; })));
  return movements;
}

}  // namespace slant::quotes
