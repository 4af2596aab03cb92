#include <functional>
#include <numeric>
#include <vector>

#include "nn/helpers.hpp"
#include "support/catch.hpp"

namespace slant::nn::testing {
namespace {

/// The largest relative error of a layer's gradients, for its input and each weight tensor, against central
/// differences of a random projection of its output.
double gradient_error(const Layer<Double>& layer, const ParameterLayout& layout, const Shape& shape, Mode mode) {
  constexpr double step = 1e-6;
  constexpr std::size_t probes = 6;
  Double device{Cpu(2)};
  Random random(shape.size());
  Parameters<Double> parameters(device, layout);
  perturb(parameters, random);
  const Tensor<Double> input(device, shape, normals(random, shape.size()));

  Pass<Double> pass(parameters, mode);
  const Shape output = layer.forward(pass, input).shape();
  const auto direction = normals(random, output.size());
  const auto input_gradient = layer.backward(pass, {device, output, direction}, InputGradient::wanted).download(device);
  const auto objective = [&] {
    Pass<Double> probe(parameters, mode);
    return std::inner_product(direction.begin(), direction.end(), layer.forward(probe, input).download(device).begin(),
                              0.0);
  };

  double worst = 0;
  const auto compare = [&](const std::vector<double>& analytic, const std::function<double*()>& values) {
    double error = 0, norm = 0;
    for (std::size_t probe = 0; probe < probes; ++probe) {
      const std::size_t i = random.below(analytic.size());
      const double original = values()[i];
      values()[i] = original + step;
      const double above = objective();
      values()[i] = original - step;
      const double numeric = (above - objective()) / (2 * step);
      values()[i] = original;
      error += std::pow(numeric - analytic[i], 2);
      norm += numeric * numeric;
    }
    const double relative = std::sqrt(error / std::max(norm, 1.0));
    worst = std::isnan(relative) ? HUGE_VAL : std::max(worst, relative);
  };
  compare(input_gradient, [&] { return input.data(); });
  for (const ParameterInfo& entry : layout.entries()) {
    if (entry.slot.role == Role::weight)
      compare(parameters.read_gradient(entry.slot), [&] { return parameters.edit(entry.slot); });
  }
  return worst;
}

/// concatenate(x, linear(x)), so that both of its inputs carry a gradient.
class SelfJoin : public Layer<Double> {
 public:
  explicit SelfJoin(ParameterLayout& layout) : linear_(layout, "join", 5, 3) {}
  [[nodiscard]] Tensor<Double> forward(Pass<Double>& pass, const Tensor<Double>& input) const override {
    return concatenate(pass.device(), input, linear_.forward(pass, input));
  }
  Tensor<Double> backward(Pass<Double>& pass, Tensor<Double> gradient, InputGradient wanted) const override {
    return linear_.backward_onto(pass, take_channels(pass.device(), gradient, 5, 3), wanted,
                                 take_channels(pass.device(), gradient, 0, 5));
  }

 private:
  Linear<Double> linear_;
};

/// The weighted loss as a layer with one output. `error` scales its gradient, to make it wrong.
class LossLayer : public Layer<Double> {
 public:
  explicit LossLayer(double error = 1) : error_(error) {}
  [[nodiscard]] Tensor<Double> forward(Pass<Double>& pass, const Tensor<Double>& input) const override {
    const std::vector<std::uint32_t> labels{0, 2, 1, 2};
    const std::vector weights{0.5, 1.0, 3.0};
    const auto loss = cross_entropy(pass.device(), input, labels, {weights});
    pass.save(loss.gradient);
    return {pass.device(), {1}, std::vector{loss.value(pass.device())}};
  }
  Tensor<Double> backward(Pass<Double>& pass, Tensor<Double> gradient, InputGradient /*wanted*/) const override {
    auto result = pass.restore<Tensor<Double>>();
    for (std::size_t i = 0; i < result.size(); ++i) result.data()[i] *= error_ * *gradient.data();
    return result;
  }

