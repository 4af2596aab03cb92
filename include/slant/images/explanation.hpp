#pragma once

// Where in a picture a model finds a class, as a map and as a tint on the picture.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "slant/core/picture.hpp"
#include "slant/images/backend.hpp"
#include "slant/images/calibration.hpp"
#include "slant/nn/grad_cam.hpp"

namespace slant::images {

enum class Evidence : std::uint8_t {
  positive,
  even,  ///< Every place speaks for the class alike.
  none,
};

[[nodiscard]] inline std::string_view name_of(Evidence evidence) {
  constexpr std::array<std::string_view, 3> names{"positive", "no place stands out", "no positive evidence"};
  return names.at(static_cast<std::size_t>(evidence));
}

struct Explanation {
  std::vector<double> probabilities{};
  std::size_t explained = 0;  ///< The class.
  Evidence evidence = Evidence::none;
  Matrix<float> heat{};  ///< Square, from 0 to 1. All 0 unless the evidence is positive.
};

/// Explains a backbone under one linear layer. The network must outlive it; use it from one thread at a time.
class Explainer {
 public:
  explicit Explainer(Network& network) : network_(&network) {
    const NetworkSpec& spec = network.spec();
    require(spec.backbone && spec.outputs > 0 && spec.side_features == 0,
            "only a model that labels a picture alone can be explained");
    Weights all = network.weights();
    weights_ = std::move(all.at("fc.weight").values);
    biases_ = std::move(all.at("fc.bias").values);
  }

  /// Explains the class `wanted`, or else each picture's likeliest.
  [[nodiscard]] std::vector<Explanation> explain(const Batch& batch, std::optional<std::size_t> wanted = {}) {
    require(wanted.value_or(0) < biases_.size(), "the model has no class ", wanted.value_or(0));
    const Matrix<float> all_maps = network_->maps(batch);
    std::vector<Explanation> results(batch.size);
    for (std::size_t i = 0; i < batch.size; ++i) {
      const std::size_t places = all_maps.rows() / batch.size, bytes = batch.pictures.size() / batch.size;
      const MatrixView<const float> maps = all_maps.view().slice(i * places, places);
      Explanation& result = results[i];
      result.probabilities = probabilities(maps);
      result.explained = wanted.value_or(likeliest(result.probabilities));
      const auto side = static_cast<std::size_t>(std::lround(std::sqrt(places)));
      result.heat = Matrix<float>(side, side);
      if (is_blank(batch.pictures.subspan(i * bytes, bytes))) continue;
      result.evidence = scale(nn::grad_cam_plus_plus_pooled(maps, class_weights(result.explained)), result.heat);
    }
    return results;
  }

 private:
  [[nodiscard]] std::span<const float> class_weights(std::size_t c) const {
    return MatrixView<const float>(weights_, network_->spec().features()).row(c);
  }

  /// From the maps, which saves a second pass through the backbone.
  [[nodiscard]] std::vector<double> probabilities(MatrixView<const float> maps) const {
    std::vector<double> means(maps.cols());
    for (std::size_t place = 0; place < maps.rows(); ++place)
      for (std::size_t j = 0; j < maps.cols(); ++j) means[j] += maps(place, j) / static_cast<double>(maps.rows());
    std::vector<float> logits = biases_;
    for (std::size_t c = 0; c < logits.size(); ++c)
      logits[c] += static_cast<float>(std::inner_product(means.begin(), means.end(), class_weights(c).begin(), 0.0));
    const Matrix<double> row = probabilities_of({logits, logits.size()});
    return {row.values().begin(), row.values().end()};
  }

  /// The maps of a picture of one colour vary only with the padding, which is no evidence about it.
  static bool is_blank(std::span<const std::uint8_t> rgb) {
    return std::ranges::equal(rgb.subspan(Picture::channels), rgb.first(rgb.size() - Picture::channels));
  }

  static Evidence scale(std::span<const double> raw, Matrix<float>& heat) {
    const auto [low, high] = std::ranges::minmax(raw);
    if (high == 0) return Evidence::none;
    if (high - low <= 1e-6 * high) return Evidence::even;  // Stretching would show rounding errors.
    for (std::size_t i = 0; i < raw.size(); ++i) heat.values()[i] = static_cast<float>((raw[i] - low) / (high - low));
    return Evidence::positive;
  }

  Network* network_;
  std::vector<float> weights_, biases_;
};

/// A map stretched bilinearly over a picture's pixels, each cell's value lying at its centre.
[[nodiscard]] inline Matrix<float> stretch(MatrixView<const float> map, std::size_t width, std::size_t height) {
  require(map.rows() > 0 && map.cols() > 0, "an empty map cannot be stretched");
  const auto blend = [](std::size_t pixel, std::size_t pixels, std::size_t cells) {
    const float centre = (static_cast<float>(pixel) + 0.5F) * static_cast<float>(cells) / static_cast<float>(pixels);
    const float place = std::max(centre - 0.5F, 0.0F);
    const auto before = static_cast<std::size_t>(place);
    return std::tuple(before, std::min(before + 1, cells - 1), place - std::floor(place));
  };
  Matrix<float> wide(map.rows(), width), result(height, width);
  for (std::size_t x = 0; x < width; ++x) {
    const auto [left, right, share] = blend(x, width, map.cols());
    for (std::size_t y = 0; y < map.rows(); ++y) wide(y, x) = std::lerp(map(y, left), map(y, right), share);
  }
  for (std::size_t y = 0; y < height; ++y) {
    const auto [above, below, share] = blend(y, height, map.rows());
    for (std::size_t x = 0; x < width; ++x) result(y, x) = wide(above, x) + share * (wide(below, x) - wide(above, x));
  }
  return result;
}

/// Tints a picture of any shape: deep violet where the heat is least, through magenta and orange to yellow. The tint
/// grows lighter all the way, so it reads without colour too. Without positive evidence nothing changes.
[[nodiscard]] inline Picture overlay(Picture picture, const Explanation& explanation) {
  require_picture_size(picture.width, picture.height, picture.rgb.size());
  if (explanation.evidence != Evidence::positive) return picture;
  constexpr std::array<std::array<float, 3>, 5> ramp{
      {{10, 10, 50}, {70, 20, 120}, {190, 50, 110}, {250, 140, 30}, {255, 250, 90}}};
  constexpr float opacity = 0.55F;
  const Matrix<float> heat = stretch(explanation.heat, picture.width, picture.height);
  for (std::size_t i = 0; i < heat.values().size(); ++i) {
    const float place = heat.values()[i] * (ramp.size() - 1);
    const std::size_t stop = std::min(static_cast<std::size_t>(place), ramp.size() - 2);
    for (std::size_t c = 0; c < Picture::channels; ++c) {
      const float tint = ramp[stop][c] + (place - static_cast<float>(stop)) * (ramp[stop + 1][c] - ramp[stop][c]);
      std::uint8_t& level = picture.rgb[Picture::channels * i + c];
      level = static_cast<std::uint8_t>((1 - opacity) * static_cast<float>(level) + opacity * tint);
    }
  }
  return picture;
}

}  // namespace slant::images
