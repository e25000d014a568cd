// The copies and sets of the manual's Memory Management, and when each of them waits.
#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/streams/capture.hpp"
#include "cpu_driver/textures/array.hpp"

using namespace opencudart::cpu;

namespace {

// Where a copy or a set goes, and whether the call's name says Async.
struct Queue {
  CUstream stream;
  bool asynchronous;
};

constexpr Queue blocking{nullptr, false};
Queue on(CUstream stream) { return {stream, true}; }

void run_and_wait(Stream& stream, Operation operation) {
  Job job = job_for(std::move(operation), stream.context);
  job.run_by_waiter = true;
  wait(enqueue(stream, std::move(job)));
  report_progress(*stream.context);
}

bool wants_synchrony(const Stream& stream, const Operand& operand) {
  return operand.wants_synchrony || (stream.context->flags & CU_CTX_SYNC_MEMOPS) != 0;
}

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

void copy_box(const CUDA_MEMCPY3D& box, Queue queue) {
  const StreamPtr stream = stream_of(queue);
  if (!is_empty(box)) issue_copy(*stream, plan_copy(box), queue.asynchronous);
}

// One end of a one-dimensional copy.
struct End {
  CUmemorytype type;
  Address address;
  CUarray array = nullptr;
  size_t offset = 0;
};

End anywhere(CUdeviceptr address) { return {CU_MEMORYTYPE_UNIFIED, address}; }
End on_device(CUdeviceptr address) { return {CU_MEMORYTYPE_DEVICE, address}; }
End on_host(const void* pointer) { return {CU_MEMORYTYPE_HOST, as_address(pointer)}; }
End in_array(CUarray array, size_t offset) { return {CU_MEMORYTYPE_ARRAY, 0, array, offset}; }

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

CUresult copy_line(End to, End from, size_t size, Queue queue, const char* function = __builtin_FUNCTION()) {
  return enter([&] { copy_box(line_between(to, from, size), queue); }, function);
}

// The 2D and the peer descriptions name their fields as the 3D one does.
template <typename Description>
CUDA_MEMCPY3D plane_of(const Description& d) {
  return {.srcXInBytes = d.srcXInBytes,
          .srcY = d.srcY,
          .srcMemoryType = d.srcMemoryType,
          .srcHost = d.srcHost,
          .srcDevice = d.srcDevice,
          .srcArray = d.srcArray,
          .srcPitch = d.srcPitch,
          .dstXInBytes = d.dstXInBytes,
          .dstY = d.dstY,
          .dstMemoryType = d.dstMemoryType,
          .dstHost = d.dstHost,
          .dstDevice = d.dstDevice,
          .dstArray = d.dstArray,
          .dstPitch = d.dstPitch,
          .WidthInBytes = d.WidthInBytes,
          .Height = d.Height,
          .Depth = 1};
}

CUDA_MEMCPY3D box_of(const CUDA_MEMCPY3D_PEER& d) {
  CUDA_MEMCPY3D box = plane_of(d);
  std::tie(box.srcZ, box.srcLOD, box.srcHeight) = std::tie(d.srcZ, d.srcLOD, d.srcHeight);
  std::tie(box.dstZ, box.dstLOD, box.dstHeight) = std::tie(d.dstZ, d.dstLOD, d.dstHeight);
  box.Depth = d.Depth;
  return box;
}

// A blocking peer copy is ordered with the default streams of both contexts, as well as the current one's.
void copy_between_contexts(const CUDA_MEMCPY3D& box, CUcontext to, CUcontext from, Queue queue) {
  const ContextPtr ends[] = {context_or_current(to), context_or_current(from)};
  const StreamPtr stream = stream_outside_capture(queue.stream);
  if (queue.asynchronous) return copy_box(box, queue);
  for (const ContextPtr& end : ends) enqueue(*stream, {}, predecessors(*end->legacy_stream));
  copy_box(box, queue);
  for (const ContextPtr& end : ends) {
    if (!end->destroyed) enqueue(*end->legacy_stream, {}, {stream->tail});
  }
}

CUresult fill(const CUDA_MEMSET_NODE_PARAMS& description, Queue queue,
              const char* function = __builtin_FUNCTION()) {
  const auto body = [&] {
    const StreamPtr stream = stream_of(queue);
    if (is_empty(description)) return;
    Fill planned = stream->capture ? plan_captured_fill(description) : plan_fill(description);
    const bool waits = !queue.asynchronous && (planned.to.residence != OperandMemory::device ||
                                               wants_synchrony(*stream, planned.to));
    waits ? run_and_wait(*stream, std::move(planned)) : issue(*stream, std::move(planned));
  };
  return enter(body, function);
}

void check_access_order(CUmemcpySrcAccessOrder order, unsigned flags) {
  require(order >= CU_MEMCPY_SRC_ACCESS_ORDER_STREAM && order <= CU_MEMCPY_SRC_ACCESS_ORDER_ANY,
          "no such access order");
  require_flags(flags, CU_MEMCPY_FLAG_PREFER_OVERLAP_WITH_COMPUTE);
}

// The whole batch has been checked by now, so that a bad copy stops it before any has run.
void issue_batch(CUstream handle, std::vector<std::pair<Copy, CUmemcpySrcAccessOrder>> batch) {
  require(handle != nullptr && handle != CU_STREAM_LEGACY, "a batch cannot go into the default stream");
  const StreamPtr stream = find_stream(handle);
  require(!stream->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "a batch cannot be captured");
  for (auto& [copy, order] : batch) {
    if (order == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL && copy.from.is_on_host() &&
        !stage_source(copy)) {
      run_and_wait(*stream, std::move(copy));
    } else {
      issue_copy(*stream, std::move(copy), true);
    }
  }
}

// Extents and offsets count an array's elements if there is an array, and bytes otherwise.
CUDA_MEMCPY3D box_of(const CUDA_MEMCPY3D_BATCH_OP& operation) {
  size_t element = 0;
  for (const CUmemcpy3DOperand* operand : {&operation.src, &operation.dst}) {
    if (operand->type == CU_MEMCPY_OPERAND_TYPE_POINTER) continue;
    require(operand->type == CU_MEMCPY_OPERAND_TYPE_ARRAY, "no such operand type");
    const size_t own = array_operand(operand->op.array.array)->storage->grid().element_size;
    require(element == 0 || element == own, "the arrays' elements differ in size");
    element = own;
  }
  element = std::max<size_t>(element, 1);

  const auto end_of = [&](const CUmemcpy3DOperand& operand) {
    if (operand.type == CU_MEMCPY_OPERAND_TYPE_POINTER) return anywhere(operand.op.ptr.ptr);
    return in_array(operand.op.array.array, checked_product(operand.op.array.offset.x, element));
  };
  const auto layout_of = [&](const CUmemcpy3DOperand& operand) -> std::tuple<size_t, size_t, size_t, size_t> {
    if (operand.type == CU_MEMCPY_OPERAND_TYPE_ARRAY)
      return {operand.op.array.offset.y, operand.op.array.offset.z, 0, 0};
    return {0, 0, checked_product(operand.op.ptr.rowLength, element), operand.op.ptr.layerHeight};
  };
  CUDA_MEMCPY3D box = line_between(end_of(operation.dst), end_of(operation.src),
                                   checked_product(operation.extent.width, element));
  std::tie(box.srcY, box.srcZ, box.srcPitch, box.srcHeight) = layout_of(operation.src);
  std::tie(box.dstY, box.dstZ, box.dstPitch, box.dstHeight) = layout_of(operation.dst);
  box.Height = operation.extent.height;
  box.Depth = operation.extent.depth;
  return box;
}

}  // namespace

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t size) {
  return copy_line(anywhere(to), anywhere(from), size, blocking);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t size) {
  return copy_line(on_device(to), on_host(from), size, blocking);
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t size) {
  return copy_line(on_host(to), on_device(from), size, blocking);
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t size) {
  return copy_line(on_device(to), on_device(from), size, blocking);
}

