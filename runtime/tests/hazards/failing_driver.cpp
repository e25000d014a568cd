// A driver that passes every call on to REAL_DRIVER, except that call number FAIL_CALL fails, or the function
// named by WITHOUT is absent. At exit it prints how many calls there were, and how many things are still
// held.
#include <dlfcn.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "driver_layer/loader/driver.hpp"

namespace {

std::atomic<long> calls = 0;
std::atomic<long> held = 0;
const char* failed = "none";

std::string setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

template <typename Function>
Function real(const char* name) {
  static void* const library = dlopen(setting("REAL_DRIVER", "").c_str(), RTLD_NOW | RTLD_LOCAL);
  return reinterpret_cast<Function>(dlsym(library, name));
}

int change_in_holdings(std::string_view name) {
  for (const char* acquires :
       {"MemAlloc", "MemHostAlloc", "EventCreate", "StreamCreateWithPriority", "StreamCreate"}) {
    if (name == acquires) return 1;
  }
  return name == "MemFree" || name == "MemFreeHost" || name == "EventDestroy" || name == "StreamDestroy" ? -1
                                                                                                         : 0;
}

// One for each line of the table. A poll is counted once, or the numbering would change from run to run.
template <int line, typename... Parameters>
struct Wrapper {
  static inline CUresult (*next)(Parameters...) = nullptr;
  static inline const char* name = nullptr;

  static CUresult call(Parameters... arguments) {
    static const long chosen = std::stol(setting("FAIL_CALL", "0"));
    const int change = change_in_holdings(name);
    if (calls + 1 == chosen) {
      ++calls;
      failed = name;
      if (change < 0) --held;  // Nobody could do more than try.
      return CUDA_ERROR_UNKNOWN;
    }
    const CUresult result = next(arguments...);
    calls += result != CUDA_ERROR_NOT_READY ? 1 : 0;
    held += result == CUDA_SUCCESS ? change : 0;
    return result;
  }
};

template <int line, typename... Parameters>
void* wrap(const char* name, CUresult (*function)(Parameters...)) {
  using Mine = Wrapper<line, Parameters...>;
  Mine::next = function;
  Mine::name = name;
  return reinterpret_cast<void*>(Mine::call);
}

[[gnu::destructor]] void report() {
  std::fprintf(stderr, "calls=%ld held=%ld failed=%s\n", calls.load(), held.load(), failed);
}

}  // namespace

CUresult cuDriverGetVersion(int* version) {
  return real<PFN_cuDriverGetVersion_v2020>("cuDriverGetVersion")(version);
}

// The per-thread forms are passed through as they are.
CUresult cuGetProcAddress(const char* symbol, void** function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* status) {
  if (symbol == setting("WITHOUT", "")) return CUDA_ERROR_NOT_FOUND;
  const CUresult found =
      real<PFN_cuGetProcAddress_v12000>("cuGetProcAddress_v2")(symbol, function, version, flags, status);
  if (found != CUDA_SUCCESS || *function == nullptr || flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM)
    return found;

#define X(name, since)                                              \
  if (version == (since) && symbol == std::string_view{"cu" #name}) \
    *function = wrap<__COUNTER__>(#name, reinterpret_cast<PFN_cu##name##_v##since>(*function));
#define X_PER_THREAD(name, since, per_thread_version) X(name, since)
#include "driver_layer/loader/functions.inc"
  return found;
}
