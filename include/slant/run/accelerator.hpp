#pragma once

// How a stage hands coarse work to a GPU without knowing CUDA. A kind of work is an abstract class with a
// `static constexpr std::string_view work_name`, which the program's CUDA module implements.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "slant/core/error.hpp"
#include "slant/run/context.hpp"

namespace slant::run {

/// The user's choice of device, and a record of what came of it. Its calls may run concurrently.
class Accelerator {
 public:
  struct Use {
    std::string stage, device;
    std::size_t time = 0;  ///< Of the latest such use, as `now` counts.
  };

  Accelerator() = default;
  Accelerator(const Accelerator&) = delete;
  Accelerator& operator=(const Accelerator&) = delete;
  virtual ~Accelerator() = default;

  /// The GPU's implementation of a kind of work, proven against the CPU, or null if the CPU is to do it.
  /// `worthwhile` says that the work is large enough to repay opening a GPU, which takes about a second.
  [[nodiscard]] virtual void* find(std::string_view work_name, bool worthwhile) = 0;
  /// Whether the user asked for the GPU, so that the CPU may not stand in for it.
  [[nodiscard]] virtual bool demanded() const = 0;
  /// Whether networks compute in fp32 on a GPU, and not in bf16.
  [[nodiscard]] virtual bool full_precision() const = 0;
  /// Empty until a GPU is open.
  [[nodiscard]] virtual std::string gpu_name() const = 0;

  virtual void note(std::string_view stage, std::string_view device) = 0;
  [[nodiscard]] virtual std::size_t now() const = 0;
  [[nodiscard]] virtual std::vector<Use> uses_since(std::size_t time) const = 0;
};

/// Tells the run's summary where a stage ran: "cpu" or "cuda", and perhaps a precision.
inline void note_device(const Context& context, std::string_view stage, std::string_view device) {
  if (context.accelerator != nullptr) context.accelerator->note(stage, device);
}

/// See `Accelerator::find`. The result lasts as long as the accelerator; use it from one thread at a time.
template <class Work>
[[nodiscard]] Work* find_gpu(const Context& context, bool worthwhile) {
  if (context.accelerator == nullptr) return nullptr;
  return static_cast<Work*>(context.accelerator->find(Work::work_name, worthwhile));
}

/// Before the CPU takes over work that did not fit the GPU, or failed there: warns, or throws if the user demanded the
/// GPU.
inline void yield_to_cpu(const Context& context, std::string_view stage, const DeviceError& error) {
  require<DeviceError>(!context.accelerator->demanded(), stage, ": ", error.what(), "; use --device cpu or auto");
  context.warn(message(stage, ": ", error.what(), "; using the CPU instead"));
}

/// Returns `on_gpu(Work&)` or `on_cpu()`, and notes which. The CPU starts afresh if the GPU fails.
template <class Work, class OnGpu, class OnCpu>
auto on_best_device(const Context& context, std::string_view stage, bool worthwhile, const OnGpu& on_gpu,
                    const OnCpu& on_cpu) {
  if (Work* gpu = find_gpu<Work>(context, worthwhile)) {
    try {
      auto result = on_gpu(*gpu);
      note_device(context, stage, "cuda");
      return result;
    } catch (const DeviceError& error) {
      yield_to_cpu(context, stage, error);
    }
  }
  note_device(context, stage, "cpu");
  return on_cpu();
}

}  // namespace slant::run
