// Queries whose answers differ from what their results held before, so that one that writes nothing shows.
#include "compat_tests/cases/runtime/support/cuda13_names.hpp"
#include "compat_tests/cases/runtime/support/sample_graph.hpp"

using namespace compat;

COMPAT_CASE("query/a device is found by its bus id, and is not its own peer") {
  std::array<char, 32> id{};
  int device = -1;
  int reachable = -1;
  PREPARE(cudaDeviceGetPCIBusId(id.data(), id.size(), 0));
  OBSERVE(cudaDeviceGetByPCIBusId(&device, id.data()));
  OBSERVE(device);
  OBSERVE(cudaDeviceCanAccessPeer(&reachable, 0, 0));
  OBSERVE(reachable);
}

COMPAT_CASE("query/the widest linear texture is the driver's, for each size of element") {
  const auto is_drivers = [](cudaChannelFormatDesc format, CUarray_format element, unsigned channels) {
    size_t width = 0;
    size_t drivers = 0;
    PREPARE(cudaDeviceGetTexture1DLinearMaxWidth(&width, &format, 0));
    PREPARE(DRIVER(cuDeviceGetTexture1DLinearMaxWidth)(&drivers, element, channels, 0));
    return width > 0 && width == drivers;
  };
  OBSERVE(is_drivers({8, 0, 0, 0, cudaChannelFormatKindUnsigned}, CU_AD_FORMAT_UNSIGNED_INT8, 1));
  OBSERVE(is_drivers({16, 16, 0, 0, cudaChannelFormatKindSigned}, CU_AD_FORMAT_SIGNED_INT16, 2));
  OBSERVE(is_drivers({32, 32, 32, 32, cudaChannelFormatKindFloat}, CU_AD_FORMAT_FLOAT, 4));
}

COMPAT_CASE("query/an entry point has the form of the version that is named") {
  for (const unsigned version : {3000, 12000}) {
    void* function = nullptr;
    auto status = cudaDriverEntryPointSymbolNotFound;
    OBSERVE(cudaGetDriverEntryPointByVersion("cuMemAlloc", &function, version, cudaEnableDefault, &status));
    observe(words("for", version), words(status, function == driver_symbol("cuMemAlloc_v2")));
  }
}

COMPAT_CASE("query/a deferred mipmap needs room for all its levels") {
  cudaMipmappedArray_t mipmap = nullptr;
  cudaArrayMemoryRequirements needs{};
  PREPARE(cudaMallocMipmappedArray(&mipmap, &float_channel, {512, 512, 0}, 2, cudaArrayDeferredMapping));
  OBSERVE(cudaMipmappedArrayGetMemoryRequirements(&needs, mipmap, 0));
  OBSERVE(needs.size >= (512 * 512 + 256 * 256) * sizeof(float));
  OBSERVE(std::has_single_bit(needs.alignment));
}

COMPAT_CASE("query/a graph tells its flags, a node's attribute, and a node's copy in a clone") {
  const SampleGraph it;
  cudaGraphExec_t executable = nullptr;
  unsigned long long flags = 0;
  PREPARE(cudaGraphInstantiate(&executable, it.graph, cudaGraphInstantiateFlagAutoFreeOnLaunch));
  OBSERVE(cudaGraphExecGetFlags(executable, &flags));
  OBSERVE(flags);

  cudaKernelNodeAttrValue value{.priority = -1};
  PREPARE(cudaGraphKernelNodeSetAttribute(it.kernel, cudaKernelNodeAttributePriority, &value));
  value = {};
  OBSERVE(cudaGraphKernelNodeGetAttribute(it.kernel, cudaKernelNodeAttributePriority, &value));
  OBSERVE(value.priority);

  cudaGraph_t clone = nullptr;
  cudaGraphNode_t copy = nullptr;
  cudaGraphNode_t root = nullptr;
  PREPARE(cudaGraphClone(&clone, it.graph));
  PREPARE(cudaGraphGetRootNodes(clone, &root, kept<size_t>(1)));
  OBSERVE(cudaGraphNodeFindInClone(&copy, it.set, clone));
  OBSERVE(copy == root && copy != it.set);
}

COMPAT_CASE("query/a node lists what depends on it, until the edge is removed") {
  const SampleGraph it;
  const auto dependents = [&] {
    std::array<cudaGraphNode_t, 4> nodes{};
    size_t count = nodes.size();
    PREPARE(cudaGraphNodeGetDependentNodes(it.kernel, nodes.data(), nullptr, &count));
    return words(count, nodes[0] == it.copy);
  };
  OBSERVE(dependents());
  OBSERVE(cudaGraphRemoveDependencies(it.graph, &it.kernel, &it.copy, nullptr, 1));
  OBSERVE(dependents());
}
