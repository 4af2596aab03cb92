#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "slant/core/aligned.hpp"
#include "slant/core/cpu.hpp"
#include "slant/nn/cpu/memory_pool.hpp"
#include "slant/simd/sparse_gemm.hpp"

namespace slant::nn::cpu {

/// The threads and reusable memory that the CPU's operations work with.
template <class T>
class Workspace {
 public:
  explicit Workspace(Cpu cpu) : cpu_(cpu), workers_(cpu.threads()) {}

  [[nodiscard]] const Cpu& cpu() const { return cpu_; }
  [[nodiscard]] MemoryPool& pool() { return pool_; }

  /// Undefined values that all threads may share.
  [[nodiscard]] std::shared_ptr<T> borrow(std::size_t count) {
    return std::static_pointer_cast<T>(pool_.allocate(count * sizeof(T)));
  }
  /// At least `count` values for one worker, valid until its next call.
  [[nodiscard]] T* rows(std::size_t worker, std::size_t count) { return simd::with_room(workers_[worker].rows, count); }
  [[nodiscard]] simd::ProductScratch<T>& products(std::size_t worker) { return workers_[worker].products; }

 private:
  struct Worker {
    AlignedVector<T> rows;
    simd::ProductScratch<T> products;
  };

  Cpu cpu_;
  MemoryPool pool_;
  std::vector<Worker> workers_;
};

/// Waking a thread for fewer values than this costs more than it saves.
inline constexpr std::size_t values_per_thread = 16'384;

/// The `grain` for `Cpu::for_parts` over items of `width` values.
[[nodiscard]] inline std::size_t grain_for(std::size_t width) { return divide_up(values_per_thread, width); }

}  // namespace slant::nn::cpu
