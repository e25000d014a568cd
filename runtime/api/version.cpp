// Version management.
#include "runtime/api/gate.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

// Tells the opencudart command that a file holds this runtime. A note outlives strip and --gc-sections.
struct ElfNote {
  uint32_t name_size = sizeof "opencudart";
  uint32_t description_size = sizeof(uint32_t);
  uint32_t type = 1;
  char name[12] = "opencudart";
  uint32_t runtime_version = CUDART_VERSION;
};
[[gnu::used, gnu::section(".note.opencudart"), gnu::aligned(4)]] constexpr ElfNote note;

}  // namespace

const char* opencudart_version() { return OPENCUDART_VERSION; }

cudaError_t cudaDriverGetVersion(int* driverVersion) {
  return enter<Needs::nothing>(OPENCUDART_CALL(Out{driverVersion}), [&]() -> Status {
    if (driverVersion == nullptr) return null_argument("driverVersion");
    *driverVersion = process().driver.version;
    return ok;
  });
}

cudaError_t cudaRuntimeGetVersion(int* runtimeVersion) {
  return enter<Needs::nothing>(OPENCUDART_CALL(Out{runtimeVersion}), [&]() -> Status {
    if (runtimeVersion == nullptr) return null_argument("runtimeVersion");
    // A file that was taken over may pick its libraries and headers by the release that it was linked to.
    const int linked = this_thread().caller.runtime.release;
    *runtimeVersion = linked != 0 ? linked : CUDART_VERSION;
    return ok;
  });
}
