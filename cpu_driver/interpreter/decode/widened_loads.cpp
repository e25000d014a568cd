// A backward pass that works out which bits of each register are ever looked at.
#include "cpu_driver/interpreter/decode/widened_loads.hpp"

#include <bit>
#include <span>

#include "cpu_driver/interpreter/decode/operand_roles.hpp"

namespace opencudart::cpu {
namespace {

constexpr uint64_t every_bit = ~uint64_t{0};

constexpr uint64_t lowest_bits(uint64_t count) {
  return count >= 64 ? every_bit : (uint64_t{1} << count) - 1;
}

// Of the instruction's last type. Nothing if that is no integer or plain float.
std::optional<unsigned> last_type_bits(const ptx::Instruction& instruction) {
  if (instruction.modifiers.empty()) return std::nullopt;
  const std::string_view size = instruction.modifiers.back().substr(1);
  if (size == "8") return 8;
  if (size == "16") return 16;
  if (size == "32") return 32;
  if (size == "64") return 64;
  return std::nullopt;
}

const ptx::Operand* address_register(const ptx::Instruction& instruction) {
  if (instruction.operands.size() < 2) return nullptr;
  const ptx::Operand& address = instruction.operands[1];
  const bool has_one = address.kind == ptx::Operand::Kind::address && !address.parts.empty() &&
                       address.parts[0].kind == ptx::Operand::Kind::reg;
  return has_one ? address.parts.data() : nullptr;
}

// The bits of the pair of sources that `selector` moves into the `wanted` bits of prmt's result.
uint64_t permuted_from(uint64_t selector, uint64_t wanted) {
  uint64_t bits = 0;
  for (unsigned byte = 0; byte < 4; ++byte) {
    if (((wanted >> 8 * byte) & 0xff) != 0) bits |= uint64_t{0xff} << 8 * ((selector >> 4 * byte) & 7);
  }
  return bits;
}

}  // namespace

WidenedLoads::WidenedLoads(const ptx::Body& body, std::string_view function)
    : demanded_(body.registers.size()),
      swapped_through_(body.registers.size()),
      is_library_atomic_(function.find("__cuda_atomic_load") != std::string_view::npos) {
  // One pass cannot follow a value to a use that stands before it, so all of such a value counts.
  std::vector<bool> was_read(body.registers.size());
  for (const ptx::Instruction& instruction : body.instructions) {
    for_each_read(instruction, [&](uint32_t index) { was_read[index] = true; });
    for_each_written(instruction,
                     [&](uint32_t index) { demanded_[index] |= was_read[index] ? every_bit : 0; });
    note_rounding(instruction);
    if (instruction.opcode != "atom" || !has_modifier(instruction, "cas")) continue;
    if (const ptx::Operand* base = address_register(instruction)) swapped_through_[base->index] = true;
  }
  std::for_each(body.instructions.rbegin(), body.instructions.rend(),
                [&](const ptx::Instruction& instruction) { propagate(instruction); });
}

void WidenedLoads::note_rounding(const ptx::Instruction& instruction) {
  const std::vector<ptx::Operand>& operands = instruction.operands;
  if (instruction.opcode != "and" || operands.size() != 3 || is_guarded(instruction)) return;
  const bool fits = operands[0].kind == ptx::Operand::Kind::reg &&
                    operands[1].kind == ptx::Operand::Kind::reg && operands[0].index != operands[1].index &&
                    operands[2].kind == ptx::Operand::Kind::integer;
  if (fits) roundings_[operands[0].index] = &instruction;
}

void WidenedLoads::demand(const ptx::Operand& operand, uint64_t bits) {
  const bool is_plain = operand.kind != ptx::Operand::Kind::address && operand.value == 0;
  for_each_register(operand, [&](uint32_t index) { demanded_[index] |= is_plain ? bits : every_bit; });
}

uint64_t WidenedLoads::demanded_of(const ptx::Operand& operand) const {
  if (operand.kind == ptx::Operand::Kind::sink) return 0;
  return operand.kind == ptx::Operand::Kind::reg ? demanded_[operand.index] : every_bit;
}

void WidenedLoads::propagate(const ptx::Instruction& instruction) {
  if (instruction.operands.size() >= 2 && propagate_narrowly(instruction)) return;
  for_each_read(instruction, [&](uint32_t index) { demanded_[index] = every_bit; });
}

// For the instructions with which compilers take a wide value apart. False for any other.
bool WidenedLoads::propagate_narrowly(const ptx::Instruction& instruction) {
  const std::optional<unsigned> bits = last_type_bits(instruction);
  if (!bits) return false;
  const std::string_view opcode = instruction.opcode;
  const std::vector<ptx::Operand>& operands = instruction.operands;
  const auto literal = [&](size_t index) {
    const bool is_there = index < operands.size() && operands[index].kind == ptx::Operand::Kind::integer;
    return is_there ? std::optional{operands[index].value} : std::nullopt;
  };
  const uint64_t whole = lowest_bits(*bits);
  const uint64_t wanted = demanded_of(operands[0]);
  const bool is_signed = instruction.modifiers.back().starts_with('s');

  if (opcode == "mov") return propagate_move(instruction);
  if (opcode == "st") {
    demand(operands[0], every_bit);
    demand(operands[1], whole);
  } else if (opcode == "cvt" && operands.size() == 2) {
    const bool only_resizes = instruction.modifiers.size() == 2 && !is_signed &&
                              instruction.modifiers[0].starts_with('u') &&
                              instruction.modifiers[1].starts_with('u');
    demand(operands[1], only_resizes || wanted == 0 ? wanted & whole : whole);
  } else if (const auto mask = literal(2); opcode == "and" && mask) {
    demand(operands[1], wanted & *mask);
  } else if (const auto shift = literal(2); (opcode == "shl" || opcode == "shr") && shift && *shift < *bits) {
    const uint64_t sign = is_signed && (wanted & ~(whole >> *shift)) != 0 ? whole & ~(whole >> 1) : 0;
    demand(operands[1], opcode == "shl" ? (wanted & whole) >> *shift : (wanted << *shift) | sign);
  } else if (const auto start = literal(2), length = literal(3);
             opcode == "bfe" && start && length && *start < *bits) {
    demand(operands[1], wanted == 0 ? 0 : lowest_bits(*length) << *start);
  } else if (const auto selector = literal(3);
             opcode == "prmt" && selector && instruction.modifiers.size() == 1) {
    const uint64_t pair = permuted_from(*selector, wanted);
    demand(operands[1], pair & whole);
    demand(operands[2], pair >> 32);
  } else {
    return false;
  }
  return true;
}

// Either side may be a list of the other's pieces.
bool WidenedLoads::propagate_move(const ptx::Instruction& move) {
  const unsigned bits = last_type_bits(move).value_or(0);
  const ptx::Operand& to = move.operands[0];
  const ptx::Operand& from = move.operands[1];
  if (move.modifiers.size() != 1 || (!to.parts.empty() && !from.parts.empty())) return false;
  if (from.kind == ptx::Operand::Kind::list) {
    const size_t piece = bits / std::max<size_t>(from.parts.size(), 1);
    for (size_t i = 0; i < from.parts.size(); ++i)
      demand(from.parts[i], (demanded_of(to) >> i * piece) & lowest_bits(piece));
  } else if (from.kind != ptx::Operand::Kind::reg) {
    return false;
  } else if (to.parts.empty()) {
    demand(from, demanded_of(to));
  } else {
    const size_t piece = bits / to.parts.size();
    for (size_t i = 0; i < to.parts.size(); ++i)
      demand(from, (demanded_of(to.parts[i]) & lowest_bits(piece)) << i * piece);
  }
  return true;
}

const ptx::Operand* WidenedLoads::unrounded_address(const ptx::Instruction& load, unsigned size) const {
  const ptx::Operand* base = address_register(load);
  if (base == nullptr || load.operands[1].value != 0 || size > 4 || !roundings_.contains(base->index))
    return nullptr;
  const std::vector<ptx::Operand>& operands = roundings_.at(base->index)->operands;
  return size > 1 && static_cast<uint32_t>(operands[2].value) == 0 - size ? &operands[1] : nullptr;
}

unsigned WidenedLoads::needed_bytes(const ptx::Instruction& load, unsigned element, unsigned size) const {
  if (size <= 4 && element == size) {  // A narrow atomic starts from its whole word.
    const ptx::Operand* base = address_register(load);
    if (base != nullptr && swapped_through_[base->index]) return 1;
    if (unrounded_address(load, size) != nullptr) return 1;
    if (is_library_atomic_ && !has_modifier(load, "param"))
      return 1;  // Under -G it is a function of its own.
  }
  const ptx::Operand& to = load.operands[0];
  const std::span results = to.parts.empty() ? std::span{&to, 1} : std::span{to.parts};
  const bool extends_sign = load.modifiers.back().starts_with('s');
  for (size_t index = results.size(); index-- > 0;) {
    const uint64_t bits =
        demanded_of(results[index]) & (extends_sign ? every_bit : lowest_bits(uint64_t{8} * element));
    if (bits != 0) return index * element + std::min<unsigned>((std::bit_width(bits) + 7) / 8, element);
  }
  return size;  // It is there for its own sake.
}

}  // namespace opencudart::cpu
