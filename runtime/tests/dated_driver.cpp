// The CPU driver, posing as a driver of the release DRIVER_VERSION. It hides what came later, and adds plain
// versions of the functions that it lacks, so that a test can see what the runtime passes them.
#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>
#include <span>
#include <string_view>
#include <utility>

#define CPU(name) reinterpret_cast<decltype(&(name))>(dlsym(dlopen(CPU_DRIVER, RTLD_NOW), #name))

namespace {

template <typename Parameters>
CUresult show_semaphores(const CUexternalSemaphore* /*unused*/, const Parameters* all, unsigned count,
                         CUstream /*unused*/) {
  for (const Parameters& it : std::span{all, count}) {
    const bool clean =
        std::ranges::count(it.reserved, 0) == std::ssize(it.reserved) && it.params.reserved[0] == 0;
    std::printf("%llu %llu %llu %u %s\n", it.params.fence.value, it.params.nvSciSync.reserved,
                it.params.keyedMutex.key, it.flags, clean ? "clean" : "dirty");
    if constexpr (requires { it.params.keyedMutex.timeoutMs; })
      std::printf("timeout %u\n", it.params.keyedMutex.timeoutMs);
  }
  return CUDA_SUCCESS;
}

template <typename Handle, typename Id, int number>
CUresult give_id(Handle /*unused*/, Id* id) {
  *id = number;
  return CUDA_SUCCESS;
}

CUresult count_parameters(CUkernel kernel, size_t* count) {
  size_t offset = 0;
  for (*count = 0; CPU(cuKernelGetParamInfo)(kernel, *count, &offset, nullptr) == CUDA_SUCCESS;) ++*count;
  return CUDA_SUCCESS;
}

CUresult launch_host_function(CUstream stream, CUhostFn function, void* data, unsigned mode) {
  return mode <= 1 ? CPU(cuLaunchHostFunc)(stream, function, data) : CUDA_ERROR_INVALID_VALUE;
}

CUresult copy(CUdeviceptr to, CUdeviceptr from, size_t size, CUmemcpyAttributes* attributes,
              CUstream stream) {
  size_t first = 0;
  return CPU(cuMemcpyBatchAsync_v2)(&to, &from, &size, 1, attributes, &first, 1, stream);
}

CUresult copy_volume(CUDA_MEMCPY3D_BATCH_OP* operation, unsigned long long flags, CUstream stream) {
  return CPU(cuMemcpy3DBatchAsync_v2)(1, operation, flags, stream);
}

// Each of these structures starts as the older one does.
CUresult describe_node(CUgraphNode node, CUgraphNodeParams* out) {
  CPU(cuGraphNodeGetType)(node, &out->type);
  switch (out->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
      return CPU(cuGraphKernelNodeGetParams_v2)(node,
                                                reinterpret_cast<CUDA_KERNEL_NODE_PARAMS*>(&out->kernel));
    case CU_GRAPH_NODE_TYPE_MEMCPY: return CPU(cuGraphMemcpyNodeGetParams)(node, &out->memcpy.copyParams);
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return CPU(cuGraphMemsetNodeGetParams)(node, reinterpret_cast<CUDA_MEMSET_NODE_PARAMS*>(&out->memset));
    default: return CUDA_ERROR_NOT_SUPPORTED;
  }
}

// The newer functions take structures and attributes by their numbers, since this builds with CUDA 13.0 too.

using RecaptureCallback = CUresult(void*, CUgraphNode, const CUgraphNodeParams*, const CUgraphNodeParams*,
                                   int);
std::function<void()> at_end_of_recapture;

// It reports the graph's first node when the capture ends.
CUresult begin_recapture(CUstream stream, CUstreamCaptureMode mode, CUgraph graph,
                         RecaptureCallback* callback, void* data) {
  CUgraphNode node = nullptr;
  size_t count = 1;
  if (const CUresult known = CPU(cuGraphGetNodes)(graph, &node, &count); known != CUDA_SUCCESS) return known;
  at_end_of_recapture = [=] {
    CUgraphNodeParams described{};
    describe_node(node, &described);
    callback(data, node, &described, &described, 1);
  };
  return CPU(cuStreamBeginCapture_v2)(stream, mode);
}

CUresult end_capture(CUstream stream, CUgraph* graph) {
  if (at_end_of_recapture) std::exchange(at_end_of_recapture, nullptr)();
  return CPU(cuStreamEndCapture)(stream, graph);
}

constexpr int shared_memory_mode = 17;
int the_shared_memory_mode = 0;

CUresult set_kernel_attribute(CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device) {
  if (attribute != shared_memory_mode) return CPU(cuKernelSetAttribute)(attribute, value, kernel, device);
  the_shared_memory_mode = value;
  return CUDA_SUCCESS;
}

CUresult get_function_attribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  if (attribute < shared_memory_mode - 1) return CPU(cuFuncGetAttribute)(value, attribute, function);
  *value = attribute == shared_memory_mode ? the_shared_memory_mode : 1;
  return CUDA_SUCCESS;
}

