// Defines a function that stands before the driver's, from the function's description:
//
//   OPENCUDART_INTERPOSE(cuMemAlloc, _v2, 3020, (dptr, bytesize),
//                        Out{dptr}, bytesize, Acquires{Resource::device_memory, dptr, bytesize})
//
// The first two make the name that the driver exports. The version is that of the function's type in
// cudaTypedefs.h. Then come the parameters' names, and the description as OPENCUDART_CALL takes it.
#pragma once

#include <cudaProfilerTypedefs.h>
#include <cudaTypedefs.h>

#include "base/arch/redirection.hpp"
#include "driver_layer/interposer/effects.hpp"
#include "driver_layer/interposer/function_table.hpp"
#include "driver_layer/interposer/observed_call.hpp"
#include "driver_layer/interposer/show.hpp"

namespace opencudart::interposer {

template <Function& function, auto describe, typename... Parameters>
CUresult wrapper(Parameters... arguments) {
  const auto target = reinterpret_cast<CUresult (*)(Parameters...)>(function.target());
  if (has_no_tools.load(std::memory_order_relaxed)) return target(arguments...);
  const auto rest = [&](std::string& /*reason*/) { return static_cast<cudaError_t>(target(arguments...)); };
  const void* caller = __builtin_return_address(0);
  return describe(arguments...).template erased<Printer>([&](const diagnostics::Call& call) {
    return observe(call, function.suffix, caller, diagnostics::Continuation{&rest});
  });
}

}  // namespace opencudart::interposer

// cuda.h makes macros of many functions' names, so a name goes no further than here unless pasted or quoted.
#define OPENCUDART_INTERPOSE(name, form, version, parameters, ...)                                  \
  OPENCUDART_DESCRIBE(describe_##name##version, #name #form, parameters, #__VA_ARGS__, __VA_ARGS__) \
  OPENCUDART_WRAP(name##version, describe_##name##version, PFN_##name##_v##version, #name, #form, "", version)

// Also defines the form that programs built with --default-stream per-thread call.
#define OPENCUDART_INTERPOSE_PER_THREAD(name, form, version, suffix, per_thread_version, parameters, ...) \
  OPENCUDART_DESCRIBE(describe_##name##version, #name #form, parameters, #__VA_ARGS__, __VA_ARGS__)       \
  OPENCUDART_WRAP(name##version, describe_##name##version, PFN_##name##_v##version, #name, #form, "",     \
                  version)                                                                                \
  OPENCUDART_WRAP(name##version##suffix, describe_##name##version,                                        \
                  PFN_##name##_v##per_thread_version##suffix, #name, #form, #suffix, per_thread_version)

#define OPENCUDART_DESCRIBE(describe, exported, parameters, source, ...)                           \
  constexpr auto describe = [](OPENCUDART_DECLARE parameters) {                                    \
    return ::opencudart::diagnostics::Description{exported, source, std::make_tuple(__VA_ARGS__)}; \
  };

// The linker gathers the table from its section, so that it is there before any constructor has run.
#define OPENCUDART_WRAP(id, describe, Type, name, form, suffix, version)                                     \
  extern "C" const Type wrapper_of_##id;                                                                     \
  constinit Function function_##id{name, name form suffix, suffix, version, &wrapper_of_##id};               \
  [[gnu::used]] constinit const Type wrapper_of_##id = wrapper<function_##id, describe>;                     \
  [[gnu::used, gnu::retain, gnu::section("interposed")]] constexpr Function* entry_of_##id = &function_##id; \
  OPENCUDART_FORWARDER(name form suffix, wrapper_of_##id);

// From (a, b) to (auto a, auto b), for up to 16 parameters.
#define OPENCUDART_DECLARE(...) __VA_OPT__(OPENCUDART_RESCAN_16(OPENCUDART_DECLARE_EACH(__VA_ARGS__)))
#define OPENCUDART_DECLARE_EACH(first, ...) \
  auto first __VA_OPT__(, OPENCUDART_DECLARE_LATER OPENCUDART_PARENTHESES(__VA_ARGS__))
#define OPENCUDART_DECLARE_LATER() OPENCUDART_DECLARE_EACH
#define OPENCUDART_PARENTHESES ()
#define OPENCUDART_RESCAN_16(...) \
  OPENCUDART_RESCAN_4(OPENCUDART_RESCAN_4(OPENCUDART_RESCAN_4(OPENCUDART_RESCAN_4(__VA_ARGS__))))
#define OPENCUDART_RESCAN_4(...) \
  OPENCUDART_RESCAN(OPENCUDART_RESCAN(OPENCUDART_RESCAN(OPENCUDART_RESCAN(__VA_ARGS__))))
#define OPENCUDART_RESCAN(...) __VA_ARGS__
