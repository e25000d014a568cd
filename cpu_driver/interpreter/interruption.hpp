// Shows where a kernel's threads are when the user interrupts a program that is stuck in it.
#pragma once

#include <atomic>
#include <memory>
#include <span>

namespace opencudart::cpu {

class Cluster;

// For SIGINT, and for SIGTERM if the program leaves that alone. The signal then has its usual effect.
void watch_for_interruptions();

// A worker has one while it runs blocks.
class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  [[nodiscard]] bool is_asked() const { return requests.load(std::memory_order_relaxed) != answered_; }
  void answer(std::span<const std::unique_ptr<Cluster>> resident);

  static inline constinit std::atomic<unsigned> requests = 0;

 private:
  unsigned answered_ = requests;
};

}  // namespace opencudart::cpu
