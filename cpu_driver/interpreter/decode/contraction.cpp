// The manual only says that a mul and an add without a rounding mode may be fused. The cases in
// kernel/contraction record when they are:
//
// - Every use of the product is such an add or sub in the same block, with the same type and the same .ftz.
//   The product may pass through mov and neg on its way.
// - Products with one use go first. Then the remaining sums are taken in order.
// - Of two products, a sum takes the one with fewer uses, or else its first operand. The other has to be
//   rounded now, so no later sum takes it.
#include "cpu_driver/interpreter/decode/contraction.hpp"

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <unordered_map>

#include "cpu_driver/interpreter/decode/assembler_blocks.hpp"
#include "cpu_driver/interpreter/decode/operand_roles.hpp"

namespace opencudart::cpu {
namespace {

using ptx::Instruction;
using ptx::Operand;

// The modifiers of an instruction that leaves its rounding to the assembler.
struct Format {
  ptx::Type type;
  bool flushes = false;
  bool saturates = false;

  [[nodiscard]] bool matches(const Format& other) const {
    return type == other.type.name && flushes == other.flushes;
  }
};

std::optional<Format> format_without_rounding(const Instruction& instruction) {
  Format format;
  for (const std::string_view modifier : instruction.modifiers) {
    const std::optional<ptx::Type> type = ptx::find_type(modifier);
    if (modifier == "ftz") {
      format.flushes = true;
    } else if (modifier == "sat") {
      format.saturates = true;
    } else if (type && (format.type.name.empty() || instruction.opcode == "cvt") &&
               (format.type.name.empty() || format.type == type->name)) {
      format.type = *type;
    } else {
      return std::nullopt;
    }
  }
  return format;
}

// Whether there is such an fma.
bool can_fuse(const Format& format) {
  if (format.type == "f32" || format.type == "f16" || format.type == "f16x2") return true;
  return (format.type == "f64" || format.type == "bf16" || format.type == "bf16x2") && !format.flushes &&
         !format.saturates;
}

struct Product {
  uint32_t at;
  Format format;
  std::array<Operand, 2> factors;
  std::array<uint32_t, 2> versions{};  // Of the factors' registers, when they were multiplied.
  std::vector<uint32_t> forwarders;    // The mov and neg instructions that it passes through.
  uint32_t uses = 0;
  uint32_t fused_uses = 0;
  bool is_rounded = false;     // Something needs it rounded.
  bool loses_factors = false;  // One is overwritten before a sum.
};

// A product as a register holds it.
struct Term {
  Product* product = nullptr;
  bool negated = false;

  [[nodiscard]] bool is_fusable() const { return product != nullptr && !product->is_rounded; }
};

struct Sum {
  uint32_t at;
  Format format;
  std::array<Term, 2> terms;
  std::optional<size_t> fused;  // Which of the terms.
};

class Contraction {
 public:
  explicit Contraction(ptx::Body& body)
      : body_(body), crosses_blocks_(body.registers.size()), versions_(body.registers.size()) {}

  void run() {
    const std::vector<AssemblerBlock> blocks = assembler_blocks(body_);
    find_registers_that_cross(blocks);
    for (const AssemblerBlock& block : blocks) follow_products(block);
    for (const uint32_t most_uses : {1U, UINT32_MAX}) {
      for (Sum& sum : sums_) choose_term(sum, most_uses);
    }
    for (Product& product : products_) rewrite(product);
    for (const Sum& sum : sums_) rewrite(sum);
    if (!replacements_.empty()) splice();
  }

 private:
  void find_registers_that_cross(const std::vector<AssemblerBlock>& blocks) {
    std::vector<const AssemblerBlock*> written_in(body_.registers.size());
    for (const AssemblerBlock& block : blocks) {
      for (const uint32_t at : block) {
        for_each_read(body_.instructions[at], [&](uint32_t reg) {
          if (written_in[reg] != &block) crosses_blocks_[reg] = true;
        });
        for_each_written(body_.instructions[at], [&](uint32_t reg) { written_in[reg] = &block; });
      }
    }
  }

