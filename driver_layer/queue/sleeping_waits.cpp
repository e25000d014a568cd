#include "driver_layer/queue/sleeping_waits.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "driver_layer/loader/relaxed_capture_mode.hpp"
#include "driver_layer/loader/status.hpp"
#include "driver_layer/queue/memory_kind.hpp"
#include "driver_layer/queue/process.hpp"

namespace opencudart::queue {
namespace {

using namespace std::chrono_literals;

// The system oversleeps by about 50 us. With these, that and the nap make no wait more than 5% longer.
constexpr Clock::duration spin_time = 2ms;
constexpr int naps_in_time_so_far = 50;
constexpr Clock::duration longest_nap = 1ms;

// A question about the legacy stream could break a capture that the wait itself had started before.
template <typename Query>
void sleep_until_ready(const Driver& cu, Query query) {
  const RelaxedCaptureMode relaxed{cu};
  const Clock::time_point start = Clock::now();
  while (!the_queue().may_be_capturing() && query() == CUDA_ERROR_NOT_READY) {
    if (const Clock::duration waited = Clock::now() - start; waited > spin_time)
      std::this_thread::sleep_for(std::min(waited / naps_in_time_so_far, longest_nap));
  }
}

}  // namespace

void sleep_for_stream(const Driver& cu, CUstream stream) {
  sleep_until_ready(cu, [&] { return cu.StreamQuery(stream); });
}

void sleep_for_event(const Driver& cu, CUevent event) {
  sleep_until_ready(cu, [&] { return cu.EventQuery(event); });
}

// A driver from before CUDA 12.5 cannot be asked about all streams at once.
void sleep_for_context(const Driver& cu, CUcontext context) {
  if (the_queue().may_be_capturing()) return;
  const CUcontext current = *Result<CUcontext>::from(cu.CtxGetCurrent);
  if (context != nullptr && context != current) return;
  const auto event = Result<CUevent>::from(cu.EventCreate, CU_EVENT_DISABLE_TIMING);
  if (!event) return;
  cu.CtxRecordEvent(current, *event) == CUDA_SUCCESS ? sleep_for_event(cu, *event)
                                                     : sleep_for_stream(cu, nullptr);
  cu.EventDestroy(*event);
}

void sleep_for_copy(const Driver& cu, CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream,
                    bool is_asynchronous) {
  const MemoryKind target = memory_kind_of(cu, to);
  const bool waits = target.is_pageable() || (!is_asynchronous && target.type == CU_MEMORYTYPE_HOST);
  if (bytes != 0 && to != 0 && waits && memory_kind_of(cu, from).is_on_device()) sleep_for_stream(cu, stream);
}

}  // namespace opencudart::queue
