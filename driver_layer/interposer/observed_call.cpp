#include "driver_layer/interposer/observed_call.hpp"

#include <dlfcn.h>

#include "diagnostics/events/driver_queries.hpp"
#include "diagnostics/tools/check.hpp"
#include "driver_layer/interposer/function_table.hpp"
#include "driver_layer/loader/locate.hpp"
#include "driver_layer/loader/primary_contexts.hpp"

namespace opencudart::interposer {
namespace {

using diagnostics::current_context;
using diagnostics::ThreadContext;
using driver::Driver;

const Driver& table() { return driver::load().legacy; }

class DriverApi final : public diagnostics::Api {
 public:
  [[nodiscard]] ThreadContext last_context() const override {
    static constinit thread_local CUcontext known_handle = nullptr;
    static constinit thread_local ThreadContext known;
    CUcontext handle = has_started() ? current_context(table()) : nullptr;
    if (handle == nullptr) return {};
    // A context that has faulted hides its id.
    const ContextId id = diagnostics::id_of(table());
    if (handle != known_handle || (id != known.id && id != ContextId::none)) {
      known_handle = handle;
      known = {id, driver::device_of_primary(table(), handle)};
    }
    return known;
  }

  [[nodiscard]] int current_device() const override {
    return current_context(table()) != nullptr ? *Result<CUdevice>::from(table().CtxGetDevice) : 0;
  }

  [[nodiscard]] const char* symbol_of(const void* /*kernel*/) const override { return nullptr; }

  // A launch takes a CUfunction or a CUkernel.
  [[nodiscard]] CUfunction load(const void* kernel) const override {
    void* handle = const_cast<void*>(kernel);
    auto* function = static_cast<CUfunction>(handle);
    if (Result<int>::from(table().FuncGetAttribute, CU_FUNC_ATTRIBUTE_NUM_REGS, function)) return function;
    return *Result<CUfunction>::from(table().KernelGetFunction, static_cast<CUkernel>(handle));
  }

  [[nodiscard]] ErrorText text_of(cudaError_t code) const override {
    const auto result = static_cast<CUresult>(code);
    if (const std::optional<ErrorText> known = opencudart::text_of(result)) return *known;
    ErrorText newer{};
    const bool is_named = table().GetErrorName(result, &newer.name) == CUDA_SUCCESS &&
                          table().GetErrorString(result, &newer.description) == CUDA_SUCCESS;
    return is_named ? newer : opencudart::text_of(code);
  }

  [[nodiscard]] std::optional<uint64_t> last_error_owner() const override { return std::nullopt; }

  void note_refusal(cudaError_t /*code*/) const override {}

 private:
  [[nodiscard]] bool has_started() const override { return driver_has_started(); }

  // The program starts the driver and binds contexts itself.
  [[nodiscard]] bool start() const override { return has_started(); }
  [[nodiscard]] bool bind() const override { return has_started() && current_context(table()) != nullptr; }
};

constexpr DriverApi driver_api;

// Whatever API a program gets a driver function from, its calls to that must pass through us.
void stand_before_found_function(const diagnostics::Call& call) {
  for (const diagnostics::Effect& effect : call.effects) {
    const auto* found = std::get_if<diagnostics::FindsDriverFunction>(&effect);
    if (found != nullptr && *found->address != nullptr)
      *found->address = stand_before_function(found->name, *found->address);
  }
}

}  // namespace

bool driver_has_started() {
  static constinit std::atomic<bool> has_started = false;
  if (!has_started && dlopen(driver::driver_name, RTLD_LAZY | RTLD_NOLOAD) != nullptr)
    has_started = static_cast<bool>(Result<int>::from(table().DeviceGetCount));
  return has_started;
}

CUresult observe(diagnostics::Call call, const char* suffix, const void* caller,
                 diagnostics::Continuation proceed) {
  call.api = &driver_api;
  call.caller = caller;
  call.suffix = suffix;
  std::optional<cudaError_t> result;
  opencudart_observe_1(call, proceed, result);
  if (!result) has_no_tools = true;
  std::string reason;
  return static_cast<CUresult>(result ? *result : proceed(reason));
}

}  // namespace opencudart::interposer

const opencudart::HostSite* opencudart_host_site(const void* address) {
  try {
    return opencudart::diagnostics::host_site(address);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void opencudart_observe_1(const opencudart::diagnostics::Call& call,
                          opencudart::diagnostics::Continuation proceed, std::optional<cudaError_t>& result) {
  result = opencudart::diagnostics::observe(call, proceed);
  if (result == cudaSuccess) opencudart::interposer::stand_before_found_function(call);
}
