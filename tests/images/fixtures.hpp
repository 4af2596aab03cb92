#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "slant/core/random.hpp"
#include "slant/images/catalog.hpp"

namespace slant::images::testing {

/// Outlets of one label each, left and right in turn, with one article to a picture.
inline std::vector<Item> newsroom(std::size_t outlets, std::size_t pictures, Random random) {
  std::vector<Item> items;
  for (std::size_t i = 0; i < pictures; ++i) {
    const std::size_t outlet = random.below(outlets);
    items.push_back({std::to_string(i), message("outlet ", outlet), "", outlet % 2 == 0 ? "left" : "right", i + 1});
  }
  return items;
}

}  // namespace slant::images::testing
