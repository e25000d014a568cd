// Asking about kernels, setting them up, and the kinds of handle that name them.
#include "compat_tests/cases/runtime/support/props.hpp"

using namespace compat;

namespace {

// The calls that take a `func`, but for a graph's. `arguments` suit it.
std::vector<std::pair<const char*, std::function<cudaError_t()>>> uses_of(const void* func,
                                                                          void** arguments) {
  return {
      {"launch", [=] { return cudaLaunchKernel(func, 1, 1, arguments, 0, nullptr); }},
      {"extended launch",
       [=] { return cudaLaunchKernelExC(kept(cudaLaunchConfig_t{1, 1}), func, arguments); }},
      {"cooperative launch", [=] { return cudaLaunchCooperativeKernel(func, 1, 1, arguments, 0, nullptr); }},
      {"attributes", [=] { return cudaFuncGetAttributes(kept<cudaFuncAttributes>(), func); }},
      {"set attribute",
       [=] { return cudaFuncSetAttribute(func, cudaFuncAttributeMaxDynamicSharedMemorySize, 64); }},
      {"cache", [=] { return cudaFuncSetCacheConfig(func, cudaFuncCachePreferL1); }},
      {"banks", [=] { return cudaFuncSetSharedMemConfig(func, cudaSharedMemBankSizeDefault); }},
      {"name", [=] { return cudaFuncGetName(kept<const char*>(), func); }},
      {"parameter", [=] { return cudaFuncGetParamInfo(func, 0, kept<size_t>(), nullptr); }},
      {"occupancy", [=] { return cudaOccupancyMaxActiveBlocksPerMultiprocessor(kept<int>(), func, 32, 0); }},
      {"room", [=] { return cudaOccupancyAvailableDynamicSMemPerBlock(kept<size_t>(), func, 1, 32); }},
      {"kernel", [=] { return cudaGetKernel(kept<cudaKernel_t>(), func); }},
      {"function", [=] { return cudaGetFuncBySymbol(kept<cudaFunction_t>(), func); }},
  };
}

cudaGraphNode_t node_of(const void* func) {
  cudaGraphNode_t node = nullptr;
  PREPARE(cudaGraphAddKernelNode(&node, a_graph(), nullptr, 0,
                                 kept(cudaKernelNodeParams{const_cast<void*>(func), 1, 1})));
  return node;
}

cudaError_t read_back(cudaGraphNode_t node) {
  return cudaGraphKernelNodeGetParams(node, kept<cudaKernelNodeParams>());
}

// What every call that takes a `func` makes of this one.
void use_everywhere(const char* what, const void* func, void** arguments) {
  const auto note = [&](const char* call, cudaError_t result) { observe(words(what, call), result); };
  for (const auto& [name, use] : uses_of(func, arguments)) note(name, use());

  cudaGraphNode_t node = nullptr;
  cudaKernelNodeParams params{const_cast<void*>(func), 1, 1, 0, arguments};
  note("node", cudaGraphAddKernelNode(&node, a_graph(), nullptr, 0, &params));
  if (node == nullptr) return;
  params = {};
  note("node's kernel", cudaGraphKernelNodeGetParams(node, &params));
  observe(words(what, "comes back"),
          words("as given", params.func == func, "as the stub", params.func == kernels::add));
}

}  // namespace

COMPAT_CASE("function/a kernel tells its name, parameters, needs and occupancy") {
  const cudaFuncAttributes it = attributes_of(kernels::bounded);
  OBSERVE(it.sharedSizeBytes);
  OBSERVE(it.constSizeBytes);
  OBSERVE(it.localSizeBytes);
  OBSERVE(it.maxThreadsPerBlock);
  OBSERVE(it.numRegs > 0);
  OBSERVE(it.ptxVersion);
  OBSERVE(it.binaryVersion >= it.ptxVersion);
  OBSERVE(it.cacheModeCA);
  OBSERVE(it.maxDynamicSharedSizeBytes);
  OBSERVE(it.preferredShmemCarveout);
  OBSERVE(it.reserved[0]);
  OBSERVE(std::end(it.reserved)[-1]);
  const char* name = nullptr;
  OBSERVE(cudaFuncGetName(&name, kernels::mixed));
  OBSERVE(name);
  for (size_t index = 0; index <= 4; ++index) {
    size_t offset = 99;
    size_t size = 99;
    const cudaError_t result = cudaFuncGetParamInfo(kernels::mixed, index, &offset, &size);
    observe(words("parameter", index), words(result, offset, size));
  }
  const auto blocks = [](int threads, size_t shared) {
    int count = -5;
    PREPARE(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&count, kernels::add, threads, shared));
    return count;
  };
  int count = 0;
  size_t room = 0;
  OBSERVE(blocks(128, 0) > blocks(1024, 0));
  OBSERVE(blocks(128, 0) > blocks(128, 40 << 10));
  OBSERVE(blocks(2048, 0));
  OBSERVE(blocks(128, 1 << 20));
  OBSERVE(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&count, kernels::add, 128, 0,
                                                                 cudaOccupancyDisableCachingOverride));
  OBSERVE(count == blocks(128, 0));
  OBSERVE(cudaOccupancyAvailableDynamicSMemPerBlock(&room, kernels::add, 8, 128));
  OBSERVE(room > 0 && room < (48 << 10));
}

