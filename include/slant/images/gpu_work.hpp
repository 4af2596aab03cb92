#pragma once

// The parts of a `Backend` as a GPU offers them. Each is chosen, and checked against the CPU, by itself.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "slant/images/backend.hpp"

namespace slant::images {

class NetworkWork {
 public:
  virtual ~NetworkWork() = default;
  [[nodiscard]] virtual std::unique_ptr<Network> network(const NetworkSpec& spec, std::uint64_t seed) = 0;
};

template <Precision precision>
class NetworksIn : public NetworkWork {
 public:
  static constexpr std::string_view work_name = precision == Precision::bf16 ? "networks in bf16" : "networks in fp32";
};

class AutoencoderWork {
 public:
  static constexpr std::string_view work_name = "face autoencoders";
  virtual ~AutoencoderWork() = default;
  [[nodiscard]] virtual std::unique_ptr<Autoencoder> autoencoder(const AutoencoderSpec& spec, std::uint64_t seed) = 0;
};

class NeighborWork {
 public:
  static constexpr std::string_view work_name = "neighbours";
  virtual ~NeighborWork() = default;
  /// As `Backend::neighbors`, for k up to `search::max_gpu_neighbors`. The CPU stages the rows and fills the table.
  [[nodiscard]] virtual search::NeighborTable neighbors(const Cpu& cpu, MatrixView<const float> rows, std::size_t k,
                                                        std::uint64_t seed, const ProgressCallback& progress) = 0;
};

}  // namespace slant::images
