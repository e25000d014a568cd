// Contexts.
#include "driver_layer/interposer/interpose.hpp"

namespace opencudart::interposer {

OPENCUDART_INTERPOSE(cuDevicePrimaryCtxRetain, , 7000, (pctx, dev), Out{pctx}, dev,
                     FailsWith{cudaErrorMemoryAllocation})
OPENCUDART_INTERPOSE(cuDevicePrimaryCtxRelease, _v2, 11000, (dev), dev, EndsContext{.primary_of = dev})
OPENCUDART_INTERPOSE(cuDevicePrimaryCtxSetFlags, _v2, 11000, (dev, flags), dev, flags)
OPENCUDART_INTERPOSE(cuDevicePrimaryCtxGetState, , 7000, (dev, flags, active), dev, Out{flags}, Out{active})
OPENCUDART_INTERPOSE(cuDevicePrimaryCtxReset, _v2, 11000, (dev), dev, EndsContext{.primary_of = dev})
OPENCUDART_INTERPOSE(cuCtxCreate, _v2, 3020, (pctx, flags, dev), Out{pctx}, flags, dev,
                     Acquires{Resource::context, pctx})
OPENCUDART_INTERPOSE(cuCtxCreate, _v3, 11040, (pctx, paramsArray, numParams, flags, dev), Out{pctx},
                     Elements{paramsArray}, numParams, flags, dev, Acquires{Resource::context, pctx})
OPENCUDART_INTERPOSE(cuCtxCreate, _v4, 12050, (pctx, ctxCreateParams, flags, dev), Out{pctx},
                     In{ctxCreateParams}, flags, dev, Acquires{Resource::context, pctx})
OPENCUDART_INTERPOSE(cuCtxGetId, , 12000, (ctx, ctxId), ctx, Out{ctxId})
OPENCUDART_INTERPOSE(cuCtxDestroy, _v2, 4000, (ctx), ctx, EndsContext{ctx})
OPENCUDART_INTERPOSE(cuCtxPushCurrent, _v2, 4000, (ctx), ctx)
OPENCUDART_INTERPOSE(cuCtxPopCurrent, _v2, 4000, (pctx), Out{pctx})
OPENCUDART_INTERPOSE(cuCtxSetCurrent, , 4000, (ctx), ctx)
OPENCUDART_INTERPOSE(cuCtxGetCurrent, , 4000, (pctx), Out{pctx})
OPENCUDART_INTERPOSE(cuCtxGetDevice, , 2000, (device), Out{device})
OPENCUDART_INTERPOSE(cuCtxGetFlags, , 7000, (flags), Out{flags})
OPENCUDART_INTERPOSE(cuCtxSetFlags, , 12010, (flags), flags)
OPENCUDART_INTERPOSE(cuCtxSynchronize, , 2000, (), Waits{})
OPENCUDART_INTERPOSE(cuCtxSetLimit, , 3010, (limit, value), limit, value)
OPENCUDART_INTERPOSE(cuCtxGetLimit, , 3010, (pvalue, limit), Out{pvalue}, limit)
OPENCUDART_INTERPOSE(cuCtxGetCacheConfig, , 3020, (pconfig), Out{pconfig})
OPENCUDART_INTERPOSE(cuCtxSetCacheConfig, , 3020, (config), config)
OPENCUDART_INTERPOSE(cuCtxGetApiVersion, , 3020, (ctx, version), ctx, Out{version})
OPENCUDART_INTERPOSE(cuCtxGetStreamPriorityRange, , 5050, (leastPriority, greatestPriority),
                     Out{leastPriority}, Out{greatestPriority})
OPENCUDART_INTERPOSE(cuCtxResetPersistingL2Cache, , 11000, ())
OPENCUDART_INTERPOSE(cuCtxGetExecAffinity, , 11040, (pExecAffinity, type), Out{pExecAffinity}, type)
OPENCUDART_INTERPOSE(cuCtxEnablePeerAccess, , 4000, (peerContext, flags), peerContext, flags)
OPENCUDART_INTERPOSE(cuCtxDisablePeerAccess, , 4000, (peerContext), peerContext)
OPENCUDART_INTERPOSE(cuGreenCtxCreate, , 12040, (phCtx, desc, dev, flags), Out{phCtx}, desc, dev, flags,
                     Acquires{Resource::green_context, phCtx})
OPENCUDART_INTERPOSE(cuGreenCtxDestroy, , 12040, (hCtx), hCtx, Releases{Resource::green_context, hCtx})
OPENCUDART_INTERPOSE(cuCtxGetDevResource, , 12040, (hCtx, result, type), hCtx, Elements{result}, type)
OPENCUDART_INTERPOSE(cuGreenCtxGetDevResource, , 12040, (hCtx, result, type), hCtx, Elements{result}, type)
OPENCUDART_INTERPOSE(cuGreenCtxRecordEvent, , 12040, (hCtx, hEvent), hCtx, hEvent)
OPENCUDART_INTERPOSE(cuGreenCtxWaitEvent, , 12040, (hCtx, hEvent), hCtx, hEvent)
OPENCUDART_INTERPOSE(cuDevResourceGenerateDesc, , 12040, (phDesc, resources, nbResources), Out{phDesc},
                     Elements{resources}, nbResources)
OPENCUDART_INTERPOSE(cuDevSmResourceSplitByCount, , 12040,
                     (result, nbGroups, input, remaining, useFlags, minCount), Elements{result},
                     Out{nbGroups}, input, Out{remaining}, useFlags, minCount)
OPENCUDART_INTERPOSE(cuCtxFromGreenCtx, , 12040, (pContext, hCtx), Out{pContext}, hCtx)
OPENCUDART_INTERPOSE(cuCtxRecordEvent, , 12050, (hCtx, hEvent), hCtx, hEvent)
OPENCUDART_INTERPOSE(cuCtxWaitEvent, , 12050, (hCtx, hEvent), hCtx, hEvent)

}  // namespace opencudart::interposer
