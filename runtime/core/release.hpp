// How CUDA 12 and 13 differ in the functions that both have. The other places that know the release are:
//
//   runtime/api/cuda12, cuda13_0, cuda13_1, ...    the entry points that only some releases have
//   runtime/api/per_thread.cpp                     their twins
//   runtime/convert/counterparts.*                 their types
//   runtime/convert/device_properties.inc          the fields of cudaDeviceProp
//   runtime/core/error_texts.cpp                   the newer errors
//   driver_layer/versioned_functions.inc           the driver functions that they need
#pragma once

#include <cuda_runtime_api.h>

// The name of a function that has CUDA 13's signature. CUDA 12 exports it with a suffix, and keeps the plain
// name for an older form.
#if CUDART_VERSION < 13000
#define OPENCUDART_NEWEST(name, suffix) name##suffix
#else
#define OPENCUDART_NEWEST(name, suffix) name
#endif

namespace opencudart::runtime::this_release {

// A launch that the driver finds an invalid value fails with cudaErrorInvalidConfiguration, if its grid or
// block is past the device's limits.
inline constexpr bool blames_launch_shape = CUDART_VERSION < 13000;

// What is set through a host stub holds for the kernel on the device, and so outlasts a reset. Otherwise it
// holds for the kernel's function in the current context.
inline constexpr bool settings_go_to_kernel = CUDART_VERSION >= 13000;

}  // namespace opencudart::runtime::this_release
