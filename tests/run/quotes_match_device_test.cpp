#include "slant/run/quotes_match_device.hpp"

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/catch.hpp"

namespace slant::test::matching_device {
namespace {

/// As under `--device auto`, with a GPU whose memory runs out at the second batch.
struct SmallGpu final : run::Accelerator, align::SearchWork {
  std::vector<std::string> devices;
  std::size_t batches = 0;

  align::BatchSearch load(const align::SubstringIndex& index) override {
    return [this, &index](const align::Packed<>& patterns, std::span<const align::DocumentQuery> queries) {
      require<DeviceMemoryError>(++batches < 2, "the GPU is out of memory");
      return index.search(Cpu(1), patterns, queries);
    };
  }
  void* find(std::string_view /*name*/, bool worthwhile) override {
    return worthwhile ? static_cast<align::SearchWork*>(this) : nullptr;
  }
  [[nodiscard]] bool demanded() const override { return false; }
  [[nodiscard]] bool full_precision() const override { return false; }
  [[nodiscard]] std::string gpu_name() const override { return "small"; }
  void note(std::string_view /*stage*/, std::string_view device) override { devices.emplace_back(device); }
  [[nodiscard]] std::size_t now() const override { return 0; }
  [[nodiscard]] std::vector<Use> uses_since(std::size_t /*time*/) const override { return {}; }
};

}  // namespace

TEST_CASE("The CPU takes over the matcher's searches from a GPU that runs out of memory") {
  const quotes::SpeechCorpus corpus(Cpu(1), {{"s", {}, "We will rebuild the crumbling bridges."}});
  align::Packed<> patterns;
  patterns.push_back(corpus.words(0).subspan(1, 3));
  const std::vector<align::DocumentQuery> queries{{0, 0, 1, 0}};
  SmallGpu gpu;
  std::size_t warnings = 0;
  const run::Context context{.cpu = Cpu(1), .warning = [&](std::string_view) { ++warnings; }, .accelerator = &gpu};

  run::detail::MatchingDevice device(context, corpus, 100);
  const align::BatchSearch search = device.search();
  for (int batch = 0; batch < 3; ++batch)
    CHECK(std::ranges::equal(search(patterns, queries)[0], std::vector<align::DocumentHit>{{0, {0, 4}}}));
  CHECK(gpu.batches == 2);
  CHECK(warnings == 1);
  CHECK(gpu.devices == std::vector<std::string>{"cuda", "cpu"});
  CHECK_FALSE(run::detail::MatchingDevice(context, corpus, 0.5).search());
}

}  // namespace slant::test::matching_device
