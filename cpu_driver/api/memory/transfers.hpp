// What the entry points of copies and sets share: their streams, their operands, and when they wait.
#pragma once

#include "cpu_driver/streams/operation.hpp"
#include "cpu_driver/streams/stream.hpp"

namespace opencudart::cpu {

// Where a copy or a set goes, and whether the call's name says Async.
struct Queue {
  CUstream stream;
  bool asynchronous;
};

inline constexpr Queue blocking{nullptr, false};
inline Queue on(CUstream stream) { return {stream, true}; }

StreamPtr stream_of(Queue queue);

// One end of a one-dimensional copy.
struct End {
  CUmemorytype type;
  Address address;
  CUarray array = nullptr;
  size_t offset = 0;
};

inline End anywhere(CUdeviceptr address) { return {CU_MEMORYTYPE_UNIFIED, address}; }
inline End on_device(CUdeviceptr address) { return {CU_MEMORYTYPE_DEVICE, address}; }
inline End on_host(const void* pointer) { return {CU_MEMORYTYPE_HOST, as_address(pointer)}; }
inline End in_array(CUarray array, size_t offset) { return {CU_MEMORYTYPE_ARRAY, 0, array, offset}; }

CUDA_MEMCPY3D line_between(End to, End from, size_t size);

bool wants_synchrony(const Stream& stream, const Operand& operand);
void run_and_wait(Stream& stream, Operation operation);
// Waits for the copy where the manual says that the call does.
void issue_copy(Stream& stream, Copy copy, bool asynchronous);

}  // namespace opencudart::cpu
