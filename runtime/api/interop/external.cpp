// External resource interoperability: another API's memory and semaphores.
#include "runtime/api/gate.hpp"
#include "runtime/convert/formats.hpp"
#include "runtime/convert/prefixes.hpp"
#include "runtime/convert/semaphores.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

cudaError_t cudaImportExternalMemory(cudaExternalMemory_t* extMem_out,
                                     const cudaExternalMemoryHandleDesc* memHandleDesc) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{extMem_out}, memHandleDesc, Acquires{Resource::external_memory, extMem_out}),
      OPENCUDART_NOT_NULL(memHandleDesc), [&](const Driver& cu) {
        return cu.ImportExternalMemory(as_driver(extMem_out), Widened{memHandleDesc});
      });
}

cudaError_t cudaExternalMemoryGetMappedBuffer(void** devPtr, cudaExternalMemory_t extMem,
                                              const cudaExternalMemoryBufferDesc* bufferDesc) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{devPtr}, extMem, bufferDesc, Acquires{Resource::imported_memory, devPtr}),
      OPENCUDART_NOT_NULL(bufferDesc), [&](const Driver& cu) {
        return cu.ExternalMemoryGetMappedBuffer(as_driver(devPtr), as_driver(extMem), Widened{bufferDesc});
      });
}

cudaError_t cudaExternalMemoryGetMappedMipmappedArray(
    cudaMipmappedArray_t* mipmap, cudaExternalMemory_t extMem,
    const cudaExternalMemoryMipmappedArrayDesc* mipmapDesc) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{mipmap}, extMem, mipmapDesc, Acquires{Resource::array, mipmap},
                      FailsWith{cudaErrorInvalidValue}),
      OPENCUDART_NOT_NULL(mipmapDesc), [&](const Driver& cu) -> Status {
        return to_driver(mipmapDesc->formatDesc, mipmapDesc->extent, mipmapDesc->flags)
            .then([&](const auto& shape) {
              const CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC converted{mipmapDesc->offset, shape,
                                                                        mipmapDesc->numLevels};
              return cu.ExternalMemoryGetMappedMipmappedArray(as_driver(mipmap), as_driver(extMem),
                                                              &converted);
            });
      });
}

cudaError_t cudaDestroyExternalMemory(cudaExternalMemory_t extMem) {
  return enter<Needs::context>(OPENCUDART_CALL(extMem, Releases{Resource::external_memory, extMem}),
                               [&](const Driver& cu) { return cu.DestroyExternalMemory(as_driver(extMem)); });
}

cudaError_t cudaImportExternalSemaphore(cudaExternalSemaphore_t* extSem_out,
                                        const cudaExternalSemaphoreHandleDesc* semHandleDesc) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{extSem_out}, semHandleDesc, Acquires{Resource::external_semaphore, extSem_out}),
      OPENCUDART_NOT_NULL(semHandleDesc), [&](const Driver& cu) {
        return cu.ImportExternalSemaphore(as_driver(extSem_out), Widened{semHandleDesc});
      });
}

cudaError_t cudaSignalExternalSemaphoresAsync(const cudaExternalSemaphore_t* extSemArray,
                                              const cudaExternalSemaphoreSignalParams* paramsArray,
                                              unsigned numExtSems, cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(extSemArray, paramsArray, numExtSems, stream),
                               [&](const Driver& cu) -> Status {
                                 if (Status valid = check_semaphores(extSemArray, numExtSems); !valid)
                                   return valid;
                                 return cu.SignalExternalSemaphoresAsync(
                                     as_driver(extSemArray), as_driver(paramsArray), numExtSems, stream);
                               });
}
OPENCUDART_PER_THREAD(cudaSignalExternalSemaphoresAsync, _ptsz, 4)

cudaError_t cudaWaitExternalSemaphoresAsync(const cudaExternalSemaphore_t* extSemArray,
                                            const cudaExternalSemaphoreWaitParams* paramsArray,
                                            unsigned numExtSems, cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(extSemArray, paramsArray, numExtSems, stream),
                               [&](const Driver& cu) {
                                 return cu.WaitExternalSemaphoresAsync(
                                     as_driver(extSemArray), as_driver(paramsArray), numExtSems, stream);
                               });
}
OPENCUDART_PER_THREAD(cudaWaitExternalSemaphoresAsync, _ptsz, 4)

cudaError_t cudaDestroyExternalSemaphore(cudaExternalSemaphore_t extSem) {
  return enter<Needs::context>(
      OPENCUDART_CALL(extSem, Releases{Resource::external_semaphore, extSem}),
      [&](const Driver& cu) { return cu.DestroyExternalSemaphore(as_driver(extSem)); });
}
