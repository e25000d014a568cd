#include "runtime/describe/observed_call.hpp"

#include <memory>

#include "diagnostics/events/api.hpp"
#include "runtime/core/contexts.hpp"
#include "runtime/core/last_error.hpp"
#include "runtime/registry/resolve.hpp"

namespace opencudart::runtime {
namespace {

class RuntimeApi final : public diagnostics::Api {
 public:
  [[nodiscard]] diagnostics::ThreadContext last_context() const override {
    return {this_thread().context, this_thread().primary_of};
  }

  [[nodiscard]] int current_device() const override {
    return *runtime::current_device(process().driver.legacy);
  }

  [[nodiscard]] const char* symbol_of(const void* kernel) const override {
    const Symbol* record = registered_kernel(kernel);
    return record != nullptr ? record->name : nullptr;
  }

  [[nodiscard]] CUfunction load(const void* kernel) const override {
    Symbol* record = registered_kernel(kernel);
    return record != nullptr ? *function_of(process().driver.legacy, *record) : nullptr;
  }

  [[nodiscard]] ErrorText text_of(cudaError_t code) const override { return opencudart::text_of(code); }

  // Private runtimes are numbered across the process, and each shared one is known by its address.
  [[nodiscard]] std::optional<uint64_t> last_error_owner() const override {
    const uint64_t load = this_thread().caller.runtime.load;
    return load != 0 ? load : reinterpret_cast<uintptr_t>(this);
  }

  // What the gate would have done.
  void note_refusal(cudaError_t code) const override {
    this_thread().per_thread_suffix = nullptr;
    if (code != cudaSuccess) set_last_error(code);
  }

 private:
  [[nodiscard]] bool has_started() const override { return runtime::started_driver() != nullptr; }

  [[nodiscard]] bool start() const override { return static_cast<bool>(process().status); }

  [[nodiscard]] bool bind() const override {
    const Driver& cu = process().driver.legacy;
    return start() && (context_is_unchanged(cu, this_thread()) || runtime::bind_context(cu, this_thread()));
  }
};

constexpr RuntimeApi runtime_api;

}  // namespace

std::optional<cudaError_t> observe(diagnostics::Call call, const void* caller, CallBody body) {
  call.api = &runtime_api;
  call.caller = caller;
  call.suffix = this_thread().per_thread_suffix;

  // Calls nest when a callback makes one.
  const auto collecting_reason = [body](std::string& reason) {
    const auto restore = [outer = this_thread().reason](std::string*) { this_thread().reason = outer; };
    const std::unique_ptr<std::string, decltype(restore)> collecting{&reason, restore};
    this_thread().reason = &reason;
    return body();
  };
  return diagnostics::observe_for_process(call, diagnostics::Continuation{&collecting_reason});
}

}  // namespace opencudart::runtime
