// Lets opencudart make driver calls of its own during a program's capture.
#pragma once

#include "driver_layer/loader/driver.hpp"

namespace opencudart {

// While any thread captures in the global mode, waiting for an event, pinning or freeing memory, or unloading
// a library would break its capture.
class RelaxedCaptureMode {
 public:
  explicit RelaxedCaptureMode(const driver::Driver& cu) : cu_{cu} {
    cu_.ThreadExchangeStreamCaptureMode(&mode_);
  }
  RelaxedCaptureMode(const RelaxedCaptureMode&) = delete;
  RelaxedCaptureMode& operator=(const RelaxedCaptureMode&) = delete;
  ~RelaxedCaptureMode() { cu_.ThreadExchangeStreamCaptureMode(&mode_); }

 private:
  const driver::Driver& cu_;
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

}  // namespace opencudart
