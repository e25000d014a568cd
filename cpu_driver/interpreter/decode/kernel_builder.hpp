// Decodes a kernel and all that it may call into one Code, and lays out its shared memory and invariant rows.
#pragma once

#include <deque>
#include <map>

#include "cpu_driver/interpreter/program/program_contents.hpp"

namespace opencudart::cpu {

class KernelBuilder {
 public:
  explicit KernelBuilder(Program::Contents& program) : program_(program) {}

  // Throws LoadError.
  [[nodiscard]] std::unique_ptr<const Code> build(uint32_t function);
  // Makes code() the program's Code::callees.
  void build_callees();

  // For decoders.

  [[nodiscard]] Code& code() const { return *code_; }
  [[nodiscard]] const ptx::Linked& linked() const { return program_.linked; }
  [[nodiscard]] Value row_for(const Invariant& invariant);
  [[nodiscard]] Value variable_address(uint32_t linked_variable, uint64_t addend);
  [[nodiscard]] Value dynamic_shared_address(const ptx::Declaration& variable, uint64_t addend, Width width);
  [[nodiscard]] uint32_t place_in_shared_memory(const ptx::Declaration& variable);
  [[nodiscard]] bool is_shared_variable(uint32_t module, const ptx::Operand& operand) const;
  [[nodiscard]] uint8_t next_site() { return sites_++; }
  [[nodiscard]] uint32_t spelling_of(const ptx::Instruction& instruction);
  // A new one is decoded later. The reference holds until the next is made.
  const Routine& routine_for(uint32_t function);
  void note_indirect_call() { calls_indirectly_ = true; }

 private:
  void start_from(const KernelBuilder& callees);
  void build_routines();
  void build_routine(uint32_t routine);
  void finish();

  Program::Contents& program_;
  const KernelBuilder* callees_ = nullptr;
  bool builds_callees_ = false;
  std::unique_ptr<Code> code_ = std::make_unique<Code>();
  std::map<Invariant, Value> rows_;
  std::unordered_map<std::string, uint32_t> spellings_;
  std::deque<ptx::Body> bodies_;  // Kept for their shared variables, which are keys below.
  std::map<const ptx::Declaration*, uint32_t> shared_offsets_;
  uint64_t shared_end_ = Code::reserved_shared_bytes;
  uint64_t shared_bytes_ = 0;  // Without the gaps that checking puts between variables.
  uint64_t dynamic_alignment_ = 16;
  uint8_t sites_ = 0;
  bool calls_indirectly_ = false;
};

}  // namespace opencudart::cpu
