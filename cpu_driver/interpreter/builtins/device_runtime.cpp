#include "cpu_driver/interpreter/builtins/device_runtime.hpp"

#include <algorithm>

#include "cpu_driver/interpreter/builtins/device_heap.hpp"
#include "cpu_driver/interpreter/builtins/runtime_caller.hpp"

namespace opencudart::cpu {
namespace {

using namespace device_runtime;

constexpr Wide any_handle = 0x100;     // Streams and events have no state.
constexpr int runtime_version = 6000;  // As NVIDIA's says.

template <Wide (*function)(const Caller&)>
void for_each_caller(BuiltinCall& call) {
  if (call.warp.grid().launch.services == nullptr) return call.results.fill(cudaErrorNotSupported);
  const std::scoped_lock lock{call.warp.grid().device_runtime.mutex};
  for (const unsigned lane : LanesOf{call.warp.active}) call.results[lane] = function({call, lane});
}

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
  if (static_cast<Word>(caller[2]) >= static_cast<Word>(caller.driver.device_count()))
    return caller.fail(cudaErrorInvalidDevice);
  return caller.answer(
      caller.driver.device_attribute(static_cast<int>(caller[1]), static_cast<int>(caller[2])));
}

Wide get_device(const Caller& caller) { return caller.answer(caller.launch.device); }
Wide get_device_count(const Caller& caller) { return caller.answer(caller.driver.device_count()); }
Wide get_limit(const Caller& caller) {
  return caller.answer(caller.driver.limit(static_cast<int>(caller[1])));
}
Wide get_cache_config(const Caller& caller) { return caller.answer(caller.driver.cache_config()); }
Wide get_bank_size(const Caller& caller) {
  return caller.answer<int>(CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE);
}
Wide get_version(const Caller& caller) { return caller.answer(runtime_version); }

// The fields that every release's structure starts with.
Wide get_kernel_attributes(const Caller& caller) {
  const std::optional<size_t> kernel = caller.kernel(1);
  if (!kernel) return caller.fail(cudaErrorInvalidDeviceFunction);
  const auto of = [&](CUfunction_attribute which) {
    return caller.driver.kernel_attribute(*kernel, which).value_or(0);
  };
  struct Attributes {
    std::array<int64_t, 3> sizes;
    std::array<int, 6> numbers;
  };
  return caller.answer(Attributes{
      std::array<int64_t, 3>{of(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES), of(CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES),
                             of(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)},
      std::array{of(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK), of(CU_FUNC_ATTRIBUTE_NUM_REGS),
                 of(CU_FUNC_ATTRIBUTE_PTX_VERSION), of(CU_FUNC_ATTRIBUTE_BINARY_VERSION),
                 of(CU_FUNC_ATTRIBUTE_CACHE_MODE_CA), of(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)}});
}

Wide get_occupancy(const Caller& caller) {
  const std::optional<size_t> kernel = caller.kernel(1);
  if (!kernel) return caller.fail(cudaErrorInvalidDeviceFunction);
  return caller.answer(caller.driver.resident_blocks(*kernel, static_cast<int>(caller[2]), caller[3]));
}

Wide create_stream(const Caller& caller) { return caller.answer(any_handle); }

Wide create_event(const Caller& caller) {
  return (caller[1] & cudaEventDisableTiming) != 0 ? caller.answer(any_handle)
                                                   : caller.fail(cudaErrorInvalidValue);
}

Wide destroy_handle(const Caller& /*caller*/) { return cudaSuccess; }

// Launches run in the order of their calls, which suits every event.
template <size_t stream>
Wide use_event(const Caller& caller) {
  const bool takes_events = caller[stream] != tail_stream && caller[stream] != fire_and_forget_stream;
  return takes_events ? Wide{cudaSuccess} : caller.fail(cudaErrorInvalidValue);
}

constexpr std::pair<std::string_view, Builtin> functions[] = {
    {"DeviceGetAttribute", for_each_caller<get_attribute>},
    {"DeviceGetCacheConfig", for_each_caller<get_cache_config>},
    {"DeviceGetLimit", for_each_caller<get_limit>},
    {"DeviceGetSharedMemConfig", for_each_caller<get_bank_size>},
    {"EventCreateWithFlags", for_each_caller<create_event>},
    {"EventDestroy", for_each_caller<destroy_handle>},
    {"EventRecord", for_each_caller<use_event<1>>},
    {"EventRecordWithFlags", for_each_caller<use_event<1>>},
    {"Free", for_each_caller<release>},
    {"FuncGetAttributes", for_each_caller<get_kernel_attributes>},
    {"GetDevice", for_each_caller<get_device>},
    {"GetDeviceCount", for_each_caller<get_device_count>},
    {"GetErrorName", for_each_caller<error_text<&ErrorText::name>>},
    {"GetErrorString", for_each_caller<error_text<&ErrorText::description>>},
    {"GetLastError", for_each_caller<last_error<true>>},
    {"GetParameterBuffer", for_each_caller<get_bare_buffer>},
    {"GetParameterBufferV2", for_each_caller<get_buffer_for_launch>},
    {"LaunchDevice", for_each_caller<launch_with_bare_buffer>},
    {"LaunchDeviceV2", for_each_caller<launch_from_buffer>},
    {"Malloc", for_each_caller<allocate>},
    {"Memcpy2DAsync", for_each_caller<copy_2d>},
    {"Memcpy3DAsync", for_each_caller<copy_3d>},
    {"MemcpyAsync", for_each_caller<copy_1d>},
    {"Memset2DAsync", for_each_caller<set_2d>},
    {"Memset3DAsync", for_each_caller<set_3d>},
    {"MemsetAsync", for_each_caller<set_1d>},
    {"OccupancyMaxActiveBlocksPerMultiprocessor", for_each_caller<get_occupancy>},
    {"OccupancyMaxActiveBlocksPerMultiprocessorWithFlags", for_each_caller<get_occupancy>},
    {"PeekAtLastError", for_each_caller<last_error<false>>},
    {"RuntimeGetVersion", for_each_caller<get_version>},
    {"StreamCreateWithFlags", for_each_caller<create_stream>},
    {"StreamDestroy", for_each_caller<destroy_handle>},
    {"StreamWaitEvent", for_each_caller<use_event<0>>},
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
  // The headers give the first. PTX that is written by hand or made from NVVM IR has the manual's names.
  const std::string_view prefix = name.starts_with("__") ? "__cudaCDP2" : "cuda";
  if (!name.starts_with(prefix)) return nullptr;
  name = name.substr(0, name.rfind("_ptsz")).substr(prefix.size());
  const auto* found = std::ranges::find(functions, name, &std::pair<std::string_view, Builtin>::first);
  return found != std::end(functions) ? found->second : nullptr;
}

}  // namespace opencudart::cpu
