// Launching kernels, and loading their code.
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

COMPAT_CASE("launch/blocks run in clusters") {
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
  answer = 0;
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
  library = nullptr;
  address = nullptr;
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