  void follow_products(const AssemblerBlock& block) {
    for (const uint32_t at : block) {
      const Instruction& instruction = body_.instructions[at];
      const Term result = follow(at);
      for_each_written(instruction, [&](uint32_t reg) {
        ++versions_[reg];
        terms_.erase(reg);
      });
      if (result.product != nullptr) terms_[instruction.operands[0].index] = result;
    }
    for (const auto& [reg, term] : terms_) term.product->is_rounded |= crosses_blocks_[reg];
    terms_.clear();
  }

  // Notes how an instruction uses products, and gives the one that it makes or passes on.
  Term follow(uint32_t at) {
    const Instruction& instruction = body_.instructions[at];
    const std::string_view opcode = instruction.opcode;
    if (opcode == "add" || opcode == "sub") {
      if (const auto format = plain_format(instruction, 2); format && can_fuse(*format)) {
        add_sum(at, *format);
        return {};
      }
    } else if (opcode == "mov" || opcode == "cvt" || opcode == "neg") {
      if (const Term term = forward(at); term.product != nullptr) return term;
    }
    for_each_read(instruction, [&](uint32_t reg) { round(reg); });
    return opcode == "mul" ? add_product(at) : Term{};
  }

  Term add_product(uint32_t at) {
    const Instruction& instruction = body_.instructions[at];
    const std::optional<Format> format = plain_format(instruction, 2);
    if (!format || !can_fuse(*format) || format->saturates || is_guarded(instruction)) return {};
    Product& product =
        products_.emplace_back(Product{at, *format, {instruction.operands[1], instruction.operands[2]}});
    product.versions = versions_of(product);
    return {&product};
  }

  Term forward(uint32_t at) {
    const Instruction& instruction = body_.instructions[at];
    const std::optional<Format> format = plain_format(instruction, 1);
    if (!format || format->saturates || is_guarded(instruction)) return {};
    Term term = term_in(instruction.operands[1]);
    if (term.product == nullptr) return {};
    const Format& multiplied = term.product->format;
    if (instruction.opcode != "mov" && format->type != multiplied.type.name) return {};
    if (format->flushes && !(multiplied.flushes && multiplied.type == "f32")) return {};
    if (instruction.opcode == "neg") {
      if (format->type == "bf16x2") return {};
      term.negated = !term.negated;
    }
    term.product->forwarders.push_back(at);
    return term;
  }

  void add_sum(uint32_t at, const Format& format) {
    const Instruction& instruction = body_.instructions[at];
    const std::array terms{term_in(instruction.operands[1]), term_in(instruction.operands[2])};
    if (is_guarded(instruction)) round(instruction.operands[0].index);
    if (terms[0].product == nullptr && terms[1].product == nullptr) return;
    for (const Term& term : terms) {
      if (term.product == nullptr) continue;
      Product& product = *term.product;
      ++product.uses;
      product.is_rounded |= !format.matches(product.format) || terms[0].product == terms[1].product;
      product.loses_factors |= product.versions != versions_of(product);
    }
    sums_.push_back({at, format, terms});
  }

  static void choose_term(Sum& sum, uint32_t most_uses) {
    if (sum.fused) return;
    const auto uses = [](const Term& term) { return term.is_fusable() ? term.product->uses : UINT32_MAX; };
    const size_t chosen = uses(sum.terms[1]) < uses(sum.terms[0]) ? 1 : 0;
    if (!sum.terms[chosen].is_fusable() || uses(sum.terms[chosen]) > most_uses) return;
    sum.fused = chosen;
    ++sum.terms[chosen].product->fused_uses;
    if (Product* other = sum.terms[1 - chosen].product) other->is_rounded = true;
  }

  void rewrite(Product& product) {
    if (product.fused_uses == 0) return;
    const Instruction& mul = body_.instructions[product.at];
    std::vector<Instruction>& code = replacements_[product.at];
    if (product.loses_factors) {
      const std::string_view bits = product.format.type.bytes == 2 ? "b16" : product.format.type.name;
      for (Operand& factor : product.factors)
        factor = compute(code, mul, "mov", product.format.type.elements == 2 ? "b32" : bits, factor);
    }
    if (product.is_rounded) return code.push_back(mul);
    for (const uint32_t at : product.forwarders) replacements_[at].clear();
  }

