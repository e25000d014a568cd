#include "runtime/core/process.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>

#include "base/settings/settings.hpp"
#include "base/threads/unwinder.hpp"
#include "runtime/core/thread_state.hpp"

namespace opencudart::runtime {
namespace {

Status initialise(Process& starting) {
  if (Status usable = check_driver(); !usable) return usable;
  const Driver& cu = starting.driver.legacy;
  if (Status initialised = cu.Init(0); !initialised) return initialised;

  starting.fast = settings::read(settings::fast).value_or(false);
  const auto mode = Result<CUmoduleLoadingMode>::from(cu.ModuleGetLoadingMode);
  starting.loads_eagerly = mode && *mode == CU_MODULE_EAGER_LOADING;
  return Result<int>::from(cu.DeviceGetCount).then([&](int count) {
    starting.device_count = std::min(count, max_devices);
    return ok;
  });
}

}  // namespace

constinit Published<const Process> detail::the_process;

Status check_driver() {
  const driver::Loaded& loaded = driver::load();
  switch (loaded.outcome) {
    case driver::Loaded::Outcome::absent: return refuse(cudaErrorInsufficientDriver, "{}", loaded.problem);
    case driver::Loaded::Outcome::stub: return refuse(cudaErrorStubLibrary, "{}", loaded.problem);
    case driver::Loaded::Outcome::ready: break;
  }
  // Within a major version, an older driver fails only the calls that it lacks.
  if (loaded.version / 1000 >= CUDART_VERSION / 1000) return ok;
  return refuse(cudaErrorInsufficientDriver, "the driver serves CUDA {}.{}, and this is a CUDA {} runtime",
                loaded.version / 1000, loaded.version % 1000 / 10, CUDART_VERSION / 1000);
}

const Process& detail::start_process() {
  prime_unwinder();
  auto starting = std::make_unique<Process>(Process{.driver = driver::load()});
  starting->status = initialise(*starting);
  return the_process.publish(std::move(starting));
}

Status explain_start_failure() {
  if (Status usable = check_driver(); !usable) return usable;
  return refuse(process().status.code(), "the driver could not be initialised");
}

}  // namespace opencudart::runtime
