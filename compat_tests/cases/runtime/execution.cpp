// Launching kernels, asking about them, and loading their code.
#include <cstring>
#include <filesystem>

#include "compat_tests/harness/children.hpp"

#include "compat_tests/cases/runtime/support/props.hpp"

using namespace compat;

extern "C" cudaError_t __cudaPopCallConfiguration(dim3*, dim3*, size_t*, void*);

namespace {

cudaError_t launched(dim3 grid, dim3 block, size_t shared = 0) {
  kernels::launch_nothing(grid, block, shared);
  return cudaGetLastError();
}

cudaFuncAttributes attributes_of(const void* func) {
  cudaFuncAttributes attributes;
  std::memset(&attributes, 0x55, sizeof attributes);
  PREPARE(cudaFuncGetAttributes(&attributes, func));
  return attributes;
}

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

cudaKernel_t kernel_behind(const void* stub) {
  cudaKernel_t kernel = nullptr;
  PREPARE(cudaGetKernel(&kernel, stub));
  return kernel;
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

struct Plugin {
  // Not $ORIGIN, which under a sanitizer is the folder of its dlopen.
  void* library =
      dlopen(std::filesystem::read_symlink("/proc/self/exe").replace_filename("libcompat_plugin.so").c_str(),
             RTLD_NOW);
  [[nodiscard]] int run() const { return reinterpret_cast<int (*)()>(dlsym(library, "plugin_run"))(); }
  [[nodiscard]] const void* symbol() const {
    return reinterpret_cast<const void* (*)()>(dlsym(library, "plugin_symbol"))();
  }
};

void load_and_unload_a_plugin() {
  for (int round = 0; round < 3; ++round) {
    const Plugin plugin;
    OBSERVE(plugin.run());
    OBSERVE(plugin.run());
    OBSERVE(launched(1, 1));
    OBSERVE(dlclose(plugin.library));
  }
  OBSERVE(dlclose(Plugin{}.library));
  OBSERVE(launched(1, 1));
}

}  // namespace

COMPAT_CASE("launch/a configuration must fit the device and the kernel") {
  OBSERVE(launched(1, 1));
  OBSERVE(launched({2, 3, 4}, {8, 8, 16}));
  OBSERVE(launched(0, 1));
  OBSERVE(launched(1, {1, 0, 1}));
  OBSERVE(launched(1, 1025));
  OBSERVE(launched(1, {32, 32, 2}));
  OBSERVE(launched(1, {1, 1, 65}));
  OBSERVE(launched({1, 65536, 1}, 1));
  OBSERVE(launched(1U << 31, 1));
  OBSERVE(launched(1, 1, 48 << 10));
  OBSERVE(launched(1, 1, (48 << 10) + 1));
  OBSERVE(launched(1, 1, size_t{1} << 32));
  OBSERVE(cudaLaunchKernel(kernels::bounded, 1, 64, nullptr, 0, nullptr));
  OBSERVE(cudaLaunchKernel(kernels::bounded, 1, 65, nullptr, 0, nullptr));
  OBSERVE(cudaLaunchKernelExC(kept(cudaLaunchConfig_t{1, 1025}), kernels::nothing, nullptr));
  OBSERVE(cudaLaunchKernelExC(kept(cudaLaunchConfig_t{1, 1, size_t{1} << 32}), kernels::nothing, nullptr));
  OBSERVE(cudaLaunchCooperativeKernel(kernels::nothing, 1 << 20, 32, nullptr, 0, nullptr));
  OBSERVE(cudaLaunchCooperativeKernel(kernels::nothing, 1, 1025, nullptr, 0, nullptr));
  OBSERVE(cudaLaunchKernel(kernels::add, 1, 1025, nullptr, 0, nullptr));
  OBSERVE(cudaLaunchKernel(kernels::bounded, {1, 1, 65536}, 65, nullptr, 0, nullptr));
  for (const void* func : {static_cast<void*>(kernel_in(a_library())), kernels::add}) {
    cudaKernelNodeParams node{const_cast<void*>(func), 1, 1025, 0, adding(nullptr, 0, 0).kernelParams};
    OBSERVE(cudaLaunchKernel(func, 1, 1025, node.kernelParams, 0, nullptr));
    OBSERVE(cudaGraphAddKernelNode(kept<cudaGraphNode_t>(), a_graph(), nullptr, 0, &node));
  }
  OBSERVE(cudaDeviceSynchronize());
}

COMPAT_CASE("launch/each way of launching runs the kernel, and one launch may sit inside another") {
  int* values = device_ints();
  kernels::launch_nested(values);
  OBSERVE(contents(values, 4));
  OBSERVE(cudaLaunchKernel(kernels::add, 2, 2, adding(values, 0, 100).kernelParams, 0, a_stream()));
  OBSERVE(contents(values, 5));
  cudaLaunchAttribute cooperative{cudaLaunchAttributeCooperative};
  cooperative.val.cooperative = 1;
  int* sums = device_ints(2, -1);
  void* arguments[] = {&sums};
  OBSERVE(cudaLaunchKernelExC(kept(cudaLaunchConfig_t{2, 32, 0, nullptr, &cooperative, 1}), kernels::sum_grid,
                              arguments));
  OBSERVE(contents(sums, 2));
  OBSERVE(cudaLaunchCooperativeKernel(kernels::sum_grid, 2, 32, arguments, 0, nullptr));
  OBSERVE(contents(sums, 2));
  cooperative.id = static_cast<cudaLaunchAttributeID>(31);
  OBSERVE(cudaLaunchKernelExC(kept(cudaLaunchConfig_t{1, 1, 0, nullptr, &cooperative, 1}), kernels::nothing,
                              nullptr));

  cudaGetLastError();
  const auto pop = __cudaPopCallConfiguration;
  OBSERVE(pop(kept<dim3>(), kept<dim3>(), kept<size_t>(), kept<cudaStream_t>()));
  OBSERVE(cudaGetLastError());
}

COMPAT_CASE("launch/blocks run in clusters", NEEDS_GPU) {
  int* out = device_ints();
  void* arguments[] = {&out};
  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {4, 1, 1};
  cudaLaunchConfig_t config{8, 32, 0, nullptr, &cluster, 1};
  int answer = 0;
  OBSERVE(cudaLaunchKernelExC(&config, kernels::count_cluster, arguments));
  OBSERVE(contents(out, 1));
  OBSERVE(cudaOccupancyMaxActiveClusters(&answer, kernels::count_cluster, &config));
  OBSERVE(answer > 0);
  OBSERVE(cudaOccupancyMaxPotentialClusterSize(&answer, kernels::count_cluster, &config));
  OBSERVE(answer >= 8);
  config.gridDim = 6;
  OBSERVE(cudaLaunchKernelExC(&config, kernels::count_cluster, arguments));
  OBSERVE(cudaFuncSetAttribute(kernels::count_cluster, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  OBSERVE(
      cudaFuncSetAttribute(kernels::count_cluster, cudaFuncAttributeClusterSchedulingPolicyPreference, 2));
  OBSERVE(cudaFuncSetAttribute(kernels::count_cluster, cudaFuncAttributeRequiredClusterWidth, 2));
  OBSERVE(cudaFuncSetAttribute(kernels::count_cluster, cudaFuncAttributeRequiredClusterHeight, 3));
  const cudaFuncAttributes it = attributes_of(kernels::count_cluster);
  OBSERVE(words(it.clusterDimMustBeSet, it.requiredClusterWidth, it.requiredClusterHeight,
                it.requiredClusterDepth, it.clusterSchedulingPolicyPreference,
                it.nonPortableClusterSizeAllowed));
}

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
  cudaKernel_t kernel = nullptr;
  PREPARE(cudaGetKernel(&kernel, kernels::use_shared));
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

COMPAT_CASE("code/a library's kernels and variables are found by name") {
  cudaLibrary_t library = a_library();
  unsigned count = 0;
  cudaKernel_t listed = nullptr;
  void* address = nullptr;
  size_t size = 0;
  OBSERVE(primary_is_active());
  OBSERVE(cudaLibraryGetKernelCount(&count, library));
  OBSERVE(count);
  OBSERVE(cudaLibraryEnumerateKernels(&listed, 1, library));
  OBSERVE(listed == kernel_in(library));
  OBSERVE(cudaLibraryGetGlobal(&address, &size, library, "answer"));
  OBSERVE(size);
  OBSERVE(contents(address, 1));
  OBSERVE(cudaLibraryGetManaged(&address, &size, library, "tally"));
  OBSERVE(*static_cast<int*>(address));
  OBSERVE(cudaKernelSetAttributeForDevice(listed, cudaFuncAttributeMaxDynamicSharedMemorySize, 96, 0));
  OBSERVE(attributes_of(listed).maxDynamicSharedSizeBytes);
  OBSERVE(cudaLibraryGetKernel(&listed, library, "absent"));
  OBSERVE(cudaLibraryGetGlobal(&address, &size, library, "absent"));
  OBSERVE(cudaLibraryGetManaged(&address, &size, library, "answer"));
  OBSERVE(cudaLibraryUnload(library));
  std::FILE* file = std::tmpfile();
  std::fputs(sample_ptx, file);
  std::fflush(file);
  OBSERVE(cudaLibraryLoadFromFile(&library, path_of(file).c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  OBSERVE(cudaLibraryGetGlobal(&address, &size, library, "answer"));
  OBSERVE(contents(address, 1));
  OBSERVE(cudaLibraryLoadFromFile(&library, "/no/such/file", nullptr, nullptr, 0, nullptr, nullptr, 0));
}

COMPAT_CASE("code/a plugin's kernels come and go with it") { load_and_unload_a_plugin(); }

COMPAT_CASE("code/a plugin's kernels come and go with it under eager loading") {
  setenv("CUDA_MODULE_LOADING", "EAGER", 1);
  load_and_unload_a_plugin();
}

COMPAT_CASE("code/a plugin's variable is unknown once the plugin has gone") {
  survive_each(
      1, [](size_t) { return "afterwards"; },
      [](size_t) {
        const Plugin plugin;
        const void* symbol = plugin.symbol();
        OBSERVE(plugin.run());
        PREPARE(dlclose(plugin.library));
        return text(cudaGetSymbolSize(kept<size_t>(), symbol));
      });
}

COMPAT_CASE("code/a kernel is loaded at first use, unless loading is eager") {
  for (const char* mode : {"LAZY", "EAGER"}) {
    in_child([&] {
      setenv("CUDA_MODULE_LOADING", mode, 1);
      cudaKernel_t kernel = nullptr;
      CUlibrary library = nullptr;
      CUmodule module = nullptr;
      std::array<CUfunction, 2> functions{};
      CUfunctionLoadingState state{};
      PREPARE(cudaSetDevice(0));
      PREPARE(cudaGetKernel(&kernel, kernels::add));
      PREPARE(DRIVER(cuKernelGetLibrary)(&library, kernel));
      PREPARE(DRIVER(cuLibraryGetModule)(&module, library));
      PREPARE(DRIVER(cuModuleEnumerateFunctions)(functions.data(), functions.size(), module));
      int loaded = 0;
      for (CUfunction function : functions) {
        PREPARE(DRIVER(cuFuncIsLoaded)(&state, function));
        loaded += state;
      }
      observe(mode, loaded == 2);
    });
  }
}
