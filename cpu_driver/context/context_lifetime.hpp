// Making contexts, linking them as peers, and taking them down with everything that they own.
#pragma once

#include "cpu_driver/context/context.hpp"

namespace opencudart::cpu {

ContextPtr create_context(CUdevice device, unsigned flags);
// The device's primary context, which is made if it is not active.
ContextPtr activate_primary_context(CUdevice device);

// Lets the context's work end first, and gives up the lock meanwhile.
void destroy_context(const ContextPtr& context);

// Call after a change to any context's peers.
void apply_peer_access();

}  // namespace opencudart::cpu
