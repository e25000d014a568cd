// Stream capture: turning a stream's work into graph nodes, and refusing what cannot become one.
#pragma once

#include <thread>
#include <unordered_set>

#include "cpu_driver/graphs/graph.hpp"
#include "cpu_driver/streams/stream.hpp"

namespace opencudart::cpu {

struct Capture {
  const std::uint64_t id = next_id();
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  std::thread::id thread = std::this_thread::get_id();
  GraphPtr graph;
  bool owns_graph = true;          // False if the program supplied it.
  std::vector<StreamPtr> streams;  // The first began the capture.
  std::unordered_set<CUgraphNode>
      loose_ends;  // Captured nodes that the program must lead back to the origin.
  bool invalidated = false;
  bool ended = false;
};

// `graph` is null for a new one.
void begin_capture(const StreamPtr& stream, CUstreamCaptureMode mode, const GraphPtr& graph,
                   Dependencies frontier);
GraphPtr end_capture(Stream& stream);
// The stream waits for a point in a sound capture, and so becomes part of it.
void join_capture(const StreamPtr& stream, const std::shared_ptr<Capture>& capture,
                  const Dependencies& frontier);
// The program takes the nodes of a captured stream's frontier into its own care.
void drop_frontier(Stream& stream);
// Makes the stream's capture fail, if it has one.
void spoil_capture(const Stream& stream);
// For a step whose refusal would leave a graph without some work or some order that the program asked for.
template <typename Step>
auto spoil_capture_if_refused(const Stream& stream, const Step& step) {
  try {
    return step();
  } catch (const Refusal&) {
    spoil_capture(stream);
    throw;
  }
}
// For a stream that is being destroyed.
void leave_capture(Stream& stream);

// Refuses, without spoiling anything, if this is the legacy stream and a blocking stream is being captured.
void require_no_implicit_capture(const Stream& stream);

// find_stream, which spoils the captures that the legacy stream would depend on.
StreamPtr stream_in_use(CUstream handle);
// find_stream, for work that can be captured.
StreamPtr stream_for_work(CUstream handle);
// find_stream, for work that cannot be captured.
StreamPtr stream_outside_capture(CUstream handle);
// For a call that waits for, or orders, every stream of the context.
void require_no_capture(const Context& context);
// For a call that a replayed graph would not repeat, such as an allocation. The capture modes decide.
void require_unsafe_call_allowed();

// Captures the operation if the stream is being captured, and queues it otherwise.
void issue(Stream& stream, Operation operation);

}  // namespace opencudart::cpu
