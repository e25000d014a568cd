// A kernel as the interpreter runs it, with the functions that it calls.
#pragma once

#include <atomic>
#include <cstring>
#include <string>
#include <unordered_map>
#include <vector>

#include "cpu_driver/interpreter/lanes.hpp"
#include "cpu_driver/interpreter/program/program.hpp"
#include "cpu_driver/ptx/body.hpp"
#include "cpu_driver/ptx/passes/register_packing.hpp"

namespace opencudart::cpu {

class Warp;
struct Code;
struct Op;
struct SpecialRegister;
using ptx::Width;

// Every operand is a row of 32 values, even a literal, so one handler serves all kinds. Only registers are
// written; the other banks are filled once for a launch, for a block, or for a warp's position in its block.
// The literals and addresses of Code::callees are too many to fill for each launch, so an instance keeps
// them.
enum class Bank : uint32_t { registers, launch, block, warp, instance };
inline constexpr size_t bank_count = 5;

struct Row {
  uint32_t offset = 0;
  Bank bank = Bank::registers;
};

using Handler = void (*)(Warp&, const Op&);

// A few bytes of an op's own, whose type its decoder and its handler agree on.
class Detail {
 public:
  Detail() = default;
  template <typename T>
  Detail(const T& value) {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= sizeof bytes_);
    std::memcpy(bytes_.data(), &value, sizeof value);
  }

  template <typename T>
  [[nodiscard]] T as() const {
    T value;
    std::memcpy(static_cast<void*>(&value), bytes_.data(), sizeof value);
    return value;
  }

 private:
  alignas(8) std::array<std::byte, 24> bytes_{};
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

// A row outside the registers, and what fills it.
struct Invariant {
  enum class Kind : uint8_t {
    literal,
    parameter,         // `size` bytes at `index`, zero-extended.
    signed_parameter,  // The same, sign-extended.
    variable,          // The address of Program::variables()[index], plus `value`.
    dynamic_shared,    // Its address, plus `value`.
    special,
  };

  Kind kind = Kind::literal;
  Width width = Width::word;
  uint8_t size = 0;
  uint32_t index = 0;
  uint64_t value = 0;
  const SpecialRegister* special = nullptr;

  auto operator<=>(const Invariant&) const = default;
};

struct BankLayout {
  std::vector<std::pair<uint32_t, Invariant>> rows;  // Each with its offset.
  uint32_t size = 0;
};

// A function's part of the code.
struct Routine {
  std::string_view name;
  const Code* code = nullptr;
  uint32_t number = 0;    // In its code's routines.
  uint32_t function = 0;  // In the linked program.
  uint32_t entry = 0;
  uint32_t register_bytes = 0;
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

// Where an op came from, for reports.
struct Origin {
  ptx::Location location;
  const ptx::Module* module = nullptr;
  uint32_t spelling = 0;  // In Code::spellings.
};

struct Code {
  // As on the GPU, a block's variables start after a reserved part, so that a null shared address faults.
  static constexpr uint32_t reserved_shared_bytes = 1024;

  std::vector<Op> ops;
  std::vector<Row> rows;
  std::vector<Origin> origins;  // For each op.
  std::vector<std::string> spellings;
  std::vector<Routine> routines;                      // The kernel is the first.
  std::unordered_map<uint32_t, uint32_t> routine_of;  // From Routine::function to Routine::number.
  std::vector<CallSite> calls;
  std::vector<std::string> gaps;  // What is wrong with each instruction that cannot run.
  // If the kernel calls through pointers: every function whose address is taken, and all that those call. The
  // program's kernels share it. Its shared variables and its rows, but for the instance's bank, come first
  // here.
  const Code* callees = nullptr;
  std::array<BankLayout, bank_count> banks;

  uint32_t shared_begin = reserved_shared_bytes;  // The lowest address that the kernel may use.
  uint32_t dynamic_shared_begin = reserved_shared_bytes;
  size_t stack_need = 0;      // Enough for any chain of calls without recursion.
  bool polls = false;         // Whether it could be waiting for another block.
  KernelResources resources;  // As laid out here, whatever a GPU would need.
  mutable std::atomic<bool> has_reported_nan{false};
};

}  // namespace opencudart::cpu
