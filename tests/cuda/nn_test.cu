#include <array>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "slant/images/device_autoencoder.hpp"
#include "slant/images/device_network.hpp"

#include "nn/helpers.hpp"
#include "nn_device.cuh"
#include "support/catch.hpp"

namespace slant::nn::testing {
namespace {

using cuda::Bf16;
using cuda::testing::Device;

template <class T>
constexpr bool is_float = std::same_as<T, float>;

/// Values that bf16 holds exactly, so that both devices start from the same numbers. Many are equal.
std::vector<float> coarse_normals(std::uint64_t seed, std::size_t count, float centre = 0) {
  Random random(seed);
  std::vector<float> values = normals<float>(random, count);
  for (float& value : values) value = static_cast<float>(static_cast<Bf16>(centre + std::round(8 * value) / 8));
  return values;
}

struct Trip {
  std::vector<float> output, input_gradient, gradients, statistics;
  bool operator==(const Trip&) const = default;
};

/// Runs the layer that `make(device, layout)` gives forward, and back unless in inference.
template <class D, class Make>
Trip trip(D& device, const Make& make, const Shape& shape, Mode mode, float centre) {
  ParameterLayout layout;
  const auto layer = make(device, layout);
  Parameters<D> parameters(device, layout, 3);
  Random random(5);
  perturb(parameters, random);
  const Tensor<D> input(device, shape, coarse_normals(1, shape.size(), centre));
  Pass<D> pass(parameters, mode);
  const Tensor<D> output = layer.forward(pass, input);
  Trip result{output.read(device), {}, {}, parameters.read(parameters.all(Role::statistic))};
  if (mode == Mode::inference) return result;
  const Tensor<D> gradient(device, output.shape(), coarse_normals(2, output.size()));
  result.input_gradient = layer.backward(pass, gradient, InputGradient::wanted).read(device);
  result.gradients = parameters.read_gradient(parameters.all());
  return result;
}

/// One rounding to bf16 costs about 0.002.
struct Bounds {
  double output = 0.006, gradient = 0.006;
};

template <class T, class Make>
void compare(Device<T>& device, const Make& make, const Shape& shape, Bounds bf16 = {}, float centre = 0) {
  Float cpu(Cpu(1));
  const Bounds bounds = is_float<T> ? Bounds{2e-5, 5e-5} : bf16;
  for (const Mode mode : {Mode::inference, Mode::training, Mode::frozen_statistics}) {
    CAPTURE(shape, static_cast<int>(mode));
    const Trip actual = trip(device, make, shape, mode, centre), expected = trip(cpu, make, shape, mode, centre);
    CHECK(relative_error(actual.output, expected.output) < bounds.output);
    CHECK(relative_error(actual.statistics, expected.statistics) < bounds.output);
    CHECK(relative_error(actual.input_gradient, expected.input_gradient) < bounds.gradient);
    CHECK(relative_error(actual.gradients, expected.gradients) < bounds.gradient);
  }
}

template <class T>
void compare_convolution(Device<T>& device, const Shape& shape, std::size_t outputs, Window window) {
  CAPTURE(outputs, window.size, window.stride);
  const ConvolutionOptions options{shape.channels, outputs, window};
  compare(device, [&]<class D>(D&, ParameterLayout& layout) { return Conv2d<D>(layout, "conv", options); }, shape);
}

template <class T>
void compare_norm(Device<T>& device, const Shape& shape, bool relu, float centre = 0) {
  compare(
      device,
      [&]<class D>(D&, ParameterLayout& layout) {
        return BatchNorm<D>(layout, "norm", shape.channels, {.relu = relu});
      },
      shape, {}, centre);
}

template <class T>
void compare_block(Device<T>& device, const Shape& shape, bool bottleneck, std::size_t width, std::size_t stride) {
  CAPTURE(bottleneck, width, stride);
  const auto make = [&]<class D>(D&, ParameterLayout& layout) {
    return detail::resnet_block<D>(layout, "block", {.bottleneck = bottleneck}, shape.channels, width, stride);
  };
  compare(device, make, shape, {.output = 0.015, .gradient = 0.15});  // Rounding flips some ReLUs.
}

TEMPLATE_TEST_CASE("convolutions on a GPU are the CPU's", "[nn]", float, Bf16) {
  cuda::Gpu gpu;
  Device<TestType> device(gpu);
  compare_convolution(device, {2, 5, 3, 8}, 16, {});
  compare_convolution(device, {3, 1, 1, 21}, 2, {});
  compare_convolution(device, {2, 5, 6, 8}, 8, {3, 1, 1});
  compare_convolution(device, {1, 7, 5, 5}, 3, {3, 2, 0});
  compare_convolution(device, {2, 7, 6, 8}, 16, {1, 2, 0});
  compare_convolution(device, {2, 11, 14, 3}, 8, {7, 2, 3});
}

TEMPLATE_TEST_CASE("batch norm on a GPU is the CPU's", "[nn]", float, Bf16) {
  cuda::Gpu gpu;
  Device<TestType> device(gpu);
  compare_norm(device, {3, 7, 11, 24}, true);
  compare_norm(device, {2, 3, 5, 136}, false);
  compare_norm(device, {5, 9, 9, 19}, true);
  compare_norm(device, {1, 1, 1, 8}, true);
  compare_norm(device, {3, 7, 5, 8}, false, 30);
}

TEMPLATE_TEST_CASE("pooling and ReLU on a GPU are the CPU's, ties included", "[nn]", float, Bf16) {
  cuda::Gpu gpu;
  Device<TestType> device(gpu);
  for (const Shape shape : {Shape{2, 7, 6, 8}, Shape{1, 4, 9, 3}}) {
    for (const Window window : {Window{3, 2, 1}, Window{2, 3, 0}, Window{4, 1, 2}})
      compare(device, [&]<class D>(D&, ParameterLayout&) { return MaxPool<D>(window); }, shape);
    compare(device, []<class D>(D&, ParameterLayout&) { return GlobalAveragePool<D>(); }, shape);
    compare(device, []<class D>(D&, ParameterLayout&) { return Relu<D>(); }, shape);
  }
}

TEMPLATE_TEST_CASE("residual blocks on a GPU are the CPU's", "[nn]", float, Bf16) {
  cuda::Gpu gpu;
  Device<TestType> device(gpu);
  compare_block(device, {3, 5, 6, 32}, true, 8, 1);
  compare_block(device, {3, 7, 6, 16}, true, 8, 2);
  compare_block(device, {3, 5, 6, 8}, false, 8, 1);
  compare_block(device, {3, 7, 6, 3}, false, 5, 2);
}

TEMPLATE_TEST_CASE("an autoencoder's layers and loss on a GPU are the CPU's", "[nn][faces]", float, Bf16) {
  cuda::Gpu gpu;
  Device<TestType> device(gpu);
  const Shape shape{2, 5, 3, 36};
  for (const std::size_t factor : {2, 3})
    compare(device, [&]<class D>(D&, ParameterLayout&) { return PixelShuffle<D>(factor); }, shape);
  const auto code = [&]<class D>(D& on, ParameterLayout&) {
    return GaussianCode<D>(on, {on, coarse_normals(3, shape.size() / 2)}, 0.5);
  };
  compare(device, code, shape);

  const auto loss = [&]<class D>(D& on) {
    const Loss<D> found = pixel_loss(on, Tensor<D>(on, shape, coarse_normals(1, shape.size())),
                                     Tensor<D>(on, shape, coarse_normals(2, shape.size())), {.edges = 3});
    return std::pair(found.terms.download(on), found.gradient.read(on));
  };
  Float cpu(Cpu(1));
  CHECK(relative_error(loss(device).first, loss(cpu).first) < 2e-5);
  CHECK(relative_error(loss(device).second, loss(cpu).second) < (is_float<TestType> ? 2e-5 : Bounds{}.gradient));
}

TEST_CASE("a face autoencoder trains on a GPU as on the CPU, also when its step is replayed", "[nn][faces]") {
  const images::AutoencoderSpec spec{.attributes = 2, .width = 2, .code_channels = 2, .batch = 2, .divergence = 0.01};
  const auto train = [&]<class D>(D& on) {
    images::DeviceAutoencoder<D> network(on, spec, 1);
    Random random(1);
    std::vector<std::uint8_t> faces(spec.batch * images::face_bytes);
    Trip result;
    for (int step = 0; step < 3; ++step) {
      for (std::uint8_t& level : faces) level = static_cast<std::uint8_t>(random.below(256));
      const double loss = network.start_step({faces, std::array<std::uint8_t, 2>{0, 1}, normals<float>(random, 4),
                                              normals<float>(random, 2 * spec.code_size())},
                                             1e-5)();
      result.statistics.push_back(static_cast<float>(loss));
    }
    result.gradients = network.optimiser_state().means;
    const Matrix<std::uint8_t> drawn = network.decode(network.encode(faces).values(), normals<float>(random, 4));
    result.output.assign(drawn.values().begin(), drawn.values().end());
    return result;
  };
  cuda::Gpu gpu;
  Device<float> device(gpu);
  Float cpu(Cpu(1));
  const Trip actual = train(device), expected = train(cpu);
  CHECK(relative_error(actual.statistics, expected.statistics) < 1e-4);
  CHECK(relative_error(actual.gradients, expected.gradients) < 0.02);  // Rounding flips some ReLUs.
  CHECK(relative_error(actual.output, expected.output) < 0.002);
}

#ifdef __CUDACC__
TEMPLATE_TEST_CASE("layers of ResNet-50's sizes on a GPU are the CPU's", "[nn][large]", float, Bf16) {
  cuda::Gpu gpu;
  Device<TestType> device(gpu);
  compare_convolution(device, {3, 224, 224, 3}, 64, {7, 2, 3});
  compare_convolution(device, {2, 97, 75, 3}, 64, {7, 2, 3});
  compare_convolution(device, {7, 28, 28, 128}, 128, {3, 2, 1});
  compare_convolution(device, {7, 14, 14, 1024}, 256, {});
  compare_convolution(device, {64, 1, 1, 2248}, 512, {});
  compare_norm(device, {9, 56, 56, 64}, true);
  compare_norm(device, {33, 7, 7, 2048}, true);
}
#endif

template <class D>
std::array<std::vector<float>, 4> losses_on(D& device) {
  const Shape shape{300, 1, 1, 3};
  std::vector<float> values = coarse_normals(1, shape.size()), scores(shape.size());
  values[0] = 96;
  values[4] = -96;
  std::vector<std::uint32_t> labels(shape.batch);
  for (std::size_t i = 0; i < labels.size(); ++i) labels[i] = i % 3;
  for (std::size_t i = 0; i < scores.size(); ++i) scores[i] = static_cast<float>(i % 5) / 4;
  const Tensor<D> logits(device, shape, values);
  const Loss<D> classes = cross_entropy(device, logits, labels, {std::array{0.5, 1.0, 3.0}});
  const Loss<D> binary = binary_cross_entropy(device, logits, scores);
  return {classes.terms.download(device), binary.terms.download(device), classes.gradient.read(device),
          binary.gradient.read(device)};
}

TEMPLATE_TEST_CASE("losses on a GPU are the CPU's", "[nn]", float, Bf16) {
  cuda::Gpu gpu;
  Device<TestType> device(gpu);
  Float cpu(Cpu(1));
  const auto actual = losses_on(device), expected = losses_on(cpu);
  for (std::size_t i = 0; i < actual.size(); ++i)
    CHECK(relative_error(actual[i], expected[i]) < (i < 2 || is_float<TestType> ? 1e-6 : 0.003));
}

/// How far Adam moves values that start `offset` into their buffer.
template <class D>
std::vector<float> adam_moves(D& device, std::size_t offset) {
  constexpr std::size_t size = 1031;
  const Array<D> values = Array<D>::zeros(device, offset + size).slice(offset, size), gradients(device, size);
  Adam<D> adam(device, size, {.learning_rate = 0.01, .weight_decay = 0.1});
  for (std::uint64_t step = 0; step < 5; ++step) {
    gradients.assign(device, coarse_normals(step, size));
    adam.step({values.data(), size}, {gradients.data(), size});
  }
  CHECK(gradients.download(device) == std::vector<float>(size));
  return values.download(device);
}

TEST_CASE("Adam on a GPU is the CPU's", "[nn]") {
  cuda::Gpu gpu;
  Device<Bf16> device(gpu);
  Float cpu(Cpu(1));
  for (const std::size_t offset : {0, 1})
    CHECK(relative_error(adam_moves(device, offset), adam_moves(cpu, offset)) < 1e-6);
}

TEST_CASE("a recording replays on new values, and never writes to memory that was lent since", "[nn]") {
  cuda::Gpu gpu;
  using D = Device<float>;
  D device(gpu);
  constexpr std::size_t size = 300;
  const Array<D> from(device, size), to(device, size);
  std::size_t calls = 0;
  const auto work = [&] {
    ++calls;
    const Array<D> between(device, size);
    device.convert(size, from.data(), between.data());
    device.aside({between.owner()}, [&] { device.convert(size, between.data(), to.data()); });
  };
  D::Recording recording;
  std::vector<Array<D>> bystanders;
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    if (seed == 4) device.trim();
    if (seed >= 2) bystanders.push_back(Array<D>::zeros(device, size));
    from.assign(device, coarse_normals(seed, size));
    device.repeat(recording, work);
    CHECK(to.download(device) == coarse_normals(seed, size));
  }
  CHECK(calls == 3);  // The rehearsal, the recording, and another after its memory was freed.
  for (const Array<D>& array : bystanders) CHECK(array.download(device) == std::vector<float>(size));

