// The manual's Stream Management and Stream Memory Operations.
#include <algorithm>

#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/context/thread_state.hpp"
#include "cpu_driver/streams/capture.hpp"

using namespace opencudart::cpu;

namespace {

constexpr auto of_stream = LaunchAttributes::Holder::stream;

void check_capture_mode(CUstreamCaptureMode mode) {
  require(static_cast<unsigned>(mode) <= CU_STREAM_CAPTURE_MODE_RELAXED, "no such capture mode");
}

// For a call that waits for a stream or asks how far it is.
StreamPtr stream_to_watch(CUstream handle) {
  StreamPtr stream = stream_outside_capture(handle);
  require_unsafe_call_allowed();
  return stream;
}

// The legacy stream is not idle while a blocking stream works.
Tasks work_of(const Stream& stream) { return stream.is_legacy() ? predecessors(stream) : Tasks{stream.tail}; }

// Unlike a host function, a callback runs even after a fault, and is told of it.
Job callback_job(const ContextPtr& context, CUstreamCallback callback, CUstream stream, void* data) {
  return {.run =
              [=] {
                std::unique_lock lock{state_lock()};
                flush_kernel_output(*context);
                const CUresult status = context->fault;
                if (status == CUDA_SUCCESS && context->halted) return;  // The process is exiting.
                lock.unlock();
                call_host_function([&] { callback(stream, status, data); });
              },
          .may_block = true};
}

CUresult operate_on_word(CUstream stream, CUstreamBatchMemOpParams operation) {
  return cuStreamBatchMemOp(stream, 1, &operation, 0);
}

}  // namespace

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return cuStreamCreateWithPriority(stream, flags, least_priority);
}

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int priority) {
  return enter([&] {
    context_or_current(nullptr);
    CUstream& result = required(stream);
    require_flags(flags, CU_STREAM_NON_BLOCKING);
    result = publish(create_stream(current_context(), flags, priority, green_context_for(nullptr)));
  });
}

CUresult cuStreamDestroy(CUstream handle) {
  return enter<Needs::driver_even_in_callback>([&] {
    if (handle == CU_STREAM_LEGACY) stream_for_work(handle);  // Its refusals come first.
    const StreamPtr stream = lookup<Stream>(handle);
    require_usable(*stream->context);
    destroy_stream(*stream);
  });
}

CUresult cuStreamGetPriority(CUstream stream, int* priority) {
  return enter<Needs::driver_even_in_callback>(
      [&] { required(priority) = stream_for_work(stream)->attributes.priority(); });
}

CUresult cuStreamGetDevice(CUstream stream, CUdevice* device) {
  return enter([&] { required(device) = stream_outside_capture(stream)->context->device; });
}

CUresult cuStreamGetFlags(CUstream stream, unsigned* flags) {
  return enter([&] {
    unsigned& result = required(flags);
    result = stream_outside_capture(stream)->flags;
  });
}

CUresult cuStreamGetId(CUstream stream, unsigned long long* id) {
  return enter([&] {
    unsigned long long& result = required(id);
    result = stream_outside_capture(stream)->id;
  });
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return enter([&] {
    const StreamPtr found = stream_in_use(stream);
    required(context) = found->green ? found->green->as_context() : found->context->handle;
  });
}

CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext* context, CUgreenCtx* green) {
  return enter([&] {
    const StreamPtr found = stream_in_use(stream);
    required(context) = found->context->handle;
    store_if_wanted(green, found->green ? found->green->handle : nullptr);
  });
}

CUresult cuStreamGetAttribute(CUstream stream, CUstreamAttrID id, CUstreamAttrValue* value) {
  return enter([&] { stream_for_work(stream)->attributes.read(of_stream, id, value); });
}

CUresult cuStreamSetAttribute(CUstream stream, CUstreamAttrID id, const CUstreamAttrValue* value) {
  return enter([&] { stream_for_work(stream)->attributes.set(of_stream, id, required(value)); });
}

CUresult cuStreamCopyAttributes(CUstream to, CUstream from) {
  return enter([&] {
    const StreamPtr target = stream_for_work(to);
    const StreamPtr source = stream_for_work(from);
    require(target->context == source->context, "the streams are in different contexts");
    target->attributes = source->attributes;
  });
}

CUresult cuStreamQuery(CUstream handle) {
  return enter<Needs::driver_even_in_callback>([&] {
    const StreamPtr stream = stream_to_watch(handle);
    return query(*stream->context, work_of(*stream));
  });
}

CUresult cuStreamSynchronize(CUstream handle) {
  return enter([&] {
    const StreamPtr stream = stream_to_watch(handle);
    synchronize(*stream->context, {stream->is_legacy() ? submit(work_of(*stream)) : stream->tail});
  });
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent awaited, unsigned flags) {
  return enter([&] {
    const StreamPtr stream = stream_for_work(handle);
    require_flags(flags, CU_EVENT_WAIT_EXTERNAL);
    spoil_capture_if_refused(*stream, [&] {
      const EventPtr event = lookup<Event>(awaited);
      require_capture_alive(*event);
      if (flags == CU_EVENT_WAIT_DEFAULT) return wait_for_event(stream, *event);
      require(stream->capture != nullptr, CUDA_ERROR_ILLEGAL_STATE,
              "an external wait is for a stream that is being captured");
      issue(*stream, EventWait{event});
    });
  });
}

