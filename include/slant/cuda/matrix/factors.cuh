#pragma once

// The kernels that write the factors.

#include <array>
#include <cstddef>

#include "slant/core/aligned.hpp"
#include "slant/core/random.hpp"
#include "slant/cuda/kernel.cuh"
#include "slant/cuda/matrix/thin.cuh"

namespace slant::cuda::completion {

inline constexpr unsigned rows_per_thread = 4;

/// One half step, with Q for `rotation`: own = product * Q * diag(inverse_singular), and other = old_other * Q.
/// If `changes` is set, each block of `own` leaves there its part of |own * diag(values) - old_own * diag(old_values)
/// * Q|^2, which is the squared change of M.
template <class T>
struct FactorUpdate {
  unsigned packs = 0;
  unsigned live_packs = 0;  ///< Those that are not all padding.
  const Pack<T>* rotation = nullptr;
  const Pack<T>* inverse_singular = nullptr;
  const Pack<T>* values = nullptr;
  const Pack<T>* old_values = nullptr;
  const Pack<T>* product = nullptr;
  const Pack<T>* old_own = nullptr;
  const Pack<T>* old_other = nullptr;
  Thin<T> own{};
  Thin<T> other{};
  double* changes = nullptr;

  /// A thread writes one pack in each of `rows_per_thread` rows.
  [[nodiscard]] __host__ __device__ unsigned rows_per_turn() const { return block_threads / packs; }
  [[nodiscard]] unsigned blocks(std::size_t rows) const {
    return blocks_for(rows, std::size_t{rows_per_thread} * rows_per_turn());
  }
};

/// A thread's place in a factor.
struct FactorShare {
  std::size_t first_row = 0;
  std::size_t end_row = 0;
  unsigned row_step = 0;
  unsigned pack = 0;

  [[nodiscard]] __device__ std::size_t row(unsigned r) const { return first_row + std::size_t{r} * row_step; }
  [[nodiscard]] __device__ bool has(unsigned r) const { return row(r) < end_row; }
};

/// The thread's share of in * diag(scales) * rotation. The scales may be null.
template <class T>
__device__ std::array<Pack<T>, rows_per_thread> rotated(const FactorUpdate<T>& job, const FactorShare& share,
                                                        const Pack<T>* in, const Pack<T>* scales) {
  std::array<Pack<T>, rows_per_thread> sums{};
  for (unsigned inner = 0; inner < job.live_packs; ++inner) {
    std::array<Pack<T>, rows_per_thread> parts{};
#pragma unroll
    for (unsigned r = 0; r < rows_per_thread; ++r) {
      if (share.has(r)) parts[r] = in[share.row(r) * job.packs + inner];
      if (scales != nullptr) parts[r] = parts[r].times(scales[inner]);
    }
#pragma unroll
    for (unsigned k = 0; k < Pack<T>::size; ++k) {
      const Pack<T> line = job.rotation[(inner * Pack<T>::size + k) * job.packs + share.pack];
#pragma unroll
      for (unsigned r = 0; r < rows_per_thread; ++r) sums[r].add(parts[r].at[k], line);
    }
  }
  return sums;
}

/// The first `own_blocks` blocks write `own`, and the rest `other`.
template <class T>
__global__ void __launch_bounds__(block_threads) rotate_factors(FactorUpdate<T> job, unsigned own_blocks) {
  const bool is_own = blockIdx.x < own_blocks;
  const Thin<T> out = is_own ? job.own : job.other;
  const std::size_t block = is_own ? blockIdx.x : blockIdx.x - own_blocks;
  const unsigned turn = job.rows_per_turn(), place = threadIdx.x / job.packs;
  const FactorShare share{block * turn * rows_per_thread + place, place < turn ? out.rows : 0, turn,
                          threadIdx.x % job.packs};
  auto rows = rotated<T>(job, share, is_own ? job.product : job.old_other, nullptr);
#pragma unroll
  for (unsigned r = 0; r < rows_per_thread; ++r) {
    if (is_own) rows[r] = rows[r].times(job.inverse_singular[share.pack]);
    if (share.has(r)) out.packs[share.row(r) * job.packs + share.pack] = rows[r];
  }
  if (!is_own || job.changes == nullptr) return;
  auto differences = rotated<T>(job, share, job.old_own, job.old_values);
  T change = 0;
#pragma unroll
  for (unsigned r = 0; r < rows_per_thread; ++r) {
    differences[r].add(-1, rows[r].times(job.values[share.pack]));
    change = differences[r].dot(differences[r], change);
  }
  store_block_sum(change, job.changes + block);
}

/// The draws that `OrthonormalBasis::add_random` would make for each of the first `columns` columns in turn.
template <class T>
__global__ void draw_columns(Thin<T> out, unsigned packs, unsigned columns, Random random) {
  const std::size_t at = global_thread(), row = at / packs;
  if (row >= out.rows) return;
  Pack<T> pack{};
#pragma unroll
  for (unsigned k = 0; k < Pack<T>::size; ++k) {
    const std::size_t column = at % packs * Pack<T>::size + k;
    if (column < columns) pack.at[k] = static_cast<T>(random.after(column * out.rows + row).uniform(-1, 1));
  }
  out.packs[at] = pack;
}

/// Copies the first `columns` columns from rows of one width to rows of another.
template <class T>
__global__ void copy_columns(const T* from, std::size_t from_width, T* to, std::size_t to_width, std::size_t rows,
                             std::size_t columns) {
  const std::size_t row = global_thread() / columns, column = global_thread() % columns;
  if (row < rows) to[row * to_width + column] = from[row * from_width + column];
}

}  // namespace slant::cuda::completion
