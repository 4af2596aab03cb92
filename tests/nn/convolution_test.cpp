#include <algorithm>
#include <vector>

#include "nn/helpers.hpp"
#include "support/catch.hpp"

namespace slant::nn::testing {
namespace {

struct ThreePasses {
  std::vector<double> output, input_gradient, weight_gradient;
};

/// The definition, one product at a time.
template <class T>
ThreePasses plain_convolution(const Convolution& shapes, const std::vector<T>& input, const std::vector<T>& weights,
                              const std::vector<T>& gradient) {
  const auto& [in, out, window] = shapes;
  ThreePasses result{std::vector<double>(out.size()), std::vector<double>(in.size()),
                     std::vector<double>(weights.size())};
  for (std::size_t at = 0; at < out.size(); ++at) {
    const std::size_t channel = at % out.channels, x = at / out.channels % out.width;
    const std::size_t y = at / out.channels / out.width % out.height,
                      image = at / out.channels / out.width / out.height;
    for (std::size_t tap = 0; tap < window.size * window.size; ++tap) {
      const std::size_t row = y * window.stride + tap / window.size - window.padding;
      const std::size_t col = x * window.stride + tap % window.size - window.padding;
      if (row >= in.height || col >= in.width) continue;
      for (std::size_t c = 0; c < in.channels; ++c) {
        const std::size_t i = ((image * in.height + row) * in.width + col) * in.channels + c;
        const std::size_t w = (channel * window.size * window.size + tap) * in.channels + c;
        result.output[at] += static_cast<double>(input[i]) * weights[w];
        result.input_gradient[i] += static_cast<double>(gradient[at]) * weights[w];
        result.weight_gradient[w] += static_cast<double>(gradient[at]) * input[i];
      }
    }
  }
  return result;
}

/// With a share of `zeros` in the input, the layer is told that a ReLU made them.
template <class T>
void check_convolution(const Shape& in, std::size_t outputs, const Window& window, std::size_t threads,
                       double tolerance, double zeros = 0) {
  INFO(in << " to " << outputs << ", window " << window.size << '/' << window.stride << '/' << window.padding
          << ", threads " << threads);
  using D = CpuDevice<T>;
  D device{Cpu(threads)};
  ParameterLayout layout;
  const Conv2d<D> layer(layout, "c", {in.channels, outputs, window, /*bias=*/false, /*after_relu=*/zeros > 0});
  Parameters<D> parameters(device, layout);
  const Slot slot = layout.entries()[0].slot;
  const Convolution shapes = layer.shapes_for(in);
  Random random(in.size());
  auto input = normals<T>(random, in.size());
  const auto gradient = normals<T>(random, shapes.output.size());
  for (T& value : input) value = random.uniform(0, 1) < zeros ? 0 : value;
  const auto behind_relu = [&](auto values) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = input[i] == 0 ? 0 : values[i];
    return values;
  };
  ThreePasses expected = plain_convolution(shapes, input, parameters.read(slot), gradient);
  expected.input_gradient = behind_relu(expected.input_gradient);

  const Tensor<D> x(device, in, input), dy(device, shapes.output, gradient);
  Pass<D> inference(parameters, Mode::inference), pass(parameters, Mode::training);
  CHECK(relative_error(layer.forward(inference, x).download(device), expected.output) < tolerance);
  CHECK(relative_error(layer.forward(pass, x).download(device), expected.output) < tolerance);
  const Tensor<D> dx = layer.backward(pass, dy, InputGradient::wanted);
  CHECK(relative_error(behind_relu(dx.download(device)), expected.input_gradient) < tolerance);
  CHECK(relative_error(parameters.read_gradient(slot), expected.weight_gradient) < tolerance);

  // A second trip adds to both gradients.
  (void)layer.forward(pass, x);
  auto twice_input = behind_relu(layer.backward_onto(pass, dy, InputGradient::wanted, dx).download(device));
  auto twice_weight = parameters.read_gradient(slot);
  for (T& value : twice_input) value /= 2;
  for (T& value : twice_weight) value /= 2;
  CHECK(relative_error(twice_input, expected.input_gradient) < tolerance);
  CHECK(relative_error(twice_weight, expected.weight_gradient) < tolerance);
}

TEST_CASE("convolutions of random shapes equal the definition in all three passes") {
  Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const std::size_t size = 1 + random.below(5);
    const Window window{size, 1 + random.below(3), random.below(size + 1)};
    const Shape in{1 + random.below(3), size + random.below(12), size + random.below(12), 1 + random.below(20)};
    const std::size_t outputs = 1 + random.below(70), threads = 1 + random.below(3);
    check_convolution<double>(in, outputs, window, threads, 1e-13);
    check_convolution<float>(in, outputs, window, threads, 2e-6);
  }
}

