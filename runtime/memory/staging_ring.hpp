// The pinned buffers that staged copies pass through. A large one goes with the copy workers. A thread that
// finds those taken gets a small one and fills it alone, since the driver makes such copies one at a time.
#pragma once

#include "runtime/core/process.hpp"

namespace opencudart::runtime {

struct Ring {
  std::byte* pages = nullptr;
  size_t bytes = 0;
  size_t next_offset = 0;  // Where the last copy ended.
};

// The right to one ring. Nobody ever waits for it, so there is no lock to fork.
class RingLease {
 public:
  static constexpr int most = 8;

  // False if all of that size are taken, or this one cannot be pinned.
  RingLease(const Driver& cu, bool is_large);
  RingLease(const RingLease&) = delete;
  RingLease& operator=(const RingLease&) = delete;
  ~RingLease();
  explicit operator bool() const { return is_pinned_; }

  // Below `most`, and no other lease's.
  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] Ring& ring() const;

  // How many have been held so far during this one, itself included.
  [[nodiscard]] int overlapping() const;

 private:
  int number_ = most;
  bool is_pinned_ = false;
  unsigned ended_before_;
};

}  // namespace opencudart::runtime
