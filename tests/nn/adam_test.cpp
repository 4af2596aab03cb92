#include <cmath>
#include <vector>

#include "nn/helpers.hpp"
#include "support/catch.hpp"

namespace slant::nn::testing {
namespace {

TEST_CASE("Adam follows the textbook rule step for step") {
  const std::size_t size = GENERATE(1, 37, 40'003);
  const AdamOptions options{
      .learning_rate = 0.01, .beta1 = 0.8, .beta2 = 0.95, .epsilon = 1e-3, .weight_decay = GENERATE(0.0, 0.1)};
  Double device{Cpu(2)};
  Adam<Double> adam(device, size, options);
  Random random(size);
  std::vector<double> values = normals(random, size), expected = values, mean(size), square(size);
  for (int step = 1; step <= 10; ++step) {
    std::vector<double> gradients = normals(random, size);
    for (std::size_t i = 0; i < size; ++i) {
      const double gradient = gradients[i] + options.weight_decay * expected[i];
      mean[i] = options.beta1 * mean[i] + (1 - options.beta1) * gradient;
      square[i] = options.beta2 * square[i] + (1 - options.beta2) * gradient * gradient;
      expected[i] -= options.learning_rate * mean[i] / (1 - std::pow(options.beta1, step)) /
                     (std::sqrt(square[i] / (1 - std::pow(options.beta2, step))) + options.epsilon);
    }
    adam.step(values, gradients);
    REQUIRE(relative_error(values, expected) < 1e-14);
    REQUIRE(gradients == std::vector<double>(size));
  }
}

TEST_CASE("Adam refuses bad options and buffers of another size") {
  Float device;
  CHECK_THROWS_AS(Adam<Float>(device, 4, {.learning_rate = NAN}), InvalidArgument);
  CHECK_THROWS_AS(Adam<Float>(device, 4, {.beta2 = 1}), InvalidArgument);
  std::vector<float> three(3);
  CHECK_THROWS_AS(Adam<Float>(device, 4).step(three, three), InvalidArgument);
}

}  // namespace
}  // namespace slant::nn::testing
