#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "slant/images/duplicates.hpp"
#include "slant/images/face_finder.hpp"

namespace slant::images {

/// Groups the aligned faces that come from one photograph. Two outlets' crops of it can differ too much for the whole
/// pictures to match.
[[nodiscard]] inline std::vector<Likeness> find_face_copies(const Cpu& cpu, Backend& backend,
                                                            const Source<std::uint8_t>& faces, std::size_t count,
                                                            std::uint64_t seed = 0,
                                                            const ProgressCallback& progress = {}) {
  static_assert(face_side == thumbnail_side);
  // Aligned faces need no network to find their suspects: a coarse grey face, folded so that mirroring is no matter.
  constexpr std::size_t step = 4, cols = face_side / step / 2;
  Matrix<float> features(count, face_side / step * cols);
  std::vector<std::uint8_t> rgb(face_bytes);
  for (std::size_t row = 0; row < count; ++row) {
    faces(row, rgb);
    const float mean = std::accumulate(rgb.begin(), rgb.end(), 0.5F) / face_bytes;
    for (std::size_t i = 0; i < face_bytes; ++i) {
      const std::size_t x = i / 3 % face_side, y = i / 3 / face_side;
      features(row, y / step * cols + std::min(x, face_side - 1 - x) / step) += static_cast<float>(rgb[i]) - mean;
    }
  }
  return find_duplicates(cpu, backend, features, faces,
                         {.neighbors = 32, .least_cosine = 0.9, .misses = 4, .threshold = 0.85, .seed = seed},
                         progress);
}

}  // namespace slant::images
