#include "cpu_libraries/common/call.hpp"

#include <mutex>
#include <set>
#include <stdexcept>
#include <utility>

#include "base/settings/settings.hpp"

namespace opencudart::libraries {
namespace {

constinit thread_local const char* running_function = "";

void say_once(std::string message) {
  static std::mutex& mutex = *new std::mutex;
  static auto& said = *new std::set<std::string>;
  const std::scoped_lock lock{mutex};
  if (const auto [entry, is_new] = said.insert(std::move(message)); is_new) settings::warn(*entry);
}

}  // namespace

void throw_refusal(int status, fmt::string_view reason, fmt::format_args values) {
  static const bool is_explained = settings::peek(settings::explain).value_or(false);
  if (is_explained)
    settings::warn(fmt::format("{} returns {}: {}", running_function, status, fmt::vformat(reason, values)));
  throw Refusal{status};
}

void unsupported(std::string_view what) {
  say_once(fmt::format("{}: {} is not supported on the CPU", running_function, what));
  throw Refusal{this_library.not_supported};
}

void check(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  const char* name = "an error";
  cuGetErrorName(result, &name);
  refuse(result == CUDA_ERROR_OUT_OF_MEMORY ? this_library.out_of_memory : this_library.execution_failed,
         "the driver gave {}", name);
}

CUcontext use_context() {
  CUcontext context = nullptr;
  if (cuCtxGetCurrent(&context) == CUDA_SUCCESS && context != nullptr) return context;
  require(cuInit(0) == CUDA_SUCCESS && cuDevicePrimaryCtxRetain(&context, 0) == CUDA_SUCCESS &&
              cuCtxSetCurrent(context) == CUDA_SUCCESS,
          this_library.not_initialized, "there is no device");
  return context;
}

const char* current_function() { return running_function; }

Status pass_gate(const char* function, void (*call)(const void* body), const void* body) noexcept {
  const char* const outer = std::exchange(running_function, function);
  int status = 0;
  try {
    call(body);
  } catch (const Refusal& refusal) {
    status = refusal.status;
  } catch (const std::bad_alloc&) {
    status = this_library.out_of_memory;
  } catch (const std::length_error&) {
    status = this_library.out_of_memory;
  }
  running_function = outer;
  return {status};
}

extern "C" int opencudart_absent_function(const char* name) {
  return enter([] { unsupported("the function"); }, name).value;
}

}  // namespace opencudart::libraries
