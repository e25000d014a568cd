// The sets of the manual's Memory Management.
#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/api/memory/transfers.hpp"
#include "cpu_driver/streams/capture.hpp"

using namespace opencudart::cpu;

namespace {

CUresult fill(const CUDA_MEMSET_NODE_PARAMS& description, Queue queue,
              const char* function = __builtin_FUNCTION()) {
  const auto body = [&] {
    const StreamPtr stream = stream_of(queue);
    if (is_empty(description)) return;
    Fill planned = stream->capture ? plan_captured_fill(description) : plan_fill(description);
    const bool waits = !queue.asynchronous && (planned.to.residence != OperandMemory::device ||
                                               wants_synchrony(*stream, planned.to));
    waits ? run_and_wait(*stream, std::move(planned)) : issue(*stream, std::move(planned));
  };
  return enter(body, function);
}

}  // namespace

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t count) {
  return fill({to, 0, value, 1, count, 1}, blocking);
}

CUresult cuMemsetD16(CUdeviceptr to, unsigned short value, size_t count) {
  return fill({to, 0, value, 2, count, 1}, blocking);
}

CUresult cuMemsetD32(CUdeviceptr to, unsigned value, size_t count) {
  return fill({to, 0, value, 4, count, 1}, blocking);
}

CUresult cuMemsetD2D8(CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height) {
  return fill({to, pitch, value, 1, width, height}, blocking);
}

CUresult cuMemsetD2D16(CUdeviceptr to, size_t pitch, unsigned short value, size_t width, size_t height) {
  return fill({to, pitch, value, 2, width, height}, blocking);
}

CUresult cuMemsetD2D32(CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height) {
  return fill({to, pitch, value, 4, width, height}, blocking);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
  return fill({to, 0, value, 1, count, 1}, on(stream));
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) {
  return fill({to, 0, value, 2, count, 1}, on(stream));
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  return fill({to, 0, value, 4, count, 1}, on(stream));
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height,
                           CUstream stream) {
  return fill({to, pitch, value, 1, width, height}, on(stream));
}

CUresult cuMemsetD2D16Async(CUdeviceptr to, size_t pitch, unsigned short value, size_t width, size_t height,
                            CUstream stream) {
  return fill({to, pitch, value, 2, width, height}, on(stream));
}

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height,
                            CUstream stream) {
  return fill({to, pitch, value, 4, width, height}, on(stream));
}
