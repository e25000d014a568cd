#include "diagnostics/ledger/resource_tracker.hpp"

#include "diagnostics/events/driver_queries.hpp"
#include "diagnostics/events/locks.hpp"
#include "diagnostics/ledger/graph_tracker.hpp"
#include "diagnostics/ledger/mapping_tracker.hpp"
#include "driver_layer/loader/primary_contexts.hpp"

namespace opencudart::diagnostics {
namespace {

class ResourceTracker final : public Tool {
 public:
  ResourceTracker(Ledger& ledger, std::optional<size_t> limit)
      : ledger_{ledger}, limit_{limit}, graphs_{ledger, limit}, mappings_{ledger} {
    for (auto& context : primaries_) context = ContextId::none;
  }

  void watch(Observation& call, Next& next) override {
    if (graphs_.take_over(call, next) || mappings_.take_over(call, next)) return;
    if (const auto* acquires = call.effect<Acquires>()) return acquire(*acquires, call, next);
    if (const auto* releases = call.effect<Releases>()) return release(*releases, call, next);
    if (const auto* ends = call.effect<EndsContext>()) return end_context(*ends, call, next);

    next();
    if (!call.succeeded()) return;
    if (const auto* capture = call.effect<CapturesInto>()) lend(capture->graph);
    graphs_.note_executable(call);
    if (const auto* report = call.effect<ReportsMemory>(); report != nullptr && limit_)
      show_limit(call, *report, *limit_);
  }

 private:
  // The thread's device. If someone else has reset it, this is where the ledger learns of that.
  int device_in_use(const Observation& call, Resource kind = Resource::device_memory) {
    // A stream-ordered allocation needs no context, and must not be given one.
    if (kind == Resource::pool_memory) {
      return call.api.start_driver() != nullptr ? call.api.current_device() : no_device;
    }
    if (call.api.bind_context() == nullptr) return no_device;
    const ThreadContext context = call.api.last_context();
    if (context.primary_of != no_device && context.id != ContextId::none) {
      const ContextId before = primaries_[context.primary_of].exchange(context.id);
      if (before != context.id && before != ContextId::none) ledger_.drop(before, nullptr);
    }
    return call.api.current_device();
  }

  void acquire(const Acquires& acquires, Observation& call, Next& next) {
    const Resource kind = acquires.kind;
    ResourceRecord record{.kind = kind, .bytes = acquires.bytes};
    int device = acquires.device.value_or(no_device);
    if (!acquires.device && record.bytes != 0) device = device_in_use(call, kind);
    record.device = is_on_host(kind) ? no_device : device;

    const size_t limit = limit_.value_or(0);
    const bool is_limited = limit_ && record.device != no_device;
    if (is_limited && !ledger_.reserve(device, record.bytes, limit)) {
      return refuse_past_limit(call, record.bytes, limit, ledger_.use_of(device).now);
    }
    next();

    const void* handle = call.succeeded() ? acquires.handle() : nullptr;
    if (handle == nullptr || (kind == Resource::graph && was_lent(handle))) {
      if (is_limited) ledger_.cancel_reservation(device, record.bytes);
      return;
    }
    record.key = key_of(kind, handle);
    const bool survives = survives_reset(kind) || acquires.outlives_context;
    record.context = survives ? ContextId::none : call.api.last_context().id;
    record.acquired = ledger_.site_of(call);
    ledger_.add(record, is_limited);
    graphs_.note_executable(call);
  }

  void release(const Releases& releases, Observation& call, Next& next) {
    const std::optional<ResourceRecord> record = ledger_.take(releases.key());
    if (releases.kind == Resource::executable_graph) graphs_.forget(releases.handle.value);
    next();
    if (!record) return;
    // A program that tried, when nothing could be released any more, has leaked nothing.
    if (!call.succeeded() && !came_too_late(call.result)) return ledger_.add(*record, /*reserved=*/false);
    ledger_.note_release(*record, ledger_.site_of(call));
  }

  void end_context(const EndsContext& ends, Observation& call, Next& next) {
    const Driver* cu = call.api.start_driver();
    if (cu == nullptr) return next();
    const auto id_now = [&] {
      CUcontext context =
          ends.primary_of ? driver::active_primary_context(*cu, *ends.primary_of) : ends.context;
      return context != nullptr || !ends.primary_of ? id_of(*cu, context) : ContextId::none;
    };
    // A context that has faulted hides its id, but the thread knows that of the one that it last used.
    const ThreadContext last = call.api.last_context();
    const bool is_last = ends.primary_of ? ends.primary_of == last.primary_of
                                         : ends.context == nullptr || ends.context == current_context(*cu);
    const ContextId asked = id_now();
    const ContextId before = asked == ContextId::none && is_last ? last.id : asked;
    next();
    if (call.succeeded() && before != ContextId::none && (ends.context != nullptr || id_now() != before))
      ledger_.drop(before, ledger_.site_of(call));
  }

  // A capture into an existing graph ends by handing that graph back, and it may belong to a conditional
  // node.
  void lend(const void* graph) {
    const auto lock = locked(Lock::tools);
    lent_graphs_.insert(graph);
  }

  bool was_lent(const void* graph) {
    const auto lock = locked(Lock::tools);
    return lent_graphs_.erase(graph) != 0;
  }

  void show_limit(const Observation& call, const ReportsMemory& report, size_t limit) {
    const auto cap = [](size_t* bytes, size_t most) {
      if (bytes != nullptr) *bytes = std::min(*bytes, most);
    };
    if (report.free != nullptr)
      cap(report.free, limit - std::min(limit, ledger_.use_of(device_in_use(call)).now));
    cap(report.total, limit);
  }

  Ledger& ledger_;
  const std::optional<size_t> limit_;
  GraphTracker graphs_;
  MappingTracker mappings_;
  std::array<std::atomic<ContextId>, max_devices> primaries_;
  std::set<const void*> lent_graphs_;
};

}  // namespace

std::unique_ptr<Tool> make_resource_tracker(Ledger& ledger, std::optional<size_t> limit) {
  return std::make_unique<ResourceTracker>(ledger, limit);
}

}  // namespace opencudart::diagnostics
