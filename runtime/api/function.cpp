// Execution control and occupancy: what a kernel is, how it is set to run, and how much of it fits.
#include "runtime/api/gate.hpp"
#include "runtime/convert/attributes.hpp"
#include "runtime/convert/launches.hpp"
#include "runtime/core/release.hpp"
#include "runtime/registry/resolve.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

// A setting goes to the kernel on the current device, and so outlasts a reset, or else to its function.
template <typename ForKernel, typename ForFunction>
Status configure(const Driver& cu, const void* func, ForKernel for_kernel, ForFunction for_function) {
  const auto function = function_of(cu, func);
  if (!function) return function.status();
  if (!this_release::func_is_contextless) return for_function(*function);
  return current_device(cu).then([&](int device) { return for_kernel(*kernel_of(cu, func), device); });
}

Status max_active_blocks(const Driver& cu, int* blocks, const void* func, int block_size, size_t shared_bytes,
                         unsigned flags) {
  return use_kernel(cu, func, [&](CUfunction function) {
    return cu.OccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, block_size, shared_bytes,
                                                                 flags);
  });
}

Status query_clusters(const Driver& cu, PFN_cuOccupancyMaxActiveClusters_v11070 query, int* answer,
                      const void* func, const cudaLaunchConfig_t* launchConfig) {
  if (launchConfig == nullptr) return null_argument("launchConfig");
  const CUlaunchConfig converted = to_driver(*launchConfig);
  return use_kernel(cu, func, [&](CUfunction function) { return query(answer, function, &converted); });
}

Status check_settable(cudaFuncAttribute attribute) {
  if (attribute >= cudaFuncAttributeMaxDynamicSharedMemorySize && attribute < cudaFuncAttributeMax) return ok;
  return refuse(cudaErrorInvalidValue, "{} is not a cudaFuncAttribute", static_cast<int>(attribute));
}

// Two of NVIDIA's calls make even their success the last error.
Status as_last_error(Status outcome) {
  if (outcome) take_last_error();
  return outcome;
}

bool takes_preferences(const void* func) {
  return this_release::preferences_take_handles || registered_kernel(func) != nullptr;
}

Status unknown_kernel(const void* host) {
  return refuse(cudaErrorInvalidDeviceFunction, "{} is not a __global__ function", host);
}

}  // namespace

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attr, const void* func) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{attr}, func, ConcernsKernel{func}),
                               OPENCUDART_NOT_NULL(attr), [&](const Driver& cu) -> Status {
                                 return function_of(cu, func).then([&](CUfunction function) {
                                   return query_function_attributes(cu, function, *attr);
                                 });
                               });
}

cudaError_t cudaFuncSetAttribute(const void* func, cudaFuncAttribute attr, int value) {
  return enter<Needs::context>(
      OPENCUDART_CALL(
          func, attr, value,
          ConcernsKernel{func, attr == cudaFuncAttributeMaxDynamicSharedMemorySize ? std::optional{value}
                                                                                   : std::nullopt}),
      [&] { return check_settable(attr); },
      [&](const Driver& cu) -> Status {
        return as_last_error(configure(
            cu, func,
            [&](CUkernel kernel, int device) {
              return cu.KernelSetAttribute(to_driver(attr), value, kernel, device);
            },
            [&](CUfunction function) { return cu.FuncSetAttribute(function, to_driver(attr), value); }));
      });
}

cudaError_t cudaFuncSetCacheConfig(const void* func, cudaFuncCache cacheConfig) {
  return enter<Needs::context>(
      OPENCUDART_CALL(func, cacheConfig, ConcernsKernel{func}), [&](const Driver& cu) -> Status {
        if (!takes_preferences(func)) return unknown_kernel(func);
        return configure(
            cu, func,
            [&](CUkernel kernel, int device) {
              return cu.KernelSetCacheConfig(kernel, as_driver(cacheConfig), device);
            },
            [&](CUfunction function) { return cu.FuncSetCacheConfig(function, as_driver(cacheConfig)); });
      });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* func, cudaSharedMemConfig config) {
  return enter<Needs::context>(
      OPENCUDART_CALL(func, config, ConcernsKernel{func}), [&](const Driver& cu) -> Status {
        if (!takes_preferences(func)) return unknown_kernel(func);
        return function_of(cu, func).then(
            [&](CUfunction function) { return cu.FuncSetSharedMemConfig(function, as_driver(config)); });
      });
}

