// The kernels in their three languages. They are written as a textbook has them, and are tuned for no engine.
#pragma once

#include <string_view>

namespace bench {

constexpr int block_size = 256;
constexpr int tile_size = 16;
constexpr int warp_size = 32;
constexpr int bin_count = 256;

// Takes the address of each argument, as cudaLaunchKernel does.
using NativeKernel = void (*)(void** arguments);

NativeKernel native_kernel(std::string_view name);
const void* cuda_kernel(std::string_view name);
std::string_view opencl_source();  // Expects the constants above as macros, in capitals.

void thrust_sort(int n, unsigned* device_keys);

}  // namespace bench
