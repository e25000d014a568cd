// The life of a capture, and the rules that protect it.
#include "cpu_driver/streams/capture.hpp"

#include <algorithm>
#include <utility>

#include "cpu_driver/context/thread_state.hpp"

namespace opencudart::cpu {
namespace {

using Captures = std::set<Capture*>;

// The open captures that forbid unsafe calls.
struct StrictCaptures {
  Captures global;
  std::map<std::thread::id, Captures> by_thread;
};

void invalidate(const Captures& captures) {
  for (Capture* capture : captures) capture->invalidated = true;
}

void refuse_if_any(const Captures& captures, CUresult code, const char* reason) {
  invalidate(captures);
  require(captures.empty(), code, "{}", reason);
}

constexpr const char* implicit_reason =
    "the legacy stream would depend on a blocking stream that is being captured";

// Whether every captured node that nothing follows is in the origin stream's frontier.
bool is_joined(Capture& capture) {
  drop_frontier(*capture.streams.front());
  return std::ranges::none_of(capture.loose_ends, [](CUgraphNode handle) {
    const auto node = try_lookup<Node>(handle);
    return node && node->outputs.empty();
  });
}

void add_stream(const std::shared_ptr<Capture>& capture, const StreamPtr& stream) {
  capture->streams.push_back(stream);
  stream->capture = capture;
  stream->context->captures.insert(capture.get());
  if (stream->is_blocking()) stream->context->blocking_captures.insert(capture.get());
}

void close(const std::shared_ptr<Capture>& capture, bool keep_graph) {
  auto& [global, by_thread] = immortal<StrictCaptures>();
  global.erase(capture.get());
  by_thread[capture->thread].erase(capture.get());
  if (by_thread[capture->thread].empty()) by_thread.erase(capture->thread);
  capture->ended = true;
  for (const StreamPtr& member : capture->streams) {
    member->context->captures.erase(capture.get());
    member->context->blocking_captures.erase(capture.get());
    member->capture.reset();
    member->frontier = {};
  }
  capture->streams.clear();
  --capture->graph->captures;
  // A supplied graph may have been destroyed with its parent, before the capture added more to it.
  if (capture->owns_graph ? !keep_graph : !try_lookup<Graph>(capture->graph->handle))
    withdraw_graph(*capture->graph);
  capture->graph.reset();
}

}  // namespace

void begin_capture(const StreamPtr& stream, CUstreamCaptureMode mode, const GraphPtr& graph,
                   Dependencies frontier) {
  require(!stream->is_legacy(), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
          "the legacy stream cannot be captured");
  require(!stream->capture, CUDA_ERROR_ILLEGAL_STATE, "the stream is already being captured");
  auto capture = std::make_shared<Capture>();
  capture->mode = mode;
  capture->owns_graph = graph == nullptr;
  capture->graph = graph ? graph : std::make_shared<Graph>();
  if (capture->owns_graph) publish_graph(capture->graph);
  ++capture->graph->captures;
  add_stream(capture, stream);
  stream->frontier = std::move(frontier);
  auto& [global, by_thread] = immortal<StrictCaptures>();
  if (mode == CU_STREAM_CAPTURE_MODE_GLOBAL) global.insert(capture.get());
  if (mode != CU_STREAM_CAPTURE_MODE_RELAXED) by_thread[capture->thread].insert(capture.get());
}

GraphPtr end_capture(Stream& stream) {
  const auto capture = stream.capture;
  require(capture != nullptr, CUDA_ERROR_ILLEGAL_STATE, "the stream is not being captured");
  if (capture->streams.front().get() != &stream) {
    capture->invalidated = true;
    refuse(CUDA_ERROR_STREAM_CAPTURE_UNMATCHED, "the capture began on another stream");
  }
  const bool right_thread =
      capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED || capture->thread == std::this_thread::get_id();
  const bool joined = is_joined(*capture);
  GraphPtr graph = capture->graph;
  close(capture, right_thread && joined && !capture->invalidated);
  require(right_thread, CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, "the capture began on another thread");
  require(!capture->invalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "an earlier call spoilt the capture");
  require(joined, CUDA_ERROR_STREAM_CAPTURE_UNJOINED,
          "a forked stream has work that the origin never waited for");
  return graph;
}

void join_capture(const StreamPtr& stream, const std::shared_ptr<Capture>& capture,
                  const Dependencies& frontier) {
  if (stream->capture != capture) {
    capture->invalidated = stream->capture || stream->is_legacy();
    require(!stream->capture, CUDA_ERROR_STREAM_CAPTURE_MERGE,
            "the stream and the event are in different captures");
    require(!stream->is_legacy(), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
            "the legacy stream cannot join a capture");
    add_stream(capture, stream);
  }
  stream->frontier.merge(frontier);
}

void drop_frontier(Stream& stream) {
  for (CUgraphNode node : std::exchange(stream.frontier, {}).nodes) stream.capture->loose_ends.erase(node);
}

StreamPtr stream_in_use(CUstream handle) {
  StreamPtr stream = find_stream(handle);
  if (stream->is_legacy())
    refuse_if_any(stream->context->blocking_captures, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, implicit_reason);
  return stream;
}

void spoil_capture(const Stream& stream) {
  if (stream.capture) stream.capture->invalidated = true;
}

void leave_capture(Stream& stream) {
  // A forked stream stays on the capture's list: its work must still be joined.
  if (const auto capture = stream.capture; capture && capture->streams.front().get() == &stream)
    close(capture, false);
}

void require_no_implicit_capture(const Stream& stream) {
  require(!stream.is_legacy() || stream.context->blocking_captures.empty(),
          CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, "{}", implicit_reason);
}

StreamPtr stream_for_work(CUstream handle) {
  StreamPtr stream = stream_in_use(handle);
  require(!stream->capture || !stream->capture->invalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED,
          "an earlier call spoilt the capture");
  return stream;
}

StreamPtr stream_outside_capture(CUstream handle) {
  StreamPtr stream = stream_in_use(handle);
  spoil_capture(*stream);
  require(!stream->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "this call cannot be captured");
  return stream;
}

void require_no_capture(const Context& context) {
  refuse_if_any(context.captures, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                "a stream of the context is being captured");
}

void require_unsafe_call_allowed() {
  const CUstreamCaptureMode mode = this_thread().capture_mode;
  if (mode == CU_STREAM_CAPTURE_MODE_RELAXED) return;
  const auto& [global, by_thread] = immortal<StrictCaptures>();
  const auto own = by_thread.find(std::this_thread::get_id());
  const bool by_own = own != by_thread.end();
  const bool by_any = mode == CU_STREAM_CAPTURE_MODE_GLOBAL && !global.empty();
  if (by_own) invalidate(own->second);
  if (by_any) invalidate(global);
  require(!by_own && !by_any, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
          "this call is unsafe while a stream is being captured");
}

void issue(Stream& stream, Operation operation) {
  if (!stream.capture) {
    enqueue(stream, job_for(std::move(operation), stream.context));
    return;
  }
  const auto added =
      add_node(*stream.capture->graph, std::move(operation), stream.context, stream.frontier).handle;
  stream.capture->loose_ends.insert(added);
  stream.frontier = {{added}, {CUgraphEdgeData{}}};
}

}  // namespace opencudart::cpu
