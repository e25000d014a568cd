// Execution context management: a device's resources, and dividing them.
#include "runtime/api/gate.hpp"

using namespace opencudart::runtime;

cudaError_t cudaDeviceGetDevResource(int device, cudaDevResource* resource, cudaDevResourceType type) {
  return enter<Needs::driver>(OPENCUDART_CALL(device, resource, type), [&](const Driver& cu) {
    return cu.DeviceGetDevResource(device, as_driver(resource), as_driver(type));
  });
}

cudaError_t cudaExecutionCtxGetDevResource(cudaExecutionContext_t ctx, cudaDevResource* resource,
                                           cudaDevResourceType type) {
  return enter<Needs::driver>(OPENCUDART_CALL(ctx, resource, type), [&](const Driver& cu) -> Status {
    if (ctx == nullptr) return null_argument("ctx");
    return cu.CtxGetDevResource(as_driver(ctx), as_driver(resource), as_driver(type));
  });
}

cudaError_t cudaStreamGetDevResource(cudaStream_t hStream, cudaDevResource* resource,
                                     cudaDevResourceType type) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(hStream, resource, type), [&](const Driver& cu) {
    return cu.StreamGetDevResource(hStream, as_driver(resource), as_driver(type));
  });
}

cudaError_t cudaDevSmResourceSplitByCount(cudaDevResource* result, unsigned* nbGroups,
                                          const cudaDevResource* input, cudaDevResource* remaining,
                                          unsigned flags, unsigned minCount) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(result, nbGroups, input, remaining, flags, minCount), [&](const Driver& cu) {
        return cu.DevSmResourceSplitByCount(as_driver(result), nbGroups, as_driver(input),
                                            as_driver(remaining), flags, minCount);
      });
}

cudaError_t cudaDevSmResourceSplit(cudaDevResource* result, unsigned nbGroups, const cudaDevResource* input,
                                   cudaDevResource* remainder, unsigned flags,
                                   cudaDevSmResourceGroupParams* groupParams) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(result, nbGroups, input, remainder, flags, groupParams), [&](const Driver& cu) {
        return cu.DevSmResourceSplit(as_driver(result), nbGroups, as_driver(input), as_driver(remainder),
                                     flags, as_driver(groupParams));
      });
}

cudaError_t cudaDevResourceGenerateDesc(cudaDevResourceDesc_t* phDesc, cudaDevResource* resources,
                                        unsigned nbResources) {
  return enter<Needs::driver>(OPENCUDART_CALL(phDesc, resources, nbResources), [&](const Driver& cu) {
    return cu.DevResourceGenerateDesc(phDesc, as_driver(resources), nbResources);
  });
}
