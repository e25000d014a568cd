// The state lock as a mutex and a signal mask, and its condition as a futex.
#include "cpu_driver/core/state_lock.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <utility>

#include "base/threads/brief_spin.hpp"
#include "base/threads/signals.hpp"
#include "cpu_driver/interpreter/background_thread.hpp"

namespace opencudart::cpu {
namespace {

// It needs no constructor, so a forked child can try it whatever its parent was doing.
constinit StateLock the_state_lock;

enum class Hold : std::uint8_t { none, firm, interruptible };

constinit thread_local Hold hold = Hold::none;
constinit thread_local sigset_t programs_mask{};

// A background thread has them blocked already, and is spared the system calls.
void defer_signals() {
  if (!is_background_thread()) programs_mask = block_signals();
}

void allow_signals() {
  if (!is_background_thread()) set_signal_mask(programs_mask);
}

}  // namespace

// Signals are let in between the attempts, since the holder may be stuck in a write.
void StateLock::lock() {
  while (!try_lock_for(std::chrono::milliseconds{50})) continue;
}

bool StateLock::try_lock_for(std::chrono::milliseconds patience) {
  defer_signals();
  // ThreadSanitizer does not know the call that waits by the steady clock.
  const bool has_lock = hold == Hold::interruptible ||
                        spin_until(std::chrono::microseconds{5}, [this] { return mutex_.try_lock(); }) ||
                        mutex_.try_lock_until(std::chrono::system_clock::now() + patience);
  if (has_lock) {
    hold = Hold::firm;
  } else {
    allow_signals();
  }
  return has_lock;
}

void StateLock::unlock() {
  hold = Hold::none;
  mutex_.unlock();
  allow_signals();
}

bool StateLock::is_held_by_this_thread() { return hold == Hold::firm; }

StateLock& state_lock() { return the_state_lock; }

Interruptible::Interruptible() : has_lock_{StateLock::is_held_by_this_thread()} {
  if (!has_lock_) return;
  hold = Hold::interruptible;
  allow_signals();
}

Interruptible::~Interruptible() {
  if (has_lock_) state_lock().lock();
}

void StateCondition::sleep() {
  const std::uint32_t seen = notifications_.load(std::memory_order_relaxed);
  has_sleepers_ = true;
  const Unlocked unlocked;
  if (spin_until(std::chrono::microseconds{20},
                 [&] { return notifications_.load(std::memory_order_relaxed) != seen; }))
    return;
  syscall(SYS_futex, &notifications_, FUTEX_WAIT_PRIVATE, seen, nullptr);
}

void StateCondition::notify_all() {
  if (!std::exchange(has_sleepers_, false)) return;
  notifications_.fetch_add(1, std::memory_order_relaxed);
  syscall(SYS_futex, &notifications_, FUTEX_WAKE_PRIVATE, INT_MAX);
}

}  // namespace opencudart::cpu
