#include "driver_layer/cpp/work/operation.hpp"

#include <cstring>

#include "driver_layer/cpp/core/callbacks.hpp"
#include "driver_layer/cpp/memory/memory.hpp"
#include "driver_layer/cpp/modules/kernel.hpp"

namespace opencudart::driver {

using namespace detail;

namespace {

using Parts = Operation::Parts;

// The driver wants all that is unused to be zero.
template <typename Describe>
Result<Operation> make_operation(CUgraphNodeType type, const Describe& describe) {
  return attempt([&] {
    const auto parts = std::make_shared<Parts>();
    std::memset(&parts->node, 0, sizeof parts->node);
    parts->node.type = type;
    describe(*parts);
    return Operation{parts};
  });
}

const Resource& need(Parts& parts, const Hold& hold) {
  parts.needs.push_back(hold);
  return use(hold);
}

void copy_arguments(Parts& parts, const Resource& kernel, const std::vector<Argument>& arguments) {
  require_suitable(kernel, arguments);
  for (const auto& [value, size, owner] : arguments) {
    const auto* first = static_cast<const std::byte*>(value);
    parts.argument_pointers.push_back(parts.arguments.emplace_back(first, first + size).data());
    if (owner != nullptr) need(parts, hold_of(*owner));
  }
}

}  // namespace

Result<Operation> Operation::of_kernel(const Kernel& kernel, const LaunchConfig& config,
                                       const std::vector<Argument>& arguments) {
  return make_operation(CU_GRAPH_NODE_TYPE_KERNEL, [&](Parts& parts) {
    copy_arguments(parts, need(parts, hold_of(kernel)), arguments);
    const RawConfig checked{config};
    const CUlaunchConfig& raw = checked.raw;
    parts.attributes = checked.attributes;
    parts.node.kernel = {kernel.raw(),  raw.gridDimX,       raw.gridDimY,
                         raw.gridDimZ,  raw.blockDimX,      raw.blockDimY,
                         raw.blockDimZ, raw.sharedMemBytes, parts.argument_pointers.data()};
  });
}

Result<Operation> Operation::of_copy(const Memory& to, const Memory& from, std::size_t size) {
  return make_operation(CU_GRAPH_NODE_TYPE_MEMCPY, [&](Parts& parts) {
    need(parts, hold_of(from));
    parts.node.memcpy.copyCtx = need(parts, hold_of(to)).place.context;
    check_copy(to, from, size);
    require(!to.empty(), "a node cannot copy nothing");
    parts.node.memcpy.copyParams = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                                    .srcDevice = from.raw(),
                                    .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                                    .dstDevice = to.raw(),
                                    .WidthInBytes = to.size_bytes(),
                                    .Height = 1,
                                    .Depth = 1};
  });
}

Result<Operation> Operation::of_fill(const Memory& to, const void* value, std::size_t size) {
  return make_operation(CU_GRAPH_NODE_TYPE_MEMSET, [&](Parts& parts) {
    parts.node.memset = {.dst = to.raw(),
                         .elementSize = static_cast<unsigned>(size),
                         .width = to.size_bytes() / size,
                         .height = 1,
                         .ctx = need(parts, hold_of(to)).place.context};
    require(!to.empty(), "a node cannot fill nothing");
    std::memcpy(&parts.node.memset.value, value, size);
  });
}

Result<Operation> Operation::call(HostFunction function) {
  return make_operation(CU_GRAPH_NODE_TYPE_HOST, [&](Parts& parts) {
    parts.function = std::make_shared<HostFunction>(std::move(function));
    parts.node.host.fn = run_host_function;
    parts.node.host.userData = parts.function.get();
  });
}

Result<Operation> Operation::record(const Event& event) {
  return make_operation(CU_GRAPH_NODE_TYPE_EVENT_RECORD, [&](Parts& parts) {
    parts.node.eventRecord.event = need(parts, hold_of(event)).as<CUevent>();
  });
}

Result<Operation> Operation::wait(const Event& event) {
  return make_operation(CU_GRAPH_NODE_TYPE_WAIT_EVENT, [&](Parts& parts) {
    parts.node.eventWait.event = need(parts, hold_of(event)).as<CUevent>();
  });
}

Result<Operation> Operation::run(const Graph& child) {
  return make_operation(CU_GRAPH_NODE_TYPE_GRAPH, [&](Parts& parts) {
    parts.node.graph.graph = need(parts, hold_of(child)).as<CUgraph>();
  });
}

Result<Operation> Operation::nothing() {
  return make_operation(CU_GRAPH_NODE_TYPE_EMPTY, [](Parts&) {});
}

}  // namespace opencudart::driver
