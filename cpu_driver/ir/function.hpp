// The IR: a function as basic blocks of instructions on typed virtual registers. An instruction is one step
// for a whole warp. Its meaning is its handler, and the rest says what a pass or a checker needs to know of
// that.
#pragma once

#include <cstring>
#include <optional>
#include <string>

#include "cpu_driver/ir/effect.hpp"
#include "cpu_driver/ir/opcode.hpp"
#include "cpu_driver/ir/value.hpp"
#include "cpu_driver/ptx/body.hpp"

namespace opencudart::cpu {

class Warp;
struct Op;
using Handler = void (*)(Warp&, const Op&);

// A few bytes of an instruction's own, whose type its decoder and its handler agree on.
class Detail {
 public:
  Detail() = default;
  template <typename T>
  Detail(const T& value) {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= sizeof bytes_);
    std::memcpy(bytes_.data(), &value, sizeof(T));
  }

  template <typename T>
  [[nodiscard]] T as() const {
    T value;
    std::memcpy(static_cast<void*>(&value), bytes_.data(), sizeof(T));
    return value;
  }

 private:
  alignas(8) std::array<std::byte, 24> bytes_{};
};

// Where an instruction came from, for reports.
struct Origin {
  ptx::Location location;
  const ptx::Module* module = nullptr;
  uint32_t spelling = 0;     // In Code::spellings.
  bool is_toolkits = false;  // It has a source line, but none of the user's.
};

namespace ir {

// How the bits of an instruction's results depend on those of its sources.
enum class Flow : uint8_t {
  mixes,      // Each on all.
  halves,     // Likewise, within each half of a word.
  sum,        // Each on those at and below its place. An address may be one of the terms.
  copies,     // The result is the source, perhaps cut or extended.
  selects,    // The last source picks one of the first two.
  moves_one,  // Bits of the first source are moved, as the others say.
  moves_two,  // Likewise, of the first two.
  bit_and,
  bit_or,
  bit_xor,  // Each on those at its place.
  opaque,   // On other lanes' sources, or on state that no operand holds.
};

enum class RoundingMode : uint8_t { nearest, toward_zero, down, up };

enum class Role : uint8_t {
  plain,
  copy,       // Its result is its source.
  schedules,  // It may change which lanes run.
  branch,     // It ends a block, and sends the lanes of its guard to the first successor.
  table,      // It ends a block, and picks among the successors.
};

struct Instruction {
  std::string_view name;
  Handler run = nullptr;
  Handler inner = nullptr;  // What `run` goes on to, if it only waits for other lanes.
  Detail detail;
  Primitive primitive;

  Values results;
  Values sources;
  std::optional<Value> guard;
  bool negates_guard = false;

  Role role = Role::plain;
  Flow flow = Flow::mixes;
  RoundingMode rounding = RoundingMode::nearest;
  Effect effect;
  Variable names;             // The variable whose address its result is.
  bool is_depot = false;      // That variable holds all of the source's local variables.
  bool polls = false;         // A loop around it may be waiting for another thread.
  bool reads_memory = false;  // Its results may be another thread's doing.
  Origin origin;
};

struct Register {
  Width width;
  uint8_t bits;  // The rest of a word means nothing.
};

struct Function {
  std::string_view name;
  std::vector<Register> registers;
  std::vector<std::vector<Instruction>> blocks;
  ptx::FlowGraph successors;
  std::vector<uint32_t> order;  // Of the reachable blocks, with each loop in one piece.
  const Banks* banks = nullptr;

  [[nodiscard]] const Invariant& invariant(Value value) const {
    return (*banks)[static_cast<size_t>(value.bank)].at(value.index);
  }

  template <typename Visit>
  void for_each_instruction(const Visit& visit) {
    for (const uint32_t block : order) std::ranges::for_each(blocks[block], visit);
  }
};

std::string to_text(const Function& function);

}  // namespace ir
}  // namespace opencudart::cpu
