#include "slant/cuda/matrix.cuh"
#include "slant/matrix/completion_work.hpp"

#include "offer.cuh"

namespace slant::app {
namespace {

const Offer<matrix::CompletionWork, matrix::CompletionOn<cuda::Gpu>> offer;

}  // namespace
}  // namespace slant::app
