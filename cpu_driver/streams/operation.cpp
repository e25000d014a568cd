// From operations to jobs.
#include "cpu_driver/streams/operation.hpp"

#include "base/settings/settings.hpp"
#include "cpu_driver/context/thread_state.hpp"

namespace opencudart::cpu {
namespace {

struct JobMaker {
  const ContextPtr& context;
  const SetConditional& set_conditional;

  template <typename Work>
  [[nodiscard]] Job unless_halted(Work work) const {
    return {.run =
                [owner = context, work = std::move(work)] {
                  if (!owner->halted) work(*owner);
                },
            .delays_exit = true};
  }

  Job operator()(KernelCall& call) const { return job_for(std::move(call), set_conditional); }
  Job operator()(Copy& copy) const {
    return unless_halted([copy = std::move(copy)](Context&) { copy.run(); });
  }
  Job operator()(Fill& fill) const {
    return unless_halted([fill = std::move(fill)](Context& owner) {
      if (fill.to.bytes != nullptr) return fill.run();
      settings::warn(
          fmt::format("a captured memset at {:#x} is not within an allocation", fill.description.dst));
      const std::scoped_lock lock{state_lock()};
      record_fault(owner, CUDA_ERROR_ILLEGAL_ADDRESS);
    });
  }
  Job operator()(WordOperations& batch) const {
    return unless_halted([batch = std::move(batch)](Context& owner) { batch.run(owner.halted); });
  }
  Job operator()(HostCall& call) const {
    Job job = unless_halted([call](Context& owner) {
      {
        const std::scoped_lock lock{state_lock()};
        flush_kernel_output(owner);
      }
      call_host_function([&] { call.function(call.data); });
    });
    job.delays_exit = false;  // The function may never return, or may itself call exit.
    return job;
  }
  Job operator()(MemoryAllocation& allocation) const { return allocation.memory->allocate(); }
  Job operator()(MemoryFree& release) const { return release.memory->free(); }
  template <typename Other>
  Job operator()(Other& /*shapes_the_task_graph*/) const {
    return {};
  }
};

}  // namespace

CUgraphNodeType node_type_of(const Operation& operation) {
  constexpr CUgraphNodeType in_variant_order[] = {
      CU_GRAPH_NODE_TYPE_KERNEL,     CU_GRAPH_NODE_TYPE_MEMCPY,       CU_GRAPH_NODE_TYPE_MEMSET,
      CU_GRAPH_NODE_TYPE_HOST,       CU_GRAPH_NODE_TYPE_GRAPH,        CU_GRAPH_NODE_TYPE_EMPTY,
      CU_GRAPH_NODE_TYPE_WAIT_EVENT, CU_GRAPH_NODE_TYPE_EVENT_RECORD, CU_GRAPH_NODE_TYPE_MEM_ALLOC,
      CU_GRAPH_NODE_TYPE_MEM_FREE,   CU_GRAPH_NODE_TYPE_BATCH_MEM_OP, CU_GRAPH_NODE_TYPE_CONDITIONAL};
  static_assert(std::size(in_variant_order) == std::variant_size_v<Operation>);
  return in_variant_order[operation.index()];
}

Job job_for(Operation operation, const ContextPtr& context, const SetConditional& set_conditional) {
  return std::visit(JobMaker{context, set_conditional}, operation);
}

void call_host_function(const std::function<void()>& function) {
  const ScopedValue inside{this_thread().in_host_function, true};
  function();
}

}  // namespace opencudart::cpu
