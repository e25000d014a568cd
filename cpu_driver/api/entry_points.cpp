// The manual's Driver Entry Point Access, and the exported names that have no body of their own.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // Deprecated functions are listed too.

#include <cudaProfiler.h>
#include <cudaProfilerTypedefs.h>
#include <cudaTypedefs.h>

#include <algorithm>
#include <string_view>

#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/api/older_forms.hpp"
#include "cpu_driver/context/thread_state.hpp"

using namespace opencudart::cpu;

namespace {

// The _ptsz or _ptds twin of a function: the same body, in which stream 0 means the thread's own.
template <auto function>
struct PerThread;

template <typename... Arguments, CUresult (*function)(Arguments...)>
struct PerThread<function> {
  static CUresult call(Arguments... arguments) {
    const ScopedValue per_thread{default_stream_is_per_thread, true};
    return function(arguments...);
  }
};

// Each stands in for a function of any signature, since it reads no argument.
CUresult not_supported(const char* name) {
  return enter([] { refuse(CUDA_ERROR_NOT_SUPPORTED, "the CPU driver does not have this function"); }, name);
}

#define ABSENT(name, version, suffix) \
  CUresult absent_##name##suffix() { return not_supported("cu" #name #suffix); }
#include "cpu_driver/api/absent_functions.inc"
#undef ABSENT

struct EntryPoint {
  std::string_view name;
  int version;
  bool per_thread;
  void* function;
};

}  // namespace

// The lists give one line to each version of each function. Each line says where its body comes from, and
// PER_THREAD lines follow the line that they are the twin of.
#define CURRENT(name, version, suffix) \
  OWN_BODY(name, version, static_cast<PFN_cu##name##_v##version>(cu##name##suffix))
#define SAME_AS_CURRENT(name, version, suffix) BORROWED_BODY(name, version, suffix, false, cu##name)
#define OLDER(name, version, suffix, form) BORROWED_BODY(name, version, suffix, false, older::name##_v##form)
#define PER_THREAD(name, version, suffix, function) \
  BORROWED_BODY(name, version, suffix, true, PerThread<function>::call)
#define ABSENT(name, version, suffix)                                                                   \
  BORROWED_BODY(name, version, suffix, std::string_view{#suffix}.find("_pt") != std::string_view::npos, \
                absent_##name##suffix)

// An indirect function exports a name for any body without repeating its signature. The dynamic loader calls
// the resolvers before a sanitizer has started, so they must not be instrumented.
#define OWN_BODY(name, version, function)
#define BORROWED_BODY(name, version, suffix, per_thread, function)                                        \
  extern "C" __attribute__((no_sanitize("address", "thread", "undefined"))) auto resolve_##name##suffix() \
      ->decltype(&(function)) {                                                                           \
    return function;                                                                                      \
  }                                                                                                       \
  decltype(function) export_##name##suffix __asm__("cu" #name #suffix)                                    \
      __attribute__((ifunc("resolve_" #name #suffix)));
#include "cpu_driver/api/absent_functions.inc"
#include "cpu_driver/api/functions.inc"
#undef OWN_BODY
#undef BORROWED_BODY

namespace {

std::span<const EntryPoint> entry_points() {
#define OWN_BODY(name, version, function) {"cu" #name, version, false, reinterpret_cast<void*>(function)},
#define BORROWED_BODY(name, version, suffix, per_thread, function) \
  {"cu" #name, version, per_thread, reinterpret_cast<void*>(function)},
  static const EntryPoint all[] = {
#include "cpu_driver/api/absent_functions.inc"
#include "cpu_driver/api/functions.inc"
  };
  return all;
}

}  // namespace

CUresult cuGetProcAddress(const char* name, void** function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* status) {
  return enter<Needs::nothing>([&] {
    const std::string_view wanted = &required(name);
    void*& result = required(function);
    require_flags(flags, CU_GET_PROC_ADDRESS_LEGACY_STREAM | CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
    require(version <= driver_version, "version {} is newer than this driver's {}", version, driver_version);
    const auto has_twin = [&](const EntryPoint& entry) { return entry.name == wanted && entry.per_thread; };
    const bool per_thread = (flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) != 0 &&
                            std::ranges::any_of(entry_points(), has_twin);
    const EntryPoint* best = nullptr;
    auto outcome = CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    for (const EntryPoint& entry : entry_points()) {
      if (entry.name != wanted || entry.per_thread != per_thread) continue;
      outcome = CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
      if (entry.version <= version && (best == nullptr || entry.version > best->version)) best = &entry;
    }
    result = best != nullptr ? best->function : nullptr;
    store_if_wanted(status, best != nullptr ? CU_GET_PROC_ADDRESS_SUCCESS : outcome);
  });
}
