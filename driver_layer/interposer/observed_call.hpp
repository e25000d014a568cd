// Hands a call of the Driver API to the diagnostics, with what they need to know of that API.
#pragma once

#include <atomic>

#include "diagnostics/observer.hpp"

namespace opencudart::interposer {

// Set by the first call, if only the queue was asked for.
inline constinit std::atomic<bool> has_no_tools = false;

CUresult observe(diagnostics::Call call, const char* suffix, const void* caller,
                 diagnostics::Continuation proceed);

// Whether anyone in the process has initialised the driver. It opens none, unless the caller has.
bool driver_has_started();

}  // namespace opencudart::interposer
