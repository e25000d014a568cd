// The layer's state in this process.
#pragma once

#include "driver_layer/loader/loader.hpp"
#include "driver_layer/queue/queue.hpp"

namespace opencudart::queue {

struct Settings {
  bool queues;
  bool sleeps;
};

const Settings& layer_settings();

// The driver's own functions. The first call must name a way to find them.
const driver::Loaded& tables(PFN_cuGetProcAddress_v12000 get_proc_address = nullptr);

// A child of fork gets a new one, and leaves its parent's calls to the parent.
Queue& the_queue();

// Once the driver has accepted a launch, so that our exit handler runs before the driver's.
void arrange_to_finish();

}  // namespace opencudart::queue
