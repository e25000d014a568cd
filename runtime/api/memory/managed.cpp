// Memory management: placing managed memory.
#include "runtime/api/gate.hpp"
#include "runtime/core/release.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

cudaError_t OPENCUDART_NEWEST(cudaMemAdvise, _v2)(const void* devPtr, size_t count, cudaMemoryAdvise advice,
                                                  cudaMemLocation location) {
  return enter<Needs::context>(OPENCUDART_CALL(devPtr, count, advice, location), [&](const Driver& cu) {
    return cu.MemAdvise(as_driver(devPtr), count, as_driver(advice), as_driver(location));
  });
}

cudaError_t OPENCUDART_NEWEST(cudaMemPrefetchAsync, _v2)(const void* devPtr, size_t count,
                                                         cudaMemLocation location, unsigned flags,
                                                         cudaStream_t stream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(devPtr, count, location, Flags{flags}, stream), [&](const Driver& cu) {
        return cu.MemPrefetchAsync(as_driver(devPtr), count, as_driver(location), flags, stream);
      });
}
OPENCUDART_PER_THREAD(OPENCUDART_NEWEST(cudaMemPrefetchAsync, _v2), _ptsz, 5)

cudaError_t cudaMemRangeGetAttribute(void* data, size_t dataSize, cudaMemRangeAttribute attribute,
                                     const void* devPtr, size_t count) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(data, dataSize, attribute, devPtr, count), [&](const Driver& cu) {
        return cu.MemRangeGetAttribute(data, dataSize, as_driver(attribute), as_driver(devPtr), count);
      });
}

cudaError_t cudaMemRangeGetAttributes(void** data, size_t* dataSizes, cudaMemRangeAttribute* attributes,
                                      size_t numAttributes, const void* devPtr, size_t count) {
  return enter<Needs::driver>(OPENCUDART_CALL(Elements{data}, Elements{dataSizes}, Elements{attributes},
                                              numAttributes, devPtr, count),
                              [&](const Driver& cu) {
                                return cu.MemRangeGetAttributes(data, dataSizes, as_driver(attributes),
                                                                numAttributes, as_driver(devPtr), count);
                              });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* devPtr, size_t length, unsigned flags) {
  return enter<Needs::context>(
      OPENCUDART_CALL(stream, devPtr, length, Flags{flags, attach_flags}), [&](const Driver& cu) {
        // Flags of 0 crash the driver, which refuses any other bad ones.
        return cu.StreamAttachMemAsync(stream, as_driver(devPtr), length, flags != 0 ? flags : ~0U);
      });
}
OPENCUDART_PER_THREAD(cudaStreamAttachMemAsync, _ptsz, 4)
