// The launches, copies and sets that a kernel asks for.
#include <algorithm>

#include "cpu_driver/interpreter/builtins/device_library.hpp"
#include "cpu_driver/interpreter/builtins/runtime_caller.hpp"
#include "cpu_driver/ptx/limits.hpp"

namespace opencudart::cpu::device_runtime {
namespace {

constexpr size_t most_children = size_t{1} << 22;

Wide enqueue(const Caller& caller, ChildLaunch child, Wide stream) {
  DeviceRuntimeState& state = caller.state;
  if (state.children.size() + state.tail_children.size() >= most_children)
    return caller.fail(cudaErrorLaunchPendingCountExceeded);
  (stream == tail_stream ? state.tail_children : state.children).push_back(std::move(child));
  return cudaSuccess;
}

// The arguments are the kernel, and from `shape` on its grid, its block and its shared memory.
std::optional<ChildLaunch> describe_launch(const Caller& caller, size_t shape) {
  const std::optional<size_t> kernel = caller.kernel(0);
  if (!kernel) return caller.fail(cudaErrorInvalidDeviceFunction), std::nullopt;
  ChildLaunch child{
      caller.launch.instance,
      *kernel,
      caller.aggregate<Extent>(shape),
      caller.aggregate<Extent>(shape + 1),
      static_cast<Word>(caller[shape + 2]),
      std::vector<std::byte>(caller.launch.instance->program().kernels()[*kernel].parameter_bytes)};
  const CUresult result = caller.driver.check(child);
  if (result == CUDA_SUCCESS) return child;
  caller.fail(result == CUDA_ERROR_INVALID_VALUE ? cudaErrorInvalidConfiguration
                                                 : static_cast<cudaError_t>(result));
  return std::nullopt;
}

Wide new_buffer(const Caller& caller, ChildLaunch child) {
  const std::optional<Allocation> buffer = caller.allocate(child.parameters.size());
  if (!buffer) return caller.fail(cudaErrorLaunchOutOfResources), 0;
  caller.state.being_filled.emplace(buffer->address, std::move(child));
  return buffer->address;
}

// With the parameters that the kernel has put there.
std::optional<ChildLaunch> take_buffer(const Caller& caller, Address buffer) {
  auto entry = caller.state.being_filled.extract(buffer);
  if (entry.empty()) return std::nullopt;
  std::vector<std::byte>& parameters = entry.mapped().parameters;
  std::copy_n(device_arena().bytes(buffer), parameters.size(), parameters.begin());
  allocations().free(buffer);
  return std::move(entry.mapped());
}

// Slices lie so many bytes apart.
struct Depth {
  uint64_t count = 1;
  uint64_t to_pitch = 0;
  uint64_t from_pitch = 0;
};

Wide transfer(const Caller& caller, RowTransfer rows, Wide stream, Depth depth = {}) {
  if (rows.height > 1 && (rows.width > rows.to_pitch || (rows.is_set == 0 && rows.width > rows.from_pitch)))
    return caller.fail(cudaErrorInvalidPitchValue);
  Wide result = cudaSuccess;
  for (uint64_t slice = 0;
       slice < depth.count && rows.width != 0 && rows.height != 0 && result == cudaSuccess; ++slice) {
    result = enqueue(caller, launch_for(rows), stream);
    rows.to += depth.to_pitch;
    rows.from += depth.from_pitch;
  }
  return result;
}

Wide copy(const Caller& caller, const RowTransfer& rows, Word kind, Wide stream, Depth depth = {}) {
  if (kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
    return caller.fail(cudaErrorInvalidMemcpyDirection);
  return transfer(caller, rows, stream, depth);
}

}  // namespace

// Null if the launch would fail.
Wide get_buffer_for_launch(const Caller& caller) {
  std::optional<ChildLaunch> child = describe_launch(caller, 1);
  return child ? new_buffer(caller, std::move(*child)) : 0;
}

Wide launch_from_buffer(const Caller& caller) {
  std::optional<ChildLaunch> child = take_buffer(caller, caller[0]);
  return child && child->instance != nullptr ? enqueue(caller, std::move(*child), caller[1])
                                             : caller.fail(cudaErrorInvalidValue);
}

Wide get_bare_buffer(const Caller& caller) {
  if (caller[1] > ptx::limits::parameter_bytes) return caller.fail(cudaErrorInvalidValue), 0;
  return new_buffer(caller, {.parameters = std::vector<std::byte>(caller[1])});
}

Wide launch_with_bare_buffer(const Caller& caller) {
  const std::optional<ChildLaunch> filled = take_buffer(caller, caller[1]);
  std::optional<ChildLaunch> child = describe_launch(caller, 2);
  if (!child) return caller.state.last_errors[caller.thread()];
  if (filled)
    std::copy_n(filled->parameters.begin(), std::min(filled->parameters.size(), child->parameters.size()),
                child->parameters.begin());
  return filled || child->parameters.empty() ? enqueue(caller, std::move(*child), caller[5])
                                             : caller.fail(cudaErrorInvalidValue);
}

Wide copy_1d(const Caller& caller) {
  return copy(caller, {caller[0], 0, caller[1], 0, caller[2], 1, 0}, caller[3], caller[4]);
}
Wide copy_2d(const Caller& caller) {
  return copy(caller, {caller[0], caller[1], caller[2], caller[3], caller[4], caller[5], 0}, caller[6],
              caller[7]);
}
Wide set_1d(const Caller& caller) {
  return transfer(caller, {caller[0], 0, caller[1], 0, caller[2], 1, 1}, caller[3]);
}
Wide set_2d(const Caller& caller) {
  return transfer(caller, {caller[0], caller[1], caller[2], 0, caller[3], caller[4], 1}, caller[5]);
}

Wide copy_3d(const Caller& caller) {
  cudaMemcpy3DParms it{};
  std::memcpy(&it, caller.bytes_at(caller[0], sizeof it, false), sizeof it);
  if (it.srcArray != nullptr || it.dstArray != nullptr) return caller.fail(cudaErrorInvalidValue);
  const auto start = [](const cudaPitchedPtr& memory, const cudaPos& at) {
    return as_address(memory.ptr) + (at.z * memory.ysize + at.y) * memory.pitch + at.x;
  };
  Word kind = 0;
  std::memcpy(&kind, &it.kind, sizeof kind);
  return copy(caller,
              {start(it.dstPtr, it.dstPos), it.dstPtr.pitch, start(it.srcPtr, it.srcPos), it.srcPtr.pitch,
               it.extent.width, it.extent.height, 0},
              kind, caller[1],
              {it.extent.depth, it.dstPtr.pitch * it.dstPtr.ysize, it.srcPtr.pitch * it.srcPtr.ysize});
}

Wide set_3d(const Caller& caller) {
  const auto memory = caller.aggregate<cudaPitchedPtr>(0);
  const auto extent = caller.aggregate<cudaExtent>(2);
  return transfer(caller,
                  {as_address(memory.ptr), memory.pitch, caller[1], 0, extent.width, extent.height, 1},
                  caller[3], {extent.depth, memory.pitch * memory.ysize});
}

}  // namespace opencudart::cpu::device_runtime
