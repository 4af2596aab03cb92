#pragma once

#include <cstdint>
#include <memory>

#include "slant/cuda/gpu.cuh"
#include "slant/images/backend.hpp"

namespace slant::cuda {

/// Makes networks that share their convolution plans and spare memory. It must outlive them.
class Networks {
 public:
  explicit Networks(Gpu& gpu);
  Networks(const Networks&) = delete;
  Networks& operator=(const Networks&) = delete;
  ~Networks();

  /// A network without a backbone runs in fp32 whatever the precision.
  [[nodiscard]] std::unique_ptr<images::Network> make(const images::NetworkSpec& spec, std::uint64_t seed,
                                                      images::Precision precision);
  /// Always in fp32.
  [[nodiscard]] std::unique_ptr<images::Autoencoder> make(const images::AutoencoderSpec& spec, std::uint64_t seed);

 private:
  struct Devices;
  std::unique_ptr<Devices> devices_;
};

}  // namespace slant::cuda
