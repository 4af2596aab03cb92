#pragma once

// Doc2Vec on a GPU: training and inference, with the CPU's models.

#include "slant/cuda/embed/inference.cuh"
#include "slant/cuda/embed/training.cuh"
