// Copies, sets and operations on words, checked and resolved to host bytes. Every form of copy in the API is
// a special case of the 3D one.
#pragma once

#include "cpu_driver/memory/memory.hpp"

namespace opencudart::cpu {

namespace checkers {
class Transfer;
}

// Where an operand lives decides whether a call waits, and how a graph node may be changed.
enum class OperandMemory { pageable, pinned, managed, device, array };

struct Operand {
  std::byte* bytes = nullptr;  // The first that is touched.
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;
  OperandMemory residence = OperandMemory::pageable;
  CUdevice device = 0;
  std::uint64_t owner = 0;  // The id of its context. Host memory and a pool's have none.
  bool is_pooled = false;
  bool wants_synchrony = false;  // CU_POINTER_ATTRIBUTE_SYNC_MEMOPS
  std::shared_ptr<void> keep_alive;
  Address address = 0;  // Of `bytes`, if they are in an allocation.

  [[nodiscard]] bool is_on_host() const {
    return residence == OperandMemory::pageable || residence == OperandMemory::pinned;
  }
};

struct Copy {
  CUDA_MEMCPY3D description;
  Operand from;
  Operand to;

  [[nodiscard]] std::size_t size() const {
    return description.WidthInBytes * description.Height * description.Depth;
  }
  [[nodiscard]] bool is_linear() const { return description.Height == 1 && description.Depth == 1; }
  void run() const;
  void check(checkers::Transfer& checks) const;
};

struct Fill {
  CUDA_MEMSET_NODE_PARAMS description;
  Operand to;

  void run() const;
  void check(checkers::Transfer& checks) const;
};

bool is_empty(const CUDA_MEMCPY3D& description);
inline bool is_empty(const CUDA_MEMSET_NODE_PARAMS& description) {
  return description.width == 0 || description.height == 0;
}

// Both refuse what is empty, or out of bounds.
Copy plan_copy(const CUDA_MEMCPY3D& description);
Fill plan_fill(const CUDA_MEMSET_NODE_PARAMS& description);
// A capture takes a set that is out of bounds, or in no allocation. It has no bytes then, and faults if it
// runs.
Fill plan_captured_fill(const CUDA_MEMSET_NODE_PARAMS& description);

// Takes a private copy of the source, so that the program may reuse it at once. False, with nothing done, if
// the source is too large for that, or too much is staged already.
bool stage_source(Copy& copy);

// A batch gives its attributes in runs, by the first item of each. Returns the run of every item.
std::vector<std::size_t> runs_of_batch(std::span<const std::size_t> first_items, std::size_t items);

// Waiting for, or writing, words of memory in stream order.
struct WordOperations {
  std::vector<CUstreamBatchMemOpParams> descriptions;
  std::vector<std::byte*> words;  // Null for a barrier.

  // Stops waiting once `halted` is set. `checks` may be null.
  void run(const std::atomic<bool>& halted, checkers::Transfer* checks) const;
};

WordOperations plan_word_operations(std::span<const CUstreamBatchMemOpParams> descriptions);

}  // namespace opencudart::cpu
