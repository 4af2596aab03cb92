#pragma once

// What happens to the shortlists between sweeps, and after the last.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "slant/cuda/search/sieve.cuh"

namespace slant::cuda::knn {

inline constexpr unsigned list_threads = 128;

static __global__ void open_lists(Packed queries, Shortlists lists) {
  const std::size_t query = global_thread();
  if (query >= queries.count) return;
  queries.marks[query].bound = infinity;
  lists.counts[query] = 0;
}

/// The `distance_bits` that at least k of the keys do not exceed, and no more keys than ties force.
__device__ inline std::uint32_t kth_bits(const Key* keys, unsigned count, unsigned k) {
  std::uint32_t low = 0xFFFFFFFFU, high = 0;
  for (unsigned i = lane(); i < count; i += warp_size) {
    low = std::min(low, distance_bits(keys[i]));
    high = std::max(high, distance_bits(keys[i]));
  }
  low = __reduce_min_sync(whole_warp, low);
  high = __reduce_max_sync(whole_warp, high);
  while (low < high) {
    const std::uint32_t middle = low + (high - low) / 2;
    unsigned within = 0;
    for (unsigned i = lane(); i < count; i += warp_size) within += distance_bits(keys[i]) <= middle ? 1 : 0;
    within = __reduce_add_sync(whole_warp, within);
    if (within == k) return middle;
    if (within < k) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return high;
}

/// A warp for each query lowers its bound to what its k best entries prove, and drops the entries beyond that.
/// A list that has lost entries is emptied and closed.
static __global__ void tighten_lists(const Sweep sweep, unsigned k) {
  const auto query = static_cast<unsigned>(global_thread() / warp_size);
  if (query >= sweep.queries.count) return;
  const unsigned count = sweep.lists.counts[query];
  if (count < k) return;
  Key* keys = sweep.lists[query];
  Mark mark = sweep.queries.marks[query];
  unsigned kept = 0;
  if (count > sweep.lists.capacity) {
    mark.bound = -infinity;
  } else {
    const std::uint32_t kth = kth_bits(keys, count, k);
    float most = -infinity;
    for (unsigned i = lane(); i < count; i += warp_size) {
      if (distance_bits(keys[i]) > kth) continue;
      const float width = sweep.bracket.width(mark.length, sweep.rows.marks[number_of(keys[i])].length);
      most = fmaxf(most, distance_of(keys[i]) + width);
    }
    mark.bound = fminf(mark.bound, distance_of(Key{__reduce_max_sync(whole_warp, ordered_bits(most))} << 32U));
    for (unsigned first = 0; first < count; first += warp_size) {
      const Key key = first + lane() < count ? keys[first + lane()] : no_key;
      const bool keep = distance_of(key) <= mark.bound;
      const unsigned keepers = __ballot_sync(whole_warp, keep);
      __syncwarp();
      if (keep) keys[kept + rank_in(keepers)] = key;
      kept += __popc(keepers);
    }
  }
  __syncwarp();
  if (lane() != 0) return;
  sweep.queries.marks[query].bound = mark.bound;
  sweep.lists.counts[query] = kept;
}

/// Ranks shortlists by their fp32 distances.
struct Ranking {
  Formula formula;
  Vectors query_values, row_values;
  Packed queries, rows;
  const std::uint32_t* positions;  ///< Of each row in `rows`.
  Shortlists lists;
  unsigned k;

  /// How many keys a block sorts at a time.
  [[nodiscard]] SLANT_HOST_DEVICE unsigned room() const { return power_of_two_from(2 * k); }
  [[nodiscard]] Launch shape(std::size_t count) const {
    return {blocks_for(count, 1), list_threads, room() * sizeof(Key)};
  }

  SLANT_HOST_DEVICE static unsigned power_of_two_from(unsigned count) {
    unsigned power = 2 * warp_size;
    while (power < count) power *= 2;
    return power;
  }
};

/// Batcher's bitonic sort, by a block. `size` is a power of two.
__device__ inline void sort_keys(Key* keys, unsigned size) {
  for (unsigned run = 2; run <= size; run *= 2) {
    for (unsigned gap = run / 2; gap > 0; gap /= 2) {
      __syncthreads();
      for (unsigned pair = threadIdx.x; pair < size / 2; pair += list_threads) {
        const unsigned low = 2 * pair - (pair & (gap - 1));
        const Key one = keys[low], other = keys[low + gap];
        if ((other < one) != ((low & run) == 0)) continue;
        keys[low] = other;
        keys[low + gap] = one;
      }
    }
  }
  __syncthreads();
}

/// A block finds the k nearest of a query's list, as distances and row numbers, or k times `no_key` if it is empty.
__device__ inline const Key* nearest_listed(const Ranking& ranking, unsigned query) {
  Key* sorted = shared_memory<Key>();
  const float4* values = ranking.query_values[ranking.queries.numbers[query]];
  const unsigned count = ranking.lists.counts[query];
  unsigned done = 0, held = 0;
  do {
    const unsigned end = std::min(ranking.room(), held + count - done);
    const unsigned size = Ranking::power_of_two_from(std::max(end, ranking.k));
    for (unsigned i = held + threadIdx.x; i < size; i += list_threads)
      sorted[i] = i < end ? ranking.rows.numbers[number_of(ranking.lists[query][done + i - held])] : no_key;
    __syncthreads();
    for (unsigned i = held + threadIdx.x / warp_size; i < end; i += list_threads / warp_size) {
      const std::uint32_t row = number_of(sorted[i]);
      const float distance = warp_sum(
          partial_distance<warp_size, 4>(ranking.formula, values, ranking.row_values[row], ranking.row_values.quads));
      __syncwarp();
      if (lane() == 0) sorted[i] = make_key(distance, row);
    }
    sort_keys(sorted, size);
    done += end - held;
    held = ranking.k;
  } while (done < count);
  return sorted;
}

static __global__ void __launch_bounds__(list_threads) rank_lists(const Ranking ranking, unsigned first, Key* out) {
  const Key* nearest = nearest_listed(ranking, first + blockIdx.x);
  for (unsigned i = threadIdx.x; i < ranking.k; i += list_threads)
    out[std::size_t{blockIdx.x} * ranking.k + i] = nearest[i];
}

/// Cuts lists that are over half full down to their k nearest. It takes fp32 to choose among near copies.
static __global__ void __launch_bounds__(list_threads) thin_lists(const Ranking ranking) {
  const unsigned query = blockIdx.x;
  if (ranking.lists.counts[query] <= ranking.lists.capacity / 2) return;
  const Key* nearest = nearest_listed(ranking, query);
  for (unsigned i = threadIdx.x; i < ranking.k; i += list_threads)
    ranking.lists[query][i] = make_key(distance_of(nearest[i]), ranking.positions[number_of(nearest[i])]);
  if (threadIdx.x != 0) return;
  ranking.lists.counts[query] = ranking.k;
  ranking.queries.marks[query].bound = distance_of(nearest[ranking.k - 1]);
}

}  // namespace slant::cuda::knn