  D::Recording refused;
  CHECK_THROWS_AS(device.repeat(refused, [&] { from.assign(device, std::vector<float>(size)); }), InvalidArgument);
  CHECK(to.download(device) == coarse_normals(5, size));
}

constexpr images::NetworkSpec small_network{.backbone = ResNetOptions{.blocks = {1, 1, 1, 1}, .width = 2},
                                            .picture_side = 37,
                                            .side_features = 5,
                                            .fused_features = 8,
                                            .outputs = 3};

class Examples {
 public:
  explicit Examples(const images::NetworkSpec& spec = small_network, std::size_t count = 16)
      : bytes_(spec.picture_bytes()),
        pictures_(count * bytes_),
        mirrored_(count),
        side_(coarse_normals(3, 5 * count)),
        labels_(count) {
    Random random(1);
    for (std::size_t i = 0; i < pictures_.size(); ++i)
      pictures_[i] = static_cast<std::uint8_t>(random.below(40 + i / bytes_ % 16 * 14));
    for (std::size_t i = 0; i < count; ++i) {
      mirrored_[i] = i % 2;
      labels_[i] = i % 3;
    }
  }
  [[nodiscard]] images::Batch batch(std::size_t first, std::size_t size) const {
    return {size,
            std::span(pictures_).subspan(first * bytes_, size * bytes_),
            std::span(mirrored_).subspan(first, size),
            {},
            std::span(side_).subspan(5 * first, 5 * size)};
  }
  Pending<double> step(images::Network& network, std::size_t first, std::size_t size) const {
    return network.start_step(batch(first, size), {.labels = std::span(labels_).subspan(first, size)});
  }

