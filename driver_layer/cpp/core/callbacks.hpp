// The user's functions and objects, handed to the driver to be run and destroyed on its threads.
#pragma once

#include "opencudart/driver/stream.hpp"

namespace opencudart::driver::detail {

// A CUhostFn whose data is a HostFunction that someone else keeps.
void run_host_function(void* function) noexcept;

// Makes the object a user object of the graph.
void give_to_graph(CUgraph graph, std::shared_ptr<const void> object);

}  // namespace opencudart::driver::detail
