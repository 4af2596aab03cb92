#pragma once

// What both product kernels share: which tiles they multiply, and the sieve that turns a tile's products, still in
// registers, into entries of the queries' shortlists.

#include <array>
#include <cstddef>
#include <cstdint>

#include "slant/cuda/search/packed.cuh"

namespace slant::cuda::knn {

/// Brackets the fp32 distance of two rows, given their lengths and the fp16 product of their directions.
class Bracket {
 public:
  /// `rounding` is the sum of both sides' `PackedRows::rounding`.
  Bracket(Formula formula, const Packed& rows, float rounding) {
    const auto dims = static_cast<float>(rows.slabs * slab_dims);
    // Tensor cores may cut each addend to 23 bits. The fp32 distance and the sums below are rounded too.
    const float accumulation = dims * 0x1p-23F, fp32 = (dims / warp_size + 32) * 0x1p-22F;
    const float factor = formula.by_product ? 0 : formula.factor;
    product_error_ = 1.01F * (rounding + accumulation) + fp32;
    product_weight_ = formula.by_product ? 1 : 2 * factor;
    square_weight_ = factor * (1 - fp32);
    square_error_ = factor * fp32;
  }

  [[nodiscard]] __device__ float least(float product, float query_length, float row_length) const {
    const float squares =
        (square_weight_ * query_length * query_length - underflow) + square_weight_ * row_length * row_length;
    return fmaf(fmaf(product, row_length, product_error_ * row_length), -product_weight_ * query_length, squares);
  }
  /// How far above `least` the distance can be.
  [[nodiscard]] __device__ float width(float query_length, float row_length) const {
    return 2 * (product_weight_ * product_error_ * query_length * row_length +
                square_error_ * (query_length * query_length + row_length * row_length) + underflow);
  }

 private:
  static constexpr float underflow = 10 * least_length * least_length;
  float product_error_, product_weight_, square_weight_, square_error_;
};

/// For each query's position, the rows that may be among its nearest: the least distance and the position of each.
struct Shortlists {
  Key* keys;
  unsigned* counts;  ///< A count above the capacity means that entries were lost.
  unsigned capacity;

  __device__ Key* operator[](unsigned query) const { return keys + std::size_t{query} * capacity; }
};

struct Tile {
  unsigned first_query, first_row;
  bool both_ways;  ///< The rows are queries too, and meet these queries in no other tile.
};

/// One launch. Each tile of queries takes `steps` steps, and meets a tile of rows at each. When the queries are the
/// rows (`mirrored`), a step is a wrapped diagonal of the matrix, and half of the diagonals cover all pairs.
struct Sweep {
  Packed queries, rows;
  Shortlists lists;
  Bracket bracket;
  unsigned first_step, steps;
  bool mirrored;

  [[nodiscard]] SLANT_HOST_DEVICE unsigned tiles() const { return queries.tiles() * steps; }

