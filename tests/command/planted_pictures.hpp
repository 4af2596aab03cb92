#pragma once

// Pictures with a word and a tint of the test's choosing, on blotches that make each unlike the others.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "slant/core/random.hpp"

namespace slant::test {

struct PlantedPicture {
  std::uint64_t seed = 0;
  std::string word{};  ///< Of up to five of the letters A, E, H, L, M and T.
  int warmth = 0;      ///< Added to red and taken from blue.

  /// As a BMP file.
  [[nodiscard]] std::string bytes() const {
    std::string file = "BM";
    for (const std::uint32_t field : {0, 0, 54, 40, width, -height, 24 << 16 | 1, 0, 0, 0, 0, 0, 0})
      for (unsigned shift = 0; shift < 32; shift += 8) file += static_cast<char>(field >> shift);
    const Random blotches(seed);
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; x += 8) {
        const int grey = 45 + 165 * static_cast<int>(blotches.stream(y / 8 * width + x).below(2));
        const std::string pixel = y < banner && !word.empty()
                                      ? "\xFF\xFF\xFF"
                                      : std::string{static_cast<char>(grey - warmth), static_cast<char>(grey),
                                                    static_cast<char>(grey + warmth)};
        for (int i = 0; i < 8; ++i) file += pixel;
      }
    }
    // Strokes run between the points of a grid of 3 x 3, given as digits from the top left.
    static const std::map<char, std::string_view> strokes{{'A', "611835"}, {'E', "06023468"}, {'H', "062835"},
                                                          {'L', "0668"},   {'M', "60077228"}, {'T', "0217"}};
    double left = 10;
    for (const char letter : word) {
      const double across = letter == 'M' || letter == 'A' ? 9 : 6;
      const auto point = [&](char digit) {
        const int row = (digit - '0') / 3, column = (digit - '0') % 3;
        if (letter == 'A' && row == 1) return std::array{left + across * (0.3 + 0.7 * column), 23.0};
        return std::array{left + across * column, 9.0 + 10 * row};
      };
      for (std::string_view rest = strokes.at(letter); !rest.empty(); rest.remove_prefix(2))
        draw(file, point(rest[0]), point(rest[1]));
      left += 2 * across + 7;
    }
    return file;
  }

 private:
  static constexpr int width = 144, height = 120, banner = 38;

  static void draw(std::string& file, std::array<double, 2> from, std::array<double, 2> to) {
    for (int step = 0; step <= 24; ++step) {
      const long x = std::lround(std::lerp(from[0], to[0], step / 24.0)),
                 y = std::lround(std::lerp(from[1], to[1], step / 24.0));
      for (long row = y - 1; row <= y + 1; ++row) std::fill_n(file.begin() + 54 + 3 * (row * width + x - 1), 9, '\0');
    }
  }
};

}  // namespace slant::test