 private:
  double error_;
};

/// The same for the pixel loss of a variational code, with the code's divergence.
class RedrawLayer : public LossLayer {
 public:
  [[nodiscard]] Tensor<Double> forward(Pass<Double>& pass, const Tensor<Double>& input) const override {
    Double& device = pass.device();
    Random random(1);
    const GaussianCode<Double> code(device, {device, normals(random, input.size() / 2)}, 0.3);
    const Tensor<Double> drawn = code.forward(pass, input);
    const auto loss = pixel_loss(device, drawn, {device, drawn.shape(), normals(random, drawn.size())}, {.edges = 2});
    const double divergence = Loss<Double>{code.divergences(), {}}.value(device);
    pass.save(code.backward(pass, loss.gradient, InputGradient::wanted));
    return {device, {1}, std::vector{loss.value(device) + divergence}};
  }
};

TEST_CASE("every layer's gradients match central differences") {
  const Mode mode = GENERATE(Mode::training, Mode::frozen_statistics);
  ParameterLayout layout;
  const auto check = [&](const Layer<Double>& layer, const Shape& shape) {
    CHECK(gradient_error(layer, layout, shape, mode) < 1e-6);
  };
  const Shape map{2, 6, 7, 5};
  SECTION("convolution") { check(Conv2d<Double>(layout, "c", {5, 7, {3, 2, 1}}), map); }
  SECTION("Winograd convolution") { check(Conv2d<Double>(layout, "c", {17, 18, {3, 1, 1}}), {1, 13, 14, 17}); }
  SECTION("linear") { check(Linear<Double>(layout, "fc", 9, 4), {3, 1, 1, 9}); }
  SECTION("batch norm") { check(BatchNorm<Double>(layout, "bn", 5), map); }
  SECTION("batch norm and ReLU") { check(BatchNorm<Double>(layout, "bn", 5, {.relu = true}), map); }
  SECTION("ReLU") { check(Relu<Double>(), map); }
  SECTION("max pooling") { check(MaxPool<Double>({3, 2, 1}), map); }
  SECTION("average pooling") { check(GlobalAveragePool<Double>(), map); }
  SECTION("concatenation") { check(SelfJoin(layout), map); }
  SECTION("cross-entropy") { check(LossLayer(), {4, 1, 1, 3}); }
  SECTION("pixel shuffle") { check(PixelShuffle<Double>(2), {2, 3, 5, 12}); }
  SECTION("a Gaussian code and the pixel loss") {
    for (const Shape shape : {Shape{2, 3, 4, 6}, Shape{1, 1, 2, 2}, Shape{2, 2, 1, 2}}) check(RedrawLayer(), shape);
  }
  SECTION("convolution, norm and ReLU") { check(ConvNorm<Double>(layout, "c", "bn", {5, 6, {3, 1, 1}}), map); }
  SECTION("a residual block of one step") {
    check(ResidualBlock<Double>({ConvNorm<Double>(layout, "c", "bn", {5, 5, {3, 1, 1}})}), map);
  }
  SECTION("a ResNet of basic blocks") { check(resnet<Double>(layout, tiny_basic), {3, 35, 33, 3}); }
  SECTION("a ResNet of bottlenecks") { check(resnet<Double>(layout, tiny_bottleneck), {3, 35, 33, 3}); }
}

TEST_CASE("the yes-or-no loss is a softmax of two classes, also at extreme logits") {
  for (const double logit : {-800.0, -2.0, 0.0, 0.3, 800.0}) {
    const std::array logits{0.0, logit};
    std::array<double, 2> expected{};
    double gradient = 0;
    CHECK(binary_cross_entropy(logit, 1.0, 0.5, gradient) ==
          Approx(cross_entropy(logits.data(), 2, 1, 0.5, expected.data())));
    CHECK(gradient == Approx(expected[1]).margin(1e-15));
  }
}

TEST_CASE("the gradient checker notices a small error") {
  CHECK(gradient_error(LossLayer(1.001), {}, {4, 1, 1, 3}, Mode::training) > 1e-6);
}

}  // namespace
}  // namespace slant::nn::testing
