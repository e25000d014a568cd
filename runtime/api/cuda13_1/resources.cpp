// Execution context management: a device's resources, and dividing them.
#include "runtime/api/gate.hpp"
#include "runtime/api/other_forms.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

// An older driver leaves the newer fields alone, so it is given a zeroed structure to fill.
template <typename Owner>
Status get_resource(CUresult (*get)(Owner, CUdevResource*, CUdevResourceType), Owner owner,
                    cudaDevResource* resource, cudaDevResourceType type) {
  if (resource == nullptr) return null_argument("resource");
  return Result<CUdevResource>::from([&](CUdevResource* out) { return get(owner, out, as_driver(type)); })
      .store(as_driver(resource));
}

}  // namespace

cudaError_t cudaDeviceGetDevResource(int device, cudaDevResource* resource, cudaDevResourceType type) {
  return enter<Needs::driver>(OPENCUDART_CALL(device, Out{resource}, type), [&](const Driver& cu) {
    return get_resource(cu.DeviceGetDevResource, device, resource, type);
  });
}

cudaError_t cudaExecutionCtxGetDevResource(cudaExecutionContext_t ctx, cudaDevResource* resource,
                                           cudaDevResourceType type) {
  return enter<Needs::driver>(OPENCUDART_CALL(ctx, Out{resource}, type), [&](const Driver& cu) {
    return ctx != nullptr ? get_resource(cu.CtxGetDevResource, as_driver(ctx), resource, type)
                          : null_argument("ctx");
  });
}

// A stream has its context's multiprocessors. Asking that way serves a driver of 13.0 too.
cudaError_t cudaStreamGetDevResource(cudaStream_t hStream, cudaDevResource* resource,
                                     cudaDevResourceType type) {
  return enter<Needs::context_if_asked>(
      OPENCUDART_CALL(hStream, Out{resource}, type), [&](const Driver& cu) -> Status {
        if (type != cudaDevResourceTypeSm)
          return refuse(cudaErrorInvalidResourceType, "type is {}, and a stream has only multiprocessors",
                        static_cast<int>(type));
        CUcontext context = nullptr;
        CUgreenCtx green = nullptr;
        if (Status known = OPENCUDART_FORM(cu, StreamGetCtx, 12050)(hStream, &context, &green); !known)
          return known;
        return green != nullptr ? get_resource(cu.GreenCtxGetDevResource, green, resource, type)
                                : get_resource(cu.CtxGetDevResource, context, resource, type);
      });
}
OPENCUDART_PER_THREAD(cudaStreamGetDevResource, _ptsz, 3)

cudaError_t cudaDevSmResourceSplitByCount(cudaDevResource* result, unsigned* nbGroups,
                                          const cudaDevResource* input, cudaDevResource* remaining,
                                          unsigned flags, unsigned minCount) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(Elements{result}, Out{nbGroups}, input, Out{remaining}, Flags{flags}, minCount),
      [&](const Driver& cu) {
        return cu.DevSmResourceSplitByCount(as_driver(result), nbGroups, as_driver(input),
                                            as_driver(remaining), flags, minCount);
      });
}

cudaError_t cudaDevSmResourceSplit(cudaDevResource* result, unsigned nbGroups, const cudaDevResource* input,
                                   cudaDevResource* remainder, unsigned flags,
                                   cudaDevSmResourceGroupParams* groupParams) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(Elements{result}, nbGroups, input, Out{remainder}, Flags{flags}, Elements{groupParams}),
      [&](const Driver& cu) {
        return cu.DevSmResourceSplit(as_driver(result), nbGroups, as_driver(input), as_driver(remainder),
                                     flags, as_driver(groupParams));
      });
}

cudaError_t cudaDevResourceGenerateDesc(cudaDevResourceDesc_t* phDesc, cudaDevResource* resources,
                                        unsigned nbResources) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{phDesc}, Elements{resources}, nbResources),
                              [&](const Driver& cu) {
                                return cu.DevResourceGenerateDesc(phDesc, as_driver(resources), nbResources);
                              });
}
