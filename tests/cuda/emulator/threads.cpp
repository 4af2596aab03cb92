// Build this with optimisation and without sanitizers: its bookkeeping is shared by threads that it must not order.

#include "threads.hpp"

#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <thread>

#include "fiber.hpp"

uint3 threadIdx, blockIdx;  // NOLINT(readability-identifier-naming)
dim3 blockDim, gridDim;     // NOLINT(readability-identifier-naming)

namespace emulator {
namespace {

enum class WarpCall : std::uint8_t { barrier, shuffle, vote, gather };

struct Thread {
  Fiber fiber;
  unsigned rank = 0;
  uint3 index{};
  unsigned mask = 0;
  WarpCall call = WarpCall::barrier;
  Payload given{};
  const Gathered* received = nullptr;
  Gathered gathered{};  ///< Of the last meeting that this thread completed. It resumes last, so the others can read it.
};

/// A fast thread may reach the next meeting before a slow one has left this one, so two orderings take turns.
struct Meetings {
  [[nodiscard]] Ordering& open() { return orderings[round % 2]; }
  [[nodiscard]] Ordering& closed() { return orderings[(round + 1) % 2]; }

  std::array<Ordering, 2> orderings;
  unsigned round = 0;
};

struct Warp {
  unsigned live = 0, waiting = 0;
  std::array<Meetings, warpSize> barriers;  ///< By the first lane of the mask.
};

/// The threads that can run, in order.
class Queue {
 public:
  [[nodiscard]] bool empty() const { return first_ == end_; }
  void push_front(Thread& thread) { ring_[--first_ % most_threads] = &thread; }
  void push_back(Thread& thread) { ring_[end_++ % most_threads] = &thread; }
  Thread& pop() { return *ring_[first_++ % most_threads]; }

 private:
  std::array<Thread*, most_threads> ring_{};
  unsigned first_ = 0, end_ = 0;
};

class Multiprocessor;
struct Running {
  const Grid* grid = nullptr;
  Multiprocessor* multiprocessor = nullptr;
  Thread* thread = nullptr;
  Ordering launch, fences;
  bool fenced = false;
} running;

unsigned lowest(unsigned lanes) { return static_cast<unsigned>(std::countr_zero(lanes)); }

/// Runs one block at a time. Its blocks are ordered, since they reuse its threads and shared memory.
class Multiprocessor {
 public:
  void run_blocks(std::size_t first) {
    const Grid& grid = *running.grid;
    running.multiprocessor = this;
    scheduler_.adopt_caller();
    count_ = grid.threads.x * grid.threads.y * grid.threads.z;
    for (; created_ < count_; ++created_) threads_[created_].fiber.create(serve);
    if (grid.shared_bytes > 0 && posix_memalign(&shared_, 16, grid.shared_bytes) != 0) throw std::bad_alloc();
    running.launch.release();
    const std::size_t blocks = std::size_t{grid.blocks.x} * grid.blocks.y * grid.blocks.z;
    for (std::size_t block = first; block < blocks; block += multiprocessors) {
      blockIdx = position(block, grid.blocks);
      // Not memset, which ThreadSanitizer would take for the host's write.
      for (std::size_t i = 0; i < grid.shared_bytes; ++i) static_cast<volatile unsigned char*>(shared_)[i] = poison;
      run_block();
    }
  }

  void finish() {
    blocks_.closed().acquire();
    std::free(shared_);
    shared_ = nullptr;
  }

  [[nodiscard]] void* shared() const { return shared_; }

  Votes block_barrier(bool vote, int line) {
    if (waiting_ > 0 && line != line_) fail("the threads of a block wait at different __syncthreads");
    line_ = line;
    ++(vote ? votes_.yes : votes_.no);
    ++waiting_;
    barriers_.open().release();
    open_block_barrier();
    suspend();
    barriers_.closed().acquire();
    return result_;
  }

  void warp_barrier(unsigned mask) {
    Ordering& ordering = warp().barriers[lowest(mask) % warpSize].open();
    ordering.release();
    meet(mask, WarpCall::barrier);
    ordering.acquire();
  }

  const Gathered& meet(unsigned mask, WarpCall call) {
    Thread& self = *running.thread;
    if ((mask >> lane() & 1U) == 0) fail("a lane is missing from its own mask");
    self.mask = mask;
    self.call = call;
    warp().waiting |= 1U << lane();
    complete_meeting(self);
    suspend();
    return *self.received;
  }

  void yield() {
    ready_.push_back(*running.thread);
    suspend();
  }

 private:
  static uint3 position(std::size_t rank, dim3 size) {
    return {static_cast<unsigned>(rank % size.x), static_cast<unsigned>(rank / size.x % size.y),
            static_cast<unsigned>(rank / size.x / size.y)};
  }
  Warp& warp() { return warps_[running.thread->rank / warpSize]; }
  Thread& in_warp(unsigned lane) { return threads_[running.thread->rank / warpSize * warpSize + lane]; }

  void run_block() {
    live_ = count_;
    for (unsigned rank = 0; rank < count_; ++rank) {
      threads_[rank].rank = rank;
      threads_[rank].index = position(rank, blockDim);
      warps_[rank / warpSize].live |= 1U << rank % warpSize;
      ready_.push_back(threads_[rank]);
    }
    scheduler_.switch_to(next());
    ++blocks_.round;
  }