 private:
  std::size_t bytes_;
  std::vector<std::uint8_t> pictures_, mirrored_;
  std::vector<float> side_;
  std::vector<std::uint32_t> labels_;
};

std::vector<float> values_of(const Matrix<float>& matrix) { return {matrix.values().begin(), matrix.values().end()}; }

TEST_CASE("a network trains on a GPU as on the CPU, and a replayed step gives the bits of a first one", "[nn]") {
  cuda::Gpu gpu;
  Device<float> device(gpu);
  Float cpu(Cpu(1));
  images::DeviceNetwork network(device, small_network, 1, 4), resumed(device, small_network, 2, 4);
  images::DeviceNetwork reference(cpu, small_network, 1);
  const Examples examples;
  network.start_training({}, {});
  reference.start_training({}, {});
  for (std::size_t step = 0; step < 2; ++step)
    CHECK(examples.step(network, 4 * step, 4)() == Approx(examples.step(reference, 4 * step, 4)()).epsilon(1e-3));
  CHECK(relative_error(network.optimiser_state().means, reference.optimiser_state().means) < 0.02);
  CHECK(relative_error(values_of(network.logits(examples.batch(0, 4))),
                       values_of(reference.logits(examples.batch(0, 4)))) < 1e-3);

  resumed.load(network.weights());
  resumed.start_training({}, network.optimiser_state());
  const Pending<double> replayed = examples.step(network, 8, 4), first = examples.step(resumed, 8, 4);
  CHECK(replayed() == first());
  CHECK(network.weights() == resumed.weights());
  CHECK(network.logits(examples.batch(0, 4)) == resumed.logits(examples.batch(0, 4)));
}

TEST_CASE("a picture's features on a GPU are the same bits in any batch", "[nn]") {
  cuda::Gpu gpu;
  Device<Bf16> device(gpu);
  Float cpu(Cpu(1));
  images::DeviceNetwork network(device, small_network, 1, 2);
  images::DeviceNetwork reference(cpu, small_network, 1);
  const Examples examples;
  const Matrix<float> all = network.features(examples.batch(0, 5));
  CHECK(relative_error(values_of(all), values_of(reference.features(examples.batch(0, 5)))) < 0.02);
  CHECK(std::ranges::equal(network.features(examples.batch(3, 1)).row(0), all.row(3)));
}

TEST_CASE("a step that does not fit the GPU leaves the network usable", "[nn]") {
  cuda::Gpu gpu;
  Device<Bf16> device(gpu);
  images::DeviceNetwork network(device, small_network, 1, 2);
  const Examples examples;
  network.start_training({}, {});
#ifdef __CUDACC__
  CHECK_THROWS_AS(device.allocate(std::size_t{1} << 42U), DeviceMemoryError);
#else
  const emulator::MemoryLimit limit(500'000);
  CHECK_THROWS_AS(examples.step(network, 0, 16), DeviceMemoryError);
#endif
  CHECK(std::isfinite(examples.step(network, 0, 2)()));
}

#ifdef __CUDACC__
/// An H100 as cuDNN describes a GPU when it plans ahead of time.
std::shared_ptr<cudnn_frontend::DeviceProperties> described_h100() {
  const std::string text = R"({"deviceName": "NVIDIA H100", "deviceVer": 900, "driverVer": 13000, "cudaDeviceId": 0,
    "multiProcessorCount": 132, "warpSize": 32, "maxCtasPerSM": 32, "maxThreadsPerBlock": 1024, "maxThreadsPerSM": 2048,
    "maxSharedMemoryPerBlock": 49152, "maxSharedMemoryPerBlockOptin": 232448, "reservedSharedMemoryPerBlock": 1024,
    "maxRegistersPerSM": 65536, "regsPerBlock": 65536, "totalGlobalMem": 85000000000, "l2CacheSize": 52428800,
    "smClockRateKHz": 1980000, "memClockRateKHz": 2619000, "supportCoopLaunch": 1, "pciDeviceId": 0, "isTccDriver": 0,
    "maxBlockSize": [1024, 1024, 64], "maxGridSize": [2147483647, 65535, 65535]})";
  auto described = std::make_shared<cudnn_frontend::DeviceProperties>();
  REQUIRE(described->deserialize({text.c_str(), text.c_str() + text.size() + 1}).is_good());
  return described;
}

