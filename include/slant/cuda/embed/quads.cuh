#pragma once

// Doc2Vec's kernels read and write vectors four values at a time.

#include <cstddef>

#include "slant/cuda/kernel.cuh"

namespace slant::cuda::doc2vec {

__device__ inline float4 zeros() { return make_float4(0, 0, 0, 0); }
__device__ inline float4 plus(float4 x, float4 y) { return make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w); }
__device__ inline float4 minus(float4 x, float4 y) { return make_float4(x.x - y.x, x.y - y.y, x.z - y.z, x.w - y.w); }
__device__ inline float4 times(float a, float4 x) { return make_float4(a * x.x, a * x.y, a * x.z, a * x.w); }
__device__ inline float4 times_plus(float a, float4 x, float4 y) {
  return make_float4(fmaf(a, x.x, y.x), fmaf(a, x.y, y.y), fmaf(a, x.z, y.z), fmaf(a, x.w, y.w));
}
__device__ inline float dot_plus(float4 x, float4 y, float sum) {
  return fmaf(x.w, y.w, fmaf(x.z, y.z, fmaf(x.y, y.y, fmaf(x.x, y.x, sum))));
}

__device__ inline float sigmoid(float logit) { return __fdividef(1, 1 + __expf(-fmaxf(logit, -20))); }

// Rows that all blocks train without locks. They pass by the multiprocessor's cache, which would keep old values.

__device__ inline float4 load_current(const float4* quad) {
#ifdef __CUDACC__
  return __ldcg(quad);
#else
  float4 value;
  __atomic_load(&quad->x, &value.x, __ATOMIC_RELAXED);
  __atomic_load(&quad->y, &value.y, __ATOMIC_RELAXED);
  __atomic_load(&quad->z, &value.z, __ATOMIC_RELAXED);
  __atomic_load(&quad->w, &value.w, __ATOMIC_RELAXED);
  return value;
#endif
}

__device__ inline void store_current(float4* quad, float4 value) {
#ifdef __CUDACC__
  *quad = value;
#else
  __atomic_store(&quad->x, &value.x, __ATOMIC_RELAXED);
  __atomic_store(&quad->y, &value.y, __ATOMIC_RELAXED);
  __atomic_store(&quad->z, &value.z, __ATOMIC_RELAXED);
  __atomic_store(&quad->w, &value.w, __ATOMIC_RELAXED);
#endif
}

__device__ inline void add_to_current(float4* quad, float factor, float4 value) {
  if (factor == 0) return;
  const float4 step = times(factor, value);
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  atomicAdd(quad, step);
#else
  atomicAdd(&quad->x, step.x);
  atomicAdd(&quad->y, step.y);
  atomicAdd(&quad->z, step.z);
  atomicAdd(&quad->w, step.w);
#endif
}

}  // namespace slant::cuda::doc2vec