cudaError_t cudaFuncGetName(const char** name, const void* func) {
  constexpr Needs needs = this_release::lookups_bind_context ? Needs::context : Needs::driver;
  return enter<needs>(
      OPENCUDART_CALL(Out{name}, func, ConcernsKernel{func}), [&](const Driver& cu) -> Status {
        if (name == nullptr) return null_argument("name");
        // CUDA 12 loads a handle's function first, and so meets a fault.
        if (this_release::lookups_bind_context && registered_kernel(func) == nullptr) {
          if (const auto function = function_of(cu, func); !function) return function.status();
        }
        return kernel_of(cu, func).then([&](CUkernel kernel) { return cu.KernelGetName(name, kernel); });
      });
}

cudaError_t cudaFuncGetParamInfo(const void* func, size_t paramIndex, size_t* paramOffset,
                                 size_t* paramSize) {
  return enter<Needs::context>(
      OPENCUDART_CALL(func, paramIndex, Out{paramOffset}, Out{paramSize}, ConcernsKernel{func}),
      [&](const Driver& cu) -> Status {
        return as_last_error(function_of(cu, func).then([&](CUfunction function) {
          return cu.FuncGetParamInfo(function, paramIndex, paramOffset, paramSize);
        }));
      });
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t* functionPtr, const void* symbolPtr) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{functionPtr}, symbolPtr, FindsKernel{.output = functionPtr, .kernel = symbolPtr}),
      [&](const Driver& cu) -> Status {
        Symbol* kernel = registered_kernel(symbolPtr);
        if (kernel == nullptr) return unknown_kernel(symbolPtr);
        const auto function = function_of(cu, *kernel);
        return functionPtr != nullptr ? function.store(functionPtr) : function.status();
      });
}

cudaError_t cudaGetKernel(cudaKernel_t* kernelPtr, const void* entryFuncAddr) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{kernelPtr}, entryFuncAddr,
                                              FindsKernel{.output = kernelPtr, .kernel = entryFuncAddr}),
                              [&](const Driver& cu) -> Status {
                                if (kernelPtr == nullptr) return null_argument("kernelPtr");
                                Symbol* kernel = registered_kernel(entryFuncAddr);
                                return kernel != nullptr ? kernel_of(cu, *kernel).store(kernelPtr)
                                                         : unknown_kernel(entryFuncAddr);
                              });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* numBlocks, const void* func, int blockSize,
                                                          size_t dynamicSMemSize) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{numBlocks}, func, blockSize, dynamicSMemSize, ConcernsKernel{func}),
      [&](const Driver& cu) {
        return max_active_blocks(cu, numBlocks, func, blockSize, dynamicSMemSize, cudaOccupancyDefault);
      });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* numBlocks, const void* func,
                                                                   int blockSize, size_t dynamicSMemSize,
                                                                   unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{numBlocks}, func, blockSize, dynamicSMemSize,
                                               Flags{flags, occupancy_flags}, ConcernsKernel{func}),
                               [&](const Driver& cu) {
                                 return max_active_blocks(cu, numBlocks, func, blockSize, dynamicSMemSize,
                                                          flags);
                               });
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* dynamicSmemSize, const void* func,
                                                      int numBlocks, int blockSize) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{dynamicSmemSize}, func, numBlocks, blockSize, ConcernsKernel{func}),
      [&](const Driver& cu) -> Status {
        if (dynamicSmemSize == nullptr) return null_argument("dynamicSmemSize");
        return use_kernel(cu, func, [&](CUfunction function) {
          return cu.OccupancyAvailableDynamicSMemPerBlock(dynamicSmemSize, function, numBlocks, blockSize);
        });
      });
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* clusterSize, const void* func,
                                                 const cudaLaunchConfig_t* launchConfig) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{clusterSize}, func, launchConfig, ConcernsKernel{func}), [&](const Driver& cu) {
        return query_clusters(cu, cu.OccupancyMaxPotentialClusterSize, clusterSize, func, launchConfig);
      });
}

cudaError_t cudaOccupancyMaxActiveClusters(int* numClusters, const void* func,
                                           const cudaLaunchConfig_t* launchConfig) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{numClusters}, func, launchConfig, ConcernsKernel{func}), [&](const Driver& cu) {
        return query_clusters(cu, cu.OccupancyMaxActiveClusters, numClusters, func, launchConfig);
      });
}
