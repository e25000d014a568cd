// Decides when each region is translated and compiled.
#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "cpu_driver/jit/machine_code.hpp"

namespace opencudart::cpu::jit {

class Job {
 public:
  Job() = default;
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  virtual ~Job() = default;

  // The function in LLVM's IR, or nothing if there is none to compile.
  virtual std::string translate() = 0;
  // How much of the interpreter's time is at stake, in any unit.
  [[nodiscard]] virtual uint32_t heat() const = 0;
  // Called once in any case.
  virtual void install(MachineCode code) = 0;
};

void compile_now(Job& job);
void compile_in_background(const std::shared_ptr<Job>& job);

// The background's budget grows with these.
void note_compiled_ops(uint64_t count);

struct CompilerCounts {
  std::atomic<size_t> regions = 0;
  std::atomic<size_t> failures = 0;
};
[[nodiscard]] const CompilerCounts& compiler_counts();

}  // namespace opencudart::cpu::jit
