// Memory management: batches, and pools named by their location.
#include "runtime/api/gate.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

cudaError_t cudaMemcpyBatchAsync(void* const* dsts, const void* const* srcs, const size_t* sizes,
                                 size_t count, cudaMemcpyAttributes* attrs, size_t* attrsIdxs,
                                 size_t numAttrs, cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(dsts, srcs, sizes, count, Elements{attrs}, Elements{attrsIdxs},
                                               numAttrs, stream, copies_batch(sizes, count)),
                               [&](const Driver& cu) {
                                 return cu.MemcpyBatchAsync(const_cast<CUdeviceptr*>(as_driver(dsts)),
                                                            const_cast<CUdeviceptr*>(as_driver(srcs)),
                                                            const_cast<size_t*>(sizes), count,
                                                            as_driver(attrs), attrsIdxs, numAttrs, stream);
                               });
}
OPENCUDART_PER_THREAD(cudaMemcpyBatchAsync, _ptsz, 8)

cudaError_t cudaMemcpy3DBatchAsync(size_t numOps, cudaMemcpy3DBatchOp* opList, unsigned long long flags,
                                   cudaStream_t stream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(numOps, Elements{opList}, Flags{flags}, stream, copies_batch(opList, numOps)),
      [&](const Driver& cu) { return cu.Memcpy3DBatchAsync(numOps, as_driver(opList), flags, stream); });
}
OPENCUDART_PER_THREAD(cudaMemcpy3DBatchAsync, _ptsz, 4)

cudaError_t cudaMemPrefetchBatchAsync(void** dptrs, size_t* sizes, size_t count,
                                      cudaMemLocation* prefetchLocs, size_t* prefetchLocIdxs,
                                      size_t numPrefetchLocs, unsigned long long flags, cudaStream_t stream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Elements{dptrs}, Elements{sizes}, count, Elements{prefetchLocs},
                      Elements{prefetchLocIdxs}, numPrefetchLocs, Flags{flags}, stream),
      [&](const Driver& cu) {
        return cu.MemPrefetchBatchAsync(as_driver(dptrs), sizes, count, as_driver(prefetchLocs),
                                        prefetchLocIdxs, numPrefetchLocs, flags, stream);
      });
}
OPENCUDART_PER_THREAD(cudaMemPrefetchBatchAsync, _ptsz, 8)

cudaError_t cudaMemDiscardBatchAsync(void** dptrs, size_t* sizes, size_t count, unsigned long long flags,
                                     cudaStream_t stream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Elements{dptrs}, Elements{sizes}, count, Flags{flags}, stream), [&](const Driver& cu) {
        return cu.MemDiscardBatchAsync(as_driver(dptrs), sizes, count, flags, stream);
      });
}
OPENCUDART_PER_THREAD(cudaMemDiscardBatchAsync, _ptsz, 5)

cudaError_t cudaMemDiscardAndPrefetchBatchAsync(void** dptrs, size_t* sizes, size_t count,
                                                cudaMemLocation* prefetchLocs, size_t* prefetchLocIdxs,
                                                size_t numPrefetchLocs, unsigned long long flags,
                                                cudaStream_t stream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Elements{dptrs}, Elements{sizes}, count, Elements{prefetchLocs},
                      Elements{prefetchLocIdxs}, numPrefetchLocs, Flags{flags}, stream),
      [&](const Driver& cu) {
        return cu.MemDiscardAndPrefetchBatchAsync(as_driver(dptrs), sizes, count, as_driver(prefetchLocs),
                                                  prefetchLocIdxs, numPrefetchLocs, flags, stream);
      });
}
OPENCUDART_PER_THREAD(cudaMemDiscardAndPrefetchBatchAsync, _ptsz, 8)

cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t* memPool, cudaMemLocation* location,
                                     cudaMemAllocationType type) {
  return enter<Needs::context_if_asked>(
      OPENCUDART_CALL(Out{memPool}, In{location}, type), [&](const Driver& cu) {
        return cu.MemGetDefaultMemPool(memPool, as_driver(location), as_driver(type));
      });
}

cudaError_t cudaMemGetMemPool(cudaMemPool_t* memPool, cudaMemLocation* location, cudaMemAllocationType type) {
  return enter<Needs::context_if_asked>(
      OPENCUDART_CALL(Out{memPool}, In{location}, type),
      [&](const Driver& cu) { return cu.MemGetMemPool(memPool, as_driver(location), as_driver(type)); });
}

cudaError_t cudaMemSetMemPool(cudaMemLocation* location, cudaMemAllocationType type, cudaMemPool_t memPool) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(In{location}, type, memPool), [&](const Driver& cu) {
    return cu.MemSetMemPool(as_driver(location), as_driver(type), memPool);
  });
}
