// What the translation of one op works with, and the translations, each in the file of its name.
#pragma once

#include <functional>
#include <map>

#include "cpu_driver/interpreter/access.hpp"
#include "cpu_driver/jit/translate/register_file.hpp"

namespace opencudart::cpu::jit {

using ir::Opcode;

class Step {
 public:
  // The offsets from an access's address that are checked with it, and the op whose window they must lie in.
  struct Span {
    uint32_t op = 0;
    int32_t lowest = 0;
    int32_t highest = 0;
  };

  // In a serial loop the values are one lane's, so no handler can be called, and a rare case gives up.
  struct Serial {
    Builder::Block preamble;         // It comes before the loop, and has yet to be ended.
    std::map<uint32_t, Span> spans;  // For each load.
    // Ends the current block, in which a load has missed its window.
    std::function<void(uint32_t op, Term address)> miss;
  };

  // What a step needs of the region around it.
  struct Surroundings {
    WarpBuilder& builder;
    RegisterFile& registers;
    const RoutineFlow& flow;
    const std::vector<uint32_t>& windows;  // For each op.
    Builder::Block thrown;
    // Ends a block by leaving the region before the op. It is empty where guessing is not allowed.
    std::function<void(Builder::Block)> give_up_guess;
    const SlotSet& live_for_others;  // For the lanes that wait at a join.
    const Serial* serial = nullptr;
  };

  // `index` is the op, or the one that sets its rounding.
  Step(const Surroundings& around, uint32_t index);

  [[nodiscard]] uint32_t length() const { return is_rounded_ ? 3 : 1; }
  void translate();
  [[nodiscard]] bool is_gather() const;

  // With canonical NaNs, unless only floating-point arithmetic will see it.
  WarpValue source(size_t index, bool allows_any_nans = false);
  void set_result(size_t index, WarpValue value);
  [[nodiscard]] bool is_used(size_t result) const;

  // Goes on only if the condition holds. Otherwise the interpreter takes over, so nothing may have been
  // changed.
  [[nodiscard]] bool may_guess() const { return static_cast<bool>(around_.give_up_guess); }
  void guess(Term condition) { around_.give_up_guess(builder.expect(condition)); }

  // Has the interpreter run the op in the rare block, and sets the results from there or from the usual way,
  // which the builder is at.
  void set_results_unless(Builder::Block rare, std::vector<WarpValue> results);

  [[nodiscard]] Term lanes() const { return lanes_.terms[0]; }
  [[nodiscard]] bool has_all_lanes() const { return lanes().is(-1); }
  [[nodiscard]] bool region_has_all_lanes() const { return registers_.all_running().is_constant(); }
  [[nodiscard]] ir::RoundingMode rounding() const { return facts_.rounding; }
  [[nodiscard]] const Serial* serial() const { return around_.serial; }
  [[nodiscard]] Span span() const;
  [[nodiscard]] uint32_t window_of(uint32_t access) const { return around_.windows[access]; }

  WarpBuilder& builder;
  const Op& op;
  const ir::Primitive primitive;

 private:
  void call_interpreter();
  void interpret();
  void interpret_instead(Builder::Block rare, std::vector<WarpValue>& results);
  WarpValue result_from_row(size_t index, const Shape& shape);
  [[nodiscard]] bool keeps_old_lanes(uint32_t slot) const;

  const Surroundings& around_;
  RegisterFile& registers_;
  const bool is_rounded_;
  const uint32_t index_;
  const OpFacts& facts_;
  const RowFacts* rows_;
  WarpValue lanes_;
};

// The lanes for which the op's guard holds, whether they run or not.
WarpValue read_guard(WarpBuilder& builder, RegisterFile& registers, const Code& code, uint32_t op);

// The interpreter tracks which lanes a widened access takes past their allocation.
inline bool is_translatable(const Access& access) {
  return access.space != ptx::Space::local && access.needed == access.size;
}

// Each is false if it has written nothing, and leaves the op to another or to the interpreter.
bool translate_affine(Step& step);
bool translate_lanewise(Step& step);
bool translate_rounded(Step& step);
bool translate_access(Step& step);
bool translate_exchange(Step& step);

}  // namespace opencudart::cpu::jit
