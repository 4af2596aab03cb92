#include <algorithm>
#include <limits>
#include <numbers>
#include <numeric>
#include <vector>

#include "nn/helpers.hpp"
#include "support/catch.hpp"

namespace slant::nn::testing {
namespace {

TEST_CASE("batch norm matches the two-pass formula, even far from zero") {
  const Shape shape{4, 30, 30, 11};
  const double offset = GENERATE(0.0, 1000.0);
  Float device{Cpu(2)};
  ParameterLayout layout;
  const BatchNorm<Float> layer(layout, "bn", shape.channels);
  Parameters<Float> parameters(device, layout);
  Random random(3);
  auto input = normals<float>(random, shape.size());
  for (float& value : input) value += static_cast<float>(offset);

  const auto count = static_cast<double>(shape.pixels());
  std::vector<double> mean(shape.channels), variance(shape.channels), expected(shape.size());
  for (std::size_t i = 0; i < input.size(); ++i) mean[i % shape.channels] += input[i] / count;
  for (std::size_t i = 0; i < input.size(); ++i)
    variance[i % shape.channels] += std::pow(input[i] - mean[i % shape.channels], 2) / count;
  for (std::size_t i = 0; i < input.size(); ++i)
    expected[i] = (input[i] - mean[i % shape.channels]) / std::sqrt(variance[i % shape.channels] + 1e-5);
  for (double& value : mean) value *= 0.1;
  for (double& value : variance) value = 0.9 + 0.1 * value * count / (count - 1);

  Pass<Float> pass(parameters, Mode::training);
  CHECK(relative_error(layer.forward(pass, {device, shape, input}).download(device), expected) < 1e-6 + 1e-7 * offset);
  const auto state = save_state(parameters);
  CHECK(relative_error(state.at("bn.running_mean").values, mean) < 1e-5);
  CHECK(relative_error(state.at("bn.running_var").values, variance) < 1e-6);
}

TEST_CASE("pooling, ReLU and concatenation give the values worked by hand") {
  Double device;
  Parameters<Double> none(device, {});
  Pass<Double> pass(none, Mode::training);
  const Tensor<Double> input(device, {1, 3, 3, 1}, std::vector<double>{-5, -5, -7, -6, -9, -8, 2, -1, -3});

  const MaxPool<Double> pool({3, 2, 1});
  CHECK(pool.forward(pass, input).download(device) == std::vector<double>{-5, -5, 2, -1});  // Padding is not zero.
  const Tensor<Double> gradient(device, {1, 2, 2, 1}, std::vector<double>{1, 2, 3, 4});
  CHECK(pool.backward(pass, gradient, InputGradient::wanted).download(device) ==
        std::vector<double>{1, 2, 0, 0, 0, 0, 3, 4, 0});

  CHECK(GlobalAveragePool<Double>().forward(pass, input).download(device)[0] == Approx(-42.0 / 9));
  CHECK(Relu<Double>().forward(pass, input).download(device) == std::vector<double>{0, 0, 0, 0, 0, 0, 2, 0, 0});
  const Tensor<Double> pairs(device, {2, 1, 1, 2}, std::vector<double>{1, 2, 3, 4}),
      ones(device, {2}, std::vector<double>{8, 9});
  CHECK(concatenate(device, pairs, ones).download(device) == std::vector<double>{1, 2, 8, 3, 4, 9});
}

TEST_CASE("pictures are scaled by channel and mirrored on request") {
  Double device;
  const std::vector<std::uint8_t> bytes{255, 0, 51, 0, 255, 0, 255, 0, 51, 0, 255, 0}, mirrored{0, 1};
  std::vector<double> output(bytes.size());
  device.load_pictures({2, 1, 2, 3}, bytes.data(), mirrored.data(), {{0.5, 0, 0}, {0.5, 1, 0.1}}, output.data());
  CHECK(relative_error(output, std::vector<double>{1, 0, 2, -1, 1, 0, -1, 1, 0, 1, 0, 2}) < 1e-15);
}

TEST_CASE("Xavier weights have the stated variance and follow the seed") {
  ParameterLayout layout;
  const Conv2d<Double> layer(layout, "c", {40, 60, {3, 1, 1}});
  const ParameterInfo& entry = layout.entries()[0];
  const auto values = entry.initial_values<double>(1);
  double squares = 0;
  for (const double value : values) squares += value * value / static_cast<double>(values.size());
  CHECK(squares == Approx(2.0 / (9 * 40 + 9 * 60)).epsilon(0.03));
  CHECK(values == entry.initial_values<double>(1));
  CHECK(values != entry.initial_values<double>(2));
}

TEST_CASE("cross-entropy is exact for extreme logits") {
  Float device;
  const Tensor<Float> logits(device, {2, 1, 1, 2}, std::vector<float>{1000, -1000, 0, 0});
  const auto loss = cross_entropy(device, logits, std::vector<std::uint32_t>{1, 0});
  CHECK(loss.value(device) == Approx((2000 + std::log(2.0)) / 2));
  CHECK(loss.gradient.download(device) == std::vector<float>{0.5F, -0.5F, -0.25F, 0.25F});
}

TEST_CASE("a pixel shuffle lays channels out as squares, row by row") {
  Double device;
  Parameters<Double> parameters(device, {});
  Pass<Double> pass(parameters, Mode::inference);
  std::vector<double> values(32);
  std::iota(values.begin(), values.end(), 0.0);
  const Tensor<Double> output = PixelShuffle<Double>(2).forward(pass, {device, {2, 1, 2, 8}, values});
  CHECK(output.shape() == Shape{2, 2, 4, 2});
  CHECK(output.download(device) == std::vector<double>{0,  1,  2,  3,  8,  9,  10, 11, 4,  5,  6,  7,  12, 13, 14, 15,
                                                       16, 17, 18, 19, 24, 25, 26, 27, 20, 21, 22, 23, 28, 29, 30, 31});
  CHECK_THROWS_WITH(PixelShuffle<Double>(2).forward(pass, output), ContainsSubstring("squares of 4"));
}

TEST_CASE("the pixel loss and a Gaussian code give their formulas' values") {
  Double device;
  const Shape square{1, 2, 2, 1};
  const Tensor<Double> output(device, square, std::vector<double>{2, 3, 5, 1}),
      target(device, square, std::vector(4, 1.0));
  // The errors are 1, 2, 4 and 0. They step by 1 and 4 across, and by 3 and 2 down.
  CHECK(pixel_loss(device, output, target).value(device) == Approx(21.0 / 4));
  CHECK(pixel_loss(device, output, target, {.edges = 0.5}).value(device) == Approx((21 + 0.5 * 30) / 4));

  Parameters<Double> parameters(device, {});
  Pass<Double> pass(parameters, Mode::inference);
  const GaussianCode<Double> code(device, {device, std::vector<double>{2, 2, 2}}, 3);
  const std::vector<double> means_and_logits{1, 0, 0, 0, 800, -800};
  CHECK(code.forward(pass, {device, {1, 1, 1, 6}, means_and_logits}).download(device) == std::vector<double>{2, 2, 0});
  const std::vector<double> divergences{3 * (0.125 + std::numbers::ln2), 0, 3 * 799.5};
  CHECK(relative_error(code.divergences().download(device), divergences) < 1e-12);
}

TEST_CASE("misuse is refused with the cause") {
  Double device;
  ParameterLayout layout;
  const Conv2d<Double> layer(layout, "c", {3, 4, {3, 1, 0}});
  CHECK_THROWS_WITH(Conv2d<Double>(layout, "c", {3, 4}), ContainsSubstring("c.weight"));
  CHECK_THROWS_AS(Linear<Double>(layout, "empty", 0, 4), InvalidArgument);
  Parameters<Double> parameters(device, layout);
  const auto zeros = [&](const Shape& shape) {
    return Tensor<Double>(Array<Double>::zeros(device, shape.size()), shape);
  };
  Pass<Double> inference(parameters, Mode::inference), training(parameters, Mode::training);
  CHECK_THROWS_WITH(layer.forward(inference, zeros({1, 5, 5, 2})), ContainsSubstring("3 channels"));
  CHECK_THROWS_WITH(layer.forward(inference, zeros({1, 2, 5, 3})), ContainsSubstring("does not fit"));
  const auto output = layer.forward(inference, zeros({1, 5, 5, 3}));
  CHECK_THROWS_WITH(layer.backward(inference, output, InputGradient::wanted), ContainsSubstring("inference"));
  (void)layer.forward(training, zeros({1, 6, 5, 3}));
  CHECK_THROWS_WITH(layer.backward(training, output, InputGradient::wanted), ContainsSubstring("does not fit"));
  CHECK_THROWS_WITH(cross_entropy(device, zeros({1, 1, 1, 2}), std::vector<std::uint32_t>{2}),
                    ContainsSubstring("label 2"));
  CHECK_THROWS_AS(balanced_class_weights(std::vector<std::uint32_t>{0, 0}, 2), DataError);
}

}  // namespace
}  // namespace slant::nn::testing
