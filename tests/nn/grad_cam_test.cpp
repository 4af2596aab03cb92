#include "slant/nn/grad_cam.hpp"

#include <cmath>
#include <limits>
#include <vector>

#include "slant/core/random.hpp"

#include "support/catch.hpp"

namespace slant::nn {
namespace {

/// Equations 19, 11 and 21 of the paper, a channel at a time in long double.
std::vector<long double> cam_by_the_paper(const Matrix<float>& maps, const Matrix<float>& gradients) {
  std::vector<long double> heat(maps.rows());
  for (std::size_t c = 0; c < maps.cols(); ++c) {
    long double total = 0, weight = 0;
    for (std::size_t i = 0; i < maps.rows(); ++i) total += maps(i, c);
    for (std::size_t i = 0; i < maps.rows(); ++i) {
      const long double g = gradients(i, c);
      if (g > 0) weight += g * (g * g / (2 * g * g + total * g * g * g + 1e-6L));
    }
    for (std::size_t i = 0; i < maps.rows(); ++i) heat[i] += weight * maps(i, c);
  }
  return heat;
}

Matrix<float> cam_maps(std::size_t places, std::size_t channels, Random& random) {
  Matrix<float> maps(places, channels);
  for (float& value : maps.values()) value = static_cast<float>(std::max(random.normal(), 0.0));
  return maps;
}

TEST_CASE("Grad-CAM++ follows its equations at every scale of gradient") {
  Random random(1);
  for (const double scale : {1e-20, 1e-4, 1e-2, 1.0, 1e15}) {
    const Matrix<float> maps = cam_maps(49, 37, random);
    Matrix<float> gradients(49, 37);
    for (float& value : gradients.values()) value = static_cast<float>(scale * random.normal());
    const std::vector<long double> expected = cam_by_the_paper(maps, gradients);
    const std::vector<double> heat = grad_cam_plus_plus(maps, gradients);
    for (std::size_t i = 0; i < heat.size(); ++i) REQUIRE(heat[i] / expected[i] == Approx(1).epsilon(1e-10));
  }
}

TEST_CASE("Grad-CAM++ stays finite with logits of 100 and -100 and a dead channel") {
  Matrix<float> maps(4, 3);
  std::ranges::copy(std::vector<float>{1, 0, 2, 3, 0, 2, 0, 0, 2, 4, 0, 2}, maps.values().begin());
  // The channels average 2, 0 and 2.
  for (const std::vector<float>& weights : {std::vector<float>{75, 9, -25}, {25, -9, -75}, {50, 0, 0}}) {
    Matrix<float> gradients(4, 3);
    for (std::size_t i = 0; i < 12; ++i) gradients.values()[i] = weights[i % 3] / 4;
    const std::vector<long double> expected = cam_by_the_paper(maps, gradients);
    const std::vector<double> heat = grad_cam_plus_plus_pooled(maps, weights);
    for (std::size_t i = 0; i < 4; ++i) CHECK(heat[i] == Approx(static_cast<double>(expected[i])).epsilon(1e-12));
    CHECK(heat[3] > 0);
  }
}

TEST_CASE("Grad-CAM++ gives zeros without a positive weight, and refuses what is not finite") {
  Random random(2);
  Matrix<float> maps = cam_maps(9, 2, random);
  const std::vector<double> zeros(9);
  CHECK(grad_cam_plus_plus_pooled(maps, std::vector<float>{0, 0}) == zeros);
  CHECK(grad_cam_plus_plus_pooled(maps, std::vector<float>{-1, -2}) == zeros);
  CHECK(grad_cam_plus_plus_pooled(Matrix<float>(9, 2), std::vector<float>{1, 2}) == zeros);
  CHECK_THROWS_AS(grad_cam_plus_plus_pooled(maps, std::vector<float>{1}), InvalidArgument);
  maps(3, 1) = std::numeric_limits<float>::quiet_NaN();
  CHECK_THROWS_AS(grad_cam_plus_plus_pooled(maps, std::vector<float>{1, 1}), DataError);
}

}  // namespace
}  // namespace slant::nn
