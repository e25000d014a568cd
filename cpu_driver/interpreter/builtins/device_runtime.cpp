#include "cpu_driver/interpreter/builtins/device_runtime.hpp"

#include <algorithm>
#include <cstring>

#include "base/text/error_texts.hpp"
#include "cpu_driver/interpreter/block.hpp"
#include "cpu_driver/interpreter/builtins/device_heap.hpp"
#include "cpu_driver/interpreter/builtins/device_library.hpp"
#include "cpu_driver/interpreter/program/program_contents.hpp"
#include "cpu_driver/storage/allocations.hpp"

namespace opencudart::cpu {
namespace {

constexpr Wide tail_stream = 3;
constexpr Wide any_handle = 0x100;  // Streams and events have no state.
constexpr size_t most_children = size_t{1} << 22;
constexpr uint32_t most_threads = 1024;
constexpr uint32_t most_shared_bytes = 48 << 10;

// One thread's part in a call. The state's lock is held.
class Caller {
 public:
  Caller(BuiltinCall& call, unsigned lane)
      : launch(call.warp.grid().launch), state(call.warp.grid().device_runtime), call_(call), lane_(lane) {}

  [[nodiscard]] Wide operator[](size_t argument) const { return call_.arguments[argument][lane_]; }
  [[nodiscard]] Extent dimensions(size_t argument) const { return call_.dimensions(argument, lane_); }
  [[nodiscard]] Warp& warp() const { return call_.warp; }
  [[nodiscard]] std::pair<Extent, unsigned> thread() const {
    return {warp().block().index(), warp().index() * warp_size + lane_};
  }

  // Through the first argument.
  template <typename T>
  [[nodiscard]] Wide answer(T value) const {
    if ((*this)[0] == 0) return fail(cudaErrorInvalidValue);
    std::memcpy(locate_bytes(warp(), lane_, (*this)[0], sizeof value, sizeof value, true), &value,
                sizeof value);
    return cudaSuccess;
  }

  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Wide fail(cudaError_t error) const { return state.last_errors[thread()] = error; }

  [[nodiscard]] std::optional<Allocation> allocate(size_t size) const {
    return allocations().allocate(
        {.kind = MemoryKind::variable, .device = launch.device, .size = std::max<size_t>(size, 1)});
  }

  const Launch& launch;
  DeviceRuntimeState& state;

