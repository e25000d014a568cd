#include "cli/python_packages.hpp"

#include <array>
#include <cstdlib>

#include "base/files/user_cache.hpp"
#include "cli/shell.hpp"

namespace opencudart::cli {
namespace fs = std::filesystem;
namespace {

struct Cache {
  const char* variable;
  const char* name;         // Null if there is no cache unless the variable is set.
  bool must_exist = false;  // The package does not make a folder that the variable names.
};

constexpr auto caches = std::to_array<Cache>({{"CUPY_CACHE_DIR", "cupy"},
                                              {"JAX_COMPILATION_CACHE_DIR", nullptr},
                                              {"NUMBA_CACHE_DIR", "numba"},
                                              {"PYCUDA_CACHE_DIR", "pycuda", true},
                                              {"PYTORCH_KERNEL_CACHE_PATH", "torch", true},
                                              {"TORCH_EXTENSIONS_DIR", "torch-extensions"},
                                              {"TORCHINDUCTOR_CACHE_DIR", "torch-inductor"},
                                              {"TRITON_CACHE_DIR", "triton"},
                                              {"WARP_CACHE_PATH", "warp"}});

// A cubin that a run on a GPU has cached keeps no PTX, and what an autotuner chooses here would be a poor
// choice there. So the two share no cache.
void set_apart(const Cache& cache) {
  constexpr const char* last_part = "cpu-driver";
  fs::path folder = variable(cache.variable);
  if (folder.empty() && cache.name != nullptr) folder = user_cache_folder(cache.name);
  if (folder.empty() || folder.filename() == last_part) return;
  folder /= last_part;
  setenv(cache.variable, folder.c_str(), 1);
  std::error_code left_to_the_package;
  if (cache.must_exist) create_directories(folder, left_to_the_package);
}

}  // namespace

void prepare_python_packages(const Installation& installation) {
  for (const Cache& cache : caches) set_apart(cache);
  // The check asks CUPTI for its version, which it gives only on NVIDIA's driver.
  setenv("JAX_SKIP_CUDA_CONSTRAINTS_CHECK", "1", 0);
  prepend_to_variable("PYTHONPATH", installation.folder() / "python");  // It has only our plug-in for JAX.
}

}  // namespace opencudart::cli
