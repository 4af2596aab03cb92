#pragma once

// Everything needed to build and train a network on the CPU.

#include "slant/nn/adam.hpp"
#include "slant/nn/concatenate.hpp"
#include "slant/nn/cpu/device.hpp"
#include "slant/nn/cross_entropy.hpp"
#include "slant/nn/gaussian_code.hpp"
#include "slant/nn/pixel_loss.hpp"
#include "slant/nn/pixel_shuffle.hpp"
#include "slant/nn/relu.hpp"
#include "slant/nn/resnet.hpp"
#include "slant/nn/resnet_state.hpp"
