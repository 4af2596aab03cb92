#pragma once

// What is known about each picture, and which labels are the classes to learn.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "slant/core/error.hpp"
#include "slant/core/side.hpp"

namespace slant::images {

/// What a study does with a picture. Of two pictures of one article, the later part in this list wins.
enum class Part : std::uint8_t {
  train,
  validation,
  test,
  unseen,     ///< Its outlet is held out whole.
  scored,     ///< It has no class, as a centre outlet's has none.
  overlap,    ///< Set aside: its article is also in another part.
  duplicate,  ///< Set aside: another picture stands for its group.
};

inline constexpr std::array<std::string_view, 7> part_names{"train",  "validation", "test",     "unseen",
                                                            "scored", "overlap",    "duplicate"};
[[nodiscard]] inline std::string_view name_of(Part part) { return part_names.at(static_cast<std::size_t>(part)); }

struct Item {
  std::string id{};
  std::string outlet{};
  std::string topic{};
  std::string label{};              ///< The outlet's leaning, in lower case. Empty if it is not known.
  std::uint64_t article = 0;        ///< The same for pictures of one article; 0 without an article.
  std::optional<Part> requested{};  ///< By the user: train, validation or test.
};

inline constexpr std::uint32_t no_class = std::numeric_limits<std::uint32_t>::max();

struct Classes {
  std::vector<std::string> names;
  std::vector<std::uint32_t> of_item;  ///< An index into `names`, or `no_class`.
};

/// The classes are `wanted` if any are. Otherwise they are left and right if both sides occur, or else all the labels.
[[nodiscard]] inline Classes choose_classes(std::span<const Item> items, std::span<const std::string> wanted = {}) {
  std::set<std::string_view> labels, sides;
  for (const Item& item : items) labels.insert(item.label);
  labels.erase("");
  for (const std::string_view label : labels) sides.insert(side_of(label));
  for (const std::string& name : wanted) require(labels.contains(name), "no picture has the label '", name, "'");
  const bool political = wanted.empty() && sides.contains("left") && sides.contains("right");
  if (political) labels = {"left", "right"};
  if (!wanted.empty()) labels = {wanted.begin(), wanted.end()};

  Classes classes{{labels.begin(), labels.end()}, {}};
  for (const Item& item : items) {
    const std::string_view name = political ? side_of(item.label) : item.label;
    const auto found = std::ranges::lower_bound(classes.names, name);
    const bool known = found != classes.names.end() && *found == name;
    classes.of_item.push_back(known ? static_cast<std::uint32_t>(found - classes.names.begin()) : no_class);
  }
  return classes;
}

}  // namespace slant::images
