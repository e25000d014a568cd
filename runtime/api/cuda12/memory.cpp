// Memory management: placing by device number, and batches that say which copy failed.
#include "runtime/api/gate.hpp"
#include "runtime/api/other_forms.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

cudaError_t cudaMemAdvise(const void* devPtr, size_t count, cudaMemoryAdvise advice, int device) {
  return enter<Needs::context>(OPENCUDART_CALL(devPtr, count, advice, device), [&](const Driver& cu) {
    return OPENCUDART_FORM(cu, MemAdvise, 8000)(as_driver(devPtr), count, as_driver(advice), device);
  });
}

cudaError_t cudaMemPrefetchAsync(const void* devPtr, size_t count, int dstDevice, cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(devPtr, count, dstDevice, stream), [&](const Driver& cu) {
    return OPENCUDART_FORM(cu, MemPrefetchAsync, 8000)(as_driver(devPtr), count, dstDevice, stream);
  });
}
OPENCUDART_PER_THREAD(cudaMemPrefetchAsync, _ptsz, 4)

cudaError_t cudaMemcpyBatchAsync(void** dsts, void** srcs, size_t* sizes, size_t count,
                                 cudaMemcpyAttributes* attrs, size_t* attrsIdxs, size_t numAttrs,
                                 size_t* failIdx, cudaStream_t stream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Elements{dsts}, Elements{srcs}, Elements{sizes}, count, Elements{attrs},
                      Elements{attrsIdxs}, numAttrs, Out{failIdx}, stream, copies_batch(sizes, count)),
      [&](const Driver& cu) {
        return cu.MemcpyBatchAsync(as_driver(dsts), as_driver(srcs), sizes, count, as_driver(attrs),
                                   attrsIdxs, numAttrs, failIdx, stream);
      });
}
OPENCUDART_PER_THREAD(cudaMemcpyBatchAsync, _ptsz, 9)

cudaError_t cudaMemcpy3DBatchAsync(size_t numOps, cudaMemcpy3DBatchOp* opList, size_t* failIdx,
                                   unsigned long long flags, cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(numOps, Elements{opList}, Out{failIdx}, Flags{flags}, stream,
                                               copies_batch(opList, numOps)),
                               [&](const Driver& cu) {
                                 return cu.Memcpy3DBatchAsync(numOps, as_driver(opList), failIdx, flags,
                                                              stream);
                               });
}
OPENCUDART_PER_THREAD(cudaMemcpy3DBatchAsync, _ptsz, 5)
