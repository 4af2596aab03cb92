#include "slant/quotes/sweep.hpp"

#include <cmath>
#include <string>
#include <vector>

#include "support/catch.hpp"

using namespace slant;

TEST_CASE("a map that is only mirrored, turned or reordered has not moved") {
  const std::vector<std::string> names{"a", "b", "c", "d", "e"}, reversed{"E", "D", "C", "B", "A"};
  Random random(1);
  quotes::OutletMap first, other;
  first.placed = other.placed = std::vector<bool>(5, true);
  first.axes = other.axes = std::vector<quotes::Axis>(3, {"", quotes::Values(5), quotes::Intervals(5)});
  for (std::size_t i = 0; i < 5; ++i) {
    const double slant = static_cast<double>(i) - 2, x = random.normal(), y = random.normal();
    for (std::size_t k = 0; k < 3; ++k) {
      first.axes[k].outlets[i] = std::array{slant, x, y}[k];
      other.axes[k].outlets[4 - i] = std::array{-slant, 0.6 * x + 0.8 * y, 0.8 * x - 0.6 * y}[k];
    }
    first.axes[0].intervals[i] = {slant - 0.25, slant + 0.25};
  }
  const std::vector<quotes::Movement> still = quotes::compare_maps(names, first, reversed, other);
  REQUIRE(still.size() == 3);
  for (const quotes::Movement& movement : still) CHECK(movement.max_shift.value_or(NAN) < 1e-9);

  other.axes[0].outlets[0] = -3;  // e moves from 2 to 3.
  other.placed[4] = false;
  const quotes::Movement moved = quotes::compare_maps(names, first, reversed, other).at(0);
  CHECK(moved.outlets == 4);
  CHECK_FALSE(moved.positions[0]);
  CHECK(moved.correlation.value_or(NAN) == Approx(6.5 / std::sqrt(5 * 8.75)));
  CHECK(moved.max_shift.value_or(NAN) == Approx(1));
  CHECK(moved.median_shift.value_or(NAN) < 1e-9);
  CHECK(moved.median_half_interval == 0.25);
  CHECK(moved.share_inside_interval == 0.75);

  const std::vector<quotes::Movement> none = quotes::compare_maps(names, first, {}, {});
  REQUIRE(none.size() == 3);
  CHECK(none[0].outlets == 0);
  CHECK_FALSE(none[0].correlation);
}

TEST_CASE("every variant is valid and differs from the run, at the settings' limits too") {
  const auto rules = [](const quotes::MatchOptions& options) {
    return message(options.alignment.window_days, ' ', options.alignment.max_edits_per_word, ' ',
                   options.alignment.chance_filter, options.republished.enabled, options.republished.min_containment);
  };
  CHECK(quotes::sweep_variants({}).size() == 7);
  for (const quotes::MatchOptions& base :
       {quotes::MatchOptions{}, quotes::MatchOptions{{.window_days = 0, .max_edits_per_word = 0}, {.enabled = false}},
        quotes::MatchOptions{{.window_days = quotes::max_window_days, .max_edits_per_word = 0.95}}}) {
    for (const quotes::Variant& variant : quotes::sweep_variants(base)) {
      CHECK_NOTHROW(variant.options.validate());
      CHECK(rules(variant.options) != rules(base));
    }
  }
}