CUresult cuMemcpyDtoA(CUarray to, size_t offset, CUdeviceptr from, size_t size) {
  return copy_line(in_array(to, offset), on_device(from), size, blocking);
}

CUresult cuMemcpyAtoD(CUdeviceptr to, CUarray from, size_t offset, size_t size) {
  return copy_line(on_device(to), in_array(from, offset), size, blocking);
}

CUresult cuMemcpyHtoA(CUarray to, size_t offset, const void* from, size_t size) {
  return copy_line(in_array(to, offset), on_host(from), size, blocking);
}

CUresult cuMemcpyAtoH(void* to, CUarray from, size_t offset, size_t size) {
  return copy_line(on_host(to), in_array(from, offset), size, blocking);
}

CUresult cuMemcpyAtoA(CUarray to, size_t to_offset, CUarray from, size_t from_offset, size_t size) {
  return copy_line(in_array(to, to_offset), in_array(from, from_offset), size, blocking);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  return copy_line(anywhere(to), anywhere(from), size, on(stream));
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t size, CUstream stream) {
  return copy_line(on_device(to), on_host(from), size, on(stream));
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t size, CUstream stream) {
  return copy_line(on_host(to), on_device(from), size, on(stream));
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  return copy_line(on_device(to), on_device(from), size, on(stream));
}

