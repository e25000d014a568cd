#include "cpu_driver/api/memory/transfers.hpp"

#include "cpu_driver/streams/capture.hpp"

namespace opencudart::cpu {
namespace {

// The manual's "API synchronization behavior". It may stage the source, to avoid a wait.
bool must_wait(Copy& copy, const Stream& stream, bool asynchronous) {
  if (copy.from.is_on_host() && copy.to.is_on_host()) return true;
  if (!asynchronous) {
    const auto stays_on_device = [&](const Operand& operand) {
      return !operand.is_on_host() && operand.residence != OperandMemory::managed &&
             !wants_synchrony(stream, operand);
    };
    return !stays_on_device(copy.from) || !stays_on_device(copy.to);
  }
  if (copy.to.residence == OperandMemory::pageable) return true;
  return copy.from.residence == OperandMemory::pageable && !stage_source(copy);
}

// A copy in the legacy stream is in that of every context whose memory it touches.
std::vector<StreamPtr> other_streams_of(const Copy& copy, const Stream& stream) {
  std::vector<StreamPtr> others;
  const auto is_foreign = [&](const Operand& operand) {
    return operand.owner != 0 && operand.owner != stream.context->id;
  };
  if (!stream.is_legacy() || !(is_foreign(copy.from) || is_foreign(copy.to))) return others;
  for (const auto& [handle, context] : published<Context>()) {
    if (context != stream.context && (context->id == copy.from.owner || context->id == copy.to.owner))
      others.push_back(context->legacy_stream);
  }
  return others;
}

}  // namespace

void run_and_wait(Stream& stream, Operation operation) {
  Job job = job_for(std::move(operation), stream.context);
  job.run_by_waiter = true;
  wait(enqueue(stream, std::move(job)));
  report_progress(*stream.context);
}

bool wants_synchrony(const Stream& stream, const Operand& operand) {
  return operand.wants_synchrony || (stream.context->flags & CU_CTX_SYNC_MEMOPS) != 0;
}

void issue_copy(Stream& stream, Copy copy, bool asynchronous) {
  if (stream.capture) return issue(stream, std::move(copy));
  const std::vector<StreamPtr> others = other_streams_of(copy, stream);
  const bool is_like_a_launch = !copy.from.is_on_host() && !copy.to.is_on_host();
  const bool waits = must_wait(copy, stream, asynchronous) || (is_like_a_launch && launches_block());
  Job job = job_for(std::move(copy), stream.context);
  job.run_by_waiter = waits;
  Tasks earlier;
  for (const StreamPtr& other : others) earlier.push_back(submit(predecessors(*other)));
  const TaskPtr task = enqueue(stream, std::move(job), earlier);
  for (const StreamPtr& other : others) enqueue(*other, {}, {task});
  if (!waits) return;
  wait(task);
  report_progress(*stream.context);
}

StreamPtr stream_of(Queue queue) {
  return queue.asynchronous ? stream_for_work(queue.stream) : stream_outside_capture(queue.stream);
}

CUDA_MEMCPY3D line_between(End to, End from, size_t size) {
  const auto host_part = [](End end) {
    return end.type == CU_MEMORYTYPE_HOST ? as_pointer(end.address) : nullptr;
  };
  const auto device_part = [](End end) { return end.type == CU_MEMORYTYPE_HOST ? 0 : end.address; };
  return {.srcXInBytes = from.offset,
          .srcMemoryType = from.type,
          .srcHost = host_part(from),
          .srcDevice = device_part(from),
          .srcArray = from.array,
          .dstXInBytes = to.offset,
          .dstMemoryType = to.type,
          .dstHost = host_part(to),
          .dstDevice = device_part(to),
          .dstArray = to.array,
          .WidthInBytes = size,
          .Height = 1,
          .Depth = 1};
}

}  // namespace opencudart::cpu