CUresult cuStreamAddCallback(CUstream handle, CUstreamCallback callback, void* data, unsigned flags) {
  return enter([&] {
    require(callback != nullptr, "the callback is null");
    require_flags(flags, 0);
    const StreamPtr stream = stream_outside_capture(handle);
    enqueue(*stream, callback_job(stream->context, callback, handle, data));
  });
}

// The host and every stream can always use managed memory here, so an attachment has nothing to restrict.
CUresult cuStreamAttachMemAsync(CUstream handle, CUdeviceptr address, size_t size, unsigned flags) {
  return enter([&] {
    stream_outside_capture(handle);
    require_unsafe_call_allowed();
    const Allocation allocation = memory_at(address);
    require(
        allocation.is_managed() && allocation.address == address && (size == 0 || size == allocation.size),
        "the range is not a whole managed allocation");
    require(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST ||
                (flags == CU_MEM_ATTACH_SINGLE && (handle != nullptr || default_stream_is_per_thread)),
            "memory cannot be attached in that way");
  });
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  return enter([&] {
    check_capture_mode(mode);
    begin_capture(find_stream(stream), mode, nullptr, {});
  });
}

CUresult cuStreamBeginCaptureToGraph(CUstream stream, CUgraph handle, const CUgraphNode* dependencies,
                                     const CUgraphEdgeData* edges, size_t count, CUstreamCaptureMode mode) {
  return enter([&] {
    check_capture_mode(mode);
    const GraphPtr graph = lookup<Graph>(handle);
    begin_capture(find_stream(stream), mode, graph, frontier_in(*graph, dependencies, edges, count));
  });
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  return enter([&] {
    store_if_wanted(graph, nullptr);
    store_if_wanted(graph, end_capture(*find_stream(stream))->handle);
  });
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return enter([&] { std::swap(required(mode), this_thread().capture_mode); });
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return cuStreamGetCaptureInfo(stream, status, nullptr, nullptr, nullptr, nullptr, nullptr);
}

CUresult cuStreamGetCaptureInfo(CUstream handle, CUstreamCaptureStatus* status, cuuint64_t* id,
                                CUgraph* graph, const CUgraphNode** dependencies,
                                const CUgraphEdgeData** edges, size_t* count) {
  return enter([&] {
    const StreamPtr stream = find_stream(handle);
    require(edges == nullptr || dependencies != nullptr, "edge data comes only with the dependencies");
    require_no_implicit_capture(*stream);
    required(status) = CU_STREAM_CAPTURE_STATUS_NONE;
    if (!stream->capture) return;
    *status =
        stream->capture->invalidated ? CU_STREAM_CAPTURE_STATUS_INVALIDATED : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    if (stream->capture->invalidated) return;
    const Dependencies& frontier = stream->frontier;
    require(dependencies == nullptr || edges != nullptr || std::ranges::all_of(frontier.edges, is_default),
            CUDA_ERROR_LOSSY_QUERY, "an edge has data, and there is nowhere to put it");
    store_if_wanted(id, stream->capture->id);
    store_if_wanted(graph, stream->capture->graph->handle);
    store_if_wanted(dependencies, frontier.nodes.data());
    store_if_wanted(edges, frontier.edges.data());
    store_if_wanted(count, frontier.nodes.size());
  });
}

CUresult cuStreamUpdateCaptureDependencies(CUstream handle, CUgraphNode* dependencies,
                                           const CUgraphEdgeData* edges, size_t count, unsigned flags) {
  return enter([&] {
    require_flags(flags, CU_STREAM_SET_CAPTURE_DEPENDENCIES);
    const StreamPtr stream = stream_for_work(handle);
    require(stream->capture != nullptr, CUDA_ERROR_ILLEGAL_STATE, "the stream is not being captured");
    const Dependencies given = frontier_in(*stream->capture->graph, dependencies, edges, count);
    if (flags == CU_STREAM_SET_CAPTURE_DEPENDENCIES) drop_frontier(*stream);
    stream->frontier.merge(given);
  });
}

CUresult cuStreamWaitValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags) {
  return operate_on_word(stream,
                         {.waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_32, address, {.value = value}, flags}});
}

CUresult cuStreamWaitValue64(CUstream stream, CUdeviceptr address, cuuint64_t value, unsigned flags) {
  return operate_on_word(stream,
                         {.waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_64, address, {.value64 = value}, flags}});
}

CUresult cuStreamWriteValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags) {
  return operate_on_word(stream,
                         {.writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, address, {.value = value}, flags}});
}

CUresult cuStreamWriteValue64(CUstream stream, CUdeviceptr address, cuuint64_t value, unsigned flags) {
  return operate_on_word(
      stream, {.writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_64, address, {.value64 = value}, flags}});
}

CUresult cuStreamBatchMemOp(CUstream handle, unsigned count, CUstreamBatchMemOpParams* operations,
                            unsigned flags) {
  return enter([&] {
    const StreamPtr stream = stream_for_work(handle);
    require_flags(flags, 0);
    issue(*stream, plan_word_operations(required(operations, count)));
  });
}