CUresult cuMemcpyHtoAAsync(CUarray to, size_t offset, const void* from, size_t size, CUstream stream) {
  return copy_line(in_array(to, offset), on_host(from), size, on(stream));
}

CUresult cuMemcpyAtoHAsync(void* to, CUarray from, size_t offset, size_t size, CUstream stream) {
  return copy_line(on_host(to), in_array(from, offset), size, on(stream));
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D* copy) {
  return enter([&] { copy_box(plane_of(required(copy)), blocking); });
}

CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D* copy) { return cuMemcpy2D(copy); }

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream stream) {
  return enter([&] { copy_box(plane_of(required(copy)), on(stream)); });
}

CUresult cuMemcpy3D(const CUDA_MEMCPY3D* copy) {
  return enter([&] { copy_box(required(copy), blocking); });
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* copy, CUstream stream) {
  return enter([&] { copy_box(required(copy), on(stream)); });
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context,
                      size_t size) {
  return enter([&] {
    copy_between_contexts(line_between(on_device(to), on_device(from), size), to_context, from_context,
                          blocking);
  });
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context,
                           size_t size, CUstream stream) {
  return enter([&] {
    copy_between_contexts(line_between(on_device(to), on_device(from), size), to_context, from_context,
                          on(stream));
  });
}

CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER* copy) {
  return enter([&] {
    const auto& given = required(copy);
    copy_between_contexts(box_of(given), given.dstContext, given.srcContext, blocking);
  });
}

CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER* copy, CUstream stream) {
  return enter([&] {
    const auto& given = required(copy);
    copy_between_contexts(box_of(given), given.dstContext, given.srcContext, on(stream));
  });
}

CUresult cuMemcpyBatchAsync(CUdeviceptr* to, CUdeviceptr* from, size_t* sizes, size_t count,
                            CUmemcpyAttributes* attributes, size_t* first_copies, size_t attribute_count,
                            CUstream stream) {
  return enter([&] {
    require(to != nullptr && from != nullptr && sizes != nullptr && attributes != nullptr,
            "a required pointer is null");
    std::vector<std::pair<Copy, CUmemcpySrcAccessOrder>> batch;
    for (size_t i = 0; const size_t run : runs_of_batch(required(first_copies, attribute_count), count)) {
      check_access_order(attributes[run].srcAccessOrder, attributes[run].flags);
      batch.emplace_back(plan_copy(line_between(anywhere(to[i]), anywhere(from[i]), sizes[i])),
                         attributes[run].srcAccessOrder);
      ++i;
    }
    issue_batch(stream, std::move(batch));
  });
}

CUresult cuMemcpy3DBatchAsync(size_t count, CUDA_MEMCPY3D_BATCH_OP* operations, unsigned long long flags,
                              CUstream stream) {
  return enter([&] {
    require_flags(flags, 0);
    require(count != 0, "the batch is empty");
    std::vector<std::pair<Copy, CUmemcpySrcAccessOrder>> batch;
    for (const CUDA_MEMCPY3D_BATCH_OP& operation : required(operations, count)) {
      check_access_order(operation.srcAccessOrder, operation.flags);
      batch.emplace_back(plan_copy(box_of(operation)), operation.srcAccessOrder);
    }
    issue_batch(stream, std::move(batch));
  });
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t count) {
  return fill({to, 0, value, 1, count, 1}, blocking);
}

CUresult cuMemsetD16(CUdeviceptr to, unsigned short value, size_t count) {
  return fill({to, 0, value, 2, count, 1}, blocking);
}

CUresult cuMemsetD32(CUdeviceptr to, unsigned value, size_t count) {
  return fill({to, 0, value, 4, count, 1}, blocking);
}

CUresult cuMemsetD2D8(CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height) {
  return fill({to, pitch, value, 1, width, height}, blocking);
}

CUresult cuMemsetD2D16(CUdeviceptr to, size_t pitch, unsigned short value, size_t width, size_t height) {
  return fill({to, pitch, value, 2, width, height}, blocking);
}

CUresult cuMemsetD2D32(CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height) {
  return fill({to, pitch, value, 4, width, height}, blocking);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
  return fill({to, 0, value, 1, count, 1}, on(stream));
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) {
  return fill({to, 0, value, 2, count, 1}, on(stream));
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  return fill({to, 0, value, 4, count, 1}, on(stream));
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height,
                           CUstream stream) {
  return fill({to, pitch, value, 1, width, height}, on(stream));
}

CUresult cuMemsetD2D16Async(CUdeviceptr to, size_t pitch, unsigned short value, size_t width, size_t height,
                            CUstream stream) {
  return fill({to, pitch, value, 2, width, height}, on(stream));
}

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height,
                            CUstream stream) {
  return fill({to, pitch, value, 4, width, height}, on(stream));
}
