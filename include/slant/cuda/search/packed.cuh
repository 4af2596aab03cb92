#pragma once

// Rows in the form that tensor cores read: each row's direction from a common centre in fp16, and its length in fp32.
// Directions fit fp16 whatever the rows' magnitudes.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <cuda_fp16.h>

#include "slant/cuda/buffer.cuh"
#include "slant/cuda/search/keys.cuh"

namespace slant::cuda::knn {

/// A slab is 64 dimensions of 128 rows. It is stored as it will lie in shared memory, so one plain copy loads it.
inline constexpr unsigned slab_rows = 128, slab_dims = 64;
inline constexpr unsigned slab_values = slab_rows * slab_dims, slab_bytes = slab_values * sizeof(__half);
/// Work is shared out in tiles of this many queries by this many rows.
inline constexpr unsigned tile_rows = 2 * slab_rows;

/// The 128-byte swizzle: a row's groups of eight values trade places, so that eight rows use all the banks.
SLANT_HOST_DEVICE constexpr unsigned slab_offset(unsigned row, unsigned dim) {
  return row * slab_dims + (dim ^ (row % 8 * 8));
}

struct alignas(8) Mark {
  float length;  ///< NaN where a tile is padded, which fails every comparison.
  float bound;   ///< As a query, the row has k neighbours within this distance.
};

/// A row's place here is its position; `numbers` says which row of the `Vectors` it is.
struct Packed {
  __half* directions;
  Mark* marks;
  const std::uint32_t* numbers;
  unsigned count, slabs;

  [[nodiscard]] SLANT_HOST_DEVICE unsigned tiles() const { return (count + tile_rows - 1) / tile_rows; }
  /// The first slab that holds a position; the others follow it.
  [[nodiscard]] __device__ __half* slabs_at(unsigned position) const {
    return directions + std::size_t{position / slab_rows} * slabs * slab_values;
  }
};

inline constexpr unsigned pack_threads = 128;
/// Shorter rows count as this long, which keeps the products of lengths normal.
inline constexpr float least_length = 1e-18F;

/// A warp for each position. `rounding` gets the bits of the largest distance from a direction to its fp16 form.
static __global__ void pack_rows(Vectors rows, const float* centre, Packed packed, unsigned* rounding) {
  const auto position = static_cast<unsigned>(global_thread() / warp_size);
  const bool real = position < packed.count;
  const unsigned dims = real ? 4 * rows.quads : 0;
  const auto* row = reinterpret_cast<const float*>(rows[real ? packed.numbers[position] : 0]);
  double squares = 0;
  for (unsigned dim = lane(); dim < dims; dim += warp_size) {
    const double value = row[dim] - centre[dim];
    squares += value * value;
  }
  const float length = fmaxf(static_cast<float>(sqrt(warp_sum(squares))), least_length), scale = 1 / length;
  __half* slabs = packed.slabs_at(position);
  float errors = 0;
  for (unsigned dim = lane(); dim < packed.slabs * slab_dims; dim += warp_size) {
    const float value = dim < dims ? (row[dim] - centre[dim]) * scale : 0;
    const __half rounded = __float2half_rn(value);
    slabs[dim / slab_dims * slab_values + slab_offset(position % slab_rows, dim % slab_dims)] = rounded;
    const float error = value - __half2float(rounded);
    errors += error * error;
  }
  errors = warp_sum(errors);
  if (lane() != 0) return;
  packed.marks[position] = {real ? length : std::numeric_limits<float>::quiet_NaN(), infinity};
  atomicMax(rounding, __float_as_uint(sqrtf(errors)));
}

/// Owns a `Packed`.
class PackedRows {
 public:
  /// Takes the rows that `numbers` lists, in that order.
  void pack(const Gpu& gpu, Vectors rows, const float* centre, std::span<const std::uint32_t> numbers) {
    const std::size_t padded = round_up(numbers.size(), tile_rows),
                      slabs = divide_up(std::size_t{4} * rows.quads, slab_dims);
    directions_.reserve(padded * slabs * slab_dims);
    marks_.reserve(padded);
    numbers_.reserve(numbers.size());
    numbers_.upload(gpu, numbers);
    view_ = {directions_.data(), marks_.data(), numbers_.data(), static_cast<unsigned>(numbers.size()),
             static_cast<unsigned>(slabs)};
    rounding_bits_.clear(gpu);
    launch(gpu.stream(), pack_rows, {blocks_for(padded, pack_threads / warp_size), pack_threads}, rows, centre, view_,
           rounding_bits_.data());
    gpu.download(rounding_bits_.data(), &rounding_, sizeof rounding_);
  }

  [[nodiscard]] const Packed& view() const { return view_; }
  [[nodiscard]] float rounding() const { return rounding_; }

 private:
  Buffer<__half> directions_;
  Buffer<Mark> marks_;
  Buffer<std::uint32_t> numbers_;
  Buffer<unsigned> rounding_bits_{1};
  Packed view_{};
  float rounding_ = 0;
};

}  // namespace slant::cuda::knn
