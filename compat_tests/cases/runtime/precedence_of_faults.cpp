// What a call reports when it is wrong and the device has faulted too.
#include "compat_tests/cases/runtime/support/cuda13_names.hpp"
#include "compat_tests/cases/runtime/support/sample_graph.hpp"

using namespace compat;

COMPAT_CASE("precedence/a launch of an impossible shape, after a fault") {
  kernels::launch_nothing(1, 1);
  fault_the_device();
  OBSERVE(cudaLaunchKernel(kernels::nothing, 0, 1, nullptr, 0, nullptr));
  OBSERVE(cudaLaunchKernel(kernels::bounded, 0, 1, nullptr, 0, nullptr));  // Never launched before.
  OBSERVE(cudaLaunchKernel(nullptr, 0, 1, nullptr, 0, nullptr));
  on_new_thread([] { OBSERVE(cudaLaunchKernel(kernels::nothing, 0, 1, nullptr, 0, nullptr)); });
}

COMPAT_CASE("precedence/a fault is reported before the pitch of a copy to an array") {
  cudaMemcpy3DParms copy{.srcPtr = {pinned_ints(), 2, 0, 4},
                         .dstArray = an_array(),
                         .extent = {4, 2, 1},
                         .kind = cudaMemcpyDefault};
  OBSERVE(cudaMemcpy3D(&copy));
  fault_the_device();
  OBSERVE(cudaMemcpy3D(&copy));
}

COMPAT_CASE("precedence/a fault is reported before the direction of a copy from an array") {
  cudaMemcpy3DParms copy{.srcArray = an_array(), .dstPtr = {pinned_ints(), 32, 0, 4}, .extent = {4, 1, 1}};
  cudaArray_t other = an_array({8, 8, 0}, {8, 0, 0, 0, cudaChannelFormatKindSigned});
  const auto try_each_kind = [&](const char* when) {
    for (const cudaMemcpyKind kind :
         {cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDefault, no_kind}) {
      copy.kind = kind;
      const cudaMemcpy3DParms unlike{
          .srcArray = copy.srcArray, .dstArray = other, .extent = {4, 1, 1}, .kind = kind};
      cudaMemcpy3DParms two_sources = copy;
      two_sources.srcPtr = copy.dstPtr;
      observe(words(when, "kind", static_cast<int>(kind)),
              words(cudaMemcpy3D(&copy), cudaMemcpy3D(&unlike), cudaMemcpy3D(&two_sources)));
    }
  };
  try_each_kind("before");
  fault_the_device();
  try_each_kind("after");
}

COMPAT_CASE("precedence/a kernel node's missing handles, its kernel and a fault") {
  const SampleGraph sample;
  cudaGraphExec_t executable = instantiated(sample.graph);
  cudaKernel_t handle = kernel_behind(kernels::nothing);
  kernels::launch_nothing(1, 1);
  const auto try_with = [&](const char* what, void* func) {
    const cudaKernelNodeParams kernel{func, 1, 1};
    cudaGraphNodeParams* any = node_of_type(cudaGraphNodeTypeKernel);
    any->kernel = {func, 1, 1};
    for (cudaGraphNode_t node : {cudaGraphNode_t{}, sample.kernel}) {
      const std::string label = words(what, node == nullptr ? "no node" : "a node");
      observe(label, words(cudaGraphKernelNodeSetParams(node, &kernel), cudaGraphNodeSetParams(node, any)));
      for (cudaGraphExec_t owner : {cudaGraphExec_t{}, executable}) {
        observe(words(label, owner == nullptr ? "no executable" : "an executable"),
                words(cudaGraphExecKernelNodeSetParams(owner, node, &kernel),
                      cudaGraphExecNodeSetParams(owner, node, any)));
      }
    }
  };
  try_with("null", nullptr);
  fault_the_device();
  try_with("faulted, null", nullptr);
  try_with("faulted, used", kernels::nothing);
  try_with("faulted, unused", kernels::bounded);
  try_with("faulted, handle", handle);
}

COMPAT_CASE("precedence/an event's flags, a symbol copy's direction and a kernel's name, after a fault") {
  int* host = pinned_ints();
  cudaKernel_t handle = kernel_behind(kernels::nothing);
  fault_the_device();
  for (const unsigned flags : {0U, 4U, 7U, 8U, 64U})
    observe(words("event flags", flags), cudaEventCreateWithFlags(kept<cudaEvent_t>(), flags));
  OBSERVE(cudaMemcpyToSymbol(kernels::table, host, 4, 0, no_kind));
  OBSERVE(cudaMemcpyToSymbolAsync(kernels::table, host, 4, 0, no_kind));
  OBSERVE(cudaMemcpyFromSymbolAsync(host, kernels::table, 4, 0, cudaMemcpyHostToDevice));
  OBSERVE(cudaMemcpyFromSymbolAsync(host, kernels::add, 4, 0, no_kind));
  OBSERVE(cudaFuncGetName(kept<const char*>(), kernels::nothing));
  OBSERVE(cudaFuncGetName(kept<const char*>(), handle));
}

COMPAT_CASE("precedence/which mistakes the driver reports before a fault") {
  int* values = device_ints();
  fault_the_device();
  OBSERVE(cudaDeviceSetCacheConfig(static_cast<cudaFuncCache>(9)));
  OBSERVE(cudaStreamCreateWithFlags(kept<cudaStream_t>(), 2));
  OBSERVE(cudaHostAlloc(kept<void*>(), 16, 8));
  OBSERVE(cudaMallocManaged(kept<void*>(), 16, 0));
  OBSERVE(cudaMallocFromPoolAsync(kept<void*>(), 16, nullptr, nullptr));
  OBSERVE(writes<void*>([](auto* out) { cudaMallocHost(out, 16); }));
  OBSERVE(writes<void*>([](auto* out) { cudaMallocManaged(out, 16, cudaMemAttachGlobal); }));
  OBSERVE(cudaGraphAddKernelNode(kept<cudaGraphNode_t>(), nullptr, nullptr, 0, kept(adding(values, 1, 1))));
  OBSERVE(cudaGraphExecMemsetNodeSetParams(nullptr, nullptr, kept(setting(values, 1))));
  OBSERVE(cudaGraphExecMemcpyNodeSetParams1D(nullptr, nullptr, values, values + 4, 4, cudaMemcpyDefault));
}

COMPAT_CASE("precedence/after a fault, a kernel's attributes are not written") {
  kernels::launch_nothing(1, 1);
  fault_the_device();
  observe("a used kernel's",
          writes<cudaFuncAttributes>([](auto* out) { cudaFuncGetAttributes(out, kernels::nothing); }));
  observe("an unused kernel's",
          writes<cudaFuncAttributes>([](auto* out) { cudaFuncGetAttributes(out, kernels::bounded); }));
}
