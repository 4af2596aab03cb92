#include "slant/images/explanation.hpp"

#include <algorithm>
#include <vector>

#include "slant/images/sample.hpp"
#include "slant/simd/resize.hpp"

#include "images/backend.hpp"
#include "support/catch.hpp"

namespace slant::images {
namespace {

TEST_CASE("an explanation has the network's probabilities, and tints only on positive evidence") {
  const auto network = testing::backend().network({.backbone = nn::resnet18, .picture_side = 64, .outputs = 3}, 1);
  Weights weights = network->weights();
  std::vector<float>& head = weights.at("fc.weight").values;
  std::fill(head.begin() + 512, head.begin() + 1024, 0.0F);
  std::fill(head.begin() + 1024, head.end(), -0.01F);
  network->load(weights);
  const Picture photo = sample_item({}, 0).picture, square = simd::resize(photo, 64, 64);
  const Batch batch{.size = 1, .pictures = square.rgb};
  Explainer explainer(*network);

  const Explanation found = explainer.explain(batch, 0).front();
  const Matrix<double> expected = probabilities_of(network->logits(batch));
  for (std::size_t c = 0; c < 3; ++c) CHECK(found.probabilities[c] == Approx(expected(0, c)).margin(1e-5));
  CHECK(explainer.explain(batch).front().explained == likeliest(expected.row(0)));
  CHECK(found.evidence == Evidence::positive);
  CHECK(std::ranges::min(found.heat.values()) == 0);
  CHECK(std::ranges::max(found.heat.values()) == 1);
  CHECK(overlay(photo, found) != photo);

  const Picture black = black_picture(64, 64);
  for (const Explanation& none : {explainer.explain(batch, 1).front(), explainer.explain(batch, 2).front(),
                                  explainer.explain({.size = 1, .pictures = black.rgb}, 0).front()}) {
    CHECK(name_of(none.evidence) == "no positive evidence");
    CHECK(none.heat == Matrix<float>(2, 2));
    CHECK(overlay(photo, none) == photo);
  }
  CHECK_THROWS_AS(explainer.explain(batch, 3), InvalidArgument);
}

TEST_CASE("a map is stretched between its cells' centres, and its peak is the lightest tint") {
  Explanation corner{.evidence = Evidence::positive, .heat = Matrix<float>(2, 2)};
  corner.heat(0, 1) = 1;
  const Matrix<float> heat = stretch(corner.heat, 4, 8);
  const std::vector<float> across{0, 0.25F, 0.75F, 1}, down{1, 1, 0.875F, 0.625F, 0.375F, 0.125F, 0, 0};
  for (std::size_t y = 0; y < 8; ++y)
    for (std::size_t x = 0; x < 4; ++x) CHECK(heat(y, x) == across[x] * down[y]);

  const Picture tinted = overlay(black_picture(40, 1), corner);
  const auto lightness = [&](std::size_t x) {
    return 3 * tinted.rgb[3 * x] + 6 * tinted.rgb[3 * x + 1] + tinted.rgb[3 * x + 2];
  };
  for (std::size_t x = 11; x < 30; ++x) CHECK(lightness(x) > lightness(x - 1));
}

}  // namespace
}  // namespace slant::images
