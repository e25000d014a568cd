// Spoils each instruction of the corpus in seeded ways, so that every decoder and handler meets PTX that
// parses but is wrong. It finds most under the sanitizers.
#include <doctest/doctest.h>

#include <map>
#include <random>

#include "compat_tests/cases/kernel/tests/instructions.hpp"
#include "cpu_driver/interpreter/tests/rig.hpp"
#include "cpu_driver/storage/textures.hpp"

using namespace opencudart::cpu;
using namespace testing;

namespace {

// An operand, as text: `opening`, its parts with commas between them, and `closing`.
struct Piece {
  std::string opening;
  std::vector<Piece> parts;
  std::string closing;

  [[nodiscard]] std::string text() const {
    std::string all = opening;
    for (const Piece& part : parts) all += (&part == parts.data() ? "" : ", ") + part.text();
    return all + closing;
  }
};

// An instruction that names only what the rig's kernel has.
struct Specimen {
  std::string opcode;
  std::vector<std::string> modifiers;
  Piece operands;

  [[nodiscard]] std::string text() const {
    std::string all = opcode;
    for (const std::string& modifier : modifiers) all += '.' + modifier;
    return all + ' ' + operands.text() + ';';
  }
};

// The first texture and the first surface both have the handle 1.
std::string place_for(const ptx::Instruction& instruction) {
  const std::string spelling = instruction.spelling();
  for (const char* start : {"tex", "tld4", "txq", "suld", "sust", "sured", "suq"}) {
    if (spelling.starts_with(start)) return "1";
  }
  if (spelling.find(".shared") != std::string::npos) return "tile";
  return spelling.find(".local") != std::string::npos ? "depot" : "cells";
}

Piece piece_for(const ptx::Operand& operand, const ptx::Body& body, const std::string& place) {
  using enum ptx::Operand::Kind;
  if (operand.kind == reg) {
    const ptx::Type& type = body.registers[operand.index];
    return {type.is_predicate() ? "p" : type.bytes > 4 ? "x" : "r"};
  }
  if (operand.kind != list && operand.kind != address) return {std::to_string(operand.value)};
  Piece piece = operand.kind == list ? Piece{"{", {}, "}"} : Piece{"[", {}, "]"};
  for (const ptx::Operand& part : operand.parts) piece.parts.push_back(piece_for(part, body, place));
  if (operand.kind == address) piece.parts[0] = {place};
  return piece;
}

// One for each spelling.
std::map<std::string, Specimen> specimens() {
  std::map<std::string, Specimen> found;
  for_each_instruction([&](const ptx::Instruction& instruction, const ptx::Body& body) {
    const auto [entry, is_new] = found.try_emplace(instruction.spelling());
    if (!is_new) return;
    Specimen& specimen = entry->second;
    specimen = {std::string{instruction.opcode},
                {instruction.modifiers.begin(), instruction.modifiers.end()}};
    for (const ptx::Operand& operand : instruction.operands) {
      specimen.operands.parts.push_back(piece_for(operand, body, place_for(instruction)));
    }
    if (instruction.second_result.kind != ptx::Operand::Kind::sink)
      specimen.operands.parts[0].closing += "|q";
  });
  return found;
}

// Drops, repeats or replaces one operand, or one element of a vector or an address.
void spoil(Piece& piece, std::minstd_rand& random) {
  constexpr std::array strangers{"p",      "!p",         "r",     "x",       "_",       "0",
                                 "-1",     "0f7FC00000", "1e300", "%laneid", "%clock",  "%ctaid.x",
                                 "r|q",    "tile",       "depot", "first",   "k",       "{}",
                                 "{r, s}", "{x, x}",     "[r]",   "[own]",   "[first]", "[tile-1]"};
  std::vector<Piece>& parts = piece.parts;
  if (parts.empty()) return parts.push_back({"r"});
  const auto chosen = parts.begin() + static_cast<ptrdiff_t>(random() % parts.size());
  if (!chosen->parts.empty() && random() % 2 == 0) return spoil(*chosen, random);
  switch (random() % 6) {
    case 0: parts.erase(chosen); break;
    case 1: parts.insert(chosen, Piece{*chosen}); break;
    default: *chosen = {strangers[random() % strangers.size()]};
  }
}

Specimen spoiled(Specimen specimen, std::minstd_rand& random) {
  std::vector<std::string>& modifiers = specimen.modifiers;
  if (random() % 4 == 0) {
    std::ranges::shuffle(modifiers, random);
  } else {
    spoil(specimen.operands, random);
  }
  return specimen;
}

// A refusal must say where, and a fault why. The lanes' values are multiples of `scale`.
bool is_accepted(const Specimen& specimen, uint32_t scale) {
  const std::string instruction = specimen.text();
  CAPTURE(instruction);
  const Refusal refusal = refusal_of([&] {
    const Rig rig{".shared .align 128 .b8 tile[2048]; .local .align 16 .b8 depot[64]; mul.lo.u32 r, tid, " +
                  std::to_string(scale) + "; mov.b64 x, {r, r}; setp.lt.u32 p, r, 20; " + instruction};
    const LaunchResult result = rig.run({.block = {40, 1, 1}});
    CHECK((result.status == CUDA_SUCCESS || !result.report().empty()));
  });
  CHECK((refusal.message.empty() || refusal.message.find("PTX line 5: ") != std::string::npos));
  return refusal.message.empty();
}

}  // namespace

TEST_CASE("a spoiled instruction is refused or runs, but never brings the process down") {
  const auto array = ArrayStorage::create({8, 4, 2, CU_AD_FORMAT_FLOAT, 1, 0});
  REQUIRE(textures().insert({.levels = {array->grid()}, .storage = {array}}) == 1);
  REQUIRE(surfaces().insert({array}) == 1);

  constexpr std::array scales{0U, 1U, 0x9e3779b9U, 0x80000000U};
  const std::map<std::string, Specimen> all = specimens();
  std::minstd_rand random;
  size_t sound = 0;
  size_t accepted = 0;
  for (const auto& [spelling, specimen] : all) {
    sound += is_accepted(specimen, scales[random() % scales.size()]) ? 1 : 0;
    for (const uint32_t scale : scales) accepted += is_accepted(spoiled(specimen, random), scale) ? 1 : 0;
  }
  // Branches and calls lose their targets. Both outcomes must be common, or the handlers are not being
  // reached.
  CHECK(sound > all.size() * 99 / 100);
  CHECK(accepted > all.size() * scales.size() / 5);
  CHECK(accepted < all.size() * scales.size() * 4 / 5);
}
