// The life of a capture, and the rules that protect it.
#include "cpu_driver/device/capture.hpp"

#include <algorithm>
#include <unordered_set>

#include "cpu_driver/device/thread_state.hpp"

namespace opencudart::cpu {
namespace {

auto& active_captures() { return immortal<std::vector<std::shared_ptr<Capture>>>(); }

// Spoils each capture that `is_hit` picks, and refuses if there was one.
template <typename Predicate>
void refuse_if_any(Predicate is_hit, CUresult code, const char* reason) {
  bool any = false;
  for (const auto& capture : active_captures()) {
    if (is_hit(*capture)) any = capture->invalidated = true;
  }
  require(!any, code, "{}", reason);
}

bool is_tied_to(const Capture& capture, const Stream& legacy) {
  return std::ranges::any_of(capture.streams, [&](const StreamPtr& member) {
    return member->context == legacy.context && member->is_blocking();
  });
}

constexpr const char* implicit_reason =
    "the legacy stream would depend on a blocking stream that is being captured";

StreamPtr stream_in_use(CUstream handle) {
  StreamPtr stream = find_stream(handle);
  if (stream->is_legacy()) {
    refuse_if_any([&](const Capture& capture) { return is_tied_to(capture, *stream); },
                  CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, implicit_reason);
  }
  return stream;
}

// Whether every captured node leads to the origin stream's frontier.
bool is_joined(const Capture& capture) {
  std::unordered_set<CUgraphNode> reached;
  std::vector<CUgraphNode> unvisited = capture.streams.front()->frontier.nodes;
  while (!unvisited.empty()) {
    const auto node = try_lookup<Node>(unvisited.back());
    unvisited.pop_back();
    if (!node || !reached.insert(node->handle).second) continue;
    for (const Edge& edge : node->inputs) unvisited.push_back(edge.node->handle);
  }
  return std::ranges::all_of(capture.streams, [&](const StreamPtr& member) {
    return std::ranges::all_of(member->frontier.nodes,
                               [&](CUgraphNode node) { return reached.contains(node); });
  });
}

void close(const std::shared_ptr<Capture>& capture, bool keep_graph) {
  std::erase(active_captures(), capture);
  capture->ended = true;
  for (const StreamPtr& member : capture->streams) {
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
                   Frontier frontier) {
  require(!stream->is_legacy(), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
          "the legacy stream cannot be captured");
  require(!stream->capture, CUDA_ERROR_ILLEGAL_STATE, "the stream is already being captured");
  auto capture = std::make_shared<Capture>();
  capture->mode = mode;
  capture->owns_graph = graph == nullptr;
  capture->graph = graph ? graph : std::make_shared<Graph>();
  capture->streams = {stream};
  if (capture->owns_graph) publish_graph(capture->graph);
  ++capture->graph->captures;
  stream->capture = capture;
  stream->frontier = std::move(frontier);
  active_captures().push_back(capture);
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
                  const Frontier& frontier) {
  if (stream->capture != capture) {
    capture->invalidated = stream->capture || stream->is_legacy();
    require(!stream->capture, CUDA_ERROR_STREAM_CAPTURE_MERGE,
            "the stream and the event are in different captures");
    require(!stream->is_legacy(), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
            "the legacy stream cannot join a capture");
    stream->capture = capture;
    capture->streams.push_back(stream);
  }
  stream->frontier.merge(frontier);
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
  const auto is_tied = [&](const auto& capture) { return is_tied_to(*capture, stream); };
  require(!stream.is_legacy() || std::ranges::none_of(active_captures(), is_tied),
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
  const auto is_here = [&](const StreamPtr& member) { return member->context.get() == &context; };
  refuse_if_any([&](const Capture& capture) { return std::ranges::any_of(capture.streams, is_here); },
                CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "a stream of the context is being captured");
}

void require_unsafe_call_allowed() {
  const CUstreamCaptureMode mode = this_thread().capture_mode;
  if (mode == CU_STREAM_CAPTURE_MODE_RELAXED) return;
  const auto forbids = [mode](const Capture& capture) {
    if (capture.thread == std::this_thread::get_id()) return capture.mode != CU_STREAM_CAPTURE_MODE_RELAXED;
    return capture.mode == CU_STREAM_CAPTURE_MODE_GLOBAL && mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
  };
  refuse_if_any(forbids, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                "this call is unsafe while a stream is being captured");
}

void issue(Stream& stream, Operation operation) {
  if (!stream.capture) {
    enqueue(stream, job_for(std::move(operation), stream.context));
    return;
  }
  const auto added =
      add_node(*stream.capture->graph, std::move(operation), stream.context, stream.frontier).handle;
  stream.frontier = {{added}, {CUgraphEdgeData{}}};
}

}  // namespace opencudart::cpu
