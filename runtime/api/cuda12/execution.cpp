// Events, launches and semaphores, in the forms that CUDA 13 dropped.
#include <span>
#include <vector>

#include "runtime/api/cuda12/hidden_forms.hpp"
#include "runtime/api/gate.hpp"
#include "runtime/api/launch_shape.hpp"
#include "runtime/api/other_forms.hpp"
#include "runtime/api/within.hpp"
#include "runtime/convert/semaphores.hpp"
#include "runtime/registry/resolve.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

// The first form has no reserved fields, so its flags come sooner.
template <typename Whole, typename First>
std::vector<Whole> widened(std::span<const First> firsts) {
  std::vector<Whole> wholes;
  for (const First& first : firsts) {
    Whole& whole = wholes.emplace_back(Whole{.flags = first.flags});
    whole.params.fence.value = first.params.fence.value;
    whole.params.nvSciSync.reserved = first.params.nvSciSync.reserved;
    whole.params.keyedMutex.key = first.params.keyedMutex.key;
    if constexpr (requires { first.params.keyedMutex.timeoutMs; })
      whole.params.keyedMutex.timeoutMs = first.params.keyedMutex.timeoutMs;
  }
  return wholes;
}

template <typename Whole, typename First>
Status use_semaphores(CUresult (*use)(const CUexternalSemaphore*, const Whole*, unsigned, CUstream),
                      const cudaExternalSemaphore_t* semaphores, const First* paramsArray, unsigned count,
                      cudaStream_t stream) {
  if (Status valid = check_semaphores(semaphores, count); !valid) return valid;
  return use(as_driver(semaphores), widened<Whole>(std::span{paramsArray, count}).data(), count, stream);
}

// The kernel's function in the context of its own stream, which need not be the current one.
Result<CUDA_LAUNCH_PARAMS> to_driver(const Driver& cu, const cudaLaunchParams& launch) {
  const auto kernel = kernel_of(cu, launch.func);
  if (!kernel) return kernel.status();
  if (launch.stream == nullptr || launch.stream == cudaStreamLegacy || launch.stream == cudaStreamPerThread)
    return refuse(cudaErrorInvalidResourceHandle, "a default stream names no device to launch on");
  CUcontext context = nullptr;
  if (Status known = cu.StreamGetCtx(launch.stream, &context); !known) return known;
  CUfunction function = nullptr;
  if (Status found = within(cu, context, [&] { return cu.KernelGetFunction(&function, *kernel); }); !found)
    return found;
  const dim3 grid = launch.gridDim;
  const dim3 block = launch.blockDim;
  return CUDA_LAUNCH_PARAMS{function,      grid.x,     grid.y,  grid.z,
                            block.x,       block.y,    block.z, static_cast<unsigned>(launch.sharedMem),
                            launch.stream, launch.args};
}

}  // namespace

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{ms}, start, end, TimesEvents{start, end}), OPENCUDART_NOT_NULL(ms),
      [&](const Driver& cu) { return OPENCUDART_FORM(cu, EventElapsedTime, 2000)(ms, start, end); });
}

cudaError_t cudaLaunchCooperativeKernelMultiDevice(cudaLaunchParams* launchParamsList, unsigned numDevices,
                                                   unsigned flags) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(Elements{launchParamsList}, numDevices, Flags{flags}), [&](const Driver& cu) -> Status {
        if (launchParamsList == nullptr) return null_argument("launchParamsList");
        if (numDevices == 0 || std::cmp_greater(numDevices, process().device_count)) {
          return refuse(cudaErrorInvalidValue, "numDevices is {}, and there are {} devices", numDevices,
                        process().device_count);
        }
        std::vector<CUDA_LAUNCH_PARAMS> launches;
        for (const cudaLaunchParams& launch : std::span{launchParamsList, numDevices}) {
          if (Status converted = to_driver(cu, launch).store(&launches.emplace_back()); !converted)
            return converted;
        }
        if (Status fits = check_shape(cu, launchParamsList->gridDim, launchParamsList->blockDim); !fits)
          return fits;
        return cu.LaunchCooperativeKernelMultiDevice(launches.data(), numDevices, flags);
      });
}

cudaError_t cudaSignalExternalSemaphoresAsync(const cudaExternalSemaphore_t* extSemArray,
                                              const cudaExternalSemaphoreSignalParams_v1* paramsArray,
                                              unsigned numExtSems, cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(extSemArray, paramsArray, numExtSems, stream),
                               OPENCUDART_NOT_NULL(paramsArray), [&](const Driver& cu) {
                                 return use_semaphores(cu.SignalExternalSemaphoresAsync, extSemArray,
                                                       paramsArray, numExtSems, stream);
                               });
}
OPENCUDART_PER_THREAD(cudaSignalExternalSemaphoresAsync, _ptsz, 4)

cudaError_t cudaWaitExternalSemaphoresAsync(const cudaExternalSemaphore_t* extSemArray,
                                            const cudaExternalSemaphoreWaitParams_v1* paramsArray,
                                            unsigned numExtSems, cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(extSemArray, paramsArray, numExtSems, stream),
                               OPENCUDART_NOT_NULL(paramsArray), [&](const Driver& cu) {
                                 return use_semaphores(cu.WaitExternalSemaphoresAsync, extSemArray,
                                                       paramsArray, numExtSems, stream);
                               });
}
OPENCUDART_PER_THREAD(cudaWaitExternalSemaphoresAsync, _ptsz, 4)