  void rewrite(const Sum& sum) {
    if (!sum.fused) return;
    Instruction fma = body_.instructions[sum.at];
    std::vector<Instruction>& code = replacements_[sum.at];
    const Term& term = sum.terms[*sum.fused];
    const bool subtracts = fma.opcode == "sub";
    auto [a, b] = term.product->factors;
    Operand c = fma.operands[2 - *sum.fused];
    if (term.negated != (subtracts && sum.fused == 1)) a = compute(code, fma, "neg", sum.format.type.name, a);
    if (subtracts && sum.fused == 0) c = compute(code, fma, "neg", sum.format.type.name, c);
    fma.opcode = "fma";
    fma.modifiers.insert(fma.modifiers.begin(), "rn");
    fma.operands = {fma.operands[0], a, b, c};
    code.push_back(std::move(fma));
  }

  // Appends an instruction that writes a new register like the result of `origin`, and gives that register.
  Operand compute(std::vector<Instruction>& code, const Instruction& origin, std::string_view opcode,
                  std::string_view type, const Operand& source) {
    Operand result{.kind = Operand::Kind::reg, .index = static_cast<uint32_t>(body_.registers.size())};
    body_.registers.push_back(body_.registers[origin.operands[0].index]);
    code.push_back(
        {.opcode = opcode, .modifiers = {type}, .operands = {result, source}, .location = origin.location});
    return result;
  }

  void splice() {
    std::vector<Instruction> spliced;
    std::vector<uint32_t> moved_to;
    for (uint32_t at = 0; at < body_.instructions.size(); ++at) {
      moved_to.push_back(spliced.size());
      if (const auto found = replacements_.find(at); found != replacements_.end()) {
        std::ranges::move(found->second, std::back_inserter(spliced));
      } else {
        spliced.push_back(std::move(body_.instructions[at]));
      }
    }
    moved_to.push_back(spliced.size());
    for (Instruction& instruction : spliced) move_labels(instruction.operands, moved_to);
    body_.instructions = std::move(spliced);
  }

  static void move_labels(std::vector<Operand>& operands, const std::vector<uint32_t>& moved_to) {
    for (Operand& operand : operands) {
      if (operand.kind == Operand::Kind::label) operand.index = moved_to[operand.index];
      move_labels(operand.parts, moved_to);
    }
  }

  // Nothing, unless the result is a register of the type's size, and so is each source that is no literal.
  [[nodiscard]] std::optional<Format> plain_format(const Instruction& instruction, size_t sources) const {
    const std::optional<Format> format = format_without_rounding(instruction);
    if (!format || instruction.operands.size() != sources + 1 ||
        instruction.operands[0].kind != Operand::Kind::reg ||
        instruction.second_result.kind != Operand::Kind::sink) {
      return std::nullopt;
    }
    const auto fits = [&](const Operand& operand) {
      if (operand.kind != Operand::Kind::reg)
        return operand.kind == Operand::Kind::f32 || operand.kind == Operand::Kind::f64;
      return !operand.negated && body_.registers[operand.index].bytes == format->type.bytes;
    };
    return std::ranges::all_of(instruction.operands, fits) ? format : std::nullopt;
  }

  [[nodiscard]] Term term_in(const Operand& operand) const {
    const auto found = operand.kind == Operand::Kind::reg ? terms_.find(operand.index) : terms_.end();
    return found == terms_.end() ? Term{} : found->second;
  }

  void round(uint32_t reg) {
    if (const auto found = terms_.find(reg); found != terms_.end()) found->second.product->is_rounded = true;
  }

  [[nodiscard]] std::array<uint32_t, 2> versions_of(const Product& product) const {
    const auto version = [&](const Operand& factor) {
      return factor.kind == Operand::Kind::reg ? versions_[factor.index] : 0;
    };
    return {version(product.factors[0]), version(product.factors[1])};
  }

  ptx::Body& body_;
  std::vector<bool> crosses_blocks_;  // For each register, whether some block reads it before writing it.
  std::vector<uint32_t> versions_;    // For each register, how often it has been written.
  std::map<uint32_t, Term> terms_;    // The registers that hold products, at this point of the block.
  std::deque<Product> products_;
  std::vector<Sum> sums_;
  std::unordered_map<uint32_t, std::vector<Instruction>> replacements_;
};

}  // namespace

void contract(ptx::Body& body) { Contraction{body}.run(); }

}  // namespace opencudart::cpu
