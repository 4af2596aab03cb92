#pragma once

/// SLANT_HOST_DEVICE marks a per-element formula that CPU loops and CUDA kernels share. SLANT_ANY_CALLER goes before
/// such a template if the CPU also uses it with types that exist only there.
#ifdef __CUDACC__
#define SLANT_HOST_DEVICE __host__ __device__
#else
#define SLANT_HOST_DEVICE
#endif
#ifdef __NVCC__
#define SLANT_ANY_CALLER _Pragma("nv_exec_check_disable")
#else
#define SLANT_ANY_CALLER
#endif
