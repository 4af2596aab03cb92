#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>

#include "slant/images/device_autoencoder.hpp"
#include "slant/images/device_network.hpp"
#include "slant/nn/cpu/device.hpp"
#include "slant/search/hnsw.hpp"

namespace slant::images {

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(Cpu cpu = Cpu()) : cpu_(cpu), device_(cpu) {}

  [[nodiscard]] std::unique_ptr<Network> network(const NetworkSpec& spec, std::uint64_t seed) override {
    return std::make_unique<DeviceNetwork<nn::CpuDevice<float>>>(device_, spec, seed);
  }

  [[nodiscard]] std::unique_ptr<Autoencoder> autoencoder(const AutoencoderSpec& spec, std::uint64_t seed,
                                                         std::size_t /*steps*/) override {
    return std::make_unique<DeviceAutoencoder<nn::CpuDevice<float>>>(device_, spec, seed);
  }

  [[nodiscard]] search::NeighborTable neighbors(MatrixView<const float> rows, std::size_t k, std::uint64_t seed,
                                                const ProgressCallback& progress) override {
    search::Hnsw<float, search::Cosine> index(rows.cols(), {.seed = seed});
    index.add(repeatable_if_small(cpu_, rows.rows()), rows, {}, progress);
    search::NeighborTable table(rows.rows(), std::min(k, rows.rows()));
    const std::size_t block = 512 * cpu_.threads();
    for (std::size_t first = 0; first < rows.rows(); first += block) {
      const search::NeighborTable found =
          index.search(cpu_, rows.slice(first, std::min(block, rows.rows() - first)), k);
      for (std::size_t i = 0; i < found.size(); ++i) table.set(first + i, found[i]);
      report(progress, {"finding neighbours", first + found.size(), rows.rows()});
    }
    return table;
  }

 private:
  Cpu cpu_;
  nn::CpuDevice<float> device_;
};

}  // namespace slant::images
