// What a random program has made so far, in numbered slots, and a way to look at it through the driver that
// the runtime cannot notice.
//
// A transcript must not depend on timing, addresses or leftover bytes. So all work ends before the next call,
// new memory is filled, a handle is forgotten when it is destroyed, and what a graph may use is kept.
#pragma once

#include "compat_tests/cases/runtime/support/props.hpp"

namespace compat::program {

enum class Kind { none, pageable, registered, pinned, managed, device, pooled };

// No call reaches this far beyond a block's size. Where an overrun would go unrefused, the block has the
// room.
inline constexpr size_t slack = 64 << 10;
inline constexpr size_t large_size = 5 << 20;  // Enough for a copy to be staged.

template <typename Handle>
struct Slot {
  Handle handle{};
  bool in_graphs = false;
};

struct Block : Slot<char*> {
  Kind kind = Kind::none;
  size_t size = 0;
  size_t allocated = 0;
  cudaMemPool_t pool = nullptr;  // If it was named.
};

struct Array : Slot<cudaArray_t> {
  cudaExtent extent{};
  size_t element = 0;
};

struct Executable : Slot<cudaGraphExec_t> {
  bool runs_in_order = false;
};

struct ProgramState {
  std::array<Block, 10> blocks;
  std::array<Array, 3> arrays;
  std::array<Slot<cudaStream_t>, 4> streams;
  std::array<Slot<cudaEvent_t>, 4> events;
  std::array<Slot<cudaMemPool_t>, 2> pools;
  std::array<Slot<cudaGraph_t>, 3> graphs;
  std::array<Executable, 3> executables;  // Each is made from the graph of its number.
  CUcontext own_context = nullptr;        // If there is one, the program uses no other.
  int host_calls = 0;
};

inline ProgramState world;

// Waits for every stream that can be waited for.
void settle();

// The streams whose capture has begun and not ended, whether or not it is broken.
std::vector<cudaStream_t> capturing_streams();

void fill(const Block& block, size_t pattern);
void fill(const Array& array, size_t pattern);
std::string digest(const Block& block);
std::string digest(const Array& array);

std::vector<cudaGraphNode_t> nodes_of(cudaGraph_t graph);

// Whether no two of its nodes can run at once.
bool is_chain(cudaGraph_t graph);

}  // namespace compat::program
