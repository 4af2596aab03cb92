#pragma once

// Fills many alignment matrices at once. A team of up to 32 lanes holds a strip of columns, and each lane works one
// row behind its left neighbour. A strip's last column waits in memory for the next strip. A large matrix gets several
// teams, which take its strips in turn and follow one another down the rows.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "slant/cuda/align/cells.cuh"
#include "slant/cuda/kernel.cuh"

namespace slant::cuda::alignment {

using Count = unsigned long long;  // What CUDA's 64-bit atomics take.

[[nodiscard]] __device__ inline int floor_log2(unsigned value) { return 31 - __clz(static_cast<int>(value | 1U)); }

/// How one matrix is shared out.
struct Crew {
  int lanes;  ///< In a team: a power of two.
  int teams;  ///< More than one only if they are whole warps.
  int strips;
  std::size_t steps;  ///< About how many each team takes.

  /// The counters of a crew of several teams: the strips taken, then each strip's finished rows. A multiple of 4.
  [[nodiscard]] __device__ std::size_t counters() const { return teams > 1 ? (strips / 4 + 1) * std::size_t{4} : 0; }
};

/// `spare` is how many lanes each matrix can have before the GPU is full.
[[nodiscard]] __device__ inline Crew crew_for(const Shape& shape, int width, int spare) {
  constexpr int warp = warp_size, most_strips = 256, most_steps = 16'384, most_teams = 2048, team_gap = 3 * warp;
  const int needed = std::max(1, (shape.cols + width - 1) / width), height = shape.height();
  const bool banded = height < shape.rows;
  // Lanes idle while a wavefront starts and ends, and outside the band.
  const int efficient = height / (banded ? 2 * width : 8);
  const int wanted = std::max({efficient, spare, needed / most_strips});
  const int lanes = std::min(1 << floor_log2(2 * needed - 1), 1 << floor_log2(std::min(wanted, warp)));
  const int strips = (needed + lanes - 1) / lanes;
  const std::size_t steps = strips * static_cast<std::size_t>(std::min(shape.rows, height + lanes * width) + lanes);
  if (lanes < warp) return {lanes, 1, strips, steps};
  const int useful = std::min(strips, height / (team_gap + (banded ? warp * width : 0)));
  const auto helpful = static_cast<int>(std::min<std::size_t>(spare / warp + steps / most_steps, most_teams));
  const int teams = std::max(1, std::min(useful, helpful));
  return {lanes, teams, strips, steps / teams};
}

/// Makes this thread's earlier writes visible to any thread that then sees the value with `observe`.
__device__ inline void publish(int& counter, int value) {
#ifdef __CUDACC__
  asm volatile("st.release.gpu.s32 [%0], %1;" : : "l"(&counter), "r"(value) : "memory");
#else
  std::atomic_ref(counter).store(value, std::memory_order_release);
#endif
}

[[nodiscard]] __device__ inline int observe(int& counter) {
#ifdef __CUDACC__
  int value = 0;
  asm volatile("ld.acquire.gpu.s32 %0, [%1];" : "=r"(value) : "l"(&counter) : "memory");
  return value;
#else
  return std::atomic_ref(counter).load(std::memory_order_acquire);
#endif
}

/// The cells inside the band of the column between two strips. Each such column overwrites the one before.
template <class Carry>
struct Seam {
  Carry* cells;
  int* finished;  ///< Its last written row, if another team may be waiting.
  int first, last;
  int seen = 0;

  __device__ Seam(const Shape& shape, int column, Carry* memory, int* counter)
      : cells(memory),
        finished(counter),
        first(std::max(1, column - shape.high)),
        last(std::min(shape.rows, column - shape.low)) {}

  [[nodiscard]] __device__ Carry read(int row) {
    // The strip before was taken earlier, by a team that is running, so this wait ends.
    if (finished != nullptr)
      while (seen < row && (seen = observe(*finished)) < row) __nanosleep(100);
    return cells[row - first];
  }
  __device__ void write(int row, Carry carry) const {
    if (row < first) return;
    cells[row - first] = carry;
    if (finished != nullptr && (row % warp_size == 0 || row == last)) publish(*finished, row);
  }
};

/// A lane's part in one matrix.
template <class Cells, class Symbol>
struct Lane {
  using Carry = Cells::Carry;
  Job<Symbol> job;
  Crew crew;
  int* counters;
  Carry* seam;

