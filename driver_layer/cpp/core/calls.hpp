// Calls into the driver that throw an Error naming the call:  CU(MemAlloc)(&address, bytes)
#pragma once

#include "base/threads/published.hpp"
#include "driver_layer/cpp/core/refusal.hpp"
#include "driver_layer/loader/driver.hpp"

namespace opencudart::driver::detail {

struct MoreFunctions {
#define X(name, version) PFN_cu##name##_v##version name = missing;
#include "driver_layer/cpp/core/more_functions.inc"
#undef X
};

struct Started {
  const Driver& table;  // The loader's.
  MoreFunctions more;
};

extern constinit Published<const Started> the_started;
[[gnu::cold]] const Started& start();

// The first call opens and initialises the driver. Throws, each time, if that cannot be done.
inline const Started& started() {
  const Started* already = the_started.if_made();
  return already != nullptr ? *already : start();
}

[[noreturn, gnu::cold]] void fail(const char* call, CUresult code, std::initializer_list<Word> reason = {});

template <typename... Parameters>
struct Call {
  const char* name;
  CUresult (*unchecked)(Parameters...);

  void operator()(Parameters... parameters) const { check(unchecked(parameters...)); }

  // Gives a failure a reason in place of the code's general meaning.
  void check(CUresult result, std::initializer_list<Word> reason = {}) const {
    if (result != CUDA_SUCCESS) fail(name, result, reason);
  }
};

template <typename... Parameters>
Call<Parameters...> call_of(const char* name, CUresult (*function)(Parameters...)) {
  return {name, function};
}

template <typename Pick>
auto entry(Pick pick) {
  if constexpr (std::is_invocable_v<Pick, const Driver&>) {
    return pick(started().table);
  } else {
    return pick(started().more);
  }
}

// What a call writes to its first parameter:  output(CU(MemAlloc), bytes)
template <typename Output, typename... Rest>
Output output(const Call<Output*, Rest...>& call, std::type_identity_t<Rest>... rest) {
  Output value{};
  call(&value, rest...);
  return value;
}

}  // namespace opencudart::driver::detail

// A function from either list.
#define CU(name)              \
  detail::call_of("cu" #name, \
                  detail::entry([](const auto& list) -> decltype(list.name) { return list.name; }))

// One whose type needs another API's headers.
#define CU_FIND(name, version) \
  detail::call_of("cu" #name, OPENCUDART_FIND(detail::started().table, name, version))
