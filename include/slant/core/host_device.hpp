#pragma once

/// Marks a per-element formula that CPU loops and CUDA kernels share.
#ifdef __CUDACC__
#define SLANT_HOST_DEVICE __host__ __device__
#else
#define SLANT_HOST_DEVICE
#endif
