// Ready-made things for a case to work with. Nothing is released: the case's process ends soon enough.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdio>
#include <functional>
#include <memory>
#include <vector>

#include "compat_tests/cases/runtime/support/kernels.hpp"
#include "compat_tests/cases/runtime/support/runtime_symbols.hpp"
#include "compat_tests/harness/runtime_case.hpp"

namespace compat {

// A pointer to a copy of the value, or to a zeroed T, that stays valid.
template <typename T>
T* kept(T value = {}) {
  return new T{std::move(value)};
}

// Whether the call changes its result.
template <typename T>
bool writes(const std::function<void(T*)>& call) {
  std::array<unsigned char, sizeof(T)> before{};  // NOLINT(bugprone-sizeof-expression)
  before.fill(0x5a);
  auto value = std::bit_cast<T>(before);
  call(&value);
  return std::bit_cast<decltype(before)>(value) != before;
}

// Memory of each kind, `count` ints long and holding first, first + 1, ...
inline constexpr size_t usual_count = 256;
int* pageable_ints(size_t count = usual_count, int first = 0);
int* pinned_ints(size_t count = usual_count, int first = 0);
int* registered_ints(size_t count = usual_count, int first = 0);
int* device_ints(size_t count = usual_count, int first = 0);
int* managed_ints(size_t count = usual_count, int first = 0);

// Waits for the device, and shows `count` ints from memory of any kind.
std::string contents(const void* memory, size_t count);

cudaStream_t a_stream(unsigned flags = cudaStreamNonBlocking);
cudaEvent_t an_event(unsigned flags = cudaEventDefault);
cudaEvent_t a_finished_event();

inline constexpr cudaChannelFormatDesc int_channel{32, 0, 0, 0, cudaChannelFormatKindSigned};
inline constexpr cudaChannelFormatDesc float_channel{32, 0, 0, 0, cudaChannelFormatKindFloat};
inline const auto no_kind = static_cast<cudaMemcpyKind>(9);
inline constexpr cudaMemLocation first_device{cudaMemLocationTypeDevice};
inline constexpr cudaMemLocation the_host{cudaMemLocationTypeHost};

cudaArray_t an_array(cudaExtent extent = {8, 8, 0}, cudaChannelFormatDesc format = int_channel,
                     unsigned flags = 0);
cudaMipmappedArray_t a_mipmap(unsigned flags = 0);  // 8 x 8 floats, in three levels.
cudaResourceDesc resource_of(cudaArray_t array);
cudaMemPool_t a_pool(cudaMemAllocationHandleType shared_as = cudaMemHandleTypeNone);
cudaMemPool_t the_default_pool();

// PTX with the kernel `store(int* out)`, which writes the variable `answer` (42), and the managed `tally`
// (5).
extern const char* const sample_ptx;
cudaLibrary_t a_library();
cudaKernel_t kernel_in(cudaLibrary_t library);
cudaKernel_t kernel_behind(const void* stub);
cudaFuncAttributes attributes_of(const void* func);

cudaGraph_t a_graph();
cudaGraphExec_t instantiated(cudaGraph_t graph);
size_t node_count(cudaGraph_t graph);
cudaKernelNodeParams adding(int* values, unsigned count, int amount);
cudaMemcpy3DParms copying(void* to, void* from, size_t bytes, cudaMemcpyKind kind = cudaMemcpyDefault);
cudaMemcpy3DBatchOp batched_copy(void* to, void* from, size_t bytes);

// A function for the host that adds one to the int that it is given, if it is given one.
void count_call(void* calls);

// Holds a stream up, so that the work behind it is certainly unfinished.
class StreamBlocker {
 public:
  explicit StreamBlocker(cudaStream_t stream);
  StreamBlocker(const StreamBlocker&) = delete;
  StreamBlocker& operator=(const StreamBlocker&) = delete;
  ~StreamBlocker() { open(); }
  void open() { *open_ = true; }

 private:
  std::atomic<bool>* open_ = new std::atomic<bool>{false};
};

// A name by which to open a file that has none.
inline std::string path_of(std::FILE* file) { return "/proc/self/fd/" + text(fileno(file)); }

void fault_the_device();
void on_new_thread(const std::function<void()>& body);

// The driver's view. None of these changes it.
CUcontext current_context();
bool primary_is_active(int device = 0);

// Creates a context of the program's own, and makes it current.
CUcontext a_context();

}  // namespace compat
