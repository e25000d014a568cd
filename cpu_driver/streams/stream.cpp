// Stream handles, and the ordering rules of the default streams.
#include "cpu_driver/streams/stream.hpp"

#include <algorithm>

#include "cpu_driver/context/thread_state.hpp"
#include "cpu_driver/streams/capture.hpp"

namespace opencudart::cpu {
namespace {

constexpr std::size_t queue_length = std::size_t{1} << 15;
constexpr std::size_t fewest_queued_graphs = 32;

StreamPtr per_thread_stream(const ContextPtr& context) {
  auto& streams = this_thread().streams;
  const GreenContextPtr green = green_context_for(nullptr);
  const std::uint64_t id = green ? green->id : context->id;
  if (auto existing = streams[id].lock()) return existing;
  std::erase_if(streams, [](const auto& entry) { return entry.second.expired(); });
  auto stream = create_stream(context, CU_STREAM_DEFAULT, least_priority, green);
  streams[id] = stream;
  return stream;
}

}  // namespace

void Dependencies::merge(const Dependencies& more) {
  index.insert(nodes.begin() + std::ssize(index), nodes.end());
  for (std::size_t i = 0; i < more.nodes.size(); ++i) {
    if (!index.insert(more.nodes[i]).second) continue;
    nodes.push_back(more.nodes[i]);
    edges.push_back(more.edges[i]);
  }
}

StreamPtr create_stream(const ContextPtr& context, unsigned flags, int priority, GreenContextPtr green) {
  auto stream = std::make_shared<Stream>();
  stream->context = context;
  stream->green = std::move(green);
  stream->flags = flags;
  if (priority != least_priority) {
    stream->attributes.set(LaunchAttributes::Holder::stream, CU_LAUNCH_ATTRIBUTE_PRIORITY,
                           {.priority = priority});
  }
  context->streams.emplace(stream->id, stream);
  return stream;
}

void destroy_stream(Stream& stream) {
  leave_capture(stream);
  withdraw(stream);
  stream.context->streams.erase(stream.id);
}

StreamPtr find_stream(CUstream handle) {
  if (handle == nullptr && default_stream_is_per_thread) handle = CU_STREAM_PER_THREAD;
  if (handle == nullptr || handle == CU_STREAM_LEGACY) {
    const ContextPtr context = current_context();
    const GreenContextPtr green = green_context_for(nullptr);
    return green ? green->legacy_stream : context->legacy_stream;
  }
  if (handle == CU_STREAM_PER_THREAD) return per_thread_stream(current_context());
  auto stream = lookup<Stream>(handle);
  require_usable(*stream->context);
  require(!stream->green || !stream->green->destroyed, CUDA_ERROR_CONTEXT_IS_DESTROYED,
          "the green context was destroyed");
  return stream;
}

Tasks predecessors(const Stream& stream) {
  StreamSet& set = stream.set();
  Tasks tasks{stream.tail, stream.context->barrier};
  if (stream.green) tasks.push_back(set.barrier);
  if (stream.is_legacy()) {
    tasks.push_back(set.blocking_work.join());
  } else if (stream.is_blocking() && set.legacy_stream) {
    tasks.push_back(set.legacy_stream->tail);
  }
  return tasks;
}

TaskPtr enqueue(Stream& stream, Job job, const Tasks& also) {
  Tasks after = predecessors(stream);
  after.insert(after.end(), also.begin(), also.end());
  stream.tail = submit(after, std::move(job));
  stream.context->work.add(stream.tail);
  if (stream.green) stream.green->work.add(stream.tail);
  if (stream.is_blocking() && !stream.is_legacy()) stream.set().blocking_work.add(stream.tail);
  count_backlog(stream, 1);
  return stream.tail;
}

void count_backlog(Stream& stream, std::size_t tasks) {
  Backlog& backlog = stream.backlog;
  backlog.since_mark += std::min(tasks, queue_length / fewest_queued_graphs);
  if (backlog.since_mark >= queue_length) backlog = {backlog.newer_mark, submit({stream.tail})};
}

void wait_for_room(CUstream handle) {
  const StreamPtr stream = find_stream(handle);
  if (stream->capture) return;
  wait_unawares(stream->backlog.older_mark);
  wait_for_short_ready_queue();
}

}  // namespace opencudart::cpu
