// Reports on a program: how it and its libraries get the runtime, what they ask of it, and their GPU code.
#pragma once

#include <filesystem>

#include "base/binaries/elf_file.hpp"
#include "cli/doctor/gpu_code.hpp"
#include "cli/doctor/machine.hpp"
#include "cli/doctor/report.hpp"
#include "cli/inspect/python.hpp"
#include "cli/installation.hpp"

namespace opencudart::cli {

class ProgramCheck {
 public:
  ProgramCheck(const Installation& installation, const Machine& machine, Report& report)
      : installation_(installation), machine_(machine), report_(report) {}

  // A program, a shared library, a script or a Python interpreter.
  void examine(const std::filesystem::path& program);

 private:
  void examine_python(const PythonEnvironment& python);
  void examine_libraries(const std::filesystem::path& program);
  void examine_file(const ElfFile& file);
  void predict_takeover(const ElfFile& file);
  bool check_major(int major);
  void check_driver(int major);
  bool check_on_cpu(const ElfFile& file);
  [[nodiscard]] bool comes_with_cpu_driver(const std::string& soname) const;
  void check_imports(const ElfFile& file, int major);
  Images list_gpu_code(const ElfFile& file);

  const Installation& installation_;
  const Machine& machine_;
  Report& report_;
};

}  // namespace opencudart::cli
