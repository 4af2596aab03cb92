#include "slant/core/side.hpp"

#include "support/catch.hpp"

TEST_CASE("a label's side comes from its words") {
  for (const char* label : {"left", "lean left", "left_center", "leftist", "farleft", "liberals", "left-wing"})
    CHECK(slant::side_of(label) == "left");
  for (const char* label : {"far-right", "rightwing", "centerright", "ultraconservative", "neoconservative"})
    CHECK(slant::side_of(label) == "right");
  for (const char* label : {"", "center", "left/right", "copyright", "bright", "leftover", "human rights", "illiberal",
                            "neoliberal", "neo-liberal"})
    CHECK(slant::side_of(label).empty());
}
