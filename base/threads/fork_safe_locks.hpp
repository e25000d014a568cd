// A part's locks, kept together so that fork can take them all, in order, and leave none held in the child.
#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <mutex>
#include <type_traits>

namespace opencudart {

// `Name` is an enumeration of the locks that ends in `count`. Whoever holds one may take only later ones, and
// none of another part.
template <typename Name>
class ForkSafeLocks {
 public:
  static std::mutex& mutex_of(Name name) {
    if (!is_registered.load(std::memory_order_relaxed) && !is_registered.exchange(true))
      pthread_atfork(lock_all, unlock_all, unlock_all);
    return mutexes[static_cast<size_t>(name)];
  }

 private:
  static_assert(std::is_trivially_destructible_v<std::mutex>, "The locks must outlive static destructors.");

  static void lock_all() {
    for (std::mutex& mutex : mutexes) mutex.lock();
  }

  static void unlock_all() {
    for (std::mutex& mutex : mutexes) mutex.unlock();
  }

  static inline constinit std::array<std::mutex, static_cast<size_t>(Name::count)> mutexes;
  static inline constinit std::atomic<bool> is_registered = false;
};

}  // namespace opencudart
