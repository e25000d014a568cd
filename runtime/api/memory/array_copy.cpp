// Memory management: copying to and from arrays, with offsets and widths in bytes.
#include "runtime/api/gate.hpp"
#include "runtime/memory/transfers.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

cudaError_t cudaMemcpy2DToArray(cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src,
                                size_t spitch, size_t width, size_t height, cudaMemcpyKind kind) {
  return enter<Needs::context>(
      OPENCUDART_CALL(dst, wOffset, hOffset, src, spitch, width, height, kind,
                      copies(device_object, {.address = src}, {width, height}, kind)),
      [&](const Driver& cu) {
        return copy_rows(cu, End::in_array(dst, wOffset, hOffset), End::memory(src, spitch), width, height,
                         kind, blocking);
      });
}
OPENCUDART_PER_THREAD(cudaMemcpy2DToArray, _ptds, 8)

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src,
                                     size_t spitch, size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(dst, wOffset, hOffset, src, spitch, width, height, kind, stream,
                      copies(device_object, {.address = src}, {width, height}, kind)),
      [&](const Driver& cu) {
        return copy_rows(cu, End::in_array(dst, wOffset, hOffset), End::memory(src, spitch), width, height,
                         kind, stream);
      });
}
OPENCUDART_PER_THREAD(cudaMemcpy2DToArrayAsync, _ptsz, 9)

cudaError_t cudaMemcpy2DFromArray(void* dst, size_t dpitch, cudaArray_const_t src, size_t wOffset,
                                  size_t hOffset, size_t width, size_t height, cudaMemcpyKind kind) {
  return enter<Needs::context>(
      OPENCUDART_CALL(dst, dpitch, src, wOffset, hOffset, width, height, kind,
                      copies({.address = dst}, device_object, {width, height}, kind)),
      [&](const Driver& cu) {
        return copy_rows(cu, End::memory(dst, dpitch), End::in_array(src, wOffset, hOffset), width, height,
                         kind, blocking);
      });
}
OPENCUDART_PER_THREAD(cudaMemcpy2DFromArray, _ptds, 8)

cudaError_t cudaMemcpy2DFromArrayAsync(void* dst, size_t dpitch, cudaArray_const_t src, size_t wOffset,
                                       size_t hOffset, size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(dst, dpitch, src, wOffset, hOffset, width, height, kind, stream,
                      copies({.address = dst}, device_object, {width, height}, kind)),
      [&](const Driver& cu) {
        return copy_rows(cu, End::memory(dst, dpitch), End::in_array(src, wOffset, hOffset), width, height,
                         kind, stream);
      });
}
OPENCUDART_PER_THREAD(cudaMemcpy2DFromArrayAsync, _ptsz, 9)

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t dst, size_t wOffsetDst, size_t hOffsetDst,
                                     cudaArray_const_t src, size_t wOffsetSrc, size_t hOffsetSrc,
                                     size_t width, size_t height, cudaMemcpyKind kind) {
  return enter<Needs::context>(
      OPENCUDART_CALL(dst, wOffsetDst, hOffsetDst, src, wOffsetSrc, hOffsetSrc, width, height, kind,
                      copies(device_object, device_object, {width, height}, kind)),
      [&](const Driver& cu) {
        return copy_rows(cu, End::in_array(dst, wOffsetDst, hOffsetDst),
                         End::in_array(src, wOffsetSrc, hOffsetSrc), width, height, kind, blocking);
      });
}
OPENCUDART_PER_THREAD(cudaMemcpy2DArrayToArray, _ptds, 9)

cudaError_t cudaMemcpyToArray(cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src, size_t count,
                              cudaMemcpyKind kind) {
  return enter<Needs::context>(OPENCUDART_CALL(dst, wOffset, hOffset, src, count, kind,
                                               copies(device_object, {.address = src}, {count}, kind)),
                               [&](const Driver& cu) {
                                 return copy_wrapping(cu, End::in_array(dst, wOffset, hOffset),
                                                      End::memory(src), count, kind, blocking);
                               });
}
OPENCUDART_PER_THREAD(cudaMemcpyToArray, _ptds, 6)

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src,
                                   size_t count, cudaMemcpyKind kind, cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(dst, wOffset, hOffset, src, count, kind, stream,
                                               copies(device_object, {.address = src}, {count}, kind)),
                               [&](const Driver& cu) {
                                 return copy_wrapping(cu, End::in_array(dst, wOffset, hOffset),
                                                      End::memory(src), count, kind, stream);
                               });
}
OPENCUDART_PER_THREAD(cudaMemcpyToArrayAsync, _ptsz, 7)

cudaError_t cudaMemcpyFromArray(void* dst, cudaArray_const_t src, size_t wOffset, size_t hOffset,
                                size_t count, cudaMemcpyKind kind) {
  return enter<Needs::context>(OPENCUDART_CALL(dst, src, wOffset, hOffset, count, kind,
                                               copies({.address = dst}, device_object, {count}, kind)),
                               [&](const Driver& cu) {
                                 return copy_wrapping(cu, End::memory(dst),
                                                      End::in_array(src, wOffset, hOffset), count, kind,
                                                      blocking);
                               });
}
OPENCUDART_PER_THREAD(cudaMemcpyFromArray, _ptds, 6)

cudaError_t cudaMemcpyFromArrayAsync(void* dst, cudaArray_const_t src, size_t wOffset, size_t hOffset,
                                     size_t count, cudaMemcpyKind kind, cudaStream_t stream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(dst, src, wOffset, hOffset, count, kind, stream,
                      copies({.address = dst}, device_object, {count}, kind)),
      [&](const Driver& cu) {
        return copy_wrapping(cu, End::memory(dst), End::in_array(src, wOffset, hOffset), count, kind, stream);
      });
}
OPENCUDART_PER_THREAD(cudaMemcpyFromArrayAsync, _ptsz, 7)

cudaError_t cudaMemcpyArrayToArray(cudaArray_t dst, size_t wOffsetDst, size_t hOffsetDst,
                                   cudaArray_const_t src, size_t wOffsetSrc, size_t hOffsetSrc, size_t count,
                                   cudaMemcpyKind kind) {
  return enter<Needs::context>(
      OPENCUDART_CALL(dst, wOffsetDst, hOffsetDst, src, wOffsetSrc, hOffsetSrc, count, kind,
                      copies(device_object, device_object, {count}, kind)),
      [&](const Driver& cu) -> Status {
        if (count == 0) return ok;
        if (Status valid = check_leaves_device(kind); !valid) return valid;
        if (Status valid = check_reaches_device(kind); !valid) return valid;

        // The two arrays wrap at different widths, so the bytes go by way of linear memory.
        return Result<CUdeviceptr>::from(cu.MemAlloc, count).then([&](CUdeviceptr address) {
          const End staging = End::memory(as_runtime<void*>(address));
          Status copied =
              copy_wrapping(cu, staging, End::in_array(src, wOffsetSrc, hOffsetSrc), count, kind, blocking);
          if (copied)
            copied =
                copy_wrapping(cu, End::in_array(dst, wOffsetDst, hOffsetDst), staging, count, kind, blocking);
          cu.MemFree(address);
          return copied;
        });
      });
}
OPENCUDART_PER_THREAD(cudaMemcpyArrayToArray, _ptds, 8)
