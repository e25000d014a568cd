// What a form's decoder works with: one instruction's modifiers and operands, and the IR that it becomes.
#pragma once

#include <initializer_list>

#include "cpu_driver/interpreter/access.hpp"
#include "cpu_driver/interpreter/decode/forms.hpp"
#include "cpu_driver/interpreter/decode/widened_loads.hpp"

namespace opencudart::cpu {

class KernelBuilder;
using ir::Flow;
using ir::Opcode;
using ptx::Operand;
using ptx::Type;

constexpr Width width_of(const Type& type) {
  return type.is_predicate() ? Width::predicate : type.bytes > 4 ? Width::wide : Width::word;
}

constexpr ir::Primitive on_bits(Opcode opcode, Width width) {
  const ir::Scalar type = std::array{ir::scalar_for<bool>, ir::scalar_for<Word>,
                                     ir::scalar_for<Wide>}[static_cast<size_t>(width)];
  return {opcode, type, type};
}

// A handler with one result, and the widths that it expects. instructions/lanewise.hpp makes them.
struct Operation {
  std::string_view name;
  Handler handler = nullptr;
  Width result = Width::word;
  std::vector<Width> sources;
  Flow flow = Flow::mixes;
  ir::Primitive primitive;

  [[nodiscard]] Operation with(Flow other) && {
    flow = other;
    return std::move(*this);
  }
};

// An operand in brackets. `addresses` goes among the sources, and `access` into its detail.
struct MemoryOperand {
  Value addresses;
  Access access;
};

// The function that is being decoded.
struct FunctionContext {
  KernelBuilder& kernel;
  const ptx::Body& body;
  uint32_t module;
  bool is_kernel;
  WidenedLoads widened_loads;
  std::vector<ir::Register> registers;  // The body's own, then those that decoders have added.
  std::optional<Value> carry;
};

struct Decoded {
  std::vector<ir::Instruction> steps;
  std::vector<uint32_t> targets;  // Instructions that it branches to.
  bool falls_through = true;
};

// Whatever does not fit throws LoadError, so a handler can trust the widths and the number of its rows.
class Decoder {
 public:
  Decoder(FunctionContext& function, const ptx::Instruction& instruction)
      : function_(function), instruction_(instruction) {}

  [[nodiscard]] Decoded decode();

  // Modifiers.

  [[nodiscard]] bool is(std::string_view opcode) const { return instruction_.opcode == opcode; }
  [[nodiscard]] bool has(std::string_view modifier) const;
  // The position in `names` of the opcode or of a modifier, as an enumerator; `absent` if none is there.
  template <typename Enum = size_t>
  [[nodiscard]] Enum which(std::initializer_list<std::string_view> names, Enum absent = {}) const {
    return static_cast<Enum>(position_among(names).value_or(static_cast<size_t>(absent)));
  }
  [[nodiscard]] Type type(size_t index = 0) const;
  [[nodiscard]] Type last_type() const;
  [[nodiscard]] unsigned vector_length() const;  // 4 for .v4; 1 if there is none.
  [[nodiscard]] ptx::Space space() const;
  [[nodiscard]] ir::Order order(ir::Order absent) const;
  [[nodiscard]] ir::Scope scope(ir::Scope absent) const;

  // Operands. Each must be asked for, or the instruction is refused.

  [[nodiscard]] size_t operand_count() const { return instruction_.operands.size(); }
  const Operand& operand(size_t index);
  void ignore_other_operands() { operands_used_ = operand_count(); }
  [[nodiscard]] uint64_t immediate(size_t index);

  // A register that is wider than asked for is cut.
  Value source(const Operand& operand, Width width);
  Value source(size_t index, Width width) { return source(operand(index), width); }
  // A register that is wider than asked for gets the value extended, after the instruction's other steps.
  Value result(const Operand& operand, Width width, bool is_signed = false);
  Value result(size_t index, Width width, bool is_signed = false) {
    return result(operand(index), width, is_signed);
  }
  // The p of `d|p`, or a temporary.
  Value second_result();
  [[nodiscard]] bool has_second_result() const {
    return instruction_.second_result.kind != Operand::Kind::sink;
  }

  // The `count` elements of {a, b, ...}. One element needs no braces.
  [[nodiscard]] std::span<const Operand> elements(const Operand& operand, size_t count) const;
  Values sources(const Operand& list, Width width, size_t count);
  Values results(const Operand& list, Width width, size_t count, bool is_signed = false);

  MemoryOperand memory(const Operand& operand, ptx::Space space, unsigned size, bool writes);
  // The same address, as a generic one.
  Value generic_address(const Operand& operand, ptx::Space space);

  Value temporary(Width width);
  Value literal(uint64_t bits, Width width);
  Value invariant(const Invariant& invariant);
  Value carry_flag();
  // Cut to a word, or extended from one.
  Value resized(Value value, Width width, bool is_signed = false);

  // Steps, which are the IR's instructions. The reference holds until the next one is made. A result may be
  // the same register as a source.

  ir::Instruction& emit(std::string_view name, Handler handler, Values results, Values sources,
                        Detail detail = {});
  // `handler` runs when all lanes that have not exited are at the instruction, as .aligned demands.
  ir::Instruction& emit_for_whole_warp(std::string_view name, Handler handler, Values results, Values sources,
                                       Detail detail = {});
  void copy(Value to, Value from);
  // As copy, but if `from` is what the last step computed, that step writes to `to` instead.
  void assign(Value to, Value from);
  // Into a temporary.
  Value compute(const Operation& operation, Values sources, Detail detail = {});
  void compute(Value result, const Operation& operation, Values sources, Detail detail = {});
  // From the instruction's other operands into its first.
  void apply(const Operation& operation, Detail detail = {});
  // The operands after the first, as `operation` wants them.
  Values sources_for(const Operation& operation);

  // The last one that was made.
  [[nodiscard]] ir::Instruction& latest() { return decoded_.steps.back(); }

  void branch_to(const Operand& label);
  void end_block() { decoded_.falls_through = false; }

  [[nodiscard]] FunctionContext& function() const { return function_; }
  [[nodiscard]] const ptx::Instruction& instruction() const { return instruction_; }
  [[nodiscard]] const ptx::Module& module() const;
  void require_target(int capability) const;
  // For PTX that is wrong, and for PTX that is right but not implemented.
  [[noreturn]] void reject(std::string_view why) const;
  [[noreturn]] void unsupported(std::string_view what) const;

 private:
  [[nodiscard]] std::optional<size_t> position_among(std::initializer_list<std::string_view> names) const;
  Value register_source(const Operand& operand, Width width);
  Value symbol_source(const Operand& operand, Width width);
  Value special_source(const Operand& operand, Width width);
  Value element_address(const Operand& element, Width width);
  Value base_address(const Operand& base, ptx::Space space);
  Value plus(Value value, uint64_t offset);
  Value frame_address(uint64_t address, Width width);
  Value naming(Value address, ir::Variable variable, bool is_depot = false);
  Value shared_address(const ptx::Declaration& variable, uint64_t addend, Width width);

  struct Extension {
    Value to;
    Value from;
    bool is_signed;
  };

  FunctionContext& function_;
  const ptx::Instruction& instruction_;
  Decoded decoded_;
  std::vector<Extension> extensions_;
  size_t operands_used_ = 0;
  bool second_result_used_ = false;
};

}  // namespace opencudart::cpu
