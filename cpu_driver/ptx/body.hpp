// A function's body, parsed: instructions whose operands no longer depend on scopes.
#pragma once

#include <string>
#include <vector>

#include "cpu_driver/ptx/module.hpp"

namespace opencudart::cpu::ptx {

struct Operand {
  enum class Kind : uint8_t {
    sink,     // `_`, or nothing at all.
    reg,      // Body::registers[index], plus `value`.
    integer,  // The three kinds of literal hold their bits in `value`.
    f32,
    f64,
    list,              // {a, b} or (a, b), and any vector or 128-bit register, in `parts`.
    address,           // [parts[0] + value], or for a texture [parts[0], parts[1]].
    element,           // The address of parts[0][parts[1]], where the index is a number or a register.
    symbol,            // A name from outside the function, plus `value`; or a special register.
    label,             // It stands before Body::instructions[index].
    local,             // `size` bytes at `index` in the call's frame, plus `value`.
    call_parameter,    // As local. If it was made for an argument that is an f64, that is in `parts`.
    kernel_parameter,  // `size` bytes at `index` in the launch's parameters, plus `value`.
    shared,            // Body::shared[index], plus `value`.
  };

  Kind kind = Kind::sink;
  bool negated = false;      // !p
  bool has_minus = false;    // -r, in vmad
  uint8_t element_size = 0;  // Of a variable that the function declares.
  uint32_t index = 0;
  uint32_t size = 0;
  uint64_t value = 0;
  std::string_view name;
  std::string_view selector;  // The x of %tid.x.
  std::vector<Operand> parts;
};

// A place in the CUDA source. Line 0 means that there is none.
struct SourceLine {
  uint32_t file = 0;
  uint32_t line = 0;
};

struct Location {
  uint32_t ptx_line = 0;
  SourceLine source;
  SourceLine inlined_at;  // The outermost call that the instruction was inlined through.
};

struct Instruction {
  std::string_view opcode;
  std::vector<std::string_view> modifiers;  // Types too, in the order written.
  // A call has three: results, target, arguments. brx.idx has the index and a list of labels.
  std::vector<Operand> operands;
  Operand second_result;  // The p of `d|p`.
  Operand guard;
  Location location;

  [[nodiscard]] std::string spelling() const;  // "ld.global.f32"
};

// A result or a parameter of a device function, in its frame.
struct Slot {
  uint32_t offset = 0;
  uint32_t size = 0;
  bool holds_f64_literal = false;  // An argument that must be narrowed if its parameter is an f32.
};

// A frame is a call's part of the thread's local memory: results, parameters, local variables, and the
// arguments of the calls that it makes.
struct FrameLayout {
  std::vector<Slot> results;
  std::vector<Slot> parameters;
  uint32_t size = 0;
  uint32_t alignment = 16;
  uint32_t local_bytes = 0;  // The variables' share.
};

struct Body {
  std::vector<Instruction> instructions;
  std::vector<Type> registers;  // Only those that are used.
  std::vector<Declaration> shared;
  // The global and constant ones. They are the module's, under names that no other function can spell.
  std::vector<Variable> variables;
  GeneratedNames made_names;
  FrameLayout frame;
};

// Registers that are passed to or from a call are given slots, with loads and stores. Throws LoadError.
[[nodiscard]] Body parse_body(const Function& function);

}  // namespace opencudart::cpu::ptx
