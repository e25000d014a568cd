// Follows every path from the failed test, knowing only the constants that the failure leads to.
#include "cpu_driver/interpreter/decode/wait_loop.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>

namespace opencudart::cpu {
namespace {

using ptx::Instruction;
using ptx::Operand;

// They make registers from their operands alone.
bool is_calculation(const Instruction& instruction) {
  static const std::set<std::string_view> opcodes{
      "abs", "add", "and", "bfe", "bfi", "cvt",  "cvta", "div",  "fma",  "mad", "max", "min", "mov",
      "mul", "neg", "not", "or",  "rem", "prmt", "shl",  "selp", "setp", "shr", "sub", "xor"};
  return opcodes.contains(instruction.opcode);
}

bool is_pause(const Instruction& instruction) {
  return instruction.opcode == "nanosleep" || instruction.opcode == "fence" || instruction.opcode == "membar";
}

class WaitLoop {
 public:
  WaitLoop(const ptx::Body& body, const Instruction& test)
      : instructions_(body.instructions), test_(&test - instructions_.data()) {}

  bool is_endless() {
    const Instruction& test = instructions_[test_];
    if (test.guard.kind != Operand::Kind::sink || test.operands[0].kind != Operand::Kind::reg) return false;
    note_write(test.operands[0], test_);
    pending_.push_back({test_ + 1, {{test.operands[0].index, false}}});
    while (!pending_.empty()) {
      const Path path = std::move(pending_.back());
      pending_.pop_back();
      if (path.next == test_ || !seen_.insert(path).second) continue;
      if (seen_.size() > most_steps || path.next >= instructions_.size() || !step(path)) return false;
    }
    return is_steady(test.operands[1], test_) && is_steady(test.operands[2], test_);
  }

 private:
  static constexpr size_t most_steps = 512;
  static constexpr size_t several = SIZE_MAX;

  // Only 0 and 1 are followed, which mean the same in every type and width.
  using Flags = std::map<uint32_t, bool>;

  struct Path {
    size_t next;
    Flags known;

    bool operator<(const Path& other) const {
      return std::tie(next, known) < std::tie(other.next, other.known);
    }
  };

  static std::optional<bool> flag_of(const Operand& operand, const Flags& known) {
    if (operand.kind == Operand::Kind::integer && operand.value <= 1)
      return (operand.value != 0) != operand.negated;
    const auto found = operand.kind == Operand::Kind::reg ? known.find(operand.index) : known.end();
    return found == known.end() ? std::nullopt : std::optional{found->second != operand.negated};
  }

  static std::optional<bool> evaluate(const Instruction& instruction, const Flags& known) {
    const auto source = [&](size_t index) {
      return index < instruction.operands.size() ? flag_of(instruction.operands[index], known) : std::nullopt;
    };
    const auto has = [&](std::string_view name) {
      return std::ranges::count(instruction.modifiers, name) != 0;
    };
    const auto is_floating = [](std::string_view name) {
      return name.starts_with('f') || name.starts_with("bf");
    };
    if (std::ranges::any_of(instruction.modifiers, is_floating)) return std::nullopt;

    const std::string_view opcode = instruction.opcode;
    const std::optional<bool> a = source(1);
    const std::optional<bool> b = source(2);
    const std::optional<bool> c = source(3);
    if (opcode == "mov" || (opcode == "cvt" && !has("pack"))) return a;
    if (opcode == "selp" && c) return *c ? a : b;
    if (opcode == "not" && has("pred") && a) return !*a;
    if (opcode == "and" && (a == false || b == false)) return false;
    if (opcode == "or" && has("pred") && (a == true || b == true)) return true;
    if (!a || !b) return std::nullopt;
    if (opcode == "and") return true;
    if (opcode == "or") return *a || *b;
    if (opcode == "xor") return a != b;
    if (opcode != "setp" || instruction.operands.size() != 3) return std::nullopt;
    return has("eq") ? std::optional{a == b} : has("ne") ? std::optional{a != b} : std::nullopt;
  }

  // Queues what may follow one instruction. Returns false if it has an effect, or may have one.
  bool step(Path path) {
    const size_t at = path.next++;
    const Instruction& instruction = instructions_[at];
    const std::optional<bool> runs =
        instruction.guard.kind == Operand::Kind::sink ? true : flag_of(instruction.guard, path.known);
    if (runs != true) pending_.push_back(path);
    if (runs == false) return true;
    if (!is_pause(instruction)) {
      if (instruction.operands.empty()) return false;
      const Operand& first = instruction.operands[0];
      if (instruction.opcode == "bra") {
        targets_.insert(path.next = first.index);
      } else if (is_calculation(instruction) || instruction.opcode == "ld") {
        const std::optional<bool> value = evaluate(instruction, path.known);
        note_write(first, at, &path.known);
        note_write(instruction.second_result, at, &path.known);
        if (value && first.kind == Operand::Kind::reg) path.known[first.index] = *value;
      } else {
        return false;
      }
    }
    pending_.push_back(std::move(path));
    return true;
  }

  void note_write(const Operand& result, size_t at, Flags* known = nullptr) {
    for (const Operand& part : result.parts) note_write(part, at, known);
    if (result.kind != Operand::Kind::reg) return;
    if (known != nullptr) known->erase(result.index);
    size_t& writer = writers_.try_emplace(result.index, at).first->second;
    if (writer != at) writer = several;
  }

  // Whether the operand of instruction `reader` is the same on every turn: the loop leaves it alone, or works
  // it out anew on the way to the reader.
  [[nodiscard]] bool is_steady(const Operand& operand, size_t reader) {
    if (operand.kind == Operand::Kind::symbol)
      return !operand.name.starts_with("%clock") && !operand.name.starts_with("%globaltimer");
    if (operand.kind != Operand::Kind::reg) return are_steady(operand.parts, reader);
    const auto found = writers_.find(operand.index);
    if (found == writers_.end()) return true;
    const size_t at = found->second;
    if (at >= reader || targets_.upper_bound(at) != targets_.upper_bound(reader)) return false;
    if (!steady_.insert(at).second) return true;  // Otherwise the first look would have ended the proof.
    const Instruction& writer = instructions_[at];
    return is_calculation(writer) && writer.guard.kind == Operand::Kind::sink &&
           are_steady(std::span{writer.operands}.subspan(1), at);
  }

  [[nodiscard]] bool are_steady(std::span<const Operand> operands, size_t reader) {
    return std::ranges::all_of(operands, [&](const Operand& operand) { return is_steady(operand, reader); });
  }

  std::span<const Instruction> instructions_;
  size_t test_;
  std::vector<Path> pending_;
  std::set<Path> seen_;
  std::set<size_t> targets_;            // Of the loop's branches.
  std::map<uint32_t, size_t> writers_;  // For each register that the loop writes, where.
  std::set<size_t> steady_;
};

}  // namespace

bool is_endless_wait(const ptx::Body& body, const ptx::Instruction& test) {
  return WaitLoop{body, test}.is_endless();
}

// The mangled names of cuda::barrier<...>::wait and wait_parity.
bool is_untimed_library_wait(std::string_view symbol) {
  const auto holds = [&](std::string_view part) { return symbol.find(part) != std::string_view::npos; };
  return symbol.starts_with("_ZNK4cuda") && holds("7barrierI") &&
         (holds("E4waitE") || holds("E11wait_parityE"));
}

}  // namespace opencudart::cpu
