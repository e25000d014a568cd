#include "runtime/convert/copies.hpp"

#include <array>
#include <cstddef>

#include "runtime/core/contexts.hpp"

namespace opencudart::runtime {
namespace {

struct Direction {
  CUmemorytype from;
  CUmemorytype to;
};

// By cudaMemcpyKind.
constexpr std::array<Direction, 5> directions{{
    {CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_HOST},
    {CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_DEVICE},
    {CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST},
    {CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_DEVICE},
    {CU_MEMORYTYPE_UNIFIED, CU_MEMORYTYPE_UNIFIED},
}};

cudaMemcpyKind kind_of(const CUDA_MEMCPY3D& copy) {
  if (copy.srcMemoryType == CU_MEMORYTYPE_UNIFIED || copy.dstMemoryType == CU_MEMORYTYPE_UNIFIED) {
    return cudaMemcpyDefault;
  }
  const bool to_host = copy.dstMemoryType == CU_MEMORYTYPE_HOST;
  if (copy.srcMemoryType == CU_MEMORYTYPE_HOST)
    return to_host ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice;
  return to_host ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
}

// Memory that is not an array counts in bytes.
Result<Block> unit_of(const Driver& cu, CUarray array) {
  if (array == nullptr) return Block{};
  const auto shape = shape_of(cu, array);
  return shape ? block_of(shape->format) : shape.status();
}

// The unit of a copy's extent.
Result<Block> unit_of(const Driver& cu, CUarray to, CUarray from) {
  const auto written = unit_of(cu, to);
  const auto read = unit_of(cu, from);
  if (!read || to == nullptr) return read;
  if (written && from != nullptr && written->bytes != read->bytes) {
    return refuse(cudaErrorInvalidValue, "the arrays' elements differ: {} bytes and {}", read->bytes,
                  written->bytes);
  }
  return written;
}

size_t blocks(size_t elements, Block unit) { return (elements + unit.side - 1) / unit.side; }

// When either end is an array, both count their positions in its elements, whatever the manual says.
End end_of(cudaArray_t array, cudaPitchedPtr memory, cudaPos start, Block unit) {
  End end = array != nullptr ? End::in_array(array)
                             : End{.pointer = memory.ptr, .pitch = memory.pitch, .rows = memory.ysize};
  end.start = {start.x / unit.side * unit.bytes, start.y / unit.side, start.z};
  return end;
}

Status check_pitch(const End& end, const char* name, cudaExtent extent) {
  if (end.is_array) return ok;
  if ((extent.height > 1 || extent.depth > 1) && extent.width > end.pitch) {
    return refuse(cudaErrorInvalidPitchValue, "a width of {} exceeds the {} pitch, {}", extent.width, name,
                  end.pitch);
  }
  if (extent.depth > 1 && extent.height > end.rows) {
    return refuse(cudaErrorInvalidPitchValue, "a height of {} exceeds the {} slice's, {}", extent.height,
                  name, end.rows);
  }
  return ok;
}

Status check_end(cudaArray_t array, cudaPitchedPtr memory, const char* name, cudaExtent extent) {
  if ((array == nullptr) == (memory.ptr == nullptr))
    return refuse(cudaErrorInvalidValue, "the {} needs an array or a pointer, and not both", name);
  return check_pitch(end_of(array, memory, {}, {}), name, extent);
}

// The driver judges an empty copy: it is no graph node, and it can break a capture. Nothing else is looked
// at.
constexpr CUDA_MEMCPY3D empty_copy{.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                                   .dstMemoryType = CU_MEMORYTYPE_DEVICE};

}  // namespace

Status check_kind(cudaMemcpyKind kind) {
  if (static_cast<size_t>(kind) < directions.size()) return ok;
  return refuse(cudaErrorInvalidMemcpyDirection, "{} is not a cudaMemcpyKind", static_cast<int>(kind));
}

Status check_reaches_device(cudaMemcpyKind kind) {
  if (Status known = check_kind(kind); !known || directions[kind].to != CU_MEMORYTYPE_HOST) return known;
  return refuse(cudaErrorInvalidMemcpyDirection, "the destination is on the device, but kind says the host");
}

Status check_leaves_device(cudaMemcpyKind kind) {
  if (Status known = check_kind(kind); !known || directions[kind].from != CU_MEMORYTYPE_HOST) return known;
  return refuse(cudaErrorInvalidMemcpyDirection, "the source is on the device, but kind says the host");
}

Result<CUDA_MEMCPY3D> describe_copy(const End& to, const End& from, cudaExtent extent, cudaMemcpyKind kind,
                                    Block unit) {
  if (is_empty(extent)) return empty_copy;
  // The pitches are held to the count of elements. A pitch too small for their bytes is left to the driver.
  if (Status valid = check_pitch(from, "source", extent); !valid) return valid;
  if (Status valid = check_pitch(to, "destination", extent); !valid) return valid;
  if (Status valid = check_kind(kind); !valid) return valid;

  // The driver reads whichever address fits the memory type.
  return CUDA_MEMCPY3D{
      .srcXInBytes = from.start.x,
      .srcY = from.start.y,
      .srcZ = from.start.z,
      .srcMemoryType = from.is_array ? CU_MEMORYTYPE_ARRAY : directions[kind].from,
      .srcHost = from.pointer,
      .srcDevice = as_driver(from.pointer),
      .srcArray = from.array,
      .srcPitch = from.pitch,
      .srcHeight = from.rows,
      .dstXInBytes = to.start.x,
      .dstY = to.start.y,
      .dstZ = to.start.z,
      .dstMemoryType = to.is_array ? CU_MEMORYTYPE_ARRAY : directions[kind].to,
      .dstHost = const_cast<void*>(to.pointer),
      .dstDevice = as_driver(to.pointer),
      .dstArray = to.array,
      .dstPitch = to.pitch,
      .dstHeight = to.rows,
      .WidthInBytes = blocks(extent.width, unit) * unit.bytes,
      .Height = blocks(extent.height, unit),
      .Depth = extent.depth,
  };
}

Result<CUDA_MEMCPY3D> describe_copy(void* to, const void* from, size_t count, cudaMemcpyKind kind) {
  const auto copy = describe_copy(End::memory(to), End::memory(from), {count, 1, 1}, kind);
  if (!copy || count == 0) return copy;
  if (Status given = check_not_null("src, dst", from, to); !given) return given;
  return copy;
}

CUDA_MEMCPY2D flatten(const CUDA_MEMCPY3D& copy) {
  return {copy.srcXInBytes, copy.srcY,          copy.srcMemoryType, copy.srcHost,
          copy.srcDevice,   copy.srcArray,      copy.srcPitch,      copy.dstXInBytes,
          copy.dstY,        copy.dstMemoryType, copy.dstHost,       copy.dstDevice,
          copy.dstArray,    copy.dstPitch,      copy.WidthInBytes,  copy.Height};
}

Result<CUDA_MEMCPY3D> to_driver(const Driver& cu, const cudaMemcpy3DParms& copy) {
  if (is_empty(copy.extent)) return empty_copy;
  if (Status valid = check_kind(copy.kind); !valid) return valid;
  if (copy.srcArray != nullptr && directions[copy.kind].from == CU_MEMORYTYPE_HOST) {
    if (const auto shape = shape_of(cu, as_driver(copy.srcArray)); !shape) return shape.status();
    return refuse(cudaErrorInvalidValue, "the source is an array, but kind says the host");
  }
  const auto unit = unit_of(cu, as_driver(copy.dstArray), as_driver(copy.srcArray));
  if (!unit) return unit.status();
  if (Status valid = check_end(copy.srcArray, copy.srcPtr, "source", copy.extent); !valid) return valid;
  if (Status valid = check_end(copy.dstArray, copy.dstPtr, "destination", copy.extent); !valid) return valid;
  return describe_copy(end_of(copy.dstArray, copy.dstPtr, copy.dstPos, *unit),
                       end_of(copy.srcArray, copy.srcPtr, copy.srcPos, *unit), copy.extent, copy.kind, *unit);
}

Result<CUDA_MEMCPY3D_PEER> to_driver(const Driver& cu, const cudaMemcpy3DPeerParms& copy) {
  const auto from = primary_context(cu, copy.srcDevice);
  if (!from) return from.status();
  const auto to = primary_context(cu, copy.dstDevice);
  if (!to) return to.status();
  const auto plain =
      to_driver(cu, cudaMemcpy3DParms{copy.srcArray, copy.srcPos, copy.srcPtr, copy.dstArray, copy.dstPos,
                                      copy.dstPtr, copy.extent, cudaMemcpyDeviceToDevice});
  if (!plain) return plain.status();

  // The two differ only in that the contexts fill the plain form's reserved fields.
  static_assert(offsetof(CUDA_MEMCPY3D_PEER, srcContext) == offsetof(CUDA_MEMCPY3D, reserved0));
  static_assert(offsetof(CUDA_MEMCPY3D_PEER, dstContext) == offsetof(CUDA_MEMCPY3D, reserved1));
  auto peer = std::bit_cast<CUDA_MEMCPY3D_PEER>(*plain);
  peer.srcContext = *from;
  peer.dstContext = *to;
  return peer;
}

Result<cudaMemcpy3DParms> to_runtime(const Driver& cu, const CUDA_MEMCPY3D& copy) {
  CUarray from = copy.srcMemoryType == CU_MEMORYTYPE_ARRAY ? copy.srcArray : nullptr;
  CUarray to = copy.dstMemoryType == CU_MEMORYTYPE_ARRAY ? copy.dstArray : nullptr;
  const auto unit = unit_of(cu, to, from);
  if (!unit) return unit.status();

  const auto position = [&](size_t x, size_t y, size_t z) {
    return cudaPos{x / unit->bytes * unit->side, y * unit->side, z};
  };
  const auto memory = [](CUmemorytype type, const void* host, CUdeviceptr device, size_t pitch, size_t rows) {
    if (type == CU_MEMORYTYPE_ARRAY) return cudaPitchedPtr{};
    void* pointer = type == CU_MEMORYTYPE_HOST ? const_cast<void*>(host) : as_runtime<void*>(device);
    return cudaPitchedPtr{.ptr = pointer, .pitch = pitch, .ysize = rows};
  };
  return cudaMemcpy3DParms{
      .srcArray = as_runtime<cudaArray_t>(from),
      .srcPos = position(copy.srcXInBytes, copy.srcY, copy.srcZ),
      .srcPtr = memory(copy.srcMemoryType, copy.srcHost, copy.srcDevice, copy.srcPitch, copy.srcHeight),
      .dstArray = as_runtime<cudaArray_t>(to),
      .dstPos = position(copy.dstXInBytes, copy.dstY, copy.dstZ),
      .dstPtr = memory(copy.dstMemoryType, copy.dstHost, copy.dstDevice, copy.dstPitch, copy.dstHeight),
      .extent = {copy.WidthInBytes / unit->bytes * unit->side, copy.Height * unit->side, copy.Depth},
      .kind = kind_of(copy),
  };
}

}  // namespace opencudart::runtime
