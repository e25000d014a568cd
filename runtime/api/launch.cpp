// Execution control: launching kernels, by <<<>>> and by hand.
#include "runtime/api/compiler_hooks.hpp"
#include "runtime/api/gate.hpp"
#include "runtime/api/launch_shape.hpp"
#include "runtime/convert/launches.hpp"
#include "runtime/registry/resolve.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

template <typename Kernel>
Status launch(const Driver& cu, Kernel& kernel, dim3 grid, dim3 block, void** args, size_t shared_bytes,
              cudaStream_t stream) {
  // Keeps y and z from being read as one: see ConfigurationStack.
  unsigned block_z = block.z;
  asm("" : "+r"(block_z));

  // cuLaunchKernel does the same, a little more slowly.
  const CUlaunchConfig config{
      grid.x, grid.y, grid.z, block.x, block.y, block_z, shared_bytes_for_driver(shared_bytes), stream};
  return launch_shaped(cu, kernel, grid, block, [&](CUfunction function) {
    return cu.LaunchKernelEx(&config, function, args, nullptr);
  });
}

}  // namespace

unsigned __cudaPushCallConfiguration(dim3 gridDim, dim3 blockDim, size_t sharedMem, cudaStream_t stream) {
  serve_caller();
  try {
    this_thread().configurations.push(gridDim, blockDim, sharedMem, stream);
    return 0;
  } catch (const std::bad_alloc&) {
    return set_last_error(cudaErrorMemoryAllocation);  // Anything but zero skips the launch.
  }
}

cudaError_t __cudaPopCallConfiguration(dim3* gridDim, dim3* blockDim, size_t* sharedMem, void* stream) {
  serve_caller();
  ConfigurationStack& stack = this_thread().configurations;
  if (stack.empty()) return set_last_error(cudaErrorMissingConfiguration);
  stack.pop(*gridDim, *blockDim, *sharedMem, *static_cast<cudaStream_t*>(stream));
  return cudaSuccess;
}

// A kernel's stub asks once and keeps the answer for good. It gets the registry's own record, which needs no
// driver, serves every context, and spares each launch a look-up.
cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* hostFun) {
  serve_caller();
  Symbol* record = registered_kernel(hostFun);
  *kernel = reinterpret_cast<cudaKernel_t>(record);
  return record != nullptr ? cudaSuccess : cudaErrorInvalidDeviceFunction;
}

[[gnu::flatten]] cudaError_t __cudaLaunchKernel(cudaKernel_t handle, dim3 gridDim, dim3 blockDim, void** args,
                                                size_t sharedMem, cudaStream_t stream) {
  auto* record = reinterpret_cast<Symbol*>(handle);
  const Symbol* kernel = record;
  return enter<Needs::context>(
      OPENCUDART_CALL(kernel, gridDim, blockDim, Elements{args}, sharedMem, stream,
                      LaunchesKernel{kernel != nullptr ? kernel->host : nullptr, gridDim, blockDim, sharedMem,
                                     stream, /*by_chevrons=*/true}),
      [&](const Driver& cu) {
        if (record == nullptr)
          return refuse(cudaErrorInvalidResourceHandle,
                        "the kernel was not registered when it was first launched");
        return launch(cu, *record, gridDim, blockDim, args, sharedMem, stream);
      });
}
OPENCUDART_PER_THREAD(__cudaLaunchKernel, _ptsz, 6)

[[gnu::flatten]] cudaError_t cudaLaunchKernel(const void* func, dim3 gridDim, dim3 blockDim, void** args,
                                              size_t sharedMem, cudaStream_t stream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(func, gridDim, blockDim, Elements{args}, sharedMem, stream,
                      LaunchesKernel{func, gridDim, blockDim, sharedMem, stream}),
      [&](const Driver& cu) { return launch(cu, func, gridDim, blockDim, args, sharedMem, stream); });
}
OPENCUDART_PER_THREAD(cudaLaunchKernel, _ptsz, 6)

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* func, void** args) {
  return enter<Needs::context>(OPENCUDART_CALL(config, func, Elements{args}, launches(func, config)),
                               OPENCUDART_NOT_NULL(config), [&](const Driver& cu) {
                                 const CUlaunchConfig converted = to_driver(*config);
                                 return launch_shaped(
                                     cu, func, config->gridDim, config->blockDim, [&](CUfunction function) {
                                       return cu.LaunchKernelEx(&converted, function, args, nullptr);
                                     });
                               });
}
OPENCUDART_PER_THREAD(cudaLaunchKernelExC, _ptsz, 3)

cudaError_t cudaLaunchCooperativeKernel(const void* func, dim3 gridDim, dim3 blockDim, void** args,
                                        size_t sharedMem, cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(func, gridDim, blockDim, Elements{args}, sharedMem, stream,
                                               LaunchesKernel{func, gridDim, blockDim, sharedMem, stream}),
                               [&](const Driver& cu) {
                                 return launch_shaped(cu, func, gridDim, blockDim, [&](CUfunction function) {
                                   return cu.LaunchCooperativeKernel(function, gridDim.x, gridDim.y,
                                                                     gridDim.z, blockDim.x, blockDim.y,
                                                                     blockDim.z, sharedMem, stream, args);
                                 });
                               });
}
OPENCUDART_PER_THREAD(cudaLaunchCooperativeKernel, _ptsz, 6)

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t fn, void* userData) {
  return enter<Needs::context>(OPENCUDART_CALL(stream, fn, userData),
                               [&](const Driver& cu) { return cu.LaunchHostFunc(stream, fn, userData); });
}
OPENCUDART_PER_THREAD(cudaLaunchHostFunc, _ptsz, 3)
