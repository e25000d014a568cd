// Brings the driver up, once for the process, and remembers how that went.
#pragma once

#include "base/threads/published.hpp"
#include "driver_layer/loader/loader.hpp"
#include "runtime/core/refusal.hpp"

namespace opencudart::runtime {

using driver::Driver;

struct Process {
  const driver::Loaded& driver;
  Status status = ok;  // A failure is final, as it is in the driver.
  int device_count = 0;
  bool loads_eagerly = false;  // CUDA_MODULE_LOADING=EAGER
  bool fast = false;           // OPENCUDART_FAST
};

// Whether there is a driver, and one new enough. Opens it, but leaves it uninitialised.
Status check_driver();

namespace detail {
extern constinit Published<const Process> the_process;
[[gnu::cold]] const Process& start_process();
}  // namespace detail

// The first call initialises the driver.
inline const Process& process() {
  const Process* started = detail::the_process.if_made();
  return started != nullptr ? *started : detail::start_process();
}

// Null unless the driver has been started, and started well. This never starts it.
inline const Driver* started_driver() {
  const Process* started = detail::the_process.if_made();
  return started != nullptr && started->status ? &started->driver.legacy : nullptr;
}

// The process's status, with its reason.
Status explain_start_failure();

// Device numbers are the driver's own: a CUdevice is its ordinal.
inline Status check_device(int device) {
  const int count = process().device_count;
  if (device >= 0 && device < count) return ok;
  return refuse(cudaErrorInvalidDevice, "there is no device {}: the count is {}", device, count);
}

}  // namespace opencudart::runtime
