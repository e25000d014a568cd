#include "opencudart/driver/graph.hpp"

#include <map>

#include "driver_layer/cpp/core/callbacks.hpp"
#include "driver_layer/cpp/core/release.hpp"
#include "driver_layer/cpp/work/operation.hpp"

namespace opencudart::driver {

using namespace detail;

namespace {

// What each node needs to stay alive; under null, what was captured or cloned. These are not user objects,
// whose end comes at no particular time and on a thread that cannot release them.
using Needs = std::map<Node, std::vector<Hold>>;

Needs& needs_of(const Hold& graph) {
  if (!graph->state) graph->state = std::make_shared<Needs>();
  return graph->state_as<Needs>();
}

std::vector<Hold> all_needs_of(const Hold& graph) {
  std::vector<Hold> all;
  for (const auto& [node, holds] : needs_of(graph)) all.insert(all.end(), holds.begin(), holds.end());
  return all;
}

// Throws if any has gone with its context. A child graph is copied, so its needs take its place.
std::vector<Hold> needs_of(const Operation::Parts& parts) {
  for (const Hold& hold : parts.needs) use(hold);
  return parts.node.type == CU_GRAPH_NODE_TYPE_GRAPH ? all_needs_of(parts.needs.front()) : parts.needs;
}

void set_attributes(Node node, const Operation::Parts& parts) {
  for (const CUlaunchAttribute& each : parts.attributes)
    CU(GraphKernelNodeSetAttribute)(node, each.id, &each.value);
}

// Ends the capture on every way out, and then releases what was dropped during it.
class Capturing {
 public:
  Capturing(CUstream stream, CUstreamCaptureMode mode) : stream_{stream} {
    CU(StreamBeginCapture)(stream, mode);
    outer_ = std::exchange(capture_in_progress, &capture_);
  }
  Capturing(const Capturing&) = delete;
  Capturing& operator=(const Capturing&) = delete;

  ~Capturing() {
    if (is_open_) static_cast<void>(attempt([&] { CU(GraphDestroy)(end()); }));
    retire_all(capture_.dropped);
  }

  CUgraph end() {
    is_open_ = false;
    capture_in_progress = outer_;
    CUgraph graph = nullptr;
    CU(StreamEndCapture)(stream_, &graph);
    return graph;
  }

  [[nodiscard]] std::vector<Hold> used() const { return {capture_.used.begin(), capture_.used.end()}; }

