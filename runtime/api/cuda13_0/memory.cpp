// Memory management: batches, and pools named by their location.
#include "runtime/api/gate.hpp"

using namespace opencudart::runtime;

cudaError_t cudaMemcpyBatchAsync(void* const* dsts, const void* const* srcs, const size_t* sizes,
                                 size_t count, cudaMemcpyAttributes* attrs, size_t* attrsIdxs,
                                 size_t numAttrs, cudaStream_t stream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(dsts, srcs, sizes, count, attrs, attrsIdxs, numAttrs, stream), [&](const Driver& cu) {
        return cu.MemcpyBatchAsync(const_cast<CUdeviceptr*>(as_driver(dsts)),
                                   const_cast<CUdeviceptr*>(as_driver(srcs)), const_cast<size_t*>(sizes),
                                   count, as_driver(attrs), attrsIdxs, numAttrs, stream);
      });
}

cudaError_t cudaMemcpy3DBatchAsync(size_t numOps, cudaMemcpy3DBatchOp* opList, unsigned long long flags,
                                   cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(numOps, opList, flags, stream), [&](const Driver& cu) {
    return cu.Memcpy3DBatchAsync(numOps, as_driver(opList), flags, stream);
  });
}

cudaError_t cudaMemPrefetchBatchAsync(void** dptrs, size_t* sizes, size_t count,
                                      cudaMemLocation* prefetchLocs, size_t* prefetchLocIdxs,
                                      size_t numPrefetchLocs, unsigned long long flags, cudaStream_t stream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(dptrs, sizes, count, prefetchLocs, prefetchLocIdxs, numPrefetchLocs, flags, stream),
      [&](const Driver& cu) {
        return cu.MemPrefetchBatchAsync(as_driver(dptrs), sizes, count, as_driver(prefetchLocs),
                                        prefetchLocIdxs, numPrefetchLocs, flags, stream);
      });
}

cudaError_t cudaMemDiscardBatchAsync(void** dptrs, size_t* sizes, size_t count, unsigned long long flags,
                                     cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(dptrs, sizes, count, flags, stream), [&](const Driver& cu) {
    return cu.MemDiscardBatchAsync(as_driver(dptrs), sizes, count, flags, stream);
  });
}

cudaError_t cudaMemDiscardAndPrefetchBatchAsync(void** dptrs, size_t* sizes, size_t count,
                                                cudaMemLocation* prefetchLocs, size_t* prefetchLocIdxs,
                                                size_t numPrefetchLocs, unsigned long long flags,
                                                cudaStream_t stream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(dptrs, sizes, count, prefetchLocs, prefetchLocIdxs, numPrefetchLocs, flags, stream),
      [&](const Driver& cu) {
        return cu.MemDiscardAndPrefetchBatchAsync(as_driver(dptrs), sizes, count, as_driver(prefetchLocs),
                                                  prefetchLocIdxs, numPrefetchLocs, flags, stream);
      });
}

cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t* memPool, cudaMemLocation* location,
                                     cudaMemAllocationType type) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(memPool, location, type), [&](const Driver& cu) {
    return cu.MemGetDefaultMemPool(memPool, as_driver(location), as_driver(type));
  });
}

cudaError_t cudaMemGetMemPool(cudaMemPool_t* memPool, cudaMemLocation* location, cudaMemAllocationType type) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(memPool, location, type), [&](const Driver& cu) {
    return cu.MemGetMemPool(memPool, as_driver(location), as_driver(type));
  });
}

cudaError_t cudaMemSetMemPool(cudaMemLocation* location, cudaMemAllocationType type, cudaMemPool_t memPool) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(location, type, memPool), [&](const Driver& cu) {
    return cu.MemSetMemPool(as_driver(location), as_driver(type), memPool);
  });
}
