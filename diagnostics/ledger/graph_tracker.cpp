#include "diagnostics/ledger/graph_tracker.hpp"

#include "diagnostics/events/driver_queries.hpp"
#include "diagnostics/events/locks.hpp"

namespace opencudart::diagnostics {
namespace {

bool is_captured_memory_call(const Observation& call) {
  const auto* acquires = call.effect<Acquires>();
  const auto* releases = call.effect<Releases>();
  const bool allocates =
      acquires != nullptr && acquires->kind == Resource::pool_memory && acquires->output.place != nullptr;
  const bool frees =
      releases != nullptr && releases->kind == Resource::pool_memory && releases->handle.value != nullptr;
  const Driver* cu = allocates || frees ? call.api.started_driver() : nullptr;
  return cu != nullptr && is_capturing(*cu, call.stream());
}

ResourceKey key_at(CUdeviceptr address) { return {Resource::device_memory, address}; }

}  // namespace

bool GraphTracker::take_over(Observation& call, Next& next) {
  if (const auto* graph = call.effect<LaunchesGraph>()) {
    const auto plan = plan_of(graph->executable);
    if (plan) launch(*plan, call, next);
    return plan != nullptr;
  }
  const auto* node = call.effect<AddsAllocationNode>();
  if (node == nullptr && !is_captured_memory_call(call)) return false;
  next();
  if (!call.succeeded()) return true;
  if (node != nullptr) note_node(node->address.read(), call);
  if (const auto* acquires = call.effect<Acquires>()) note_node(acquires->handle(), call);
  return true;
}

void GraphTracker::note_node(const void* address, const Observation& call) {
  const Site* site = ledger_.site_of(call);
  const auto lock = locked(Lock::tools);
  if (address != nullptr) allocation_nodes_[reinterpret_cast<CUdeviceptr>(address)] = site;
}

void GraphTracker::note_executable(const Observation& call) {
  const auto* instantiates = call.effect<Instantiates>();
  if (instantiates == nullptr) return;
  const auto* acquires = call.effect<Acquires>();
  make_plan(*call.api.started_driver(), acquires != nullptr ? acquires->handle() : instantiates->updated,
            instantiates->graph);
}

void GraphTracker::forget(const void* executable) {
  const auto lock = locked(Lock::tools);
  plans_.erase(executable);
}

void GraphTracker::make_plan(const Driver& cu, const void* executable, CUgraph graph) {
  auto lock = locked(Lock::tools);
  plans_.erase(executable);
  if (allocation_nodes_.empty()) return;
  lock.unlock();
  const std::vector<MemoryStep> steps = memory_steps_of(cu, graph);

  // What a library with a runtime of its own has added, it will also free unseen.
  Plan plan;
  lock.lock();
  for (const MemoryStep& step : steps) {
    const auto node = allocation_nodes_.find(step.address);
    if (node != allocation_nodes_.end()) plan.push_back({step, node->second});
  }
  if (!plan.empty()) plans_[executable] = std::make_shared<const Plan>(std::move(plan));
}

std::shared_ptr<const GraphTracker::Plan> GraphTracker::plan_of(CUgraphExec executable) const {
  const auto lock = locked(Lock::tools);
  const auto plan = plans_.find(executable);
  return plan != plans_.end() ? plan->second : nullptr;
}

std::map<int, size_t> GraphTracker::growth_of(const Plan& plan) const {
  std::map<CUdeviceptr, MemoryStep> live;
  for (const Step& step : plan) {
    const auto held = ledger_.held(key_at(step.address));
    if (held) live[step.address] = {MemoryStep::Kind::allocation, step.address, held->bytes, held->device};
  }
  std::map<int, long long> level;
  const auto release = [&](CUdeviceptr address) {
    const auto block = live.extract(address);
    if (block) level[block.mapped().device] -= static_cast<long long>(block.mapped().bytes);
  };
  // What an earlier launch has left is freed first, or else the driver refuses this one.
  for (const Step& step : plan) {
    if (step.kind == MemoryStep::Kind::allocation) release(step.address);
  }

  std::map<int, size_t> growth;
  for (const Step& step : plan) {
    release(step.address);
    if (step.kind == MemoryStep::Kind::free) continue;
    live[step.address] = step;
    const long long now = level[step.device] += static_cast<long long>(step.bytes);
    if (now > 0 && step.device != no_device) growth[step.device] = std::max<size_t>(growth[step.device], now);
  }
  return growth;
}

void GraphTracker::launch(const Plan& plan, Observation& call, Next& next) {
  const size_t limit = limit_.value_or(0);
  const std::map<int, size_t> growth = limit_ ? growth_of(plan) : std::map<int, size_t>{};
  auto refused = growth.begin();
  while (refused != growth.end() && ledger_.reserve(refused->first, refused->second, limit)) ++refused;
  if (refused == growth.end()) next();
  for (auto reserved = growth.begin(); reserved != refused; ++reserved)
    ledger_.cancel_reservation(reserved->first, reserved->second);

  if (refused != growth.end()) {
    refuse_past_limit(call, refused->second, limit, ledger_.use_of(refused->first).now);
  } else if (call.succeeded()) {
    enter_launch(plan, call);
  }
}

void GraphTracker::enter_launch(const Plan& plan, const Observation& call) {
  for (const Step& step : plan) {
    if (step.kind == MemoryStep::Kind::allocation) ledger_.take(key_at(step.address));
  }
  const Site* site = ledger_.site_of(call);
  for (const Step& step : plan) {
    if (step.kind == MemoryStep::Kind::allocation) {
      ledger_.add({.kind = Resource::pool_memory,
                   .key = key_at(step.address),
                   .bytes = step.bytes,
                   .device = step.device,
                   .acquired = step.site},
                  /*reserved=*/false);
    } else if (const auto freed = ledger_.take(key_at(step.address))) {
      ledger_.note_release(*freed, site);
    }
  }
}

}  // namespace opencudart::diagnostics