COMPAT_CASE("function/a raised shared-memory limit takes effect, and in CUDA 13 outlasts a reset") {
  constexpr int bytes = 60 << 10;
  const auto launch = [] {
    int* out = device_ints();
    const cudaError_t result = cudaLaunchKernel(kernels::use_shared, 1, 1,
                                                adding(out, 0, bytes / 4 - 1).kernelParams, bytes, nullptr);
    return words(result, contents(out, 1));
  };
  OBSERVE(launch());
  OBSERVE(cudaFuncSetAttribute(kernels::use_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  OBSERVE(launch());
  OBSERVE(cudaFuncSetAttribute(kernels::use_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 30));
  OBSERVE(cudaFuncSetAttribute(kernels::use_shared, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
  OBSERVE(cudaFuncSetAttribute(kernels::use_shared, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  for (const int attribute : {0, 4, 16})
    observe(words("attribute", attribute),
            cudaFuncSetAttribute(kernels::use_shared, static_cast<cudaFuncAttribute>(attribute), 1));
  OBSERVE(cudaDeviceReset());
  OBSERVE(launch());
  OBSERVE(attributes_of(kernels::use_shared).maxDynamicSharedSizeBytes);
  OBSERVE(attributes_of(kernels::use_shared).preferredShmemCarveout);
}

COMPAT_CASE("function/a setting made through a stub or through a kernel shows through the other") {
  constexpr auto limit = cudaFuncAttributeMaxDynamicSharedMemorySize;
  cudaKernel_t kernel = kernel_behind(kernels::use_shared);
  const auto limits = [&] {
    return words(attributes_of(kernels::use_shared).maxDynamicSharedSizeBytes,
                 attributes_of(kernel).maxDynamicSharedSizeBytes);
  };
  OBSERVE(cudaFuncSetAttribute(kernel, limit, 100));
  OBSERVE(limits());
  OBSERVE(cudaDeviceReset());
  OBSERVE(limits());
  OBSERVE(cudaFuncSetAttribute(kernels::use_shared, limit, 200));
  OBSERVE(limits());
  OBSERVE(cudaKernelSetAttributeForDevice(kernel, limit, 300, 0));
  OBSERVE(limits());
  a_context();
  OBSERVE(limits());
}

COMPAT_CASE("function/a kernel or function handle serves wherever a host stub does") {
  int* values = device_ints();
  void** arguments = adding(values, 0, 1).kernelParams;
  cudaKernel_t kernel = nullptr;
  cudaFunction_t function = nullptr;
  CUfunction drivers = nullptr;
  OBSERVE(cudaGetKernel(&kernel, kernels::add));
  OBSERVE(cudaGetFuncBySymbol(&function, kernels::add));
  PREPARE(DRIVER(cuKernelGetFunction)(&drivers, kernel));
  OBSERVE(drivers == function);
  use_everywhere("stub", kernels::add, arguments);
  use_everywhere("kernel", kernel, arguments);
  use_everywhere("function", function, arguments);
  OBSERVE(contents(values, 1));
  use_everywhere("library's kernel", kernel_in(a_library()), arguments);
  OBSERVE(contents(values, 1));
}

COMPAT_CASE("function/a node made from a handle gives back its stub, in CUDA 12 only once that was used") {
  OBSERVE(read_back(node_of(kernel_behind(kernels::nothing))));
  for (const auto& [name, use] : uses_of(kernels::nothing, nullptr)) {
    PREPARE(cudaDeviceReset());
    cudaGraphNode_t node = node_of(kernel_behind(kernels::nothing));
    observe(words("before", name), read_back(node));
    use();
    observe(words("after", name), read_back(node));
  }

  PREPARE(cudaDeviceReset());
  cudaGraphNode_t node = node_of(kernel_behind(kernels::nothing));
  OBSERVE(cudaLaunchKernel(kernel_behind(kernels::nothing), 1, 1, nullptr, 0, nullptr));
  OBSERVE(read_back(node));
  OBSERVE(cudaLaunchKernel(kernels::nothing, 0, 1, nullptr, 0, nullptr));
  OBSERVE(read_back(node));
}

COMPAT_CASE("function/a node is read back from another context") {
  cudaGraphNode_t first = node_of(kernels::nothing);
  a_context();
  OBSERVE(read_back(first));
  cudaGraphNode_t second = node_of(kernel_behind(kernels::nothing));
  OBSERVE(read_back(second));
  kernels::launch_nothing(1, 1);
  OBSERVE(read_back(first));
  OBSERVE(read_back(second));
}

COMPAT_CASE("function/with eager loading, a node made from a handle gives back its stub") {
  setenv("CUDA_MODULE_LOADING", "EAGER", 1);
  OBSERVE(read_back(node_of(kernel_behind(kernels::nothing))));
}

COMPAT_CASE("function/what is no kernel is refused") {
  use_everywhere("zeros", new char[4096]{}, nullptr);
  use_everywhere("host function", reinterpret_cast<void*>(count_call), nullptr);
  use_everywhere("variable", kernels::table, nullptr);
}
