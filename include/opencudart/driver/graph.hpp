// Graphs, captured or built by hand, and their executable form.
#pragma once

#include "opencudart/driver/launch.hpp"

namespace opencudart::driver {

class Graph;
class GraphExec;

// What a node does. Each is checked as the same work on a stream would be.
class Operation {
 public:
  // The arguments are copied, and the configuration's stream plays no part.
  template <typename... Arguments>
  static Result<Operation> launch(const Kernel& kernel, const LaunchConfig& config,
                                  const Arguments&... arguments) {
    return of_kernel(kernel, config, {detail::argument(arguments)...});
  }

  // The host takes part through a pinned, registered or managed buffer.
  template <typename T>
  static Result<Operation> copy(const DeviceSlice<T>& destination, const DeviceSlice<T>& source) {
    return of_copy(destination, source, sizeof(T));
  }

  template <typename T>
  static Result<Operation> fill(const DeviceSlice<T>& destination, std::type_identity_t<T> value) {
    static_assert(sizeof(T) == 1 || sizeof(T) == 2 || sizeof(T) == 4,
                  "a node sets 1, 2 or 4 bytes at a time");
    return of_fill(destination, &value, sizeof(T));
  }

  static Result<Operation> call(HostFunction function);
  static Result<Operation> record(const Event& event);
  static Result<Operation> wait(const Event& event);

  // Runs a copy of the graph, as that is when the node is added or set.
  static Result<Operation> run(const Graph& child);

  // A node that only joins others.
  static Result<Operation> nothing();

  struct Parts;
  explicit Operation(std::shared_ptr<const Parts> parts) : parts_{std::move(parts)} {}
  Operation(const Operation&) = default;  // No move, so that it is never empty.
  Operation& operator=(const Operation&) = default;

 private:
  friend class Graph;
  friend class GraphExec;
  static Result<Operation> of_kernel(const Kernel& kernel, const LaunchConfig& config,
                                     const std::vector<detail::Argument>& arguments);
  static Result<Operation> of_copy(const AnySlice& to, const AnySlice& from, std::size_t size);
  static Result<Operation> of_fill(const AnySlice& to, const void* value, std::size_t size);

  std::shared_ptr<const Parts> parts_;
};

// A node belongs to its graph, and is the driver's own handle.
using Node = CUgraphNode;

struct Edge {
  Node from;
  Node to;

  bool operator==(const Edge&) const = default;
};

// A graph keeps alive the kernels, buffers, textures and events that it was given through these headers, and
// so do its clones and executables. As in the driver, only one thread at a time may use a graph.
class Graph : public Handle<Graph, CUgraph, detail::Kind::graph> {
 public:
  using Handle::Handle;

  struct Conditional;

  static Result<Graph> create(const Context& context);

  // The work that `record()` queues on the stream, and on those that events join to it, without running it.
  // `record` returns Result<> or nothing. The capture ends however `record` does.
  static Result<Graph> capture(const Stream& stream, detail::Callable<> record,
                               CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);

  Result<Node> add(const Operation& operation, const std::vector<Node>& after = {});
  Result<> set(Node node, const Operation& operation);
  Result<> remove(Node node);
  Result<> connect(Edge edge);
  Result<> disconnect(Edge edge);

  // A value for a conditional node. It starts each launch as `initial`, and kernels change it with
  // cudaGraphSetConditional.
  Result<CUgraphConditionalHandle> add_condition(unsigned initial);
  Result<Conditional> add_conditional(CUgraphConditionalNodeType type, CUgraphConditionalHandle condition,
                                      unsigned bodies, const std::vector<Node>& after = {});

  // Makes the object a user object: it lives until the graph, its clones, its executables and their launches
  // have all gone. Its destructor is under the rules of a HostFunction.
  Result<> keep(std::shared_ptr<const void> object);

  Result<std::vector<Node>> nodes() const;
  Result<std::vector<Edge>> edges() const;
  Result<CUgraphNodeType> type_of(Node node) const;
  Result<> write_dot(const std::string& path, unsigned flags = 0) const;
  Result<Graph> clone() const;

  // The flags are CUDA_GRAPH_INSTANTIATE_FLAG_*.
  Result<GraphExec> instantiate(unsigned long long flags = 0) const;
};

struct Graph::Conditional {
  Node node;
  std::vector<Graph> bodies;  // Empty graphs, to be filled. They belong to the node.
};

class GraphExec : public Handle<GraphExec, CUgraphExec, detail::Kind::graph_exec> {
 public:
  using Handle::Handle;

  // Both are queued: on the default stream, if they are given none.
  Result<> launch(StreamRef stream = {}) const;
  Result<> upload(StreamRef stream = {}) const;

  // Takes every node's parameters from a graph of the same shape. The error says what differs.
  Result<> update(const Graph& graph);

  // Each takes a node of the graph that was instantiated, which must still exist. Launch attributes stay as
  // they were, and host functions can be changed only by update().
  Result<> set(Node node, const Operation& operation);
  Result<> set_enabled(Node node, bool enabled);
};

}  // namespace opencudart::driver
