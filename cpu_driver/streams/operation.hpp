// Every kind of work, as a value that a stream can run or a graph node can hold.
#pragma once

#include <variant>

#include "cpu_driver/graphs/graph_memory.hpp"
#include "cpu_driver/memory/transfer.hpp"
#include "cpu_driver/modules/kernel_call.hpp"
#include "cpu_driver/streams/event.hpp"

namespace opencudart::cpu {

struct Graph;
using GraphPtr = std::shared_ptr<Graph>;

struct Nothing {};

struct HostCall {
  CUhostFn function;
  void* data;
};

struct ChildGraph {
  GraphPtr graph;
};

struct EventWait {
  EventPtr event;
};

struct EventRecord {
  EventPtr event;
};

struct MemoryAllocation {
  std::shared_ptr<GraphMemory> memory;
};

struct MemoryFree {
  std::shared_ptr<GraphMemory> memory;
};

struct Conditional {
  CUgraphConditionalHandle condition;
  CUgraphConditionalNodeType type;
  std::vector<GraphPtr> bodies;
  std::vector<CUgraph> body_handles;  // The array that the program is lent.
};

using Operation = std::variant<KernelCall, Copy, Fill, HostCall, ChildGraph, Nothing, EventWait, EventRecord,
                               MemoryAllocation, MemoryFree, WordOperations, Conditional>;

CUgraphNodeType node_type_of(const Operation& operation);

// The job that does the operation, unless the context has been halted by then. Events, child graphs and
// conditions shape the graph of tasks instead; for them the job is empty.
Job job_for(Operation operation, const ContextPtr& context, const SetConditional& set_conditional = {});

// Runs the program's code on this thread, which meanwhile may not use a device. Call it without the lock.
void call_host_function(const std::function<void()>& function);

}  // namespace opencudart::cpu
