// Lets the runtime make driver calls of its own during a program's capture.
#pragma once

#include "runtime/core/process.hpp"

namespace opencudart::runtime {

// While any thread captures in the global mode, waiting for an event, pinning or freeing memory, or unloading
// a library would break its capture.
class CapturesUndisturbed {
 public:
  explicit CapturesUndisturbed(const Driver& cu) : cu_{cu} { cu_.ThreadExchangeStreamCaptureMode(&mode_); }
  CapturesUndisturbed(const CapturesUndisturbed&) = delete;
  CapturesUndisturbed& operator=(const CapturesUndisturbed&) = delete;
  ~CapturesUndisturbed() { cu_.ThreadExchangeStreamCaptureMode(&mode_); }

 private:
  const Driver& cu_;
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

}  // namespace opencudart::runtime
