#include "cli/inspect/python.hpp"

#include <glob.h>

#include <algorithm>
#include <array>
#include <span>

#include "cli/inspect/program.hpp"
#include "cli/shell.hpp"

namespace opencudart::cli {
namespace fs = std::filesystem;
namespace {

constexpr std::array runtime_patterns{
    "nvidia/*/lib/libcudart.so.[0-9][0-9]",  // NVIDIA's wheels
    "*/lib/libcudart*.so.[0-9][0-9]",        // Wheels with a copy of their own, as PyTorch's had
    "*.libs/libcudart*.so.[0-9][0-9]*",      // The same, after auditwheel
    "../../libcudart.so.[0-9][0-9]",         // conda
};

constexpr std::array framework_patterns{
    "torch/lib/libc10_cuda.so",
    "torch/lib/libtorch_cuda.so",
    "jax_plugins/xla_cuda*/xla_cuda_plugin.so",
    "cupy_backends/cuda/api/runtime.*.so",
    "cupy/cuda/cub.*.so",
    "cuda/bindings/_*/*runtime.*.so",
    "warp/bin/warp.so",
};

// It imports nothing but the built-in sys, since the current folder comes first on the path.
constexpr const char* print_search_path =
    R"(import sys; sys.stdout.write("\0".join([""] + sys.path + [""])))";

// python, python3.13t and pypy3, but not python3-config: whatever matches gets started.
bool is_python(const fs::path& program) {
  const std::string name = program.filename();
  return std::ranges::any_of(std::array<std::string_view, 2>{"python", "pypy"}, [&](std::string_view stem) {
    return name.starts_with(stem) && name.find_first_not_of("0123456789.t", stem.size()) == std::string::npos;
  });
}

void add_matches(const std::string& folder, std::span<const char* const> patterns,
                 std::vector<fs::path>& files) {
  std::string literal;
  for (const char c : folder) literal += c == '/' ? std::string{c} : std::string{'\\', c};
  for (const char* pattern : patterns) {
    glob_t matches{};
    glob((literal + '/' + pattern).c_str(), 0, nullptr, &matches);
    for (const char* match : std::span{matches.gl_pathv, matches.gl_pathc}) {
      fs::path file = fs::path{match}.lexically_normal();
      if (std::ranges::find(files, file) == files.end()) files.push_back(std::move(file));
    }
    globfree(&matches);
  }
}

}  // namespace

std::optional<PythonEnvironment> python_environment_of(const fs::path& program) {
  std::vector<std::string> words = interpreter_of(program);
  words.insert(words.begin(), program);
  const auto python = std::ranges::find_if(words, is_python);
  if (python == words.end()) return std::nullopt;

  PythonEnvironment environment{.interpreter = *python};
  for (const std::string& folder : output_of({*python, "-c", print_search_path}, '\0')) {
    add_matches(folder, runtime_patterns, environment.runtimes);
    add_matches(folder, framework_patterns, environment.frameworks);
  }
  return environment;
}

}  // namespace opencudart::cli