  /// Fills a strip, if the matrix has it, and calls `report(column, score)` with this lane's best end in the last row.
  /// The whole warp calls it.
  template <class Report>
  __device__ void fill(const Cells::Rules& rules, int strip, const Report& report) const {
    const Shape& shape = job.shape;
    const int position = static_cast<int>(lane()) & (crew.lanes - 1), span = crew.lanes * Cells::width;
    const bool busy = strip < crew.strips, writes = position == crew.lanes - 1 && strip + 1 < crew.strips;
    const int left = busy ? strip * span : 0;
    Seam<Carry> in(shape, left, seam, finished_rows(strip - 1));
    const Seam<Carry> out(shape, left + span, seam, finished_rows(strip));
    const int first = std::max(1, left + 1 - shape.high), last = busy ? out.last : 0;

    Cells cells(rules, job, left + position * Cells::width);
    if (position == 0 && first > 1) cells.start_below(in.read(first - 1));
    // Each row's inputs are fetched a step early, which hides the wait for memory.
    Symbol next_symbol{};
    Carry entering{}, leaving{};
    const auto fetch = [&](int row) {
      if (row < first || row > last) return;
      next_symbol = job.a[row - 1];
      if (position == 0) entering = enter(cells, in, strip, row);
    };
    int row = first - position;
    fetch(row);
    for (int steps = __reduce_max_sync(whole_warp, last - row + 1); steps > 0; --steps, ++row) {
      const Carry passed = Cells::from_previous_lane(leaving), carry = position == 0 ? entering : passed;
      const Symbol symbol = next_symbol;
      fetch(row + 1);
      if (row >= first && row <= last) {
        leaving = cells.advance(carry, symbol, row);
        if (writes) out.write(row, leaving);
      }
      __syncwarp();
    }
    if (busy && last == shape.rows) report_best(cells, rules.free_ends, report);
  }

  [[nodiscard]] __device__ int* finished_rows(int strip) const {
    return crew.teams > 1 ? counters + 1 + strip : nullptr;
  }

  /// The cell on the left of a strip.
  [[nodiscard]] __device__ static Carry enter(const Cells& cells, Seam<Carry>& in, int strip, int row) {
    if (row > in.last) return {};
    return strip == 0 ? cells.first_column(row) : in.read(row);
  }

  template <class Report>
  __device__ void report_best(const Cells& cells, bool free_ends, const Report& report) const {
    int end = -1;
    std::int64_t best = 0;
    cells.for_each_score([&](int column, std::int64_t score) {
      if ((free_ends ? column <= job.shape.cols : column == job.shape.cols) && (end < 0 || score > best)) {
        end = column;
        best = score;
      }
    });
    if (end >= 0) report(end, best);
  }
};

/// Where the planner put each matrix.
struct Placement {
  const std::uint32_t* jobs;  ///< For each lane. A team starts at a multiple of its size.
  std::size_t lanes;
  const Count* scratch_offsets;  ///< For each matrix of more than one strip.
  std::byte* scratch;
  int spare;
};

inline constexpr unsigned wavefront_threads = 128;

/// `jobs[i]` is a `Job`, and `jobs.report(i, column, score)` keeps the best of the scores that it is given.
template <class Cells, class Jobs>
__global__ void __launch_bounds__(wavefront_threads)
    wavefront_kernel(Jobs jobs, typename Cells::Rules rules, Placement placement) {
  const bool placed = global_thread() < placement.lanes;
  const std::uint32_t index = placement.jobs[placed ? global_thread() : 0];
  Lane<Cells, typename Jobs::Symbol> mine{jobs[index], {1, 1, 0, 0}, nullptr, nullptr};
  if (placed) mine.crew = crew_for(mine.job.shape, Cells::width, placement.spare);
  if (mine.crew.strips > 1) {
    mine.counters = reinterpret_cast<int*>(placement.scratch + placement.scratch_offsets[index]);
    mine.seam = reinterpret_cast<Cells::Carry*>(mine.counters + mine.crew.counters());
  }
  for (int strip = 0;; ++strip) {
    if (mine.crew.teams > 1) strip = __shfl_sync(whole_warp, lane() == 0 ? atomicAdd(mine.counters, 1) : 0, 0);
    if (__any_sync(whole_warp, strip < mine.crew.strips) == 0) return;
    mine.fill(rules, strip, [&](int column, std::int64_t score) { jobs.report(index, column, score); });
  }
}

}  // namespace slant::cuda::alignment