 private:
  CUstream stream_;
  Capture capture_;
  Capture* outer_ = nullptr;
  bool is_open_ = true;
};

const char* explain(CUgraphExecUpdateResult result) {
  switch (result) {
    case CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED: return "the nodes or the edges differ";
    case CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED: return "a node is of another type";
    case CU_GRAPH_EXEC_UPDATE_ERROR_FUNCTION_CHANGED:
    case CU_GRAPH_EXEC_UPDATE_ERROR_UNSUPPORTED_FUNCTION_CHANGE:
      return "a node's kernel cannot take the other's place";
    case CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED:
      return "a node's parameters differ in a way that cannot be updated";
    case CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED: return "a node's attributes differ";
    case CU_GRAPH_EXEC_UPDATE_ERROR_NOT_SUPPORTED: return "a node is of a kind that cannot be updated";
    default: return "";
  }
}

}  // namespace

Result<Graph> Graph::create(const Context& context) {
  return inside(
      context, [&](const Resource&) { return Graph{own(context, Kind::graph, output(CU(GraphCreate), 0))}; });
}

// The stream's context is current throughout, so that `record` may use the Runtime API too.
Result<Graph> Graph::capture(const Stream& stream, Callable<> record, CUstreamCaptureMode mode) {
  return attempt([&] {
    const Hold kept = hold_of(stream);
    const Context context = stream.context();
    const Current current{use(kept)};
    Capturing capturing{kept->as<CUstream>(), mode};
    record().value();
    const Hold graph = own(context, Kind::graph, capturing.end());
    needs_of(graph)[nullptr] = capturing.used();
    return Graph{graph};
  });
}

Result<Node> Graph::add(const Operation& operation, const std::vector<Node>& after) {
  return inside(*this, [&](const Resource&) {
    const Operation::Parts& parts = *operation.parts_;
    std::vector<Hold> needs = needs_of(parts);
    if (parts.function) give_to_graph(raw(), parts.function);
    CUgraphNodeParams parameters = parts.node;
    Node node = output(CU(GraphAddNode), raw(), after.data(), nullptr, after.size(), &parameters);
    if (const Result<> set = attempt([&] { set_attributes(node, parts); }); !set) {
      CU(GraphDestroyNode)(node);
      set.value();
    }
    needs_of(hold_of(*this))[node] = std::move(needs);
    return node;
  });
}

Result<> Graph::set(Node node, const Operation& operation) {
  return inside(*this, [&](const Resource&) {
    const Operation::Parts& parts = *operation.parts_;
    std::vector<Hold> needs = needs_of(parts);
    if (parts.function) give_to_graph(raw(), parts.function);
    CUgraphNodeParams parameters = parts.node;
    CU(GraphNodeSetParams)(node, &parameters);
    needs_of(hold_of(*this))[node] = std::move(needs);
    set_attributes(node, parts);
  });
}

Result<> Graph::remove(Node node) {
  return inside(*this, [&](const Resource&) {
    CU(GraphDestroyNode)(node);
    needs_of(hold_of(*this)).erase(node);
  });
}

Result<> Graph::connect(Edge edge) {
  return inside(*this,
                [&](const Resource&) { CU(GraphAddDependencies)(raw(), &edge.from, &edge.to, nullptr, 1); });
}

Result<> Graph::disconnect(Edge edge) {
  return inside(
      *this, [&](const Resource&) { CU(GraphRemoveDependencies)(raw(), &edge.from, &edge.to, nullptr, 1); });
}

Result<CUgraphConditionalHandle> Graph::add_condition(unsigned initial) {
  return inside(*this, [&](const Resource& it) {
    return output(CU(GraphConditionalHandleCreate), raw(), it.place.context, initial,
                  CU_GRAPH_COND_ASSIGN_DEFAULT);
  });
}

Result<Graph::Conditional> Graph::add_conditional(CUgraphConditionalNodeType type,
                                                  CUgraphConditionalHandle condition, unsigned bodies,
                                                  const std::vector<Node>& after) {
  return inside(*this, [&](const Resource& it) {
    CUgraphNodeParams parameters{.type = CU_GRAPH_NODE_TYPE_CONDITIONAL};
    parameters.conditional = {.handle = condition, .type = type, .size = bodies, .ctx = it.place.context};
    Conditional made{.node =
                         output(CU(GraphAddNode), raw(), after.data(), nullptr, after.size(), &parameters)};

    // What a body needs, the whole graph needs.
    needs_of(hold_of(*this));
    for (CUgraph body : std::span{parameters.conditional.phGraph_out, bodies}) {
      const Hold borrowed = own(*this, Kind::borrowed, body);
      borrowed->state = it.state;
      made.bodies.emplace_back(borrowed);
    }
    return made;
  });
}

Result<> Graph::keep(std::shared_ptr<const void> object) {
  return inside(*this, [&](const Resource&) { give_to_graph(raw(), std::move(object)); });
}

Result<std::vector<Node>> Graph::nodes() const {
  return inside(*this, [&](const Resource&) {
    std::size_t count = 0;
    CU(GraphGetNodes)(raw(), nullptr, &count);
    std::vector<Node> found(count);
    if (count != 0) CU(GraphGetNodes)(raw(), found.data(), &count);
    return found;
  });
}

// The driver refuses to leave an edge's data out, if it has any.
Result<std::vector<Edge>> Graph::edges() const {
  return inside(*this, [&](const Resource&) {
    std::size_t count = 0;
    CU(GraphGetEdges)(raw(), nullptr, nullptr, nullptr, &count);
    std::vector<Node> from(count);
    std::vector<Node> to(count);
    std::vector<CUgraphEdgeData> data(count);
    if (count != 0) CU(GraphGetEdges)(raw(), from.data(), to.data(), data.data(), &count);
    std::vector<Edge> found(count);
    for (std::size_t index = 0; index < count; ++index) found[index] = {from[index], to[index]};
    return found;
  });
}

Result<CUgraphNodeType> Graph::type_of(Node node) const {
  return inside(*this, [&](const Resource&) {
    CUgraphNodeType type{};
    CU(GraphNodeGetType)(node, &type);
    return type;
  });
}

Result<> Graph::write_dot(const std::string& path, unsigned flags) const {
  return inside(*this, [&](const Resource&) { CU(GraphDebugDotPrint)(raw(), path.c_str(), flags); });
}

// A clone has nodes of its own. It may outlive the original's, whose addresses new nodes can then take.
Result<Graph> Graph::clone() const {
  return inside(*this, [&](const Resource&) {
    const Hold made = own(context(), Kind::graph, output(CU(GraphClone), raw()));
    needs_of(made)[nullptr] = all_needs_of(hold_of(*this));
    return Graph{made};
  });
}

Result<GraphExec> Graph::instantiate(unsigned long long flags) const {
  return inside(*this, [&](const Resource&) {
    const Hold made = own(context(), Kind::graph_exec, output(CU(GraphInstantiateWithFlags), raw(), flags));
    needs_of(made) = needs_of(hold_of(*this));
    return GraphExec{made};
  });
}

Result<> GraphExec::launch(StreamRef stream) const {
  return attempt([&] { CU(GraphLaunch)(raw(), Queue{stream, use(*this)}.raw()); });
}

Result<> GraphExec::upload(StreamRef stream) const {
  return attempt([&] { CU(GraphUpload)(raw(), Queue{stream, use(*this)}.raw()); });
}

Result<> GraphExec::update(const Graph& graph) {
  return inside(*this, [&](const Resource& it) {
    CUgraphExecUpdateResultInfo outcome{};
    const auto call = CU(GraphExecUpdate);
    const CUresult result = call.unchecked(raw(), use(graph, &it).as<CUgraph>(), &outcome);
    call.check(result, {explain(outcome.result)});
    needs_of(hold_of(*this)) = needs_of(hold_of(graph));
  });
}

Result<> GraphExec::set(Node node, const Operation& operation) {
  return inside(*this, [&](const Resource&) {
    // Only a user object could outlive the launches under way, and the driver takes none for an executable.
    const Operation::Parts& parts = *operation.parts_;
    if (parts.function) refuse(CUDA_ERROR_NOT_SUPPORTED, {"a host function can be changed only by update()"});
    std::vector<Hold> needs = needs_of(parts);
    CUgraphNodeParams parameters = parts.node;
    CU(GraphExecNodeSetParams)(raw(), node, &parameters);
    needs_of(hold_of(*this))[node] = std::move(needs);
  });
}

Result<> GraphExec::set_enabled(Node node, bool enabled) {
  return inside(*this, [&](const Resource&) { CU(GraphNodeSetEnabled)(raw(), node, enabled ? 1 : 0); });
}

}  // namespace opencudart::driver