// It needs no GPU, so CTest runs it apart.
TEMPLATE_TEST_CASE("cuDNN can plan every pass of ResNet's convolutions for an H100", "[.plans]", float, Bf16) {
  using cuda::Direction;
  cuda::Cudnn cudnn(described_h100());
  const auto check = [&](const Shape& input, std::size_t outputs, Window window) {
    Convolution shapes{input, window.output(input, outputs), window};
    if (cuda::folding::pays<TestType>(shapes)) shapes = cuda::folding::folded(shapes);
    const std::array<cuda::Product, 5> products{{{shapes},
                                                 {shapes, Direction::forward, true, false, true},
                                                 {shapes, Direction::forward, true, true, true},
                                                 {shapes, Direction::input_gradient},
                                                 {shapes, Direction::weight_gradient}}};
    for (std::size_t i = 0; i < products.size(); ++i) {
      CAPTURE(input, outputs, i);
      CHECK(std::make_unique<cuda::CudnnWays<TestType>>(cudnn, products[i])->usable_from(0).has_value());
    }
  };
  check({64, 224, 224, 3}, 64, {7, 2, 3});
  check({64, 56, 56, 64}, 64, {3, 1, 1});
  check({37, 28, 28, 256}, 256, {3, 2, 1});
  check({64, 14, 14, 1024}, 2048, {1, 2, 0});
  check({1, 7, 5, 5}, 3, {3, 2, 0});
  if (!is_float<TestType>) return;
  check({16, 64, 64, 3}, 32, {3, 2, 1});  // The face autoencoder's first and last.
  check({16, 32, 32, 32}, 12, {3, 1, 1});
}

TEST_CASE("ResNet-50 trains to the same bits twice, with the host running ahead", "[nn][large]") {
  constexpr images::NetworkSpec spec{.backbone = resnet50, .picture_side = 160, .side_features = 5, .outputs = 3};
  const Examples examples(spec, 64);
  cuda::Gpu gpu;
  const auto train = [&](bool wait) {
    Device<Bf16> device(gpu);
    images::DeviceNetwork network(device, spec, 1, 64);
    network.start_training({}, {});
    std::vector<Pending<double>> losses;
    for (std::size_t step = 0; step < 40; ++step) {
      losses.push_back(examples.step(network, step % 2 * 32, 32));
      if (wait) device.trim();  // The step is then recorded anew.
    }
    CHECK(losses.back()() < losses.front()() / 2);
    const Matrix<float> all = network.features(examples.batch(0, 64));
    CHECK(std::ranges::equal(network.features(examples.batch(61, 1)).row(0), all.row(61)));
    return network.weights();
  };
  CHECK((train(false) == train(true)));
}
#endif

}  // namespace
}  // namespace slant::nn::testing
