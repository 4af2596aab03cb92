// A stand-in for the CUDA module that computes on the CPU. SLANT_FAKE_GPU names a fault for it to have.

#include <cmath>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <memory>
#include <string_view>

#include "slant/align/search_work.hpp"
#include "slant/images/gpu_work.hpp"

#include "image_backend.hpp"
#include "module_interface.hpp"

namespace slant::app {
namespace {

bool has_fault(std::string_view name) {
  const char* fault = std::getenv("SLANT_FAKE_GPU");
  return fault != nullptr && name == fault;
}

class FakeNetwork final : public images::Network {
 public:
  FakeNetwork(std::unique_ptr<images::Network> real, std::string_view device)
      : real_(std::move(real)), device_(device) {}

  [[nodiscard]] const images::NetworkSpec& spec() const override { return real_->spec(); }
  [[nodiscard]] std::string_view device() const override { return device_; }
  [[nodiscard]] std::size_t inference_batch() const override { return 24; }

  [[nodiscard]] Pending<Matrix<float>> start_inference(const images::Batch& batch, images::Outputs outputs) override {
    require<DeviceMemoryError>(!has_fault("full") || batch.size <= 8, "the GPU is out of memory");
    Matrix<float> result = real_->start_inference(batch, outputs)();
    if (has_fault("nan")) result(0, 0) = std::numeric_limits<float>::quiet_NaN();
    if (has_fault("features") && spec().backbone)
      for (float& value : result.values()) value *= 1.1F;
    return ready(std::move(result));
  }

  void start_training(const nn::AdamOptions& options, const nn::AdamState<float>& state) override {
    real_->start_training(options, state);
  }
  [[nodiscard]] Pending<double> start_step(const images::Batch& batch, const images::BatchTargets& targets) override {
    require<DeviceMemoryError>(!has_fault("small") || !spec().backbone || batch.size <= 20, "the GPU is out of memory");
    return real_->start_step(batch, targets);
  }
  [[nodiscard]] nn::AdamState<float> optimiser_state() const override {
    nn::AdamState<float> state = real_->optimiser_state();
    if (has_fault("gradients") && spec().backbone) std::ranges::reverse(state.means);
    return state;
  }
  void stop_training() override { real_->stop_training(); }

  [[nodiscard]] images::Weights weights() const override { return real_->weights(); }
  void load(const images::Weights& weights) override { real_->load(weights); }
  void load_backbone(const images::Weights& weights) override { real_->load_backbone(weights); }

 private:
  std::unique_ptr<images::Network> real_;
  std::string_view device_;
};

template <images::Precision precision>
class FakeNetworks final : public images::NetworksIn<precision> {
 public:
  [[nodiscard]] std::unique_ptr<images::Network> network(const images::NetworkSpec& spec, std::uint64_t seed) override {
    const bool halved = precision == images::Precision::bf16 && spec.backbone;
    return std::make_unique<FakeNetwork>(cpu_->network(spec, seed), halved ? "cuda bf16" : "cuda fp32");
  }

 private:
  std::unique_ptr<images::Backend> cpu_ = cpu_backend(Cpu());
};

class FakeNeighbors final : public images::NeighborWork {
 public:
  [[nodiscard]] search::NeighborTable neighbors(MatrixView<const float> rows, std::size_t k, std::uint64_t seed,
                                                const ProgressCallback& progress) override {
    search::NeighborTable table = cpu_backend(Cpu())->neighbors(rows, k, seed, progress);
    if (has_fault("neighbours")) table.set(1, table[0]);
    return table;
  }
};

class FakeSearch final : public align::SearchWork {
 public:
  [[nodiscard]] align::BatchSearch load(const align::SubstringIndex& index) override {
    require<DeviceMemoryError>(!has_fault("index") || index.text().size() < 20'000, "the GPU is out of memory");
    return [&index](const align::Packed<>& patterns, std::span<const align::DocumentQuery> queries) {
      require<DeviceMemoryError>(!has_fault("queries") || index.text().size() < 20'000, "the GPU is out of memory");
      std::vector<align::DocumentQuery> asked(queries.begin(), queries.end());
      for (align::DocumentQuery& query : asked) query.max_edits /= has_fault("hits") ? 2 : 1;
      return index.search(Cpu(1), patterns, asked);
    };
  }
};

class FakeGpu final : public OpenGpu {
 public:
  FakeGpu() { std::cerr << "the fake GPU is open\n"; }

  [[nodiscard]] std::shared_ptr<void> make(std::string_view work_name) override {
    std::shared_ptr<void> work;
    const auto offer = [&]<class Fake>() {
      if (work_name == Fake::work_name) work = std::make_shared<Fake>();
    };
    offer.operator()<FakeNetworks<images::Precision::bf16>>();
    offer.operator()<FakeNetworks<images::Precision::fp32>>();
    offer.operator()<FakeNeighbors>();
    offer.operator()<FakeSearch>();
    return work;
  }
};

std::vector<GpuDescription> list_gpus() {
  require<DeviceError>(!has_fault("absent"), "no NVIDIA driver is installed");
  return {{"Fake GPU", 9, 0, 80'000'000'000, has_fault("old") ? "it is too old" : ""}};
}

std::unique_ptr<OpenGpu> open_gpu() { return std::make_unique<FakeGpu>(); }

}  // namespace
}  // namespace slant::app

const slant::app::Module* slant_module(const char** own_version) {
  static const std::string version = slant::app::has_fault("version") ? "0.0.1" : slant::app::module_version();
  static constexpr slant::app::Module module{slant::app::list_gpus, slant::app::open_gpu};
  *own_version = version.c_str();
  return &module;
}
