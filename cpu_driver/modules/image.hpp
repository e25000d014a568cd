// Loading device code from memory, a file or the linker, and telling the user when that fails.
#pragma once

#include <cuda.h>

#include <map>
#include <string>

#include "cpu_driver/core/handles.hpp"
#include "cpu_driver/interpreter/program/program.hpp"

namespace opencudart::cpu {

using ProgramPtr = std::shared_ptr<const Program>;

// The JIT options of a call. The logs are filled in. Of the rest, only those that change results matter.
class JitOptions {
 public:
  JitOptions() = default;
  JitOptions(unsigned count, const CUjit_option* options, void** values);

  [[nodiscard]] bool optimises() const;
  void report_success(const Program& program) const;
  // Writes the reason to the caller's error log, or else to stderr, and refuses.
  [[noreturn]] void report_failure(const LoadError& error) const;

 private:
  bool write_log(CUjit_option buffer, CUjit_option size, std::string_view text) const;

  std::map<CUjit_option, void**> slots_;  // Into the caller's array, which the manual says must stay valid.
  std::map<CUjit_option, std::size_t> given_;
};

// Both give up the lock while they work.
ProgramPtr load_program(const Image& image, const JitOptions& options);
ProgramPtr load_program_file(const char* path, const JitOptions& options);

// A cuLinkCreate session. Its product is an image of our own: the inputs' PTX behind a mark.
struct Linker : HandleOwner<CUlinkState> {
  static constexpr const char* noun = "link state";

  JitOptions options;
  std::vector<std::string> inputs;
  std::string product;

  void add(const Image& image);
  // An object file or an archive. Members that have no PTX are left out, and all others taken.
  void add_objects(std::string_view file);
  void complete();
};

// Tells the user why some code cannot be loaded or launched.
void report_unrunnable(std::string_view message);

}  // namespace opencudart::cpu
