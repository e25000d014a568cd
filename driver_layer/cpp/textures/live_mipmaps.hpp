// The mipmaps that handles own, which must go before their context is reset.
//
// Driver 580 frees a mipmap with its context, but keeps it in a list and writes to it when the next one is
// made.
#pragma once

#include "driver_layer/cpp/core/resource.hpp"

namespace opencudart::driver::detail {

void note_mipmap(const Hold& mipmap);

// Those in the device's primary context.
void destroy_live_mipmaps(CUdevice device);

}  // namespace opencudart::driver::detail
