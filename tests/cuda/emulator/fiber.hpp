#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

#include <sys/mman.h>
#include <ucontext.h>

// These are weak, so that one build of the emulator serves either sanitizer or none.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, const void* bottom, std::size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, const void** old_bottom, std::size_t* old_size);
[[gnu::weak]] void* __tsan_get_current_fiber();
[[gnu::weak]] void* __tsan_create_fiber(unsigned flags);
[[gnu::weak]] void __tsan_switch_to_fiber(void* fiber, unsigned flags);
[[gnu::weak]] void __tsan_acquire(void* address);
[[gnu::weak]] void __tsan_release(void* address);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace emulator {

inline bool seeks_races() { return __tsan_acquire != nullptr; }

/// Tells ThreadSanitizer that what came before a `release` precedes what follows a later `acquire`.
struct Ordering {
  void release() {
    if (seeks_races()) __tsan_release(this);
  }
  void acquire() {
    if (seeks_races()) __tsan_acquire(this);
  }
};

/// A stack and a place in it. Switching orders nothing in ThreadSanitizer's eyes.
class Fiber {
 public:
  /// Stands for the calling thread of the system.
  void adopt_caller() { identity_ = seeks_races() ? __tsan_get_current_fiber() : nullptr; }

  /// `entry` must first call `arrive`, and never return. The stack lasts as long as the program.
  void create(void (*entry)()) {
    constexpr std::size_t size = std::size_t{256} << 10U, guard = std::size_t{64} << 10U;
    void* memory = mmap(nullptr, guard + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED || mprotect(memory, guard, PROT_NONE) != 0) throw std::bad_alloc();
    stack_ = static_cast<char*>(memory) + guard;
    size_ = size;
    if (seeks_races()) identity_ = __tsan_create_fiber(0);
    prepare(static_cast<char*>(memory) + guard, entry);
  }

  void switch_to(Fiber& next) {
    constexpr unsigned without_ordering = 1;
    previous = this;
    if (__sanitizer_start_switch_fiber != nullptr)
      __sanitizer_start_switch_fiber(&fake_stack_, next.stack_, next.size_);
    if (seeks_races()) __tsan_switch_to_fiber(next.identity_, without_ordering);
    jump(&place_, &next.place_);
    arrive();
  }

  void arrive() {
    if (__sanitizer_finish_switch_fiber == nullptr) return;
    __sanitizer_finish_switch_fiber(fake_stack_, &previous->stack_, &previous->size_);
  }

 private:
#ifdef __x86_64__
  // swapcontext makes a system call, which would be most of a shuffle's time.
  using Place = void*;
  [[gnu::naked, gnu::noinline]] static void swap_stacks(Place* /*from*/, Place* /*to*/) {
    asm("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15;"
        "mov %rsp, (%rdi); mov (%rsi), %rsp;"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");
  }
  // Through a pointer, so that the compiler assumes nothing about the registers that survive.
  static inline void (*volatile jump)(Place*, Place*) = swap_stacks;

  void prepare(char* stack, void (*entry)()) {
    constexpr int saved_registers = 6;
    auto* return_address = reinterpret_cast<std::uintptr_t*>(stack + size_) - 2;
    *return_address = reinterpret_cast<std::uintptr_t>(entry);
    place_ = return_address - saved_registers;
  }
#else
  using Place = ucontext_t;
  static void jump(Place* from, Place* to) { swapcontext(from, to); }

  void prepare(char* stack, void (*entry)()) {
    getcontext(&place_);
    place_.uc_stack = {.ss_sp = stack, .ss_flags = 0, .ss_size = size_};
    makecontext(&place_, entry, 0);
  }
#endif

  static inline Fiber* previous = nullptr;
  Place place_{};
  const void* stack_ = nullptr;
  std::size_t size_ = 0;
  void* identity_ = nullptr;
  void* fake_stack_ = nullptr;
};

}  // namespace emulator
