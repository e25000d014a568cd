#include "runtime/diagnostics/tools/graph_bookkeeper.hpp"

#include "runtime/core/locks.hpp"
#include "runtime/diagnostics/work.hpp"

namespace opencudart::runtime {
namespace {

bool is_captured_memory_call(const Observation& seen) {
  const std::string_view name = seen.function.name;
  if (name != "cudaMallocAsync" && name != "cudaMallocFromPoolAsync" && name != "cudaFreeAsync") return false;
  const Driver* cu = started_driver();
  return cu != nullptr && seen.argument<void*>(0) != nullptr && is_capturing(*cu, seen.stream());
}

// The address that a call which has succeeded reserved for a new allocation node, or null.
const void* address_of_added_node(const Observation& seen) {
  if (seen.function.name == "cudaGraphAddMemAllocNode")
    return seen.argument<const cudaMemAllocNodeParams*>("nodeParams")->dptr;
  const cudaGraphNodeParams* node = added_node(seen, cudaGraphNodeTypeMemAlloc);
  return node != nullptr ? node->alloc.dptr : nullptr;
}

ResourceKey key_at(CUdeviceptr address) { return {Resource::device_memory, address}; }

}  // namespace

bool GraphBookkeeper::take_over(Observation& seen, Onward& onward) {
  if (seen.function.role == Function::Role::launches_graph) {
    const auto plan = plan_of(seen.argument<CUgraphExec>("graphExec"));
    if (plan) launch(*plan, seen, onward);
    return plan != nullptr;
  }
  const bool is_captured = is_captured_memory_call(seen);
  if (!is_captured && seen.function.name != "cudaGraphAddMemAllocNode" &&
      added_node(seen, cudaGraphNodeTypeMemAlloc) == nullptr) {
    return false;
  }
  onward();
  if (seen.succeeded() && seen.function.name != "cudaFreeAsync")
    note_node(is_captured ? handle_acquired(seen) : address_of_added_node(seen), seen);
  return true;
}

void GraphBookkeeper::note_node(const void* address, const Observation& seen) {
  const Site* site = ledger_.site_of(seen);
  const auto lock = locked(Lock::diagnostics);
  if (address != nullptr) allocation_nodes_[reinterpret_cast<CUdeviceptr>(address)] = site;
}

void GraphBookkeeper::note_executable(const Observation& seen) {
  if (seen.function.name.starts_with("cudaGraphInstantiate")) {
    make_plan(*seen.argument<CUgraphExec*>("pGraphExec"), seen.argument<CUgraph>("graph"));
  } else if (seen.function.name == "cudaGraphExecUpdate") {
    make_plan(seen.argument<CUgraphExec>("hGraphExec"), seen.argument<CUgraph>("hGraph"));
  }
}

void GraphBookkeeper::forget(const void* executable) {
  const auto lock = locked(Lock::diagnostics);
  plans_.erase(executable);
}

void GraphBookkeeper::make_plan(CUgraphExec executable, CUgraph graph) {
  auto lock = locked(Lock::diagnostics);
  plans_.erase(executable);
  if (allocation_nodes_.empty()) return;
  lock.unlock();
  const std::vector<MemoryStep> steps = memory_steps_of(process().driver.legacy, graph);

  // What a library with a runtime of its own has added, it will also free unseen.
  Plan plan;
  lock.lock();
  for (const MemoryStep& step : steps) {
    const auto node = allocation_nodes_.find(step.address);
    if (node != allocation_nodes_.end()) plan.push_back({step, node->second});
  }
  if (!plan.empty()) plans_[executable] = std::make_shared<const Plan>(std::move(plan));
}

std::shared_ptr<const GraphBookkeeper::Plan> GraphBookkeeper::plan_of(CUgraphExec executable) const {
  const auto lock = locked(Lock::diagnostics);
  const auto plan = plans_.find(executable);
  return plan != plans_.end() ? plan->second : nullptr;
}

std::map<int, size_t> GraphBookkeeper::growth_of(const Plan& plan) const {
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

void GraphBookkeeper::launch(const Plan& plan, Observation& seen, Onward& onward) {
  const size_t limit = limit_.value_or(0);
  const std::map<int, size_t> growth = limit_ ? growth_of(plan) : std::map<int, size_t>{};
  auto refused = growth.begin();
  while (refused != growth.end() && ledger_.promise(refused->first, refused->second, limit)) ++refused;
  if (refused == growth.end()) onward();
  for (auto promised = growth.begin(); promised != refused; ++promised)
    ledger_.withdraw(promised->first, promised->second);

  if (refused != growth.end()) {
    refuse_past_limit(seen, refused->second, limit, ledger_.use_of(refused->first).now);
  } else if (seen.succeeded()) {
    enter_launch(plan, seen);
  }
}

void GraphBookkeeper::enter_launch(const Plan& plan, const Observation& seen) {
  for (const Step& step : plan) {
    if (step.kind == MemoryStep::Kind::allocation) ledger_.take(key_at(step.address));
  }
  const Site* site = ledger_.site_of(seen);
  for (const Step& step : plan) {
    if (step.kind == MemoryStep::Kind::allocation) {
      ledger_.add({.kind = Resource::pool_memory,
                   .key = key_at(step.address),
                   .bytes = step.bytes,
                   .device = step.device,
                   .acquired = step.site},
                  /*promised=*/false);
    } else if (const auto freed = ledger_.take(key_at(step.address))) {
      ledger_.bury(*freed, site);
    }
  }
}

}  // namespace opencudart::runtime
