// The rest of functions.inc: the functions whose presence or form depends on the toolkit.

#if CUDA_VERSION < 13000
X_PER_THREAD(MemcpyBatchAsync, 12080, 12080_ptsz)
X_PER_THREAD(Memcpy3DBatchAsync, 12080, 12080_ptsz)
X(LaunchCooperativeKernelMultiDevice, 9000)
#endif

#if CUDA_VERSION >= 13000
X(DeviceGetHostAtomicCapabilities, 13000)
X(DeviceGetP2PAtomicCapabilities, 13000)
X_PER_THREAD(MemcpyBatchAsync, 13000, 13000_ptsz)
X_PER_THREAD(Memcpy3DBatchAsync, 13000, 13000_ptsz)
X_PER_THREAD(MemPrefetchBatchAsync, 13000, 13000_ptsz)
X_PER_THREAD(MemDiscardBatchAsync, 13000, 13000_ptsz)
X_PER_THREAD(MemDiscardAndPrefetchBatchAsync, 13000, 13000_ptsz)
X(MemGetDefaultMemPool, 13000)
X(MemGetMemPool, 13000)
X(MemSetMemPool, 13000)
#endif

#if CUDA_VERSION >= 13010
X(CtxWaitEvent, 12050)
X(CtxGetDevResource, 12040)
X(CtxFromGreenCtx, 12040)
X(DeviceGetDevResource, 12040)
X(DevSmResourceSplitByCount, 12040)
X(DevSmResourceSplit, 13010)
X(DevResourceGenerateDesc, 12040)
X(GreenCtxCreate, 12040)
X(GreenCtxDestroy, 12040)
X(GreenCtxGetDevResource, 12040)
X(GreenCtxStreamCreate, 12050)
X(GraphGetId, 13010)
X(GraphExecGetId, 13010)
X(GraphNodeGetContainingGraph, 13010)
X(GraphNodeGetLocalId, 13010)
X(GraphNodeGetToolsId, 13010)
#endif

#if CUDA_VERSION >= 13020
X(GraphNodeGetParams, 13020)
X_PER_THREAD(MemcpyWithAttributesAsync, 13020, 13020_ptsz)
X_PER_THREAD(Memcpy3DWithAttributesAsync, 13020, 13020_ptsz)
#endif

#if CUDA_VERSION >= 13030
X_PER_THREAD(StreamBeginRecaptureToGraph, 13030, 13030_ptsz)
#endif

#if CUDA_VERSION >= 13040
X(MemGetLocationInfo, 13040)
#endif
