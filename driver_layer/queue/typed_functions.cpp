#include "driver_layer/queue/typed_functions.hpp"

#include <algorithm>
#include <tuple>

#include "driver_layer/loader/status.hpp"
#include "driver_layer/queue/memory_kind.hpp"
#include "driver_layer/queue/process.hpp"
#include "driver_layer/queue/sleeping_waits.hpp"

namespace opencudart::queue {
namespace {

// One form of a function in the driver's table.
template <auto table_member, size_t name_size>
struct Form {
  static constexpr auto member = table_member;

  std::array<char, name_size> name;
  bool is_per_thread;

  [[nodiscard]] const Driver& table() const { return is_per_thread ? tables().per_thread : tables().legacy; }

  // The submitter would get its own.
  [[nodiscard]] bool is_threads_stream(CUstream stream) const {
    return stream == CU_STREAM_PER_THREAD ||
           (stream == nullptr && is_per_thread);  // NOLINT(performance-no-int-to-ptr)
  }
};

template <auto member, size_t name_size>
constexpr auto form_of(const char (&name)[name_size], bool is_per_thread) {
  return Form<member, name_size>{std::to_array(name), is_per_thread};
}

template <typename Call>
CUresult in_queue(Call call) {
  is_in_queue = true;
  const CUresult result = call(the_queue());
  is_in_queue = false;
  return result;
}

template <auto form, typename... Arguments>
CUresult to_driver(Arguments... arguments) {
  return (form.table().*form.member)(arguments...);
}

// `prepare` runs once the queued calls have been submitted, and only if waits are to sleep.
template <auto form, typename Prepare, typename... Arguments>
CUresult follow(Prepare prepare, Arguments... arguments) {
  if (is_in_queue) return to_driver<form>(arguments...);
  return in_queue([&](Queue& queue) {
    return queue.call(form.name.data(), Order::follows, nullptr, [&] {
      if (layer_settings().sleeps) prepare(form.table());
      return to_driver<form>(arguments...);
    });
  });
}

constexpr auto nothing = [](const Driver& /*cu*/) {};

template <auto form, typename Prepare, typename... Arguments>
CUresult offer(const Signature& signature, const Launch* launch, Prepare prepare, Arguments... arguments) {
  if (is_in_queue || form.is_threads_stream(signature.stream)) return follow<form>(prepare, arguments...);
  return in_queue([&](Queue& queue) {
    return queue.queue_or_call(form.name.data(), signature, launch, [&] {
      if (layer_settings().sleeps) prepare(form.table());
      const CUresult result = to_driver<form>(arguments...);
      if (result == CUDA_SUCCESS) arrange_to_finish();
      return result;
    });
  });
}

// Launches.

template <auto form, typename... Arguments>
CUresult offer_launch(const Launch& launch, Arguments... arguments) {
  const std::optional<Signature>& signature = launch.signature();
  return signature ? offer<form>(*signature, &launch, nothing, arguments...)
                   : follow<form>(nothing, arguments...);
}

template <auto form>
CUresult launch(CUfunction kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void** arguments,
                void** extra) {
  const CUlaunchConfig config{grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream};
  return offer_launch<form>(Launch{config, kernel, arguments, extra}, kernel, grid_x, grid_y, grid_z, block_x,
                            block_y, block_z, shared_bytes, stream, arguments, extra);
}

template <auto form>
CUresult launch_configured(const CUlaunchConfig* config, CUfunction kernel, void** arguments, void** extra) {
  if (config == nullptr) return follow<form>(nothing, config, kernel, arguments, extra);
  return offer_launch<form>(Launch{*config, kernel, arguments, extra}, config, kernel, arguments, extra);
}

// Libraries set a kernel's limit on shared memory before each launch, so that must leave what is known of the
// others.
template <auto form, typename Set, typename Get>
CUresult change_attribute(CUfunction_attribute attribute, int value, Set set, Get get) {
  if (is_in_queue) return set();
  return in_queue([&](Queue& queue) {
    const bool is_limit = attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    const Result<int> present = get();
    if (present && (is_limit ? value >= *present : value == *present)) return set();
    return queue.call(form.name.data(), is_limit ? Order::lowers_shared_memory_limit : Order::changes,
                      nullptr, set);
  });
}

template <auto form>
CUresult set_attribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return change_attribute<form>(
      attribute, value, [&] { return to_driver<form>(function, attribute, value); },
      [&] { return Result<int>::from(form.table().FuncGetAttribute, attribute, function); });
}

template <auto form>
CUresult set_attribute(CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device) {
  return change_attribute<form>(
      attribute, value, [&] { return to_driver<form>(attribute, value, kernel, device); },
      [&] { return Result<int>::from(form.table().KernelGetAttribute, attribute, kernel, device); });
}

// Calls whose arguments are all values. The first `address_count` are addresses, and with none it is a call
// on an event.

template <typename T>
uint64_t to_word(T value) {
  if constexpr (std::is_pointer_v<T>)
    return reinterpret_cast<uintptr_t>(value);
  else
    return value;
}

template <typename T>
T from_word(uint64_t word) {
  if constexpr (std::is_pointer_v<T>)
    return reinterpret_cast<T>(word);  // NOLINT(performance-no-int-to-ptr)
  else
    return static_cast<T>(word);
}

template <size_t address_count>
bool examine_values(const Driver& cu, KnownCall& call) {
  const auto is_plain = [&](uint64_t address) {
    const MemoryKind kind = memory_kind_of(cu, address);
    return kind.is_on_device() && kind.is_synchronous == 0;
  };
  return (*Result<unsigned>::from(cu.CtxGetFlags) & CU_CTX_SYNC_MEMOPS) == 0 &&
         std::ranges::all_of(std::span{call.signature.words}.first(address_count), is_plain);
}

template <auto form, typename... Arguments>
CUresult submit_values(const Driver& /*cu*/, const Entry& entry) {
  return [&]<size_t... i>(std::index_sequence<i...>) {
    return to_driver<form>(from_word<Arguments>(entry.call->signature.words[i])...);
  }(std::index_sequence_for<Arguments...>{});
}

template <auto form, size_t address_count, typename... Arguments>
CUresult offer_values(Arguments... arguments) {
  static constexpr CallType type{address_count != 0 ? Subject::memory : Subject::event,
                                 examine_values<address_count>, submit_values<form, Arguments...>};
  constexpr bool has_stream = (std::is_same_v<Arguments, CUstream> || ...);
  Signature signature{&type, nullptr, {to_word(arguments)...}};
  if constexpr (has_stream) signature.stream = std::get<CUstream>(std::tuple{arguments...});
  const auto prepare = [&](const Driver& cu) {
    const auto& words = signature.words;
    if (address_count == 2) sleep_for_copy(cu, words[0], words[1], words[2], signature.stream, has_stream);
  };
  return offer<form>(signature, nullptr, prepare, arguments...);
}

template <auto form, typename... Arguments>
CUresult on_event(Arguments... arguments) {
  return offer_values<form, 0>(arguments...);
}

template <auto form, typename... Arguments>
CUresult set(Arguments... arguments) {
  return offer_values<form, 1>(arguments...);
}

template <auto form, typename... Arguments>
CUresult copy(Arguments... arguments) {
  return offer_values<form, 2>(arguments...);
}

// Waits.

template <auto form, typename... Stream>
CUresult download(void* to, CUdeviceptr from, size_t bytes, Stream... stream) {
  const auto sleep = [&](const Driver& cu) {
    sleep_for_copy(cu, to_word(to), from, bytes, CUstream{stream...}, sizeof...(stream) != 0);
  };
  return follow<form>(sleep, to, from, bytes, stream...);
}

template <auto form>
CUresult wait(CUstream stream) {
  return follow<form>([&](const Driver& cu) { sleep_for_stream(cu, stream); }, stream);
}

template <auto form>
CUresult wait(CUevent event) {
  return follow<form>([&](const Driver& cu) { sleep_for_event(cu, event); }, event);
}

template <auto form>
CUresult wait() {
  return follow<form>([](const Driver& cu) { sleep_for_context(cu, nullptr); });
}

// The driver's table has the older form alone.
void* drivers_wait_for_context(const driver::Loaded& tables) {
  static void* const found = tables.legacy.address_of("cuCtxSynchronize", 13000, nullptr);
  return found != reinterpret_cast<void*>(tables.legacy.CtxSynchronize) ? found : nullptr;
}

CUresult wait_for_context(CUcontext context) {
  auto* wait = reinterpret_cast<decltype(&wait_for_context)>(drivers_wait_for_context(tables()));
  if (is_in_queue) return wait(context);
  return in_queue([&](Queue& queue) {
    return queue.call("cuCtxSynchronize", Order::follows, nullptr, [&] {
      if (layer_settings().sleeps) sleep_for_context(tables().legacy, context);
      return wait(context);
    });
  });
}

template <auto form>
void* drivers(const driver::Loaded& tables) {
  return reinterpret_cast<void*>((form.is_per_thread ? tables.per_thread : tables.legacy).*form.member);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): `ours` is a template.
// The cast picks our function by the type of the driver's.
#define FORM(name, suffixes, is_per_thread, ours)                                   \
  {"cu" #name suffixes, drivers<form_of<&Driver::name>("cu" #name, is_per_thread)>, \
   reinterpret_cast<void*>(                                                         \
       static_cast<decltype(Driver::name)>(ours<form_of<&Driver::name>("cu" #name, is_per_thread)>))}
// NOLINTEND(bugprone-macro-parentheses)
#define ONE(name, ours) FORM(name, "", false, ours)
#define BOTH(name, version, suffix, ours) \
  FORM(name, #version, false, ours), FORM(name, #version #suffix, true, ours)

std::span<const TypedFunction> typed_functions() {
  static const TypedFunction all[] = {
      BOTH(LaunchKernel, , _ptsz, launch),
      BOTH(LaunchKernelEx, , _ptsz, launch_configured),
      ONE(FuncSetAttribute, set_attribute),
      ONE(KernelSetAttribute, set_attribute),
      BOTH(EventRecord, , _ptsz, on_event),
      BOTH(EventRecordWithFlags, , _ptsz, on_event),
      BOTH(StreamWaitEvent, , _ptsz, on_event),
      BOTH(MemsetD8, _v2, _ptds, set),
      BOTH(MemsetD8Async, , _ptsz, set),
      BOTH(MemsetD32Async, , _ptsz, set),
      BOTH(MemsetD2D8Async, , _ptsz, set),
      BOTH(Memcpy, , _ptds, copy),
      BOTH(MemcpyAsync, , _ptsz, copy),
      BOTH(MemcpyDtoD, _v2, _ptds, copy),
      BOTH(MemcpyDtoDAsync, _v2, _ptsz, copy),
      BOTH(MemcpyDtoH, _v2, _ptds, download),
      BOTH(MemcpyDtoHAsync, _v2, _ptsz, download),
      BOTH(StreamSynchronize, , _ptsz, wait),
      ONE(EventSynchronize, wait),
      ONE(CtxSynchronize, wait),
      {"cuCtxSynchronize_v2", drivers_wait_for_context, reinterpret_cast<void*>(wait_for_context)},
  };
  return all;
}

}  // namespace opencudart::queue
