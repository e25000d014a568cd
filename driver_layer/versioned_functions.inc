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
X(LogsRegisterCallback, 12090)
X(LogsUnregisterCallback, 12090)
X(LogsCurrent, 12090)
X(LogsDumpToFile, 12090)
X(LogsDumpToMemory, 12090)
#endif