TEST_CASE("Winograd's method equals the definition at any edge and channel count") {
  Random random(2);
  const Window window{3, 1, 1};
  for (int trial = 0; trial < 8; ++trial) {
    const Shape in{trial == 0 ? 11U : 1 + random.below(2), 13 + random.below(9), 13 + random.below(9),
                   16 + random.below(20)};
    const std::size_t outputs = 16 + random.below(55), threads = 1 + random.below(3);
    REQUIRE(cpu::winograd::pays({in, window.output(in, outputs), window}, 1));
    check_convolution<double>(in, outputs, window, threads, 1e-13);
    check_convolution<float>(in, outputs, window, threads, 1e-5);
  }
}

TEST_CASE("convolutions that span several cache blocks equal the definition") {
  const std::size_t threads = GENERATE(1, 2, 4);
  check_convolution<float>({1, 5, 5, 1100}, 530, {}, threads, 2e-6);
  check_convolution<float>({2, 31, 31, 9}, 20, {}, threads, 2e-6);
  check_convolution<float>({3, 9, 9, 70}, 33, {3, 2, 1}, threads, 2e-6);
  check_convolution<float>({5, 50, 50, 16}, 17, {3, 1, 1}, threads, 1e-5);
  check_convolution<float>({2, 45, 45, 3}, 16, {7, 2, 3}, threads, 2e-6);
}

TEST_CASE("convolutions that pass over zeros equal the definition") {
  Random random(3);
  for (int trial = 0; trial < 24; ++trial) {
    const std::size_t size = trial % 2 == 0 ? 1 : 3;
    const Window window{size, 1 + random.below(2), random.below(size)};
    const Shape in{1 + random.below(3), size + random.below(6), size + random.below(6),
                   1 + random.below(700 / size / size)};
    const std::size_t outputs = trial % 3 == 0 ? 128 + random.below(200) : 256 * (1 + random.below(2));
    const std::size_t threads = 1 + random.below(3);
    const double zeros = random.uniform(0.4, 0.95);
    check_convolution<double>(in, outputs, window, threads, 1e-13, zeros);
    check_convolution<float>(in, outputs, window, threads, 2e-6, zeros);
  }
  const std::size_t threads = 1 + random.below(4);
  check_convolution<float>({2, 23, 23, 70}, 256, {}, threads, 2e-6, 0.7);
  check_convolution<float>({2, 3, 3, 70}, 256, {}, threads, 2e-6, 1);
}

TEST_CASE("a row with many zeros gives the same bits alone and among full rows, and keeps its NaN") {
  constexpr std::size_t inputs = 1100, outputs = 300, rows = 40;
  Float device;
  ParameterLayout layout;
  const Linear<Float> layer(layout, "fc", inputs, outputs);
  Parameters<Float> parameters(device, layout);
  Random random(4);
  perturb(parameters, random);
  auto values = normals<float>(random, rows * inputs);
  for (std::size_t i = 0; i < inputs; ++i) values[i] = std::max(values[i] - 0.5F, 0.0F);
  const auto first_row = [&](std::size_t count) {
    Pass<Float> pass(parameters, Mode::inference);
    const Tensor<Float> input(device, {count, 1, 1, inputs}, std::span<const float>(values).first(count * inputs));
    return layer.forward(pass, input).slice(0, outputs).download(device);
  };
  CHECK(first_row(1) == first_row(rows));
  values[7] = std::numeric_limits<float>::quiet_NaN();
  CHECK(std::ranges::all_of(first_row(1), [](float value) { return std::isnan(value); }));
}

TEST_CASE("inference sees weights that changed since its last call") {
  Double device;
  ParameterLayout layout;
  const Linear<Double> layer(layout, "fc", 2, 1);
  Parameters<Double> first(device, layout), second(device, layout);
  const Slot weight = layout.entries()[0].slot;
  const auto infer = [&](Parameters<Double>& parameters) {
    Pass<Double> pass(parameters, Mode::inference);
    return layer.forward(pass, {device, {1, 1, 1, 2}, std::vector{1.0, 10.0}}).download(device)[0];
  };
  first.write(weight, std::vector{1.0, 2.0});
  second.write(weight, std::vector{5.0, 6.0});
  CHECK(infer(first) == 21);
  CHECK(infer(second) == 65);
  second.edit(weight)[0] = 7;
  CHECK(infer(second) == 67);
}

}  // namespace
}  // namespace slant::nn::testing
