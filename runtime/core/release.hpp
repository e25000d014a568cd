// How CUDA's releases differ in the functions that all of them have. The other places that know the release
// are:
//
//   runtime/api/cuda12, cuda13_0, cuda13_1, ...    the entry points that only some releases have
//   runtime/convert/counterparts.*                 their types
//   runtime/convert/device_properties.inc          the fields of cudaDeviceProp
//   base/text/error_texts.cpp                      the newer errors
//   driver_layer/loader/versioned_functions.inc    the driver functions that they need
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

// A launch whose grid or block is past the device's limits is an invalid configuration, not an invalid value.
inline constexpr bool blames_launch_shape = CUDART_VERSION < 13000;

// A `func` stands for the kernel on the device. A setting then outlasts a reset, and a launch follows its
// stream into any context. Otherwise it stands for the kernel's function in the current context.
inline constexpr bool func_is_contextless = CUDART_VERSION >= 13000;

// The calls that set a cache or bank preference take a cudaKernel_t, as well as a host stub.
inline constexpr bool preferences_take_handles = CUDART_VERSION >= 13000;

// Asking for a kernel's name or a library's managed variable binds a context.
inline constexpr bool lookups_bind_context = CUDART_VERSION < 13000;

// A kernel node gives back its stub only if that has been used in the node's context.
inline constexpr bool nodes_know_only_used_stubs = CUDART_VERSION < 13000;

// After a fault, a kernel or variable that was used before is still found, so a call's other arguments are
// judged first.
inline constexpr bool symbols_outlive_faults = CUDART_VERSION < 13000;

// So is the kernel of a node, used or not.
inline constexpr bool node_kernels_outlive_faults = CUDART_VERSION >= 13020;

// The launch attributes that can be set on a kernel node end with this one.
inline constexpr int last_node_attribute = CUDART_VERSION < 13000 ? 14 : CUDART_VERSION < 13010 ? 16 : 18;
inline constexpr bool nodes_take_preferred_clusters = CUDART_VERSION >= 13010;

// A kernel node takes a cudaFunction_t as `func`.
inline constexpr bool nodes_take_functions = CUDART_VERSION >= 13020;

// A launch that asks for 4 GiB or more of shared memory is refused. Otherwise, and always in a cooperative
// launch, the size loses its upper bits.
inline constexpr bool refuses_huge_shared_memory = CUDART_VERSION >= 13050;

}  // namespace opencudart::runtime::this_release
