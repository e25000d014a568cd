// Execution context management. As in NVIDIA's runtime, a handle is the driver's own context: a device's
// primary one, or the one that stands for a green context.
#include "runtime/api/gate.hpp"
#include "runtime/api/other_forms.hpp"
#include "runtime/api/within.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

// Null for a primary context. The driver has no call to go back from cuCtxFromGreenCtx that works after a
// fault, but it gives the two one address, which the conformance suite pins.
Result<CUgreenCtx> green_context_of(cudaExecutionContext_t ctx) {
  if (ctx == nullptr) return null_argument("ctx");
  return detail::known_primary(as_driver(ctx)) == no_device ? reinterpret_cast<CUgreenCtx>(ctx) : nullptr;
}

}  // namespace

cudaError_t cudaDeviceGetExecutionCtx(cudaExecutionContext_t* ctx, int device) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{ctx}, device), [&](const Driver& cu) -> Status {
    if (ctx == nullptr) return null_argument("ctx");
    return primary_context(cu, device).store(as_driver(ctx));
  });
}

cudaError_t cudaGreenCtxCreate(cudaExecutionContext_t* phCtx, cudaDevResourceDesc_t desc, int device,
                               unsigned flags) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(Out{phCtx}, desc, device, Flags{flags}, Acquires{Resource::green_context, phCtx}),
      [&](const Driver& cu) -> Status {
        if (phCtx == nullptr) return null_argument("phCtx");
        if (desc == nullptr) return null_argument("desc");
        if (Status valid = check_flags(flags, 0); !valid) return valid;
        return Result<CUgreenCtx>::from(cu.GreenCtxCreate, desc, device, CU_GREEN_CTX_DEFAULT_STREAM)
            .then([&](CUgreenCtx green) { return cu.CtxFromGreenCtx(as_driver(phCtx), green); });
      });
}

cudaError_t cudaExecutionCtxDestroy(cudaExecutionContext_t ctx) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(ctx, Releases{Resource::green_context, ctx}), [&](const Driver& cu) {
        return green_context_of(ctx).then([&](CUgreenCtx green) -> Status {
          if (green == nullptr)
            return refuse(cudaErrorInvalidValue, "ctx is a device's own, which only a reset ends");
          return cu.GreenCtxDestroy(green);
        });
      });
}

cudaError_t cudaExecutionCtxGetDevice(int* device, cudaExecutionContext_t ctx) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{device}, ctx), [&](const Driver& cu) -> Status {
    if (ctx == nullptr) return null_argument("ctx");
    return OPENCUDART_FORM(cu, CtxGetDevice, 13000)(device, as_driver(ctx));
  });
}

cudaError_t cudaExecutionCtxGetId(cudaExecutionContext_t ctx, unsigned long long* ctxId) {
  return enter<Needs::driver>(OPENCUDART_CALL(ctx, Out{ctxId}), [&](const Driver& cu) -> Status {
    return green_context_of(ctx).then([&](CUgreenCtx green) {
      return green != nullptr ? OPENCUDART_FORM(cu, GreenCtxGetId, 12090)(green, ctxId)
                              : cu.CtxGetId(as_driver(ctx), ctxId);
    });
  });
}

cudaError_t cudaExecutionCtxStreamCreate(cudaStream_t* phStream, cudaExecutionContext_t ctx, unsigned flags,
                                         int priority) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(Out{phStream}, ctx, Flags{flags}, priority, Acquires{Resource::stream, phStream}),
      [&](const Driver& cu) {
        return green_context_of(ctx).then([&](CUgreenCtx green) -> Status {
          if (green != nullptr)
            return cu.GreenCtxStreamCreate(phStream, green, flags | cudaStreamNonBlocking, priority);
          return within(cu, as_driver(ctx),
                        [&] { return cu.StreamCreateWithPriority(phStream, flags, priority); });
        });
      });
}

cudaError_t cudaExecutionCtxSynchronize(cudaExecutionContext_t ctx) {
  return enter<Needs::driver>(OPENCUDART_CALL(ctx, Waits{}), [&](const Driver& cu) -> Status {
    if (ctx == nullptr) return null_argument("ctx");
    return OPENCUDART_FORM(cu, CtxSynchronize, 13000)(as_driver(ctx));
  });
}

cudaError_t cudaExecutionCtxRecordEvent(cudaExecutionContext_t ctx, cudaEvent_t event) {
  return enter<Needs::driver>(OPENCUDART_CALL(ctx, event), [&](const Driver& cu) -> Status {
    if (ctx == nullptr) return null_argument("ctx");
    return cu.CtxRecordEvent(as_driver(ctx), event);
  });
}

cudaError_t cudaExecutionCtxWaitEvent(cudaExecutionContext_t ctx, cudaEvent_t event) {
  return enter<Needs::driver>(OPENCUDART_CALL(ctx, event), [&](const Driver& cu) -> Status {
    if (ctx == nullptr) return null_argument("ctx");
    return cu.CtxWaitEvent(as_driver(ctx), event);
  });
}
