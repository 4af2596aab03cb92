#pragma once

// Which of a picture's faces are those of the public figures being studied.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "slant/images/face_finder.hpp"

namespace slant::images {

struct Figure {
  std::string name;
  std::optional<FaceDescriptor> look{};
  /// Whether the look comes from the user's photographs. Only then is the figure sought where no one names them.
  bool photographed = false;
};

/// The greatest distances from a figure's look.
struct IdentityOptions {
  double named = 0.55;    ///< In a picture that is said to show the figure.
  double unnamed = 0.45;  ///< In any other, where the strangers far outnumber the figure.

  void check() const { require(named > 0 && unnamed > 0, "the distance of a match must be above 0"); }
};

[[nodiscard]] inline double distance(const FaceDescriptor& one, const FaceDescriptor& other) {
  double squares = 0;
  for (std::size_t i = 0; i < one.size(); ++i) squares += std::pow(one[i] - other[i], 2);
  return std::sqrt(squares);
}

/// The median of each value, which a few faces of other people hardly move.
[[nodiscard]] inline FaceDescriptor typical_look(std::span<const FaceDescriptor> faces) {
  require(!faces.empty(), "a look needs at least one face");
  FaceDescriptor look{};
  std::vector<float> values(faces.size());
  for (std::size_t i = 0; i < look.size(); ++i) {
    std::ranges::transform(faces, values.begin(), [i](const FaceDescriptor& face) { return face[i]; });
    std::ranges::sort(values);
    look[i] = (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
  }
  return look;
}

struct Identity {
  std::size_t face = 0, figure = 0;
  std::optional<double> distance{};  ///< Empty if it rests on the name alone.
};

/// `faces` has an entry for each face of one picture, and `named` the figures that it is said to show. The nearest
/// pairs are matched first, and no face or figure twice. Without a look to go by, only a lone face with a lone name is
/// taken: the largest of several is often someone else's.
[[nodiscard]] inline std::vector<Identity> identify(std::span<const std::optional<FaceDescriptor>> faces,
                                                    std::span<const std::size_t> named, std::span<const Figure> figures,
                                                    const IdentityOptions& options = {}) {
  std::vector<Identity> candidates, found;
  for (std::size_t figure = 0; figure < figures.size(); ++figure) {
    const bool is_named = std::ranges::count(named, figure) > 0;
    const std::optional<FaceDescriptor>& look = figures[figure].look;
    if (!look || !(is_named || figures[figure].photographed)) continue;
    for (std::size_t face = 0; face < faces.size(); ++face) {
      const std::optional<FaceDescriptor>& seen = faces[face];
      if (seen && distance(*seen, *look) <= (is_named ? options.named : options.unnamed))
        candidates.push_back({face, figure, distance(*seen, *look)});
    }
  }
  std::ranges::stable_sort(candidates, {}, &Identity::distance);
  for (const Identity& pair : candidates)
    if (std::ranges::none_of(found,
                             [&](const Identity& it) { return it.face == pair.face || it.figure == pair.figure; }))
      found.push_back(pair);
  if (found.empty() && faces.size() == 1 && named.size() == 1 && !figures[named[0]].look)
    found.push_back({0, named[0]});
  return found;
}

}  // namespace slant::images
