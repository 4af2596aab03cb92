#pragma once

#include <algorithm>
#include <cstdint>

#include "slant/cuda/search/keys.cuh"

namespace slant::cuda::knn {

/// The nearest entries that a warp has met, in order, in shared memory. The whole warp makes each call.
/// A key's number is twice the entry's, plus one once it is closed.
class Beam {
 public:
  /// `incoming` has room for a key from each lane, and beams may share it.
  __device__ Beam(Key* keys, unsigned width, Key* incoming) : keys_(keys), incoming_(incoming), width_(width) {
    for (unsigned i = lane(); i < width; i += warp_size) keys[i] = no_key;
    __syncwarp();
  }

  [[nodiscard]] __device__ Key operator[](unsigned i) const { return i < width_ ? keys_[i] : no_key; }
  [[nodiscard]] __device__ static std::uint32_t entry_of(Key key) { return number_of(key) / 2; }
  [[nodiscard]] __device__ float bound() const { return distance_of(keys_[width_ - 1]); }
  [[nodiscard]] __device__ bool full() const { return keys_[width_ - 1] != no_key; }

  /// Merges in the entry of each lane that `offers` one. One that is there already stays as it is.
  __device__ void insert(bool offers, float distance, std::uint32_t entry) {
    if (!__any_sync(whole_warp, offers)) return;
    const Key key = make_key(distance, 2 * entry);
    unsigned place = 0;
    for (unsigned left = width_; left > 1; left -= left / 2) place += keys_[place + left / 2 - 1] < key ? left / 2 : 0;
    const bool enters = offers && (key | 1U) < keys_[place];
    const unsigned entering = __ballot_sync(whole_warp, enters), count = __popc(entering);
    if (count == 0) return;
    if (enters) incoming_[rank_in(entering)] = key;
    const unsigned first = __reduce_min_sync(whole_warp, enters ? place : width_);
    __syncwarp();
    const auto moved = [&](Key one, unsigned from) {
      for (unsigned i = 0; i < count; ++i) from += incoming_[i] < one ? 1 : 0;
      return from;
    };
    for (unsigned end = width_; end > first; end -= std::min(end, +warp_size)) {
      const bool moves = end - first > lane();
      const Key old = moves ? keys_[end - 1 - lane()] : no_key;
      const unsigned to = moved(old, end - 1 - lane());
      __syncwarp();
      if (moves && to < width_) keys_[to] = old;
    }
    if (const unsigned to = moved(key, place); enters && to < width_) keys_[to] = key;
    open_ = std::min(open_, first);
    __syncwarp();
  }

  /// The distance of the nearest open entry; infinite if there is none.
  [[nodiscard]] __device__ float open_distance() const { return distance_of((*this)[open_]); }

  __device__ std::uint32_t close_nearest() {
    const Key key = keys_[open_];
    __syncwarp();
    if (lane() == 0) keys_[open_] = key | 1U;
    for (++open_; open_ < width_; open_ += warp_size) {
      const unsigned open = __ballot_sync(whole_warp, ((*this)[open_ + lane()] & 1U) == 0);
      if (open == 0) continue;
      open_ += __ffs(static_cast<int>(open)) - 1;
      break;
    }
    __syncwarp();
    return entry_of(key);
  }

 private:
  Key* keys_;
  Key* incoming_;
  unsigned width_;
  unsigned open_ = 0xFFFFFFFFU;
};

}  // namespace slant::cuda::knn
