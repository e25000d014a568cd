// The driver's life in a process: cuInit, fork and exit.
#pragma once

namespace opencudart::cpu {

enum class Phase {
  unstarted,
  running,
  forked,  // A child of a started driver. It has none of the threads, and the lock may be held for ever.
  exited,
};

// Needs no lock.
Phase phase();

// Refuses if there is no device.
void start_driver();

}  // namespace opencudart::cpu
