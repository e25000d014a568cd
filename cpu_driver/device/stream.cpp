// Stream handles, and the ordering rules of the default streams.
#include "cpu_driver/device/stream.hpp"

#include <algorithm>

#include "cpu_driver/device/capture.hpp"
#include "cpu_driver/device/thread_state.hpp"

namespace opencudart::cpu {
namespace {

StreamPtr per_thread_stream(const ContextPtr& context) {
  auto& streams = this_thread().streams;
  if (auto existing = streams[context->id].lock()) return existing;
  std::erase_if(streams, [](const auto& entry) { return entry.second.expired(); });
  auto stream = create_stream(context, CU_STREAM_DEFAULT, least_priority);
  streams[context->id] = stream;
  return stream;
}

}  // namespace

void Frontier::merge(const Frontier& more) {
  for (std::size_t i = 0; i < more.nodes.size(); ++i) {
    if (std::ranges::find(nodes, more.nodes[i]) != nodes.end()) continue;
    nodes.push_back(more.nodes[i]);
    edges.push_back(more.edges[i]);
  }
}

StreamPtr create_stream(const ContextPtr& context, unsigned flags, int priority) {
  auto stream = std::make_shared<Stream>();
  stream->context = context;
  stream->flags = flags;
  if (priority != least_priority) {
    stream->attributes.set(LaunchAttributes::Holder::stream, CU_LAUNCH_ATTRIBUTE_PRIORITY,
                           {.priority = priority});
  }
  std::erase_if(context->streams, [](const StreamPtr& old) { return old->destroyed && is_done(old->tail); });
  context->streams.push_back(stream);
  return stream;
}

void destroy_stream(Stream& stream) {
  leave_capture(stream);
  stream.destroyed = true;
  withdraw(stream);
}

StreamPtr find_stream(CUstream handle) {
  if (handle == nullptr && default_stream_is_per_thread) handle = CU_STREAM_PER_THREAD;
  if (handle == nullptr || handle == CU_STREAM_LEGACY) return current_context()->legacy_stream;
  if (handle == CU_STREAM_PER_THREAD) return per_thread_stream(current_context());
  auto stream = lookup<Stream>(handle);
  require_usable(*stream->context);
  return stream;
}

Tasks predecessors(const Stream& stream) {
  const Context& context = *stream.context;
  Tasks tasks{stream.tail, context.barrier};
  if (stream.is_legacy()) {
    for (const StreamPtr& other : context.streams) {
      if (other->is_blocking() && !is_done(other->tail)) tasks.push_back(other->tail);
    }
  } else if (stream.is_blocking() && context.legacy_stream) {
    tasks.push_back(context.legacy_stream->tail);
  }
  return tasks;
}

TaskPtr enqueue(Stream& stream, Job job, const Tasks& also) {
  Tasks after = predecessors(stream);
  after.insert(after.end(), also.begin(), also.end());
  return stream.tail = submit(after, std::move(job));
}

}  // namespace opencudart::cpu
