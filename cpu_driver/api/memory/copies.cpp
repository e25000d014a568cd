// The copies of the manual's Memory Management, one at a time.
#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/api/memory/transfers.hpp"
#include "cpu_driver/streams/capture.hpp"

using namespace opencudart::cpu;

namespace {

void copy_box(const CUDA_MEMCPY3D& box, Queue queue) {
  const StreamPtr stream = stream_of(queue);
  if (!is_empty(box)) issue_copy(*stream, plan_copy(box), queue.asynchronous);
}

CUresult copy_line(End to, End from, size_t size, Queue queue, const char* function = __builtin_FUNCTION()) {
  return enter([&] { copy_box(line_between(to, from, size), queue); }, function);
}

// The 2D and the peer descriptions name their fields as the 3D one does.
template <typename Description>
CUDA_MEMCPY3D plane_of(const Description& d) {
  return {.srcXInBytes = d.srcXInBytes,
          .srcY = d.srcY,
          .srcMemoryType = d.srcMemoryType,
          .srcHost = d.srcHost,
          .srcDevice = d.srcDevice,
          .srcArray = d.srcArray,
          .srcPitch = d.srcPitch,
          .dstXInBytes = d.dstXInBytes,
          .dstY = d.dstY,
          .dstMemoryType = d.dstMemoryType,
          .dstHost = d.dstHost,
          .dstDevice = d.dstDevice,
          .dstArray = d.dstArray,
          .dstPitch = d.dstPitch,
          .WidthInBytes = d.WidthInBytes,
          .Height = d.Height,
          .Depth = 1};
}

CUDA_MEMCPY3D box_of(const CUDA_MEMCPY3D_PEER& d) {
  CUDA_MEMCPY3D box = plane_of(d);
  std::tie(box.srcZ, box.srcLOD, box.srcHeight) = std::tie(d.srcZ, d.srcLOD, d.srcHeight);
  std::tie(box.dstZ, box.dstLOD, box.dstHeight) = std::tie(d.dstZ, d.dstLOD, d.dstHeight);
  box.Depth = d.Depth;
  return box;
}

// A blocking peer copy is ordered with the default streams of both contexts, as well as the current one's.
void copy_between_contexts(const CUDA_MEMCPY3D& box, CUcontext to, CUcontext from, Queue queue) {
  const ContextPtr ends[] = {context_or_current(to), context_or_current(from)};
  const StreamPtr stream = stream_outside_capture(queue.stream);
  if (queue.asynchronous) return copy_box(box, queue);
  for (const ContextPtr& end : ends) enqueue(*stream, {}, predecessors(*end->legacy_stream));
  copy_box(box, queue);
  for (const ContextPtr& end : ends) {
    if (!end->destroyed) enqueue(*end->legacy_stream, {}, {stream->tail});
  }
}

}  // namespace

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t size) {
  return copy_line(anywhere(to), anywhere(from), size, blocking);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t size) {
  return copy_line(on_device(to), on_host(from), size, blocking);
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t size) {
  return copy_line(on_host(to), on_device(from), size, blocking);
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t size) {
  return copy_line(on_device(to), on_device(from), size, blocking);
}

CUresult cuMemcpyDtoA(CUarray to, size_t offset, CUdeviceptr from, size_t size) {
  return copy_line(in_array(to, offset), on_device(from), size, blocking);
}

CUresult cuMemcpyAtoD(CUdeviceptr to, CUarray from, size_t offset, size_t size) {
  return copy_line(on_device(to), in_array(from, offset), size, blocking);
}

CUresult cuMemcpyHtoA(CUarray to, size_t offset, const void* from, size_t size) {
  return copy_line(in_array(to, offset), on_host(from), size, blocking);
}

CUresult cuMemcpyAtoH(void* to, CUarray from, size_t offset, size_t size) {
  return copy_line(on_host(to), in_array(from, offset), size, blocking);
}

CUresult cuMemcpyAtoA(CUarray to, size_t to_offset, CUarray from, size_t from_offset, size_t size) {
  return copy_line(in_array(to, to_offset), in_array(from, from_offset), size, blocking);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  return copy_line(anywhere(to), anywhere(from), size, on(stream));
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t size, CUstream stream) {
  return copy_line(on_device(to), on_host(from), size, on(stream));
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t size, CUstream stream) {
  return copy_line(on_host(to), on_device(from), size, on(stream));
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  return copy_line(on_device(to), on_device(from), size, on(stream));
}

CUresult cuMemcpyHtoAAsync(CUarray to, size_t offset, const void* from, size_t size, CUstream stream) {
  return copy_line(in_array(to, offset), on_host(from), size, on(stream));
}

CUresult cuMemcpyAtoHAsync(void* to, CUarray from, size_t offset, size_t size, CUstream stream) {
  return copy_line(on_host(to), in_array(from, offset), size, on(stream));
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D* copy) {
  return enter([&] { copy_box(plane_of(required(copy)), blocking); });
}

CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D* copy) { return cuMemcpy2D(copy); }

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream stream) {
  return enter([&] { copy_box(plane_of(required(copy)), on(stream)); });
}

CUresult cuMemcpy3D(const CUDA_MEMCPY3D* copy) {
  return enter([&] { copy_box(required(copy), blocking); });
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* copy, CUstream stream) {
  return enter([&] { copy_box(required(copy), on(stream)); });
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context,
                      size_t size) {
  return enter([&] {
    copy_between_contexts(line_between(on_device(to), on_device(from), size), to_context, from_context,
                          blocking);
  });
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context,
                           size_t size, CUstream stream) {
  return enter([&] {
    copy_between_contexts(line_between(on_device(to), on_device(from), size), to_context, from_context,
                          on(stream));
  });
}

CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER* copy) {
  return enter([&] {
    const auto& given = required(copy);
    copy_between_contexts(box_of(given), given.dstContext, given.srcContext, blocking);
  });
}

CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER* copy, CUstream stream) {
  return enter([&] {
    const auto& given = required(copy);
    copy_between_contexts(box_of(given), given.dstContext, given.srcContext, on(stream));
  });
}
