// A kernel as the interpreter runs it, with the functions that it calls.
#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "cpu_driver/interpreter/lanes.hpp"
#include "cpu_driver/interpreter/program/program.hpp"
#include "cpu_driver/ir/function.hpp"

namespace opencudart::cpu {

struct Code;

struct Row {
  uint32_t offset = 0;
  Bank bank = Bank::registers;
};

// One step for a whole warp. Most instructions become one op.
struct Op {
  Handler run = nullptr;
  Handler inner = nullptr;    // What `run` goes on to, if it is only a guard or a wait.
  const Row* rows = nullptr;  // The results, then the sources.
  Row guard;
  Mask guard_flip = 0;
  uint16_t result_count = 0;
  uint16_t source_count = 0;
  Detail detail;

  [[nodiscard]] Row result(size_t index = 0) const { return rows[index]; }
  [[nodiscard]] Row source(size_t index = 0) const { return rows[result_count + index]; }
};
static_assert(sizeof(Op) == 64);

// What the IR knows of an op, for observers and engines.
struct OpFacts {
  ir::Effect effect;
  ir::Flow flow = ir::Flow::mixes;
  ir::Role role = ir::Role::plain;
  ir::Primitive primitive;
  ir::RoundingMode rounding = ir::RoundingMode::nearest;
  bool is_guarded = false;  // Its inner handler runs for the lanes of its guard.
  uint32_t guard_slot = 0;
  mutable uint32_t mark = 0;  // For an observer to keep, atomically.
};

// Likewise, of an op's row.
struct RowFacts {
  uint32_t slot = 0;  // A register's place in its frame, counted from 1. 0 for any other row.
  Width width = Width::word;
  uint8_t bits = 0;
};

struct SharedVariable {
  std::string name;
  uint32_t begin;
  uint32_t size;
};

// A function's part of the code.
struct Routine {
  std::string_view name;
  const Code* code = nullptr;
  uint32_t number = 0;    // In its code's routines.
  uint32_t function = 0;  // In the linked program.
  uint32_t entry = 0;
  uint32_t end = 0;  // Its ops are [entry, end).
  uint32_t register_bytes = 0;
  uint32_t register_slots = 0;
  bool polls = false;  // Whether a loop that calls it may be waiting for another thread.
  ptx::FrameLayout frame;
  std::optional<LoadError> failure;  // Why a call of it fails.

  // What a call takes of the stack limit: its variables and a return address, but not our argument slots.
  [[nodiscard]] uint32_t stack_charge() const { return frame.local_bytes + 8; }
};

// The slots of a call's results and arguments, in the caller's frame.
struct CallSite {
  std::vector<ptx::Slot> results;
  std::vector<ptx::Slot> arguments;
};

struct Code {
  // As on the GPU, a block's variables start after a reserved part, so that a null shared address faults.
  static constexpr uint32_t reserved_shared_bytes = 1024;

  std::vector<Op> ops;
  std::vector<Row> rows;
  std::vector<Origin> origins;  // For each op.
  std::vector<OpFacts> op_facts;
  std::vector<RowFacts> row_facts;
  std::vector<std::string> spellings;
  std::vector<Routine> routines;                      // The kernel is the first.
  std::unordered_map<uint32_t, uint32_t> routine_of;  // From Routine::function to Routine::number.
  std::vector<CallSite> calls;
  std::vector<std::string> gaps;  // What is wrong with each instruction that cannot run.
  // If the kernel calls through pointers: every function whose address is taken, and all that those call. The
  // program's kernels share it. Its shared variables and its rows, but for the instance's bank, come first
  // here.
  const Code* callees = nullptr;
  Banks banks;

  uint32_t shared_begin = reserved_shared_bytes;  // The lowest address that the kernel may use.
  uint32_t static_shared_end = reserved_shared_bytes;
  uint32_t dynamic_shared_begin = reserved_shared_bytes;
  std::vector<SharedVariable> shared_variables;  // In the order of their addresses.
  size_t stack_need = 0;                         // Enough for any chain of calls without recursion.
  bool polls = false;                            // Whether it could be waiting for another block.
  KernelResources resources;                     // As laid out here, whatever a GPU would need.
  mutable std::atomic<bool> has_reported_nan{false};
  mutable std::atomic<uint64_t> observed_steps{0};  // For an observer that only takes a sample.
  mutable std::once_flag engine_has_seen;
  mutable std::shared_ptr<void> engine_state;

  [[nodiscard]] bool holds(const Op& op) const {
    return std::greater_equal{}(&op, ops.data()) && std::less{}(&op, std::to_address(ops.end()));
  }
  [[nodiscard]] const OpFacts& facts_of(const Op& op) const { return op_facts[&op - ops.data()]; }
  [[nodiscard]] const RowFacts* rows_of(const Op& op) const {
    return row_facts.data() + (op.rows - rows.data());
  }
};

}  // namespace opencudart::cpu
