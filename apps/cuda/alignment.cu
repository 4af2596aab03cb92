#include <memory>
#include <span>

#include "slant/align/search_work.hpp"
#include "slant/cuda/align/substring_index.cuh"

#include "offer.cuh"

namespace slant::app {
namespace {

class CudaSearch final : public align::SearchWork {
 public:
  explicit CudaSearch(cuda::Gpu& gpu) : gpu_(&gpu) {}

  align::BatchSearch load(const align::SubstringIndex& index) override {
    return [ordinal = gpu_->ordinal(), copy = std::make_shared<cuda::SubstringIndex>(*gpu_, index)](
               const align::Packed<>& patterns, std::span<const align::DocumentQuery> queries) {
      cuda::check(cudaSetDevice(ordinal), "open the GPU");  // Each of the matcher's threads calls this.
      return copy->search(patterns, queries);
    };
  }

 private:
  cuda::Gpu* gpu_;
};

const Offer<align::SearchWork, CudaSearch> offer;

}  // namespace
}  // namespace slant::app
