#pragma once

// A warp's distances from one query to the nodes of an index, by the same 8-bit codes and rules as on the CPU.

#include <cstddef>
#include <cstdint>

#include "slant/cuda/search/keys.cuh"
#include "slant/simd/distance_codes.hpp"

namespace slant::cuda::knn {

using Node = std::uint32_t;

/// Vectors and their codes. A code's first int4 is its `simd::CodeSummary`.
struct Space {
  Vectors values;
  const int4* codes;
  unsigned code_size;  ///< In int4s; 0 if the vectors are too short to have codes.

  [[nodiscard]] __device__ const int4* code(std::size_t row) const { return codes + row * code_size; }
  [[nodiscard]] __device__ simd::CodeSummary summary(std::size_t row) const {
    return __builtin_bit_cast(simd::CodeSummary, __ldg(code(row)));
  }
};

/// The whole warp makes each call, and each lane whose node is `wanted` gets the answer for it. Teams of `team` lanes
/// take a node each, with `depth` loads under way in each lane.
template <unsigned team, unsigned depth>
class Probe {
 public:
  /// `code` and `asked` are shared memory, for the query's code and for a node from each lane.
  __device__ Probe(Formula formula, const Space& nodes, const Space& queries, unsigned query, int4* code, Node* asked)
      : formula_(formula), nodes_(nodes), values_(queries.values[query]), code_(code), asked_(asked) {
    if (nodes.code_size == 0) return;
    summary_ = queries.summary(query);
    for (unsigned i = lane(); i < nodes.code_size; i += warp_size) code[i] = i == 0 ? int4{} : queries.code(query)[i];
    __syncwarp();
  }

  [[nodiscard]] __device__ float exact(bool wanted, Node node) const {
    return team_sums(wanted, node, [&](Node one) {
      return partial_distance<team, depth>(formula_, values_, nodes_.values[one], nodes_.values.quads);
    });
  }

  /// A distance good enough to walk by. Of one that is not below `bound`, only that fact is promised.
  [[nodiscard]] __device__ float measure(bool wanted, Node node, float bound) const {
    if (nodes_.code_size == 0) return exact(wanted, node);
    const simd::CodeSummary& a = summary_;
    const simd::CodeSummary b = wanted ? nodes_.summary(node) : a;
    const int dot = team_sums(wanted, node, [&](Node one) {
      int sum = 0;
      for_share<team, depth>(code_, nodes_.code(one), nodes_.code_size, [&](int4 x, int4 y) {
        sum = __dp4a(x.w, y.w, __dp4a(x.z, y.z, __dp4a(x.y, y.y, __dp4a(x.x, y.x, sum))));
      });
      return sum;
    });
    const float product = a.scale * b.scale * static_cast<float>(dot);
    const float sum = formula_.by_product ? product : a.squared_length + b.squared_length - 2 * product;
    const bool doubtful = wanted && !trusted(sum, b, bound);
    if (!__any_sync(whole_warp, doubtful)) return formula_.factor * sum;
    const float distance = exact(doubtful, node);
    return doubtful ? distance : formula_.factor * sum;
  }

  /// The least that the exact distance of a measured node can be. Lanes may call it alone.
  [[nodiscard]] __device__ float lower_bound(Node node, float measured) const {
    if (formula_.by_product || nodes_.code_size == 0) return measured;
    const float length = fmaxf(sqrtf(measured / formula_.factor) - summary_.error - nodes_.summary(node).error, 0.0F);
    return formula_.factor * length * length;
  }

 private:
  /// The rule of `simd::estimate_from_codes`.
  [[nodiscard]] __device__ bool trusted(float sum, const simd::CodeSummary& b, float bound) const {
    const simd::CodeSummary& a = summary_;
    if (!formula_.by_product) return sum > 64 * (a.error + b.error) * (a.error + b.error);
    return -sum - (sqrtf(a.squared_length) * b.error + (sqrtf(b.squared_length) + b.error) * a.error) >= bound;
  }

  template <class Share>
  __device__ auto team_sums(bool wanted, Node node, const Share& share) const {
    constexpr unsigned teams = warp_size / team;
    const unsigned asking = __ballot_sync(whole_warp, wanted), count = __popc(asking), turn = rank_in(asking);
    if (wanted) asked_[turn] = node;
    __syncwarp();
    decltype(share(node)) result = 0;
    for (unsigned first = 0; first < count; first += teams) {
      const unsigned served = first + lane() / team;
      const auto sum = warp_sum<team>(served < count ? share(asked_[served]) : 0);
      const auto own = __shfl_sync(whole_warp, sum, static_cast<int>(turn % teams * team));
      if (turn - first < teams) result = own;
    }
    __syncwarp();
    return result;
  }

  Formula formula_;
  const Space& nodes_;
  const float4* values_;
  const int4* code_;
  Node* asked_;
  simd::CodeSummary summary_{};
};

}  // namespace slant::cuda::knn
