#pragma once

// Soft-impute on a GPU: `matrix::SoftImpute<T, cuda::Gpu>` and `matrix::soft_impute(gpu, ...)`.

#include "slant/cuda/matrix/completion_ops.cuh"
#include "slant/matrix/soft_impute.hpp"
