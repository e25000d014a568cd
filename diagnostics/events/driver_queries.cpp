#include "diagnostics/events/driver_queries.hpp"

#include <array>
#include <atomic>

#include "driver_layer/loader/loader.hpp"

namespace opencudart::diagnostics {

MemoryKind memory_kind_of(const Driver& cu, const void* address) {
  unsigned type = 0;
  unsigned is_managed = 0;
  std::array wanted{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
  std::array<void*, wanted.size()> outputs{&type, &is_managed};
  if (cu.PointerGetAttributes(wanted.size(), wanted.data(), outputs.data(),
                              reinterpret_cast<CUdeviceptr>(address)) != CUDA_SUCCESS) {
    return MemoryKind::unknown;
  }
  if (is_managed != 0 || type == CU_MEMORYTYPE_DEVICE) return MemoryKind::device;
  return type == CU_MEMORYTYPE_HOST ? MemoryKind::pinned : MemoryKind::pageable;
}

CUcontext current_context(const Driver& cu) { return *Result<CUcontext>::from(cu.CtxGetCurrent); }

ContextId id_of(const Driver& cu, CUcontext context) {
  unsigned long long id = 0;
  return cu.CtxGetId(context, &id) == CUDA_SUCCESS ? ContextId{id} : ContextId::none;
}

bool runs_work(const Driver& cu, CUstream stream) {
  auto capture = CU_STREAM_CAPTURE_STATUS_NONE;
  return cu.StreamIsCapturing(stream, &capture) == CUDA_SUCCESS && capture == CU_STREAM_CAPTURE_STATUS_NONE;
}

bool is_capturing(const Driver& cu, CUstream stream) {
  auto capture = CU_STREAM_CAPTURE_STATUS_NONE;
  const CUresult result = cu.StreamIsCapturing(stream, &capture);
  return result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT ||
         (result == CUDA_SUCCESS && capture != CU_STREAM_CAPTURE_STATUS_NONE);
}

Result<float> milliseconds_between(const Driver& cu, CUevent start, CUevent end) {
  if (driver::load().version >= 12080) return Result<float>::from(cu.EventElapsedTime, start, end);
  static constinit std::atomic<PFN_cuEventElapsedTime_v2000> older_form = nullptr;
  if (older_form == nullptr) older_form = OPENCUDART_FIND(cu, EventElapsedTime, 2000);
  return Result<float>::from(older_form.load(), start, end);
}

}  // namespace opencudart::diagnostics