 private:
  BuiltinCall& call_;
  unsigned lane_;
};

template <Wide (*function)(const Caller&)>
void for_each_caller(BuiltinCall& call) {
  const std::scoped_lock lock{call.warp.grid().device_runtime.mutex};
  for (const unsigned lane : LanesOf{call.warp.active}) call.results[lane] = function({call, lane});
}

cudaError_t check_shape(const ChildLaunch& child, const KernelSignature& kernel) {
  const auto& [instance, index, grid, block, shared_bytes, parameters] = child;
  if (kernel.required_cluster || kernel.needs_cluster) return cudaErrorInvalidClusterSize;
  const double most =
      std::min<double>(most_threads, kernel.max_block ? volume(*kernel.max_block) : most_threads);
  const bool fits = volume(grid) != 0 && grid[0] <= INT32_MAX && std::max(grid[1], grid[2]) <= UINT16_MAX &&
                    volume(block) != 0 && volume(block) <= most && block[2] <= 64 &&
                    kernel.required_block.value_or(block) == block && shared_bytes <= most_shared_bytes;
  return fits ? cudaSuccess : cudaErrorInvalidConfiguration;
}

Wide enqueue(const Caller& caller, ChildLaunch child, Wide stream) {
  DeviceRuntimeState& state = caller.state;
  if (state.children.size() + state.tail_children.size() >= most_children)
    return caller.fail(cudaErrorLaunchPendingCountExceeded);
  (stream == tail_stream ? state.tail_children : state.children).push_back(std::move(child));
  return cudaSuccess;
}

// Null if the launch would fail.
Wide get_parameter_buffer(const Caller& caller) {
  const Program& program = caller.launch.instance->program();
  const auto& functions = program.contents().linked.functions();
  const uint32_t function = function_at(caller[0]);
  const bool is_known = function < functions.size() && function_address(function) == caller[0];
  const std::optional<size_t> kernel =
      is_known ? program.find_kernel(functions[function]->name) : std::nullopt;
  if (!kernel) return caller.fail(cudaErrorInvalidDeviceFunction), 0;

  const KernelSignature& signature = program.kernels()[*kernel];
  ChildLaunch child{caller.launch.instance,       *kernel,
                    caller.dimensions(1),         caller.dimensions(2),
                    static_cast<Word>(caller[3]), std::vector<std::byte>(signature.parameter_bytes)};
  if (const cudaError_t error = check_shape(child, signature); error != cudaSuccess)
    return caller.fail(error), 0;
  const std::optional<Allocation> buffer = caller.allocate(signature.parameter_bytes);
  if (!buffer) return caller.fail(cudaErrorLaunchOutOfResources), 0;
  caller.state.being_filled.emplace(buffer->address, std::move(child));
  return buffer->address;
}

Wide launch_device(const Caller& caller) {
  auto entry = caller.state.being_filled.extract(caller[0]);
  if (entry.empty()) return caller.fail(cudaErrorInvalidValue);
  std::vector<std::byte>& parameters = entry.mapped().parameters;
  std::copy_n(device_arena().bytes(caller[0]), parameters.size(), parameters.begin());
  allocations().free(caller[0]);
  return enqueue(caller, std::move(entry.mapped()), caller[1]);
}

Wide transfer(const Caller& caller, const RowTransfer& rows, Wide stream) {
  if (rows.height > 1 && (rows.width > rows.to_pitch || (rows.is_set == 0 && rows.width > rows.from_pitch)))
    return caller.fail(cudaErrorInvalidPitchValue);
  if (rows.width == 0 || rows.height == 0) return cudaSuccess;
  return enqueue(caller, launch_for(rows), stream);
}

Wide copy_1d(const Caller& it) { return transfer(it, {it[0], 0, it[1], 0, it[2], 1, 0}, it[4]); }
Wide copy_2d(const Caller& it) { return transfer(it, {it[0], it[1], it[2], it[3], it[4], it[5], 0}, it[7]); }
Wide set_1d(const Caller& it) { return transfer(it, {it[0], 0, it[1], 0, it[2], 1, 1}, it[3]); }
Wide set_2d(const Caller& it) { return transfer(it, {it[0], it[1], it[2], 0, it[3], it[4], 1}, it[5]); }

Wide allocate(const Caller& caller) {
  const Address address = caller.launch.heap != nullptr ? caller.launch.heap->allocate(caller[1], 1) : 0;
  if (address != 0) caller.warp().block().tell(&Observer::allocated, address, caller[1]);
  const Wide result = caller.answer(address);
  return address == 0 && caller[1] != 0 ? caller.fail(cudaErrorMemoryAllocation) : result;
}

Wide release(const Caller& caller) {
  if (caller[0] != 0 && (caller.launch.heap == nullptr || !caller.launch.heap->free(caller[0])))
    return caller.fail(cudaErrorInvalidValue);
  caller.warp().regions().forget_stale();
  return cudaSuccess;
}

template <bool clears>
Wide last_error(const Caller& caller) {
  auto& errors = caller.state.last_errors;
  const auto found = errors.find(caller.thread());
  if (found == errors.end()) return cudaSuccess;
  return clears ? errors.extract(found).mapped() : found->second;
}

template <const char* ErrorText::* part>
Wide error_text(const Caller& caller) {
  const std::string_view text =
      text_of(static_cast<cudaError_t>(std::min<Word>(caller[0], cudaErrorUnknown))).*part;
  Address& address = caller.state.texts[text.data()];  // NOLINT(bugprone-suspicious-stringview-data-usage)
  if (const std::optional<Allocation> copy = address == 0 ? caller.allocate(text.size() + 1) : std::nullopt) {
    std::memcpy(copy->bytes, text.data(), copy->size);
    address = copy->address;
  }
  return address;
}

Wide get_attribute(const Caller& caller) {
  const auto ask = caller.launch.device_attribute;
  const auto value =
      ask != nullptr ? ask(static_cast<int>(caller[1]), static_cast<int>(caller[2])) : std::nullopt;
  return value ? caller.answer(*value) : caller.fail(cudaErrorInvalidValue);
}

Wide get_device(const Caller& caller) { return caller.answer(caller.launch.device); }
Wide get_device_count(const Caller& caller) { return caller.answer(caller.launch.device_count); }

template <Word needed_flag>
Wide create_handle(const Caller& caller) {
  return (caller[1] & needed_flag) != 0 ? caller.answer(any_handle) : caller.fail(cudaErrorInvalidValue);
}

Wide use_handle(const Caller& /*caller*/) { return cudaSuccess; }

constexpr std::pair<std::string_view, Builtin> functions[] = {
    {"DeviceGetAttribute", for_each_caller<get_attribute>},
    {"EventCreateWithFlags", for_each_caller<create_handle<cudaEventDisableTiming>>},
    {"EventDestroy", for_each_caller<use_handle>},
    {"EventRecord", for_each_caller<use_handle>},
    {"EventRecordWithFlags", for_each_caller<use_handle>},
    {"Free", for_each_caller<release>},
    {"GetDevice", for_each_caller<get_device>},
    {"GetDeviceCount", for_each_caller<get_device_count>},
    {"GetErrorName", for_each_caller<error_text<&ErrorText::name>>},
    {"GetErrorString", for_each_caller<error_text<&ErrorText::description>>},
    {"GetLastError", for_each_caller<last_error<true>>},
    {"GetParameterBufferV2", for_each_caller<get_parameter_buffer>},
    {"LaunchDeviceV2", for_each_caller<launch_device>},
    {"Malloc", for_each_caller<allocate>},
    {"Memcpy2DAsync", for_each_caller<copy_2d>},
    {"MemcpyAsync", for_each_caller<copy_1d>},
    {"Memset2DAsync", for_each_caller<set_2d>},
    {"MemsetAsync", for_each_caller<set_1d>},
    {"PeekAtLastError", for_each_caller<last_error<false>>},
    {"StreamCreateWithFlags", for_each_caller<create_handle<cudaStreamNonBlocking>>},
    {"StreamDestroy", for_each_caller<use_handle>},
    {"StreamWaitEvent", for_each_caller<use_handle>},
};

}  // namespace

DeviceRuntimeState::~DeviceRuntimeState() {
  for (const auto& [buffer, child] : being_filled) allocations().free(buffer);
  for (const auto& [text, copy] : texts) allocations().free(copy);
}

std::vector<ChildLaunch> DeviceRuntimeState::take_children() {
  std::ranges::move(tail_children, std::back_inserter(children));
  return std::move(children);
}

Builtin find_in_device_runtime(std::string_view name) {
  constexpr std::string_view prefix = "__cudaCDP2";
  if (!name.starts_with(prefix)) return nullptr;
  name = name.substr(0, name.rfind("_ptsz")).substr(prefix.size());
  const auto* found = std::ranges::find(functions, name, &std::pair<std::string_view, Builtin>::first);
  return found != std::end(functions) ? found->second : nullptr;
}

}  // namespace opencudart::cpu
