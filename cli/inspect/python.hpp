// The CUDA packages of a Python environment, which decide what its programs will load.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace opencudart::cli {

struct PythonEnvironment {
  std::string interpreter;
  std::vector<std::filesystem::path> runtimes;  // The copies of libcudart that it has installed.
  std::vector<std::filesystem::path>
      frameworks;  // The libraries through which PyTorch, JAX, CuPy and others call one.
};

// Nothing unless the program is Python, or a script that names it, as torchrun does. Starts the interpreter.
std::optional<PythonEnvironment> python_environment_of(const std::filesystem::path& program);

}  // namespace opencudart::cli
