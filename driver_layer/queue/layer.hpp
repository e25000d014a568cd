// The queue and the sleeping waits as a layer over the driver, which has the driver's own functions to offer.
#pragma once

#include "driver_layer/loader/loader.hpp"

namespace opencudart::queue {

// Whether the settings ask for the layer. Nothing below is called otherwise.
bool is_wanted();

// Ours for a function that the driver exports under that name. All functions are of one driver.
void* stand_before_export(const char* exported, void* address, PFN_cuGetProcAddress_v12000 get_proc_address);

// From now on nothing is queued. The reason goes after "since".
void stand_aside(const char* reason);

}  // namespace opencudart::queue
