// The copies of the manual's Memory Management that come in batches.
#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/api/memory/transfers.hpp"
#include "cpu_driver/streams/capture.hpp"
#include "cpu_driver/textures/array.hpp"

using namespace opencudart::cpu;

namespace {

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
