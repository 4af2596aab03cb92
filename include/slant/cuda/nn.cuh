#pragma once

// The layers of slant/nn on a GPU. This includes cuDNN's front end, so keep it to one file of a program.

#include "slant/cuda/nn/device.cuh"
#include "slant/cuda/nn/libraries.cuh"
#include "slant/nn/adam.hpp"
#include "slant/nn/concatenate.hpp"
#include "slant/nn/cross_entropy.hpp"
#include "slant/nn/relu.hpp"
#include "slant/nn/resnet.hpp"
#include "slant/nn/resnet_state.hpp"

namespace slant::cuda {

/// `T` is `Bf16` or `float`.
template <Element T = Bf16>
using CudaDevice = BasicDevice<T, Libraries<T>>;

}  // namespace slant::cuda
