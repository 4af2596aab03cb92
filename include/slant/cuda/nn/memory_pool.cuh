#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "slant/core/aligned.hpp"
#include "slant/cuda/buffer.cuh"

namespace slant::cuda {

/// Keeps GPU memory for reuse, since allocating and freeing stall the device. A block that comes back may be lent again
/// at once, so all work on the blocks must be ordered, as by one stream. Blocks may outlive the pool.
class MemoryPool {
 public:
  struct Block {
    Buffer<std::byte> memory;
    bool lent = false;
    bool recorded = false;  ///< A recording writes to it whenever it is replayed.
  };

  /// A spare block of about this size, or null.
  [[nodiscard]] std::shared_ptr<Block> find(std::size_t bytes, bool may_be_recorded) const {
    const std::size_t size = round_up(bytes, granule);
    auto fit = std::ranges::lower_bound(blocks_, size, {}, size_of);
    for (; fit != blocks_.end() && size_of(*fit) <= most_waste * size; ++fit)
      if (!(*fit)->lent && (may_be_recorded || !(*fit)->recorded)) return *fit;
    return nullptr;
  }
  [[nodiscard]] std::shared_ptr<Block> grow(std::size_t bytes) {
    const auto block = std::make_shared<Block>(Block{Buffer<std::byte>(round_up(bytes, granule))});
    return *blocks_.insert(std::ranges::upper_bound(blocks_, size_of(block), {}, size_of), block);
  }
  [[nodiscard]] static std::shared_ptr<void> lend(const std::shared_ptr<Block>& block) {
    block->lent = true;
    return {block->memory.data(), [block](void*) { block->lent = false; }};
  }

  /// Frees the blocks that are not in use.
  void trim() {
    std::erase_if(blocks_, [](const auto& block) { return !block->lent; });
  }

 private:
#ifdef __CUDACC__
  static constexpr std::size_t granule = 512, most_waste = 2;
#else
  static constexpr std::size_t granule = 1, most_waste = 1;  // So that a sanitizer sees every overrun.
#endif

  static std::size_t size_of(const std::shared_ptr<Block>& block) { return block->memory.size(); }

  std::vector<std::shared_ptr<Block>> blocks_;  // Smallest first.
};

}  // namespace slant::cuda
