#include "slant/images/gpu_work.hpp"

#include "neighbors.cuh"
#include "networks.cuh"
#include "offer.cuh"

namespace slant::app {
namespace {

using images::NetworksIn;
using images::Precision;

template <Precision precision>
class CudaNetworks final : public NetworksIn<precision> {
 public:
  explicit CudaNetworks(cuda::Gpu& gpu) : networks_(gpu) {}
  [[nodiscard]] std::unique_ptr<images::Network> network(const images::NetworkSpec& spec, std::uint64_t seed) override {
    return networks_.make(spec, seed, precision);
  }

 private:
  cuda::Networks networks_;
};

class CudaAutoencoders final : public images::AutoencoderWork {
 public:
  explicit CudaAutoencoders(cuda::Gpu& gpu) : networks_(gpu) {}
  [[nodiscard]] std::unique_ptr<images::Autoencoder> autoencoder(const images::AutoencoderSpec& spec,
                                                                 std::uint64_t seed) override {
    return networks_.make(spec, seed);
  }

 private:
  cuda::Networks networks_;
};

class CudaNeighbors final : public images::NeighborWork {
 public:
  explicit CudaNeighbors(cuda::Gpu& gpu) : gpu_(&gpu) {}
  [[nodiscard]] search::NeighborTable neighbors(const Cpu& cpu, MatrixView<const float> rows, std::size_t k,
                                                std::uint64_t seed, const ProgressCallback& progress) override {
    return cuda::neighbors(*gpu_, rows, k, seed, progress, cpu);
  }

 private:
  cuda::Gpu* gpu_;
};

const Offer<NetworksIn<Precision::bf16>, CudaNetworks<Precision::bf16>> bf16_networks;
const Offer<NetworksIn<Precision::fp32>, CudaNetworks<Precision::fp32>> fp32_networks;
const Offer<images::AutoencoderWork, CudaAutoencoders> autoencoders;
const Offer<images::NeighborWork, CudaNeighbors> neighbors;

}  // namespace
}  // namespace slant::app
