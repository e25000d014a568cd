#include "runtime/diagnostics/work.hpp"

#include <numeric>

#include "runtime/convert/attributes.hpp"
#include "runtime/convert/copies.hpp"
#include "runtime/diagnostics/kernel_handles.hpp"
#include "runtime/registry/resolve.hpp"

namespace opencudart::runtime {
namespace {

bool is_on_device(const Driver& cu, const void* pointer) {
  cudaPointerAttributes attributes{};
  return query_pointer_attributes(cu, pointer, attributes) &&
         (attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged);
}

cudaMemcpyKind kind_between(bool from_device, bool to_device) {
  if (from_device) return to_device ? cudaMemcpyDeviceToDevice : cudaMemcpyDeviceToHost;
  return to_device ? cudaMemcpyHostToDevice : cudaMemcpyHostToHost;
}

cudaMemcpyKind kind_of(const Driver& cu, const Observation& seen) {
  if (const auto* copy = seen.argument<const cudaMemcpy3DParms*>("p")) {
    if (copy->kind != cudaMemcpyDefault) return copy->kind;
    return kind_between(copy->srcArray != nullptr || is_on_device(cu, copy->srcPtr.ptr),
                        copy->dstArray != nullptr || is_on_device(cu, copy->dstPtr.ptr));
  }
  const auto kind = seen.has("kind") ? seen.argument<cudaMemcpyKind>("kind") : cudaMemcpyDefault;
  if (kind != cudaMemcpyDefault) return kind;
  const Function& function = seen.function;
  return kind_between(function.name_has("From") || function.name_has("ArrayTo") ||
                          is_on_device(cu, seen.argument<void*>("src")),
                      function.name_has("To") || is_on_device(cu, seen.argument<void*>("dst")));
}

std::string_view direction_of(const Driver& cu, const Observation& seen) {
  if (seen.function.name_has("Peer")) return "between devices";
  if (seen.function.name_has("Batch") || seen.has("op")) return "batched";
  switch (kind_of(cu, seen)) {
    case cudaMemcpyHostToDevice: return "host to device";
    case cudaMemcpyDeviceToHost: return device_to_host;
    case cudaMemcpyDeviceToDevice: return "device to device";
    default: return "host to host";
  }
}

size_t volume_of(cudaExtent extent) { return extent.width * extent.height * extent.depth; }

// An extent counts an array's elements, if the copy has an array.
size_t bytes_in(const Driver& cu, cudaExtent extent, cudaArray_t one, cudaArray_t other) {
  if (volume_of(extent) == 0 || (one == nullptr && other == nullptr)) return volume_of(extent);
  const auto block = block_of(shape_of(cu, as_driver(one != nullptr ? one : other))->format);
  return volume_of(extent) * block->bytes / (block->side * block->side);
}

size_t bytes_in(const Driver& cu, const cudaMemcpy3DBatchOp& copy) {
  const auto array_of = [](const cudaMemcpy3DOperand& end) {
    return end.type == cudaMemcpyOperandTypeArray ? end.op.array.array : nullptr;
  };
  return bytes_in(cu, copy.extent, array_of(copy.src), array_of(copy.dst));
}

template <typename Parameters>
size_t bytes_in_volume(const Driver& cu, const Observation& seen) {
  const auto* copy = seen.argument<const Parameters*>("p");
  return bytes_in(cu, copy->extent, copy->srcArray, copy->dstArray);
}

size_t bytes_of(const Driver& cu, const Observation& seen) {
  if (const auto* sizes = seen.argument<const size_t*>("sizes")) {
    return std::reduce(sizes, sizes + seen.argument<size_t>("count"));
  }
  if (const auto* copies = seen.argument<const cudaMemcpy3DBatchOp*>(seen.has("op") ? "op" : "opList")) {
    return std::transform_reduce(copies, copies + (seen.has("op") ? 1 : seen.argument<size_t>("numOps")),
                                 size_t{0}, std::plus{},
                                 [&](const auto& copy) { return bytes_in(cu, copy); });
  }
  if (seen.has("p")) {
    return seen.function.name_has("Peer") ? bytes_in_volume<cudaMemcpy3DPeerParms>(cu, seen)
                                          : bytes_in_volume<cudaMemcpy3DParms>(cu, seen);
  }
  if (seen.has("extent")) return volume_of(seen.argument<cudaExtent>("extent"));
  if (seen.has("width")) return seen.argument<size_t>("width") * seen.argument<size_t>("height");
  return seen.argument<size_t>(seen.has("count") ? "count" : "size");
}

const void* func_of(const Observation& seen) {
  if (!seen.function.is_chevrons()) return seen.argument<const void*>("func");
  const auto* record = seen.argument<const Symbol*>("kernel");
  return record != nullptr ? record->host : nullptr;
}

}  // namespace

Launch Launch::of(const Observation& seen) {
  if (const auto* config = seen.argument<const cudaLaunchConfig_t*>("config")) {
    return {func_of(seen), config->gridDim, config->blockDim, config->dynamicSmemBytes};
  }
  return {func_of(seen), seen.argument<dim3>("gridDim"), seen.argument<dim3>("blockDim"),
          seen.argument<size_t>("sharedMem")};
}

std::string_view kernel_name(const Observation& seen) {
  const void* func = func_of(seen);
  if (const Symbol* kernel = registered_kernel(func)) return readable_name(kernel->name);
  if (func == nullptr || !seen.answered || !seen.succeeded()) return {};
  return name_of_kernel_handle(process().driver.legacy, func);
}

Work Work::of(const Driver& cu, const Observation& seen) {
  switch (const Function::Role role = seen.function.role) {
    case Function::Role::launches_kernel: return {role, kernel_name(seen), 0, Launch::of(seen)};
    case Function::Role::copies: return {role, direction_of(cu, seen), bytes_of(cu, seen)};
    case Function::Role::sets: return {role, "set", bytes_of(cu, seen)};
    default: return {role, "graph"};
  }
}

std::string Work::title() const {
  if (role != Function::Role::launches_kernel) return fmt::format("a {}", name);
  const auto shown = [](dim3 size) {
    return size.y == 1 && size.z == 1 ? std::to_string(size.x)
                                      : fmt::format("{}x{}x{}", size.x, size.y, size.z);
  };
  return fmt::format("{}<<<{}, {}>>>", name, shown(launch.grid), shown(launch.block));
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
  if (process().driver.version >= 12080) return Result<float>::from(cu.EventElapsedTime, start, end);
  static constinit std::atomic<PFN_cuEventElapsedTime_v2000> older_form = nullptr;
  if (older_form == nullptr) older_form = OPENCUDART_FIND(cu, EventElapsedTime, 2000);
  return Result<float>::from(older_form.load(), start, end);
}

}  // namespace opencudart::runtime
