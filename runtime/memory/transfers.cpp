#include "runtime/memory/transfers.hpp"

#include <algorithm>

#include "runtime/convert/formats.hpp"
#include "runtime/core/contexts.hpp"
#include "runtime/memory/staged_copy.hpp"
#include "runtime/registry/resolve.hpp"

namespace opencudart::runtime {
namespace {

// Calls one of a pair of driver functions that differ only by a final stream.
template <typename Blocking, typename Async, typename... Arguments>
Status submit(Ordering order, Blocking now, Async in_stream, Arguments... arguments) {
  return order ? in_stream(arguments..., *order) : now(arguments...);
}

Status check_arrays(const End& to, const End& from, cudaMemcpyKind kind) {
  if (Status valid = from.is_array ? check_leaves_device(kind) : ok; !valid) return valid;
  if (Status valid = to.is_array ? check_reaches_device(kind) : ok; !valid) return valid;
  const End& first = from.is_array ? from : to;
  return first.is_array && first.array == nullptr
             ? refuse(cudaErrorInvalidResourceHandle, "the array is null")
             : ok;
}

Result<size_t> row_bytes(const Driver& cu, CUarray array) {
  const auto shape = shape_of(cu, array);
  if (!shape) return shape.status();
  const auto block = block_of(shape->format);
  if (!block) return block.status();
  return (shape->extent.width + block->side - 1) / block->side * block->bytes;
}

}  // namespace

Status copy_linear(const Driver& cu, void* dst, const void* src, size_t count, cudaMemcpyKind kind,
                   Ordering order) {
  if (count == 0) return ok;
  if (count >= smallest_staged_copy) {
    if (const auto staged = try_staged_copy(cu, {dst, count, src, count, count, 1, kind}, order))
      return *staged;
  }
  const CUdeviceptr to = as_driver(dst);
  const CUdeviceptr from = as_driver(src);
  switch (kind) {
    case cudaMemcpyHostToHost:
      return copy_rows(cu, End::memory(dst, count), End::memory(src, count), count, 1, kind, order);
    case cudaMemcpyHostToDevice: return submit(order, cu.MemcpyHtoD, cu.MemcpyHtoDAsync, to, src, count);
    case cudaMemcpyDeviceToHost: return submit(order, cu.MemcpyDtoH, cu.MemcpyDtoHAsync, dst, from, count);
    case cudaMemcpyDeviceToDevice: return submit(order, cu.MemcpyDtoD, cu.MemcpyDtoDAsync, to, from, count);
    case cudaMemcpyDefault: return submit(order, cu.Memcpy, cu.MemcpyAsync, to, from, count);
  }
  return check_kind(kind);
}

Status copy_rows(const Driver& cu, const End& to, const End& from, size_t width, size_t height,
                 cudaMemcpyKind kind, Ordering order) {
  if (width == 0 || height == 0) return ok;
  if (!to.is_array && !from.is_array && width * height >= smallest_staged_copy) {
    const RowCopy rows{
        const_cast<void*>(to.pointer), to.pitch, from.pointer, from.pitch, width, height, kind};
    if (const auto staged = try_staged_copy(cu, rows, order)) return *staged;
  }
  return describe_copy(to, from, {width, height, 1}, kind).then([&](const CUDA_MEMCPY3D& copy) {
    if (Status valid = check_arrays(to, from, kind); !valid) return valid;
    const CUDA_MEMCPY2D flat = flatten(copy);
    return submit(order, cu.Memcpy2DUnaligned, cu.Memcpy2DAsync, &flat);
  });
}

Status copy_volume(const Driver& cu, const cudaMemcpy3DParms* copy, Ordering order) {
  if (copy == nullptr) return null_argument("p");
  return to_driver(cu, *copy).then(
      [&](const auto& it) { return submit(order, cu.Memcpy3D, cu.Memcpy3DAsync, &it); });
}

Status copy_volume(const Driver& cu, const cudaMemcpy3DPeerParms* copy, Ordering order) {
  if (copy == nullptr) return null_argument("p");
  return to_driver(cu, *copy).then(
      [&](const auto& it) { return submit(order, cu.Memcpy3DPeer, cu.Memcpy3DPeerAsync, &it); });
}

Status copy_between_devices(const Driver& cu, void* dst, int dst_device, const void* src, int src_device,
                            size_t count, Ordering order) {
  if (count == 0) return ok;
  const auto to = primary_context(cu, dst_device);
  if (!to) return to.status();
  return primary_context(cu, src_device).then([&](CUcontext from) {
    return submit(order, cu.MemcpyPeer, cu.MemcpyPeerAsync, as_driver(dst), *to, as_driver(src), from, count);
  });
}

Status copy_wrapping(const Driver& cu, End to, End from, size_t count, cudaMemcpyKind kind, Ordering order) {
  if (count == 0 || kind > cudaMemcpyDefault) return ok;  // These old calls take an unknown kind as no copy.
  if (Status valid = check_arrays(to, from, kind); !valid) return valid;
  End& array = to.is_array ? to : from;
  End& linear = to.is_array ? from : to;
  const auto row = row_bytes(cu, array.array);
  if (!row) return row.status();
  linear.pitch = *row;
  if (array.start.x > *row) {  // The driver refuses it, though a broken capture comes first.
    const Status refused = copy_rows(cu, to, from, count, 1, kind, order);
    if (refused.code() != cudaErrorInvalidValue) return refused;
    return refuse(cudaErrorInvalidValue, "wOffset {} is outside a row of {} bytes", array.start.x, *row);
  }

  // At most three rectangles: the rest of the first row, whole rows, and the start of the last.
  while (count != 0) {
    const size_t width = std::min(count, *row - array.start.x);
    const size_t height = width == *row ? count / width : 1;
    if (Status copied = copy_rows(cu, to, from, width, height, kind, order); !copied) return copied;
    count -= width * height;
    linear.pointer = static_cast<const char*>(linear.pointer) + width * height;
    array.start = {0, array.start.y + height, 0};
  }
  return ok;
}

Result<void*> symbol_as_destination(const Driver& cu, const void* symbol, size_t count, size_t offset,
                                    cudaMemcpyKind kind) {
  const auto part = part_of_variable(cu, symbol, offset, count);
  if (Status valid = part ? check_reaches_device(kind) : ok; !valid) return valid;
  return part;
}

Result<void*> symbol_as_source(const Driver& cu, const void* symbol, size_t count, size_t offset,
                               cudaMemcpyKind kind) {
  const auto part = part_of_variable(cu, symbol, offset, count);
  if (Status valid = part ? check_leaves_device(kind) : ok; !valid) return valid;
  return part;
}

Status set_linear(const Driver& cu, void* dst, int value, size_t count, Ordering order) {
  if (count == 0) return ok;
  return submit(order, cu.MemsetD8, cu.MemsetD8Async, as_driver(dst), static_cast<unsigned char>(value),
                count);
}

Status set_rows(const Driver& cu, void* dst, size_t pitch, int value, size_t width, size_t height,
                Ordering order) {
  if (width == 0 || height == 0) return ok;
  return submit(order, cu.MemsetD2D8, cu.MemsetD2D8Async, as_driver(dst), pitch,
                static_cast<unsigned char>(value), width, height);
}

Status set_volume(const Driver& cu, cudaPitchedPtr dst, int value, cudaExtent extent, Ordering order) {
  if (is_empty(extent)) return ok;
  const auto [width, height, depth] = extent;
  if (((height > 1 || depth > 1) && width > dst.pitch) || height > dst.ysize) {
    return refuse(cudaErrorInvalidValue, "a slice of {} x {} exceeds the allocation's, {} x {}", width,
                  height, dst.pitch, dst.ysize);
  }
  // The driver has no 3D set, but slices that touch are one run of rows, and rows that touch are one run of
  // bytes.
  if (height == dst.ysize && width == dst.pitch)
    return set_linear(cu, dst.ptr, value, width * height * depth, order);
  if (height == dst.ysize) return set_rows(cu, dst.ptr, dst.pitch, value, width, height * depth, order);
  for (size_t z = 0; z < depth; ++z) {
    char* slice = static_cast<char*>(dst.ptr) + z * dst.pitch * dst.ysize;
    if (Status set = set_rows(cu, slice, dst.pitch, value, width, height, order); !set) return set;
  }
  return ok;
}

}  // namespace opencudart::runtime
