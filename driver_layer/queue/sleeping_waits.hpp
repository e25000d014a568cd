// --sleep-on-wait. Each of these returns once the driver's own wait, which spins, would be over at once. It
// spins too at first, and then sleeps between its questions. It leaves any error for that wait to return.
#pragma once

#include "driver_layer/loader/driver.hpp"

namespace opencudart::queue {

void sleep_for_stream(const driver::Driver& cu, CUstream stream);
void sleep_for_event(const driver::Driver& cu, CUevent event);
// Null means the current one. A wait for any other still spins.
void sleep_for_context(const driver::Driver& cu, CUcontext context);

// Before a copy from the device, unless it is one that does not wait.
void sleep_for_copy(const driver::Driver& cu, CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream,
                    bool is_asynchronous);

}  // namespace opencudart::queue
