#pragma once

// The libraries' first choice of kernel need not be their quickest. But choosing by the clock would make results
// differ from run to run, so only kernels that give the very bits of the first choice may replace it.

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>

#include "slant/core/random.hpp"
#include "slant/cuda/nn/chain.cuh"
#include "slant/cuda/nn/pack.cuh"
#include "slant/cuda/nn/products.cuh"

namespace slant::cuda {

/// The ways in which a library can do one product, best first by its heuristics.
class Ways {
 public:
  Ways() = default;
  Ways(const Ways&) = delete;
  Ways& operator=(const Ways&) = delete;
  virtual ~Ways() = default;

  [[nodiscard]] virtual std::size_t count() const = 0;
  /// False if this way cannot be used after all.
  [[nodiscard]] virtual bool prepare(std::size_t way) = 0;
  virtual void run(Queue& queue, std::size_t way, const Operands& operands) = 0;

  /// The first usable way from this one on.
  [[nodiscard]] std::optional<std::size_t> usable_from(std::size_t way) {
    for (; way < count(); ++way)
      if (prepare(way)) return way;
    return std::nullopt;
  }
};

namespace tuning {

/// Values of many magnitudes, so that sums in another order round differently.
template <class T>
struct Scatter {
  T* values;
  std::uint64_t seed;

  __device__ void operator()(std::size_t i) const {
    const std::uint64_t bits = mix_bits(seed + i);
    values[i] = static_cast<T>(static_cast<float>(static_cast<std::int16_t>(bits)) /
                               static_cast<float>(1U << (10 + (bits >> 61U))));
  }
};

struct Compare {
  const std::uint32_t *first, *second;
  unsigned* differ;

  __device__ void operator()(std::size_t i) const {
    if (first[i] != second[i]) atomicOr(differ, 1U);
  }
};

/// Runs the ways of one product on made-up operands.
template <Element T>
class Trial {
 public:
  Trial(Queue& queue, const Product& product)
      : queue_(&queue),
        words_(product.result_size() * (product.gives_floats() ? sizeof(float) : sizeof(T)) / sizeof(std::uint32_t)),
        left_(scattered<T>(product.left_size())),
        right_(scattered<T>(product.right_size())),
        bias_(scattered<T>(product.bias ? product.shapes.output.channels : 0)),
        expected_(queue.scratch<std::uint32_t>(words_ + 1)),
        result_(queue.scratch<std::uint32_t>(words_ + 1)) {
    const std::size_t added = product.addend ? product.result_size() : 0;
    addend_ = product.gives_floats() ? scattered<float>(added) : scattered<T>(added);
  }

  void expect(Ways& ways, std::size_t way) { ways.run(*queue_, way, operands(expected_.get())); }

  [[nodiscard]] bool gives_expected(Ways& ways, std::size_t way) {
    const auto flag = queue_->scratch<unsigned>(1);
    check(cudaMemsetAsync(flag.get(), 0, sizeof(unsigned), queue_->stream()), "clear memory");
    ways.run(*queue_, way, operands(result_.get()));
    for_each_index(*queue_, words_, Compare{expected_.get(), result_.get(), flag.get()});
    check(cudaDeviceSynchronize(), "try a kernel");
    unsigned differ = 1;
    queue_->gpu().download(flag.get(), &differ, sizeof(differ));
    return differ == 0;
  }

  /// It times a graph, since launching can take the host longer than a kernel runs.
  [[nodiscard]] float milliseconds(Ways& ways, std::size_t way) {
    Recording recording;
    const auto replay = [&] {
      queue_->repeat(recording, [&] {
        for (int i = 0; i < 4; ++i) ways.run(*queue_, way, operands(result_.get()));
      });
    };
    replay();
    replay();
    const Event start = make_event(cudaEventDefault), end = make_event(cudaEventDefault);
    check(cudaEventRecord(start.get(), queue_->stream()), "time a kernel");
    replay();
    check(cudaEventRecord(end.get(), queue_->stream()), "time a kernel");
    queue_->gpu().wait();
    float elapsed = 0;
    check(cudaEventElapsedTime(&elapsed, start.get(), end.get()), "time a kernel");
    return elapsed;
  }

 private:
  template <class Value>
  std::shared_ptr<void> scattered(std::size_t count) {
    const auto values = queue_->scratch<Value>(count);
    for_each_index(*queue_, count, Scatter<Value>{values.get(), ++fills_ << 40U});
    return values;
  }
  Operands operands(void* result) const { return {left_.get(), right_.get(), result, bias_.get(), addend_.get()}; }

  Queue* queue_;
  std::uint64_t fills_ = 0;
  std::size_t words_;
  std::shared_ptr<void> left_, right_, bias_, addend_;
  std::shared_ptr<std::uint32_t> expected_, result_;
};

}  // namespace tuning

/// The quickest of the first few ways that give the bits of `first`.
template <Element T>
[[nodiscard]] std::size_t quickest_twin(Gpu& gpu, const Product& product, Ways& ways, std::size_t first) {
  // Small work is not worth it, and a small result could agree by chance.
  constexpr std::size_t least_values = std::size_t{1} << 15U, least_products = std::size_t{1} << 29U;
  if (product.result_size() < least_values || product.shapes.output.pixels() * product.weights() < least_products)
    return first;
  constexpr std::size_t ways_tried = 6;
  std::size_t best = first;
  try {
    Queue queue(gpu);
    tuning::Trial<T> trial(queue, product);
    trial.expect(ways, first);
    check(cudaDeviceSynchronize(), "try a kernel");
    float best_time = trial.milliseconds(ways, first);
    std::optional<std::size_t> way = first;
    for (std::size_t tried = 1; tried < ways_tried && (way = ways.usable_from(*way + 1)); ++tried) {
      if (!trial.gives_expected(ways, *way)) continue;
      if (const float time = trial.milliseconds(ways, *way); time < best_time) {
        best = *way;
        best_time = time;
      }
    }
  } catch (const DeviceError&) {
    return best;  // Tuning is optional: it may lack memory, or a later way may not run.
  }
  return best;
}

}  // namespace slant::cuda
