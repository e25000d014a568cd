#include "runtime/describe/observed_call.hpp"

#include <memory>

#include "diagnostics/events/api.hpp"
#include "runtime/convert/formats.hpp"
#include "runtime/core/contexts.hpp"
#include "runtime/core/last_error.hpp"
#include "runtime/registry/resolve.hpp"

namespace opencudart::runtime {
namespace {

class RuntimeApi final : public diagnostics::Api {
 public:
  [[nodiscard]] const Driver* started_driver() const override { return runtime::started_driver(); }

  [[nodiscard]] const Driver* start_driver() const override {
    return process().status ? &process().driver.legacy : nullptr;
  }

  [[nodiscard]] const Driver* bind_context() const override {
    const Driver* cu = start_driver();
    if (cu == nullptr || context_is_unchanged(*cu, this_thread())) return cu;
    return runtime::bind_context(*cu, this_thread()) ? cu : nullptr;
  }

  [[nodiscard]] diagnostics::ThreadContext last_context() const override {
    return {this_thread().context, this_thread().primary_of};
  }

  [[nodiscard]] int current_device(const Driver& cu) const override { return *runtime::current_device(cu); }

  [[nodiscard]] const char* symbol_of(const void* kernel) const override {
    const Symbol* record = registered_kernel(kernel);
    return record != nullptr ? record->name : nullptr;
  }

  [[nodiscard]] CUfunction load(const Driver& cu, const void* kernel) const override {
    Symbol* record = registered_kernel(kernel);
    return record != nullptr ? *function_of(cu, *record) : nullptr;
  }

  [[nodiscard]] size_t bytes_in(const Driver& cu, CUarray array, size_t elements) const override {
    const auto block = block_of(shape_of(cu, array)->format);
    return elements * block->bytes / (block->side * block->side);
  }

  // What the gate would have done.
  void note_refusal(cudaError_t code) const override {
    this_thread().per_thread_suffix = nullptr;
    if (code != cudaSuccess) set_last_error(code);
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
  return diagnostics::observe(call, diagnostics::Continuation{&collecting_reason});
}

}  // namespace opencudart::runtime
