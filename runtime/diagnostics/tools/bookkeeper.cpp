#include "runtime/diagnostics/tools/bookkeeper.hpp"

#include "runtime/core/contexts.hpp"
#include "runtime/core/locks.hpp"
#include "runtime/diagnostics/tools/graph_bookkeeper.hpp"
#include "runtime/diagnostics/work.hpp"

namespace opencudart::runtime {
namespace {

class Bookkeeper final : public Tool {
 public:
  Bookkeeper(Ledger& ledger, std::optional<size_t> limit)
      : ledger_{ledger}, limit_{limit}, graphs_{ledger, limit} {
    for (auto& context : primaries_) context = ContextId::none;
  }

  void watch(Observation& seen, Onward& onward) override {
    const std::string_view name = seen.function.name;
    if (graphs_.take_over(seen, onward)) return;
    if (const auto kind = acquired_by(seen)) return acquire(*kind, seen, onward);
    if (const auto key = released_by(seen)) return release(*key, seen, onward);
    if (seen.function.role == Function::Role::resets_device) return reset(seen, onward);

    onward();
    if (!seen.succeeded()) return;
    if (name == "cudaStreamBeginCaptureToGraph") lend(seen.argument<cudaGraph_t>("graph"));
    graphs_.note_executable(seen);
    if (limit_) show_limit(seen, *limit_);
  }

 private:
  // The thread's device. If someone else has reset it, this is where the ledger learns of that.
  int device_in_use(Resource kind = Resource::device_memory) {
    // A stream-ordered allocation needs no context, and must not be given one.
    if (kind == Resource::pool_memory)
      return process().status ? *current_device(process().driver.legacy) : no_device;
    const Driver* cu = driver_in_context();
    if (cu == nullptr) return no_device;
    const ThreadState& thread = this_thread();
    if (thread.primary_of != no_device && thread.context != ContextId::none) {
      const ContextId before = primaries_[thread.primary_of].exchange(thread.context);
      if (before != thread.context && before != ContextId::none) ledger_.drop(before, nullptr);
    }
    return *current_device(*cu);
  }

  void acquire(Resource kind, Observation& seen, Onward& onward) {
    Holding holding{.kind = kind, .bytes = bytes_acquired(seen)};
    const int device = holding.bytes != 0 && !seen.ends_early() ? device_in_use(kind) : no_device;
    holding.device = is_on_host(kind) ? no_device : device;

    const size_t limit = limit_.value_or(0);
    const bool is_limited = limit_ && holding.device != no_device;
    if (is_limited && !ledger_.promise(device, holding.bytes, limit)) {
      return refuse_past_limit(seen, holding.bytes, limit, ledger_.use_of(device).now);
    }
    onward();

    const void* handle = seen.succeeded() ? handle_acquired(seen) : nullptr;
    if (handle == nullptr || (kind == Resource::graph && was_lent(handle))) {
      if (is_limited) ledger_.withdraw(device, holding.bytes);
      return;
    }
    holding.key = key_of(kind, handle);
    // A pool's memory survives in another process's view of it too.
    const bool survives = survives_reset(kind) || seen.has("memPool");
    holding.context = survives ? ContextId::none : this_thread().context;
    holding.acquired = ledger_.site_of(seen);
    ledger_.add(holding, is_limited);
    graphs_.note_executable(seen);
  }

  void release(ResourceKey key, Observation& seen, Onward& onward) {
    const std::optional<Holding> holding = ledger_.take(key);
    if (key.first == Resource::executable_graph) graphs_.forget(seen.argument<const void*>(0));
    onward();
    if (!holding) return;
    // A program that tried, when nothing could be released any more, has leaked nothing.
    if (!seen.succeeded() && !came_too_late(seen.result)) return ledger_.add(*holding, /*promised=*/false);
    ledger_.bury(*holding, ledger_.site_of(seen));
  }

  void reset(Observation& seen, Onward& onward) {
    const auto current = [] {
      const auto id = Result<unsigned long long>::from(
          [](auto* out) { return process().driver.legacy.CtxGetId(nullptr, out); });
      return id ? ContextId{*id} : ContextId::none;
    };
    // A context that has faulted hides its id, but it is then the one that the thread last used.
    const ContextId asked = current();
    const ContextId before = asked != ContextId::none ? asked : this_thread().context;
    onward();
    if (seen.succeeded() && before != ContextId::none && current() != before)
      ledger_.drop(before, ledger_.site_of(seen));
  }

  // A capture into an existing graph ends by handing that graph back, and it may belong to a conditional
  // node.
  void lend(const void* graph) {
    const auto lock = locked(Lock::diagnostics);
    lent_graphs_.insert(graph);
  }

  bool was_lent(const void* graph) {
    const auto lock = locked(Lock::diagnostics);
    return lent_graphs_.erase(graph) != 0;
  }

  void show_limit(const Observation& seen, size_t limit) {
    const auto cap = [](size_t* bytes, size_t most) {
      if (bytes != nullptr) *bytes = std::min(*bytes, most);
    };
    if (seen.function.name == "cudaGetDeviceProperties")
      cap(&seen.argument<cudaDeviceProp*>(0)->totalGlobalMem, limit);
    if (seen.function.name != "cudaMemGetInfo") return;
    cap(seen.argument<size_t*>("free"), limit - std::min(limit, ledger_.use_of(device_in_use()).now));
    cap(seen.argument<size_t*>("total"), limit);
  }

  Ledger& ledger_;
  const std::optional<size_t> limit_;
  GraphBookkeeper graphs_;
  std::array<std::atomic<ContextId>, max_devices> primaries_;
  std::set<const void*> lent_graphs_;
};

}  // namespace

std::unique_ptr<Tool> make_bookkeeper(Ledger& ledger, std::optional<size_t> limit) {
  return std::make_unique<Bookkeeper>(ledger, limit);
}

}  // namespace opencudart::runtime