CUresult get_pointer_attributes(unsigned count, CUpointer_attribute* attributes, void** data,
                                CUdeviceptr pointer) {
  constexpr int locality_domain = 22;
  if (attributes[0] != locality_domain) return CPU(cuPointerGetAttributes)(count, attributes, data, pointer);
  *static_cast<int*>(data[0]) = 3;
  return CUDA_SUCCESS;
}

CUresult refuse_as_not_permitted() { return CUDA_ERROR_NOT_PERMITTED; }

struct Addition {
  template <typename Function>
  Addition(int release, Function* it) : since{release}, function{reinterpret_cast<void*>(it)} {}

  int since;
  void* function;
};

}  // namespace

CUresult cuDriverGetVersion(int* driverVersion) {
  *driverVersion = DRIVER_VERSION;
  return CUDA_SUCCESS;
}

CUresult cuGetProcAddress(const char* symbol, void** pfn, int cudaVersion, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* symbolStatus) {
  static const std::map<std::string_view, Addition> additions{
      {"cuSignalExternalSemaphoresAsync", {10000, show_semaphores<CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS>}},
      {"cuWaitExternalSemaphoresAsync", {10000, show_semaphores<CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS>}},
      {"cuGraphGetId", {13010, give_id<CUgraph, unsigned, 1>}},
      {"cuGraphExecGetId", {13010, give_id<CUgraphExec, unsigned, 2>}},
      {"cuGraphNodeGetLocalId", {13010, give_id<CUgraphNode, unsigned, 3>}},
      {"cuGraphNodeGetToolsId", {13010, give_id<CUgraphNode, unsigned long long, 4>}},
      {"cuLaunchHostFunc", {13010, launch_host_function}},
      {"cuKernelGetParamCount", {13020, count_parameters}},
      {"cuGraphNodeGetParams", {13020, describe_node}},
      {"cuMemcpyWithAttributesAsync", {13020, copy}},
      {"cuMemcpy3DWithAttributesAsync", {13020, copy_volume}},
      {"cuStreamBeginRecaptureToGraph", {13030, begin_recapture}},
      {"cuGraphAddNode", {13040, refuse_as_not_permitted}},
  };
  static const std::map<std::string_view, Addition> changes{
      {"cuStreamEndCapture", {13030, end_capture}},
      {"cuKernelSetAttribute", {13040, set_kernel_attribute}},
      {"cuFuncGetAttribute", {13030, get_function_attribute}},
      {"cuPointerGetAttributes", {13040, get_pointer_attributes}},
  };
  if (cudaVersion > DRIVER_VERSION) return CUDA_ERROR_INVALID_VALUE;
  if (const auto added = additions.find(symbol);
      added != additions.end() && cudaVersion >= added->second.since) {
    *pfn = added->second.function;
    return CUDA_SUCCESS;
  }
  if (const auto changed = changes.find(symbol);
      changed != changes.end() && DRIVER_VERSION >= changed->second.since) {
    *pfn = changed->second.function;
    return CUDA_SUCCESS;
  }
  return CPU(cuGetProcAddress_v2)(symbol, pfn, std::min(cudaVersion, 13000), flags, symbolStatus);
}