  [[noreturn]] static void serve() noexcept {
    running.thread->fiber.arrive();
    for (Multiprocessor& self = *running.multiprocessor;; self.suspend()) {
      running.launch.acquire();
      self.blocks_.closed().acquire();
      running.grid->body(running.grid->arguments);
      self.leave();
    }
  }

  /// Nobody waits for a thread that has returned.
  void leave() {
    blocks_.open().release();
    barriers_.open().release();
    --live_;
    warp().live &= ~(1U << lane());
    for (unsigned rest = warp().waiting; rest != 0; rest &= (rest - 1) & warp().waiting) {
      complete_meeting(in_warp(lowest(rest)));
    }
    if (live_ > 0) open_block_barrier();
  }

  void open_block_barrier() {
    if (waiting_ < live_) return;
    result_ = votes_;
    votes_ = {};
    waiting_ = 0;
    ++barriers_.round;
    for (unsigned rank = 0; rank < count_; ++rank) {
      if ((warps_[rank / warpSize].live >> rank % warpSize & 1U) != 0) ready_.push_back(threads_[rank]);
    }
  }

  /// Wakes the lanes that `last` waits for, if they are all there. They go first, so that one warp runs far ahead.
  void complete_meeting(Thread& last) {
    const unsigned lanes = last.mask & warp().live;
    if ((lanes & ~warp().waiting) != 0) return;
    for (unsigned rest = lanes; rest != 0; rest &= rest - 1) {
      const Thread& other = in_warp(lowest(rest));
      if (other.mask != last.mask) return;
      if (other.call != last.call) fail("the lanes of a mask wait in different kinds of call");
    }
    warp().waiting &= ~lanes;
    if (last.call == WarpCall::barrier) ++warp().barriers[lowest(last.mask)].round;
    last.gathered.lanes = lanes;
    ready_.push_front(last);
    for (unsigned rest = lanes; rest != 0; rest &= rest - 1) {
      Thread& other = in_warp(lowest(rest));
      last.gathered.values[lowest(rest)] = other.given;
      other.received = &last.gathered;
      if (&other != &last) ready_.push_front(other);
    }
  }

  Fiber& next() {
    if (ready_.empty()) {
      if (live_ > 0) fail("deadlock: threads wait at a barrier or a warp's call that the others never reach");
      return scheduler_;
    }
    running.thread = &ready_.pop();
    threadIdx = running.thread->index;
    return running.thread->fiber;
  }

  void suspend() {
    Fiber& from = running.thread->fiber;
    if (Fiber& to = next(); &to != &from) from.switch_to(to);
  }

  std::array<Thread, most_threads> threads_;
  std::array<Warp, most_threads / warpSize> warps_;
  Fiber scheduler_;
  Queue ready_;
  Meetings blocks_, barriers_;
  void* shared_ = nullptr;
  unsigned created_ = 0, count_ = 0, live_ = 0, waiting_ = 0;
  int line_ = 0;
  Votes votes_{}, result_{};
};

std::array<Multiprocessor, multiprocessors> device;

}  // namespace

void run(const Grid& grid) {
  static std::mutex one_grid;
  const std::scoped_lock lock(one_grid);
  running.grid = &grid;
  running.fenced = false;
  gridDim = grid.blocks;
  blockDim = grid.threads;
  device[0].run_blocks(0);
  for (unsigned i = 1; i < multiprocessors && i < std::size_t{gridDim.x} * gridDim.y * gridDim.z; ++i) {
    // Under ThreadSanitizer, __shared__ is thread_local: another thread of the system has another copy.
    if (seeks_races()) {
      std::thread([i] { device[i].run_blocks(i); }).join();
    } else {
      device[i].run_blocks(i);
    }
  }
  for (Multiprocessor& multiprocessor : device) multiprocessor.finish();
}

void fail(const char* problem) {
  std::fprintf(stderr, "CUDA emulator: %s (block %u,%u,%u, thread %u,%u,%u)\n", problem, blockIdx.x, blockIdx.y,
               blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z);
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

Votes block_barrier(bool vote, int line) { return running.multiprocessor->block_barrier(vote, line); }
void warp_barrier(unsigned mask) { running.multiprocessor->warp_barrier(mask); }
void yield() { running.multiprocessor->yield(); }
unsigned lane() { return running.thread->rank % warpSize; }

void fence() {
  running.fenced = true;
  running.fences.release();
  running.fences.acquire();
}

void follow_fences() {
  if (running.fenced) running.fences.acquire();
}

std::uint64_t shuffle(unsigned mask, std::uint64_t value, unsigned source) {
  running.thread->given[0] = value;
  const Gathered& all = running.multiprocessor->meet(mask, WarpCall::shuffle);
  return (all.lanes >> source & 1U) != 0 ? all.values[source][0] : ~std::uint64_t{0};
}

unsigned lanes_with(unsigned mask, std::uint64_t value, std::uint64_t wanted) {
  running.thread->given[0] = value;
  const Gathered& all = running.multiprocessor->meet(mask, WarpCall::vote);
  unsigned found = 0;
  for (unsigned i = 0; i < warpSize; ++i) found |= static_cast<unsigned>(all.values[i][0] == wanted) << i;
  return found & all.lanes;
}

const Gathered& gather(unsigned mask, const Payload& value) {
  running.thread->given = value;
  return running.multiprocessor->meet(mask, WarpCall::gather);
}

}  // namespace emulator

void* emulated_shared_memory() { return emulator::running.multiprocessor->shared(); }
