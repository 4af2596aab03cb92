#include <algorithm>
#include <span>
#include <vector>

#include "nn/helpers.hpp"
#include "support/catch.hpp"

namespace slant::nn::testing {
namespace {

/// A small two-class network and a batch for it.
struct Classifier {
  Float device{Cpu(2)};
  ParameterLayout layout;
  Sequential<Float> network;
  Parameters<Float> parameters;
  std::size_t side;
  std::vector<float> pixels;

  Classifier(const ResNetOptions& options, std::size_t image_side)
      : network(std::move(resnet<Float>(layout, options).add(Linear<Float>(layout, "fc", options.features(), 2)))),
        parameters(device, layout),
        side(image_side) {
    Random random(4);
    perturb(parameters, random);
    pixels = normals<float>(random, 4 * side * side * 3);
  }

  Tensor<Float> images(std::size_t first, std::size_t count) {
    const std::size_t size = side * side * 3;
    return {device, {count, side, side, 3}, std::span(pixels).subspan(first * size, count * size)};
  }
  std::vector<float> logits(Mode mode, std::size_t first, std::size_t count) {
    Pass<Float> pass(parameters, mode);
    return network.forward(pass, images(first, count)).download(device);
  }
  double accumulate(Mode mode, std::size_t first, std::size_t count) {
    const std::vector<std::uint32_t> labels{0, 0, 0, 1};
    const std::vector weights{1.0, 3.0};
    Pass<Float> pass(parameters, mode);
    const auto loss = cross_entropy(device, network.forward(pass, images(first, count)),
                                    std::span(labels).subspan(first, count), {weights, 4});
    network.backward(pass, loss.gradient, InputGradient::unwanted);
    return loss.value(device);
  }
};

TEST_CASE("ResNet-18 and ResNet-50 have the published numbers of parameters") {
  const auto [options, published] = GENERATE(std::pair{resnet18, 11'689'512U}, std::pair{resnet50, 25'557'032U});
  ParameterLayout layout;
  resnet<Float>(layout, options).add(Linear<Float>(layout, "fc", options.features(), 1000));
  std::size_t count = 0;
  for (const ParameterInfo& entry : layout.entries()) count += entry.slot.role == Role::weight ? entry.slot.size : 0;
  CHECK(count == published);
}

TEST_CASE("fused inference equals the separate steps, and an image scores the same alone and in a batch") {
  Classifier model({.blocks = {1, 1, 1, 1}, .bottleneck = GENERATE(false, true), .width = 16}, 64);
  const auto before = save_state(model.parameters);
  const auto batch = model.logits(Mode::inference, 0, 4);
  CHECK(relative_error(batch, model.logits(Mode::frozen_statistics, 0, 4)) < 1e-5);
  CHECK(model.logits(Mode::inference, 3, 1) == std::vector(batch.end() - 2, batch.end()));
  CHECK(save_state(model.parameters) == before);
}

TEST_CASE("class weights survive small batches and accumulation") {
  Classifier model(tiny_bottleneck, 32);
  const auto gradient_in_batches_of = [&](std::size_t count) {
    model.parameters.zero_gradients();
    for (std::size_t first = 0; first < 4; first += count) model.accumulate(Mode::frozen_statistics, first, count);
    return model.parameters.read_gradient(model.parameters.all());
  };
  const auto whole = gradient_in_batches_of(4);
  CHECK(relative_error(gradient_in_batches_of(2), whole) < 1e-5);
  CHECK(relative_error(gradient_in_batches_of(1), whole) < 1e-5);
}

TEST_CASE("a batch of one image with a 1x1 map trains to finite values") {
  Classifier model(tiny_basic, 32);
  CHECK(std::isfinite(model.accumulate(Mode::training, 0, 1)));
  Adam<Float>(model.parameters).step(model.parameters);
  CHECK_NOTHROW(load_state(model.parameters, save_state(model.parameters)));
}

TEST_CASE("training fits a batch, and repeats to the bit") {
  const auto train = [] {
    Classifier model(tiny_basic, 40);
    Adam<Float> adam(model.parameters, {.learning_rate = 0.01});
    double loss = 0;
    for (int step = 0; step < 40; ++step) {
      loss = model.accumulate(Mode::training, 0, 4);
      adam.step(model.parameters);
    }
    CHECK(loss < 0.01);
    return save_state(model.parameters);
  };
  CHECK(train() == train());
}

TEST_CASE("a NaN in the input reaches the output") {
  Classifier model(tiny_bottleneck, 32);
  model.pixels[100] = NAN;
  CHECK(std::isnan(model.logits(Mode::inference, 0, 1)[0]));
}

TEST_CASE("a state stores convolutions as PyTorch does, and names the network") {
  Classifier model(GENERATE(tiny_basic, tiny_bottleneck), 32);
  auto state = save_state(model.parameters);
  const auto& stem = state.at("conv1.weight");
  CHECK(stem.shape == std::vector<std::size_t>{4, 3, 7, 7});
  CHECK(stem.values[((1 * 3 + 2) * 7 + 4) * 7 + 5] ==
        model.parameters.read(model.layout.entries()[0].slot)[((1 * 7 + 4) * 7 + 5) * 3 + 2]);
  const ResNetOptions options = resnet_options_of(state);
  CHECK((options == tiny_basic || options == tiny_bottleneck));
  CHECK(options.features() == state.at("fc.weight").shape[1]);

  Parameters<Float> copy(model.device, model.layout, 9);
  load_state(copy, state);
  CHECK(save_state(copy) == state);

  SECTION("a missing tensor") {
    state.erase("layer2.0.bn1.running_var");
    CHECK_THROWS_WITH(load_state(copy, state), ContainsSubstring("layer2.0.bn1.running_var"));
  }
  SECTION("a NaN") {
    state.at("fc.bias").values[0] = NAN;
    CHECK_THROWS_WITH(load_state(copy, state), ContainsSubstring("not finite"));
  }
  SECTION("another architecture") {
    state["layer1.0.se.fc1.weight"] = {{1}, {1}};
    CHECK_THROWS_WITH(resnet_options_of(state), ContainsSubstring("se.fc1"));
  }
}

TEST_CASE("transformers' tensor names become timm's") {
  CHECK(standard_resnet_name("resnet.embedder.embedder.convolution.weight") == "conv1.weight");
  CHECK(standard_resnet_name("resnet.encoder.stages.2.layers.5.layer.1.normalization.running_var") ==
        "layer3.5.bn2.running_var");
  CHECK(standard_resnet_name("encoder.stages.0.layers.0.shortcut.convolution.weight") ==
        "layer1.0.downsample.0.weight");
  CHECK(standard_resnet_name("classifier.1.bias") == "fc.bias");
  CHECK(standard_resnet_name("layer1.0.conv1.weight") == "layer1.0.conv1.weight");
}

}  // namespace
}  // namespace slant::nn::testing
