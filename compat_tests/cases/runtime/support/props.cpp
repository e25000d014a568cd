#include "compat_tests/cases/runtime/support/props.hpp"

#include <cstdlib>
#include <cstring>
#include <numeric>
#include <thread>

namespace compat {
namespace {

int* counting(void* memory, size_t count, int first) {
  int* values = static_cast<int*>(memory);
  std::iota(values, values + count, first);
  return values;
}

}  // namespace

int* pageable_ints(size_t count, int first) {
  constexpr size_t page = 4096;
  return counting(std::aligned_alloc(page, (count * sizeof(int) / page + 1) * page), count, first);
}

int* pinned_ints(size_t count, int first) {
  void* memory = nullptr;
  PREPARE(cudaMallocHost(&memory, count * sizeof(int)));
  return counting(memory, count, first);
}

int* registered_ints(size_t count, int first) {
  int* values = pageable_ints(count, first);
  PREPARE(cudaHostRegister(values, count * sizeof(int), cudaHostRegisterDefault));
  return values;
}

int* device_ints(size_t count, int first) {
  void* memory = nullptr;
  PREPARE(cudaMalloc(&memory, count * sizeof(int)));
  PREPARE(cudaMemcpy(memory, pageable_ints(count, first), count * sizeof(int), cudaMemcpyHostToDevice));
  PREPARE(cudaStreamSynchronize(nullptr));  // A copy from pageable memory may return before it has landed.
  return static_cast<int*>(memory);
}

int* managed_ints(size_t count, int first) {
  void* memory = nullptr;
  PREPARE(cudaMallocManaged(&memory, count * sizeof(int), cudaMemAttachGlobal));
  return counting(memory, count, first);
}

std::string contents(const void* memory, size_t count) {
  std::vector<int> values(count);
  PREPARE(cudaDeviceSynchronize());
  PREPARE(cudaMemcpy(values.data(), memory, count * sizeof(int), cudaMemcpyDefault));
  std::string line;
  for (const int value : values) line = words(line, value);
  return line;
}

cudaStream_t a_stream(unsigned flags) {
  cudaStream_t stream = nullptr;
  PREPARE(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

cudaEvent_t an_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  PREPARE(cudaEventCreateWithFlags(&event, flags));
  return event;
}

cudaEvent_t a_finished_event() {
  cudaEvent_t event = an_event();
  PREPARE(cudaEventRecord(event, nullptr));
  PREPARE(cudaEventSynchronize(event));
  return event;
}

cudaArray_t an_array(cudaExtent extent, cudaChannelFormatDesc format, unsigned flags) {
  cudaArray_t array = nullptr;
  PREPARE(cudaMalloc3DArray(&array, &format, extent, flags));
  return array;
}

cudaMipmappedArray_t a_mipmap(unsigned flags) {
  cudaMipmappedArray_t mipmap = nullptr;
  PREPARE(cudaMallocMipmappedArray(&mipmap, &float_channel, {8, 8, 0}, 3, flags));
  return mipmap;
}

cudaResourceDesc resource_of(cudaArray_t array) {
  cudaResourceDesc resource{.resType = cudaResourceTypeArray};
  resource.res.array.array = array;
  return resource;
}

cudaMemPool_t a_pool(cudaMemAllocationHandleType shared_as) {
  const cudaMemPoolProps properties{cudaMemAllocationTypePinned, shared_as, first_device};
  cudaMemPool_t pool = nullptr;
  PREPARE(cudaMemPoolCreate(&pool, &properties));
  return pool;
}

cudaMemPool_t the_default_pool() {
  cudaMemPool_t pool = nullptr;
  PREPARE(cudaDeviceGetDefaultMemPool(&pool, 0));
  return pool;
}

const char* const sample_ptx = R"(
.version 8.0
.target sm_75
.address_size 64
.visible .global .align 4 .u32 answer = 42;
.visible .global .attribute(.managed) .align 4 .u32 tally = 5;
.visible .entry store(.param .u64 out) {
  .reg .u64 %out;
  .reg .u32 %value;
  ld.param.u64 %out, [out];
  ld.global.u32 %value, [answer];
  st.u32 [%out], %value;
  ret;
}
)";

cudaLibrary_t a_library() {
  cudaLibrary_t library = nullptr;
  PREPARE(cudaLibraryLoadData(&library, sample_ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  return library;
}

cudaKernel_t kernel_in(cudaLibrary_t library) {
  cudaKernel_t kernel = nullptr;
  PREPARE(cudaLibraryGetKernel(&kernel, library, "store"));
  return kernel;
}

cudaKernel_t kernel_behind(const void* stub) {
  cudaKernel_t kernel = nullptr;
  PREPARE(cudaGetKernel(&kernel, stub));
  return kernel;
}

cudaFuncAttributes attributes_of(const void* func) {
  cudaFuncAttributes attributes;
  std::memset(&attributes, 0x55, sizeof attributes);
  PREPARE(cudaFuncGetAttributes(&attributes, func));
  return attributes;
}

cudaGraph_t a_graph() {
  cudaGraph_t graph = nullptr;
  PREPARE(cudaGraphCreate(&graph, 0));
  return graph;
}

cudaGraphExec_t instantiated(cudaGraph_t graph) {
  cudaGraphExec_t executable = nullptr;
  PREPARE(cudaGraphInstantiate(&executable, graph, 0));
  return executable;
}

size_t node_count(cudaGraph_t graph) {
  size_t count = 0;
  PREPARE(cudaGraphGetNodes(graph, nullptr, &count));
  return count;
}

cudaKernelNodeParams adding(int* values, unsigned count, int amount) {
  return {kernels::add, 1, count, 0, new void*[2]{kept(values), kept(amount)}};
}

cudaMemcpy3DParms copying(void* to, void* from, size_t bytes, cudaMemcpyKind kind) {
  return {.srcPtr = {from, bytes, bytes, 1},
          .dstPtr = {to, bytes, bytes, 1},
          .extent = {bytes, 1, 1},
          .kind = kind};
}

cudaMemcpy3DBatchOp batched_copy(void* to, void* from, size_t bytes) {
  cudaMemcpy3DBatchOp copy{.extent = {bytes, 1, 1}, .srcAccessOrder = cudaMemcpySrcAccessOrderStream};
  copy.src.type = copy.dst.type = cudaMemcpyOperandTypePointer;
  copy.src.op.ptr.ptr = from;
  copy.dst.op.ptr.ptr = to;
  return copy;
}

void count_call(void* calls) {
  if (calls != nullptr) ++*static_cast<int*>(calls);
}

StreamBlocker::StreamBlocker(cudaStream_t stream) {
  const auto hold = [](void* open) {
    // It gives way in the end, so that a call which waits for the stream cannot hang the case.
    for (int waited = 0; waited < 5000 && !*static_cast<std::atomic<bool>*>(open); ++waited) {
      std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }
  };
  PREPARE(cudaLaunchHostFunc(stream, hold, open_));
}

void fault_the_device() {
  kernels::launch_add(nullptr, 1, 1);
  OBSERVE(cudaStreamSynchronize(nullptr));
}

void on_new_thread(const std::function<void()>& body) { std::thread{body}.join(); }

CUcontext current_context() {
  CUcontext context = nullptr;
  DRIVER(cuCtxGetCurrent)(&context);
  return context;
}

bool primary_is_active(int device) {
  unsigned flags = 0;
  int active = 0;
  DRIVER(cuDevicePrimaryCtxGetState)(device, &flags, &active);
  return active != 0;
}

CUcontext a_context() {
  CUcontext context = nullptr;
  PREPARE(DRIVER(cuInit)(0));
  PREPARE(DRIVER(cuCtxCreate_v4)(&context, nullptr, 0, 0));
  return context;
}

}  // namespace compat
