#include "slant/simd/resize.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "pictures/samples.hpp"
#include "support/catch.hpp"

namespace slant::test {
namespace {

/// Resizes rows and transposes, straight from the definition. Like Pillow it rounds after each pass.
Picture plain_pass(const Picture& source, std::size_t width) {
  Picture result = black_picture(source.height, width);
  const double scale = static_cast<double>(source.width) / static_cast<double>(width);
  for (std::size_t i = 0; i < result.rgb.size(); ++i) {
    const std::size_t y = i / 3 % source.height, x = i / 3 / source.height;
    double sum = 0, total = 0;
    for (std::size_t from = 0; from < source.width; ++from) {
      const double distance = static_cast<double>(from) + 0.5 - (static_cast<double>(x) + 0.5) * scale;
      const double weight = std::max(0.0, 1 - std::abs(distance) / std::max(scale, 1.0));
      sum += weight * source.rgb[(y * source.width + from) * 3 + i % 3];
      total += weight;
    }
    result.rgb[i] = static_cast<std::uint8_t>(std::lround(sum / total));
  }
  return result;
}

TEST_CASE("Resizing is within one level of the plain two-pass filter") {
  std::mt19937 random(GENERATE(range(0U, 150U)));
  const auto side = [&] { return 1 + random() % (random() % 3 == 0 ? 4 : 90); };
  const Picture source = noise(side(), side(), random());
  const std::size_t width = side(), height = side();
  CAPTURE(source.width, source.height, width, height);
  CHECK(largest_gap(simd::resize(source, width, height), plain_pass(plain_pass(source, width), height)) <= 1);
}

TEST_CASE("Resizing keeps a picture of the same size, and flat white at any size") {
  const Picture source = noise(67, 31);
  CHECK(simd::resize(source, 67, 31) == source);
  const auto white = [](std::size_t width, std::size_t height) {
    return Picture{width, height, std::vector<std::uint8_t>(width * height * 3, 255)};
  };
  CHECK(simd::resize(white(60'000, 2), 3, 50) == white(3, 50));
  CHECK(simd::resize(white(1, 60'000), 50, 1) == white(50, 1));
}

TEST_CASE("Resizing refuses sizes that disagree") {
  const Picture source = noise(4, 4);
  std::vector<std::uint8_t> out(12);
  CHECK_THROWS_AS(simd::resize(source, 0, 4), InvalidArgument);
  CHECK_THROWS_AS(simd::resize(source, SIZE_MAX / 2, 4), InvalidArgument);
  CHECK_THROWS_AS(simd::resize(Picture{5, 4, source.rgb}, 2, 2), InvalidArgument);
  CHECK_THROWS_AS(simd::resize(source, 3, 3, out), InvalidArgument);
  CHECK_THROWS_AS(simd::resize(source, {4.5, 4}, 2, 2, out), InvalidArgument);
}

}  // namespace
}  // namespace slant::test
