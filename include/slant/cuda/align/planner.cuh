#pragma once

// Sorts matrices by team size and then by length, both falling, so that the teams of a warp finish together and the
// longest start first. The order within a bin varies from run to run; no score depends on it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "slant/cuda/align/wavefront.cuh"
#include "slant/cuda/buffer.cuh"

namespace slant::cuda {

/// How alignment work is cut up. No result depends on it.
struct AlignTiling {
  std::size_t round_items = std::size_t{1} << 20U;    ///< The most pairs or queries in a round.
  std::size_t round_bytes = std::size_t{256} << 20U;  ///< A round's working memory, unless one item needs more.
  std::size_t busy_threads = 0;                       ///< How many threads fill the GPU. 0 asks it.
  std::size_t copy_threads = 0;  ///< The host threads that copy a large batch. 0 is one for each core.
};

namespace alignment {

inline constexpr unsigned plan_threads = 256;
inline constexpr unsigned length_bins = 64, bin_count = 6 * length_bins;

[[nodiscard]] __device__ inline unsigned bin_of(const Crew& crew) {
  const auto steps = static_cast<unsigned>(std::clamp<std::size_t>(crew.steps, 2, ~0U));
  const int octave = floor_log2(steps);
  return bin_count - 1 - (floor_log2(crew.lanes) * length_bins + 2 * octave + ((steps >> (octave - 1)) & 1U));
}

struct Plan {
  std::size_t count;
  int width, carry_bytes, spare;
  Count* totals;        ///< Each bin's lanes, later its first lane; then the bytes of scratch memory.
  Count* lane_offsets;  ///< Each matrix's first lane within its bin.
  Count* scratch_offsets;
};

template <class Jobs>
__global__ void count_kernel(Jobs jobs, Plan plan) {
  auto* const bins = shared_memory<Count>();
  auto* const lanes = reinterpret_cast<unsigned*>(bins + bin_count);
  for (unsigned bin = threadIdx.x; bin < bin_count; bin += blockDim.x) lanes[bin] = 0;
  __syncthreads();
  const std::size_t index = global_thread();
  unsigned own_bin = 0, offset = 0;
  if (index < plan.count) {
    const Shape shape = jobs[index].shape;
    const Crew crew = crew_for(shape, plan.width, plan.spare);
    own_bin = bin_of(crew);
    offset = atomicAdd(&lanes[own_bin], static_cast<unsigned>(crew.lanes * crew.teams));
    if (crew.strips > 1) {
      const Count seam = (static_cast<Count>(shape.height()) * plan.carry_bytes + 15) / 16 * 16;
      plan.scratch_offsets[index] = atomicAdd(&plan.totals[bin_count], crew.counters() * sizeof(int) + seam);
    }
  }
  __syncthreads();
  for (unsigned bin = threadIdx.x; bin < bin_count; bin += blockDim.x)
    if (lanes[bin] > 0) bins[bin] = atomicAdd(&plan.totals[bin], Count{lanes[bin]});
  __syncthreads();
  if (index < plan.count) plan.lane_offsets[index] = bins[own_bin] + offset;
}

template <class Jobs>
__global__ void place_kernel(Jobs jobs, Plan plan, std::uint32_t* lane_jobs, std::byte* scratch) {
  const std::size_t index = global_thread();
  if (index >= plan.count) return;
  const Crew crew = crew_for(jobs[index].shape, plan.width, plan.spare);
  std::uint32_t* const lanes = lane_jobs + plan.totals[bin_of(crew)] + plan.lane_offsets[index];
  for (int i = 0; i < crew.lanes * crew.teams; ++i) lanes[i] = index;
  for (std::size_t i = 0; i < crew.counters(); ++i)
    reinterpret_cast<int*>(scratch + plan.scratch_offsets[index])[i] = 0;
}

/// Makes room for `count` values, and for some more, because the next round's count will differ a little.
template <class T>
T* room_for(Buffer<T>& buffer, std::size_t count) {
  if (count > buffer.size()) buffer.reserve(count + count / 4);
  return buffer.data();
}

/// Plans and runs rounds of matrices, and keeps its memory between calls.
class Planner {
 public:
  Planner(const Gpu& gpu, const AlignTiling& tiling) : gpu_(&gpu), tiling_(tiling), totals_(bin_count + 1) {
    require(tiling.round_items >= 1 && tiling.round_items < std::size_t{1} << 31U,
            "round_items must be from 1 to 2^31 - 1");
    if (tiling_.busy_threads == 0) tiling_.busy_threads = gpu.multiprocessors() * 512;
  }

  /// Queues the first `count` of `jobs`; `jobs.from(i)` gives those from i on.
  template <class Cells, class Jobs>
  void run(const Jobs& jobs, std::size_t count, const Cells::Rules& rules) {
    for (std::size_t done = 0, size = tiling_.round_items; done < count;) {
      size = std::min(size, count - done);
      const Jobs round = jobs.from(done);
      const Plan plan{size,
                      Cells::width,
                      sizeof(typename Cells::Carry),
                      static_cast<int>(std::min<std::size_t>(tiling_.busy_threads / size, 1U << 20U)),
                      totals_.data(),
                      room_for(lane_offsets_, size),
                      room_for(scratch_offsets_, size)};
      const unsigned blocks = blocks_for(size, plan_threads);
      totals_.clear(*gpu_);
      launch(gpu_->stream(), count_kernel<Jobs>, {blocks, plan_threads, bin_count * (sizeof(Count) + sizeof(unsigned))},
             round, plan);
      std::vector<Count> totals = totals_.download(*gpu_);
      std::size_t lanes = 0;
      for (Count& total : std::span(totals).first(bin_count)) lanes += std::exchange(total, lanes);
      const std::size_t bytes = totals.back() + lanes * sizeof(std::uint32_t);
      if (bytes <= tiling_.round_bytes || size == 1) {
        totals_.upload(*gpu_, totals);
        launch(gpu_->stream(), place_kernel<Jobs>, {blocks, plan_threads}, round, plan, room_for(lane_jobs_, lanes),
               room_for(scratch_, totals.back()));
        launch(gpu_->stream(), wavefront_kernel<Cells, Jobs>, {blocks_for(lanes, wavefront_threads), wavefront_threads},
               round, rules, Placement{lane_jobs_.data(), lanes, plan.scratch_offsets, scratch_.data(), plan.spare});
        done += size;
      }
      const double fitting =
          0.8 * static_cast<double>(size) * static_cast<double>(tiling_.round_bytes) / static_cast<double>(bytes);
      size = static_cast<std::size_t>(std::clamp(fitting, 1.0, static_cast<double>(tiling_.round_items)));
    }
  }

  [[nodiscard]] const AlignTiling& tiling() const { return tiling_; }

 private:
  const Gpu* gpu_;
  AlignTiling tiling_;
  Buffer<Count> totals_, lane_offsets_, scratch_offsets_;
  Buffer<std::uint32_t> lane_jobs_;
  Buffer<std::byte> scratch_;
};

}  // namespace alignment
}  // namespace slant::cuda
