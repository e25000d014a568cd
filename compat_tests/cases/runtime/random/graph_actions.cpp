// Actions that capture, build, change and run graphs.
#include "compat_tests/cases/runtime/random/actions.hpp"

namespace compat::program {
namespace {

bool has_type(cudaGraphNode_t node, cudaGraphNodeType wanted) {
  CUgraphNodeType type{};
  DRIVER(cuGraphNodeGetType)(node, &type);
  return static_cast<int>(type) == wanted;
}

// A graph, the executable that was last made from its slot, and one of its nodes.
struct Site {
  // The node is mostly of the type that is preferred.
  explicit Site(Step& step, cudaGraphNodeType preferred = cudaGraphNodeTypeCount)
      : index{step.slot(world.graphs)},
        graph{step.handle(world.graphs, index, "graph")},
        executable{step.handle(world.executables, index, "executable")},
        nodes{nodes_of(graph)} {
    step.for_a_graph();
    if (nodes.empty()) return;
    size_t chosen = step.below(nodes.size());
    for (size_t tries = step.one_in(8) ? 0 : nodes.size(); tries > 0; --tries) {
      is_preferred = has_type(nodes[chosen], preferred);
      if (is_preferred) break;
      chosen = (chosen + 1) % nodes.size();
    }
    node = {nodes[chosen], graph.name + ".node" + text(chosen)};
    after = step.one_in(15) ? In{node.value, node.name} : In{nodes.back(), "last"};
    count = step.one_in(30) ? 0 : 1;
  }

  // Rather than change a node.
  [[nodiscard]] bool should_add(Step& step) const { return is_preferred ? step.one_in(4) : !step.one_in(8); }

  size_t index;