  /// Tiles that run together share a few tiles of queries and a few of rows, which stay in the L2 cache.
  [[nodiscard]] __device__ Tile tile(unsigned index) const {
    constexpr unsigned group = 8;
    const unsigned first = index / (group * steps) * group, within = index % (group * steps);
    const unsigned height = std::min(group, queries.tiles() - first);
    const unsigned query = first + within % height, step = first_step + within / height;
    const unsigned row = mirrored ? (query + step) % rows.tiles() : step;
    return {query * tile_rows, row * tile_rows, mirrored && step != 0 && 2 * step != rows.tiles()};
  }
};

/// A thread's share of the products of 16 queries with `8 * Eights` rows, as mma and wgmma lay them out: value
/// `4 * e + 2 * h + c` is query `8 * h + lane / 4` with row `8 * e + 2 * (lane % 4) + c`.
template <unsigned Eights>
using Products = std::array<float, std::size_t{4} * Eights>;

SLANT_HOST_DEVICE constexpr unsigned query_in_share(unsigned value) { return value / 2 % 2 * 8; }
SLANT_HOST_DEVICE constexpr unsigned row_in_share(unsigned value) { return value / 4 * 8 + value % 2; }

struct alignas(8) Hit {
  float least;
  unsigned value;
};

/// Each thread queues its hits in shared memory, so that the lanes of a warp wait for their atomics together.
inline constexpr unsigned hits_per_thread = 8;
inline constexpr std::size_t queue_stride = warp_size;

/// A hit as an entry of one list.
struct Entry {
  unsigned owner;
  Key key;
  bool wanted;
};

/// The entry that a hit makes in its query's list or, `reversed`, in its row's.
__device__ inline Entry entry_of(const Sweep& sweep, Tile share, Hit hit, bool reversed) {
  const unsigned query = share.first_query + query_in_share(hit.value), row = share.first_row + row_in_share(hit.value);
  const unsigned owner = reversed ? row : query;
  const bool wanted = share.both_ways ? hit.least <= __ldg(&sweep.queries.marks[owner].bound) : !reversed;
  return {owner, make_key(hit.least, reversed ? query : row), wanted};
}

/// Enters the queued hits of a thread whose share starts at `share`, two at a time.
__device__ inline void enter_hits(const Sweep& sweep, Tile share, const Hit* queue, unsigned count) {
  const Shortlists& lists = sweep.lists;
#pragma unroll 1
  for (unsigned first = 0; first < count; first += 2) {
    std::array<Entry, 4> entries;
    std::array<unsigned, 4> slots;
#pragma unroll
    for (unsigned i = 0; i < entries.size(); ++i)
      entries[i] = entry_of(sweep, share, queue[std::min(first + i / 2, count - 1) * queue_stride], i % 2 == 1);
#pragma unroll
    for (unsigned i = 0; i < entries.size(); ++i) {
      const bool wanted = entries[i].wanted && first + i / 2 < count;
      slots[i] = wanted ? atomicAdd(&lists.counts[entries[i].owner], 1U) : lists.capacity;
    }
#pragma unroll
    for (unsigned i = 0; i < entries.size(); ++i)
      if (slots[i] < lists.capacity) lists[entries[i].owner][slots[i]] = entries[i].key;
  }
}

/// A thread's four pairs among eight rows. A pair is a hit if its least distance is within its bound.
struct Pairs {
  std::array<float, 4> least, bounds;
  float excess = infinity;  ///< Above 0 if there is no hit.

  __device__ Pairs(const Bracket& bracket, const float* products, const std::array<Mark, 2>& queries, float4 row_marks,
                   bool both_ways) {
    const std::array<Mark, 2> rows{{{row_marks.x, row_marks.y}, {row_marks.z, row_marks.w}}};
#pragma unroll
    for (unsigned i = 0; i < 4; ++i) {
      least[i] = bracket.least(products[i], queries[i / 2].length, rows[i % 2].length);
      bounds[i] = fmaxf(queries[i / 2].bound, both_ways ? rows[i % 2].bound : -infinity);
      excess = fminf(excess, least[i] - bounds[i]);
    }
  }
};

/// The marks of a thread's two queries among the 16 from `first_query` on.
__device__ inline std::array<Mark, 2> query_marks(const Sweep& sweep, unsigned first_query) {
  const Mark* marks = sweep.queries.marks + first_query + lane() / 4;
  return {marks[0], marks[8]};
}

/// Sifts a warp's products, which start at `part`. `row_marks` starts at its first row, two marks to a float4, and
/// `queues` has room for the warp's hits.
template <unsigned Eights>
__device__ __forceinline__ void sift(const Sweep& sweep, Tile part, const Products<Eights>& products,
                                     const std::array<Mark, 2>& queries, const float4* row_marks, Hit* queues) {
  const Tile share{part.first_query + lane() / 4, part.first_row + lane() % 4 * 2, part.both_ways};
  Hit* queue = queues + lane();
  // Registers cannot be indexed at run time, so after a full queue the unrolled code is run again from the top.
  for (unsigned done = 0; done < Eights;) {
    unsigned count = 0, skipped = Eights;
    float4 upcoming = row_marks[lane() % 4];
#pragma unroll
    for (unsigned eight = 0; eight < Eights; ++eight) {
      const Pairs pairs(sweep.bracket, &products[std::size_t{4} * eight], queries, upcoming, part.both_ways);
      if (eight + 1 < Eights) upcoming = row_marks[4 * (eight + 1) + lane() % 4];
      if (pairs.excess > 0 || eight < done) [[likely]]
        continue;
      if (count + 4 > hits_per_thread) {
        skipped = std::min(skipped, eight);
        continue;
      }
#pragma unroll
      for (unsigned i = 0; i < 4; ++i)
        if (pairs.least[i] <= pairs.bounds[i]) queue[count++ * queue_stride] = {pairs.least[i], 4 * eight + i};
    }
    enter_hits(sweep, share, queue, count);
    done = skipped;
  }
}

}  // namespace slant::cuda::knn
