// From operations to jobs.
#include "cpu_driver/streams/operation.hpp"

#include "base/findings/finding.hpp"
#include "cpu_driver/checkers/races/host_accesses.hpp"
#include "cpu_driver/checkers/transfers.hpp"
#include "cpu_driver/context/thread_state.hpp"
#include "cpu_driver/interpreter/background_thread.hpp"

namespace opencudart::cpu {
namespace {

template <typename Work>
void check_and_run(const Work& work, const char* what) {
  if (!findings::is_checking()) return work.run();
  checkers::Transfer checks{what, order_of_running_task(), /*is_host_waiting=*/!is_background_thread()};
  work.check(checks);
  work.run();
}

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
    return unless_halted([copy = std::move(copy)](Context&) { check_and_run(copy, "a copy"); });
  }
  Job operator()(Fill& fill) const {
    return unless_halted([fill = std::move(fill)](Context& owner) {
      if (fill.to.bytes != nullptr) return check_and_run(fill, "a set");
      findings::report(
          {findings::Kind::overrun,
           fmt::format("a captured memset at {:#x} is not within an allocation", fill.description.dst)});
      const std::scoped_lock lock{state_lock()};
      record_fault(owner, CUDA_ERROR_ILLEGAL_ADDRESS);
    });
  }
  Job operator()(WordOperations& batch) const {
    Job job = unless_halted([batch = std::move(batch)](Context& owner) {
      std::optional<checkers::Transfer> checks;
      if (findings::is_checking()) checks.emplace("an operation on a word", order_of_running_task());
      batch.run(owner.halted, checks ? &*checks : nullptr);
    });
    job.may_block = true;
    return job;
  }
  Job operator()(HostCall& call) const {
    Job job = unless_halted([call](Context& owner) {
      {
        const std::scoped_lock lock{state_lock()};
        flush_kernel_output(owner);
      }
      call_host_function([&] { call.function(call.data); });
    });
    job.may_block = true;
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
  // It may tell the program's threads how far the stream is.
  if (findings::is_checking()) checkers::note_host_wait(order_of_running_task().clock);
  const ScopedValue inside{this_thread().in_host_function, true};
  function();
}

}  // namespace opencudart::cpu