  Named<cudaGraph_t> graph;
  Named<cudaGraphExec_t> executable;
  std::vector<cudaGraphNode_t> nodes;
  Named<cudaGraphNode_t> node{nullptr, "null"};
  bool is_preferred = false;
  In<cudaGraphNode_t> after{nullptr, "none"};  // What a new node depends on, if count is 1.
  size_t count = 0;
};

using NewNode = Out<cudaGraphNode_t>;

// The same description makes a new node, or changes one in a graph or in an executable.
#define ADD_OR_CHANGE(add, set, update, ...)                                             \
  (at.should_add(step) ? CALL(add, NewNode{}, at.graph, at.after, at.count, __VA_ARGS__) \
   : step.one_in(2)    ? CALL(set, at.node, __VA_ARGS__)                                 \
                       : CALL(update, at.executable, at.node, __VA_ARGS__))

void describe_kernel(Step& step) {
  const Site at{step, cudaGraphNodeTypeKernel};
  const Launch it = step.launch();
  const In<cudaKernelNodeParams> kernel{
      {it.func, it.grid, it.block, static_cast<unsigned>(it.shared), it.arguments},
      words(it.func.name, it.grid, "by", it.block, it.shared)};
  ADD_OR_CHANGE(cudaGraphAddKernelNode, cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams,
                kernel);
}

void describe_copy(Step& step) {
  const Site at{step, cudaGraphNodeTypeMemcpy};
  if (step.one_in(3)) {
    ADD_OR_CHANGE(cudaGraphAddMemcpyNode, cudaGraphMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams,
                  volume(step));
    return;
  }
  const Place to = step.place();
  const Place from = step.place(Kind::none, &to);
  const size_t few = std::min({to.room, from.room, step.usually<size_t>({4}, {0, 20})});
  if (step.one_in(4)) {
    ADD_OR_CHANGE(cudaGraphAddMemcpyNodeToSymbol, cudaGraphMemcpyNodeSetParamsToSymbol,
                  cudaGraphExecMemcpyNodeSetParamsToSymbol, step.symbol(), from, few, 0,
                  step.direction(true, on_device(from)));
  } else if (step.one_in(3)) {
    ADD_OR_CHANGE(cudaGraphAddMemcpyNodeFromSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol,
                  cudaGraphExecMemcpyNodeSetParamsFromSymbol, to, step.symbol(), few, 0,
                  step.direction(on_device(to), true));
  } else {
    ADD_OR_CHANGE(cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeSetParams1D,
                  cudaGraphExecMemcpyNodeSetParams1D, to, from, step.bytes(std::min(to.room, from.room)),
                  step.direction(on_device(to), on_device(from)));
  }
}

In<cudaMemsetParams> a_set(Step& step) {
  const Place to = step.place(Kind::device);
  const cudaMemsetParams it{to,
                            step.usually<size_t>({128}, {0}),
                            step.pick({1U, 200U}),
                            step.usually({1U, 2U, 4U}, {0U, 3U}),
                            step.usually<size_t>({1, 16}, {0}),
                            step.usually<size_t>({1, 1, 3}, {0})};
  return {it, words(to.name, it.pitch, it.value, it.elementSize, it.width, it.height)};
}

void describe_set(Step& step) {
  const Site at{step, cudaGraphNodeTypeMemset};
  ADD_OR_CHANGE(cudaGraphAddMemsetNode, cudaGraphMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams,
                a_set(step));
}

void describe_host_call(Step& step) {
  const Site at{step, cudaGraphNodeTypeHost};
  const cudaHostNodeParams it{step.usually<cudaHostFn_t>({count_call}, {nullptr}), &world.host_calls};
  ADD_OR_CHANGE(cudaGraphAddHostNode, cudaGraphHostNodeSetParams, cudaGraphExecHostNodeSetParams,
                In{it, shown_before(it.fn)});
}

void describe_event(Step& step) {
  const bool waits = step.one_in(2);
  const Site at{step, waits ? cudaGraphNodeTypeWaitEvent : cudaGraphNodeTypeEventRecord};
  if (waits) {
    ADD_OR_CHANGE(cudaGraphAddEventWaitNode, cudaGraphEventWaitNodeSetEvent,
                  cudaGraphExecEventWaitNodeSetEvent, step.event());
  } else {
    ADD_OR_CHANGE(cudaGraphAddEventRecordNode, cudaGraphEventRecordNodeSetEvent,
                  cudaGraphExecEventRecordNodeSetEvent, step.event());
  }
}

void describe_any_node(Step& step) {
  const auto type = step.pick(
      {cudaGraphNodeTypeKernel, cudaGraphNodeTypeMemcpy, cudaGraphNodeTypeMemset, cudaGraphNodeTypeEmpty});
  const Site at{step, type};
  In<cudaGraphNodeParams> it{{.type = type}, "empty"};
  if (type == cudaGraphNodeTypeKernel) {
    const Launch launch = step.launch();
    it.value.kernel = {launch.func, launch.grid, launch.block, static_cast<unsigned>(launch.shared),
                       launch.arguments};
    it.name = words("kernel", launch.func.name, launch.grid, "by", launch.block, launch.shared);
  } else if (type == cudaGraphNodeTypeMemcpy) {
    const Volume copy = volume(step);
    it.value.memcpy.copyParams = copy.value;
    it.name = "copy " + copy.name;
  } else if (type == cudaGraphNodeTypeMemset) {
    const auto [set, name] = a_set(step);
    it.value.memset = {set.dst, set.pitch, set.value, set.elementSize, set.width, set.height};
    it.name = "set " + name;
  }
  if (at.should_add(step)) {
    CALL(cudaGraphAddNode, NewNode{}, at.graph, at.after, nullptr, at.count, it);
  } else if (step.one_in(2)) {
    CALL(cudaGraphNodeSetParams, at.node, it);
  } else {
    CALL(cudaGraphExecNodeSetParams, at.executable, at.node, it);
  }
}

void read_a_node(Step& step) {
  const auto type = step.pick({cudaGraphNodeTypeKernel, cudaGraphNodeTypeMemcpy, cudaGraphNodeTypeMemset});
  const Site at{step, type};
  const Out<cudaKernelNodeParams> kernel;
  const Out<cudaMemcpy3DParms> copy;
  const Out<cudaMemsetParams> set;
  if (type == cudaGraphNodeTypeKernel && CALL(cudaGraphKernelNodeGetParams, at.node, kernel)) {
    note(words(kernel->func == kernels::add, kernel->func == kernels::nothing,
               kernel->func == kernels::bounded, kernel->gridDim, kernel->blockDim, kernel->sharedMemBytes));
  } else if (type == cudaGraphNodeTypeMemcpy && CALL(cudaGraphMemcpyNodeGetParams, at.node, copy)) {
    note(words("to", copy->dstArray != nullptr, copy->dstPos, copy->dstPtr.pitch, copy->dstPtr.ysize, "from",
               copy->srcArray != nullptr, copy->srcPos, copy->srcPtr.pitch, copy->srcPtr.ysize, "extent",
               copy->extent, "kind", copy->kind));
  } else if (type == cudaGraphNodeTypeMemset && CALL(cudaGraphMemsetNodeGetParams, at.node, set)) {
    note(words(set->pitch, set->value, set->elementSize, set->width, set->height));
  }
}

void change_structure(Step& step) {
  const Site at{step};
  const Site other{step};
  const In from{at.node.value, at.node.name};
  if (step.one_in(3)) {
    CALL(cudaGraphAddEmptyNode, NewNode{}, at.graph, at.after, at.count);
  } else if (step.one_in(3)) {
    if (other.index != at.index && other.nodes.size() < 10 && is_chain(other.graph))
      CALL(cudaGraphAddChildGraphNode, NewNode{}, at.graph, at.after, at.count, other.graph);
  } else if (step.one_in(3)) {
    CALL(cudaGraphDestroyNode, at.node);
  } else if (step.one_in(2)) {
    CALL(cudaGraphAddDependencies, at.graph, from, other.after, nullptr, at.count);
  } else {
    CALL(cudaGraphRemoveDependencies, at.graph, from, other.after, nullptr, at.count);
  }
}

void read_structure(Step& step) {
  const Site at{step};
  switch (step.below(5)) {
    case 0: CALL(cudaGraphGetNodes, at.graph, nullptr, Out<size_t>{}); break;
    case 1: CALL(cudaGraphGetRootNodes, at.graph, nullptr, Out<size_t>{}); break;
    case 2: CALL(cudaGraphGetEdges, at.graph, nullptr, nullptr, nullptr, Out<size_t>{}); break;
    case 3: CALL(cudaGraphNodeGetDependencies, at.node, nullptr, nullptr, Out<size_t>{}); break;
    default: CALL(cudaGraphNodeGetType, at.node, Out<cudaGraphNodeType>{});
  }
}

// Once a set is disabled, driver 580 may not wait for the kernel before it.
void switch_a_node(Step& step, const Site& at) {
  const unsigned enabled = step.pick({0U, 1U});
  if (CALL(cudaGraphNodeSetEnabled, at.executable, at.node, enabled) && enabled == 0 &&
      has_type(at.node, cudaGraphNodeTypeMemset))
    world.executables[at.index].runs_in_order = false;
}

void change_executable(Step& step) {
  const Site at{step};
  switch (step.below(4)) {
    case 0: switch_a_node(step, at); break;
    case 1: CALL(cudaGraphNodeGetEnabled, at.executable, at.node, Out<unsigned>{}); break;
    case 2: CALL(cudaGraphUpload, at.executable, step.stream()); break;
    default: {
      const Out<cudaGraphExecUpdateResultInfo> outcome;
      CALL(cudaGraphExecUpdate, at.executable, Site{step}.graph, outcome);
      note(text(outcome->result));
    }
  }
}

// Nothing depends on a graph or an executable, whatever marks its slot has.
bool vacate_graph(size_t index) {
  world.graphs[index].in_graphs = false;
  return vacate(world.graphs[index],
                [&](cudaGraph_t old) { return CALL(cudaGraphDestroy, Named{old, "graph" + text(index)}); });
}

bool vacate_executable(size_t index) {
  world.executables[index].in_graphs = false;
  return vacate(world.executables[index], [&](cudaGraphExec_t old) {
    return CALL(cudaGraphExecDestroy, Named{old, "executable" + text(index)});
  });
}

void instantiate(Step& step, const Site& at) {
  const Out<cudaGraphExec_t> made;
  if (vacate_executable(at.index) &&
      CALL(cudaGraphInstantiate, made, at.graph, step.usually({0U, 0U, 1U}, {2U, 64U})))
    world.executables[at.index] = {{*made}, is_chain(at.graph)};
}

void end_capture_of(Step& step, cudaStream_t stream) {
  const Out<cudaGraph_t> made;
  if (!CALL(cudaStreamEndCapture, named(stream), made)) return;
  const size_t index = step.slot(world.graphs, false);
  if (vacate_graph(index)) world.graphs[index].handle = *made;
}

}  // namespace

void replace_graph(Step& step) {
  const size_t index = step.slot(world.graphs, false);
  if (!vacate_graph(index)) return;
  const Out<cudaGraph_t> made;
  if (step.one_in(3) ? CALL(cudaGraphClone, made, Site{step}.graph)
                     : CALL(cudaGraphCreate, made, step.usually({0U}, {1U})))
    world.graphs[index].handle = *made;
}

void begin_capture(Step& step) {
  CALL(cudaStreamBeginCapture, step.stream(),
       step.one_in(2) ? cudaStreamCaptureModeRelaxed : step.option<cudaStreamCaptureMode>(2));
}

// Only the stream that began a capture can end it, and a broken one can outlive the attempt.
void end_capture(Step& step) {
  if (step.captures().empty()) return end_capture_of(step, step.stream());
  for (cudaStream_t stream : step.captures()) end_capture_of(step, stream);
}

// Nodes that run at once would race.
void run_graph(Step& step) {
  const Site at{step};
  if (at.executable.value == nullptr || step.one_in(2)) instantiate(step, at);
  if (!world.executables[at.index].runs_in_order) return;
  CALL(cudaGraphLaunch, step.handle(world.executables, at.index, "executable"), step.stream());
  for (const Block& block : world.blocks) {
    if (block.in_graphs) note(digest(block));
  }
  for (const Array& array : world.arrays) {
    if (array.in_graphs) note(digest(array));
  }
  note(text(world.host_calls));
}

void drop_graphs(Step& step) {
  end_capture(step);
  bool all_gone = capturing_streams().empty();
  for (size_t index = 0; index < world.graphs.size(); ++index) {
    all_gone = vacate_executable(index) && vacate_graph(index) && all_gone;
  }
  const auto unmark = [](auto& slots) {
    for (auto& slot : slots) slot.in_graphs = false;
  };
  if (all_gone) unmark(world.blocks), unmark(world.arrays), unmark(world.events), unmark(world.pools);
}

const Actions graph_actions{replace_graph,     describe_kernel,   describe_kernel,    describe_copy,
                            describe_copy,     describe_set,      describe_host_call, describe_event,
                            describe_any_node, read_a_node,       read_a_node,        change_structure,
                            read_structure,    change_executable, run_graph,          run_graph};

}  // namespace compat::program
