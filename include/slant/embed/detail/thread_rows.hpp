#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "slant/embed/vector_table.hpp"
#include "slant/simd/doc2vec.hpp"

namespace slant::embed::detail {

/// One thread's view of vectors that all threads train, the busiest first. Threads that wrote those directly would
/// spend their time passing cache lines, so each works on copies, and merges a copy after a few uses.
class ThreadRows {
 public:
  ThreadRows(VectorTable& shared, std::size_t threads)
      : shared_(shared[0]),
        copies_(shared.view().slice(0, std::min(shared.rows(), most_copies(threads)))),
        bases_(copies_),
        uses_(copies_.rows() + 1),
        // Steps that the threads take unseen by one another add up, and too many would overshoot.
        most_uses_(std::max<std::size_t>(128 / threads, 2)) {}

  /// Each takes two rows.
  [[nodiscard]] static std::size_t most_copies(std::size_t threads) {
    return threads == 1 ? 0 : std::min<std::size_t>(4096, 65536 / threads);
  }

  [[nodiscard]] bool copied(std::size_t row) const { return row < copies_.rows(); }
  [[nodiscard]] float* operator[](std::size_t row) {
    return (copied(row) ? copies_[0] : shared_) + row * copies_.width();
  }

  /// The row, for a caller that will change it.
  [[nodiscard]] float* use(std::size_t row) {
    std::uint16_t& uses = uses_[std::min(row, copies_.rows())];  // Without a branch, which could not be predicted.
    uses += static_cast<std::uint16_t>(copied(row));
    if (uses >= most_uses_) [[unlikely]]
      merge(row);
    return (*this)[row];
  }

  void merge_all() {
    for (std::size_t row = 0; row < copies_.rows(); ++row) merge(row);
  }

 private:
  void merge(std::size_t row) {
    simd::merge_row(shared_ + row * copies_.width(), copies_[row], bases_[row], copies_.width());
    uses_[row] = 0;
  }

  float* shared_;
  VectorTable copies_;
  VectorTable bases_;
  std::vector<std::uint16_t> uses_;
  std::size_t most_uses_;
};

}  // namespace slant::embed::detail
