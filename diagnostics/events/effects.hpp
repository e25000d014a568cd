// What a call does, as far as any tool cares. An entry point lists its effects after its parameters, and a
// tool asks for them by type: call.effect<Releases>().
//
// They are built before the call has checked anything, so each holds the program's values as they came. A
// pointer in one may be followed only once the call has succeeded.
#pragma once

#include <cuda.h>
#include <driver_types.h>

#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <variant>

#include "diagnostics/events/resource.hpp"

namespace opencudart::diagnostics {

template <typename T>
concept HandleSized = sizeof(T) == sizeof(uintptr_t);  // NOLINT(bugprone-sizeof-expression)

// A handle or an address, of whichever type the API gives it.
struct Handle {
  Handle() = default;
  template <HandleSized T>
  Handle(T handle) : value{std::bit_cast<const void*>(handle)} {}

  const void* value = nullptr;
};

// Where a call writes one.
struct HandleOutput {
  HandleOutput() = default;
  template <HandleSized T>
  HandleOutput(T* output) : place{output} {}
  HandleOutput(cudaPitchedPtr* output) : place{output} {}  // It starts with its pointer.

  [[nodiscard]] const void* read() const;  // Null if there is no place.
  void clear() const;

  void* place = nullptr;
};

// Work. It goes into the call's stream, or into the default stream if the call names none.

struct LaunchesKernel {
  const void* kernel = nullptr;
  dim3 grid;
  dim3 block;
  size_t shared_bytes = 0;
  CUstream stream = nullptr;
  bool by_chevrons = false;  // <<<>>>, which throws the result away.
};

struct LaunchesGraph {
  CUgraphExec executable;
};

// In bytes, unless a copy says otherwise.
struct Extent {
  size_t width = 0;
  size_t height = 1;
  size_t depth = 1;

  [[nodiscard]] bool is_empty() const { return width == 0 || height == 0 || depth == 0; }
  [[nodiscard]] size_t volume() const { return width * height * depth; }
};

// One end of a copy, or the target of a set.
struct Operand {
  const char* parameter = nullptr;  // For explanations, if one parameter holds the address.
  const void* address = nullptr;
  size_t pitch = 0;
  bool is_device_object = false;  // An array or a variable, which has no address here.
};

enum class Direction {
  host_to_host,
  host_to_device,
  device_to_host,
  device_to_device,
  by_addresses,
  between_devices
};

struct Copies {
  Operand to;
  Operand from;
  Extent extent;
  Direction direction = Direction::by_addresses;
  CUarray elements_of = nullptr;  // If the extent counts an array's elements.
};

// One of the two is empty.
struct CopiesBatch {
  std::span<const size_t> sizes;
  std::span<const CUDA_MEMCPY3D_BATCH_OP> volumes;
};

struct Sets {
  Operand target;
  Extent extent;
};

// Order.

struct RecordsEvent {
  CUevent event;
};

// Success proves that work has ended: up to the event, or else the call's stream's, or else the device's.
struct Waits {
  std::optional<CUevent> event;
  bool polls = false;
};

struct TimesEvents {
  CUevent start;
  CUevent end;
};

// Resources. With a stream in a capture, an allocation or a free only adds a node.

struct Acquires {
  // Once the call has succeeded.
  [[nodiscard]] const void* handle() const { return output.place != nullptr ? output.read() : given.value; }

  Resource kind;
  HandleOutput output;
  size_t bytes = 0;               // As asked for. Too many to count are SIZE_MAX.
  Handle given;                   // In place of an output, where the program names the thing itself.
  bool clears_output = false;     // A failure leaves null there.
  bool outlives_context = false;  // Although others of its kind do not.
  std::optional<int> device;      // Whose memory it is, if the call says: no_device for the host's.
};

struct Releases {
  Resource kind;
  Handle handle;

  [[nodiscard]] ResourceKey key() const { return key_of(kind, handle.value); }
};

// The current one, unless it names another. A primary context that is released may live on.
struct EndsContext {
  CUcontext context = nullptr;
  std::optional<int> primary_of;
};

// Physical memory lasts until its handle has been released as often as it was given, and nothing maps it.

struct MapsMemory {
  CUdeviceptr address;
  Handle physical;
};

struct UnmapsMemory {
  CUdeviceptr address;
  size_t bytes;
};

struct RetainsMemory {
  HandleOutput physical;
};

// Figures that a memory limit must lower. Either may be null.
struct ReportsMemory {
  size_t* free = nullptr;
  size_t* total = nullptr;
};

// Graphs.

struct AddsAllocationNode {
  HandleOutput address;
};

// The capture ends by handing this graph back, though it was the program's already.
struct CapturesInto {
  CUgraph graph;
};

// Gives an executable graph the nodes of `graph`: the one that the call acquires, or else `updated`.
struct Instantiates {
  CUgraph graph;
  CUgraphExec updated = nullptr;
};

// Kernels, outside a launch.

struct ConcernsKernel {
  const void* kernel;
  std::optional<int> new_shared_memory_limit;
};

// Gives a handle for the kernel of that name, or else for one that the API has a record of.
struct FindsKernel {
  HandleOutput output;
  const char* name = nullptr;
  const void* kernel = nullptr;
};

// Gives the address of a driver function, for which the interposer substitutes its own.
struct FindsDriverFunction {
  const char* name;
  void** address;
};

// Errors.

struct ReadsLastError {};

// What the call is likeliest to fail with in earnest, where its other effects do not tell.
struct FailsWith {
  cudaError_t code;
};

// The reason, should the driver find an argument invalid while the condition holds.
struct InvalidIf {
  bool condition;
  const char* reason;
};

using Effect =
    std::variant<std::monostate, LaunchesKernel, LaunchesGraph, Copies, CopiesBatch, Sets, RecordsEvent,
                 Waits, TimesEvents, Acquires, Releases, EndsContext, MapsMemory, UnmapsMemory, RetainsMemory,
                 ReportsMemory, AddsAllocationNode, CapturesInto, Instantiates, ConcernsKernel, FindsKernel,
                 FindsDriverFunction, ReadsLastError, FailsWith, InvalidIf>;

// An Effect itself serves a call whose effect depends on its arguments.
template <typename T, typename Variant = Effect>
inline constexpr bool is_effect = false;
template <typename T, typename... Effects>
inline constexpr bool is_effect<T, std::variant<Effects...>> =
    std::is_same_v<T, Effect> || (std::is_same_v<T, Effects> || ...);

}  // namespace opencudart::diagnostics
