// The grammar of initialisers.
#include "cpu_driver/ptx/variable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "cpu_driver/ptx/constant_expression.hpp"
#include "cpu_driver/ptx/limits.hpp"

namespace opencudart::cpu::ptx {
namespace {

class InitialiserParser {
 public:
  InitialiserParser(Lexer& lexer, Variable& variable, SymbolBudget& relocations, SymbolBudget& bytes)
      : lexer_(lexer), variable_(variable), relocations_(relocations), bytes_(bytes) {}

  // Returns how many items the list has. ptxas does not pad a short row: the next one follows it at once.
  uint64_t parse(size_t depth) {
    if (depth > limits::nesting) {
      lexer_.fail(fmt::format("initialisers are nested past the limit of {}", limits::nesting));
    }
    if (!lexer_.accept('{')) {
      append(parse_element());
      return 1;
    }
    if (lexer_.accept('}')) return 0;
    uint64_t items = 0;
    do {
      parse(depth + 1);
      ++items;
    } while (lexer_.accept(','));
    lexer_.expect('}');
    return items;
  }

 private:
  void append(uint64_t bits) {
    const size_t offset = variable_.initial.size();
    bytes_.spend(lexer_, variable_.type.bytes);
    variable_.initial.resize(offset + variable_.type.bytes);
    std::memcpy(&variable_.initial[offset], &bits, std::min<size_t>(variable_.type.bytes, sizeof bits));
  }

  uint64_t parse_element() {
    if (lexer_.at(Token::Kind::name)) return parse_address(0);
    if (lexer_.at(Token::Kind::integer) && lexer_.peek_further().is('(')) return parse_masked();
    const Constant constant = parse_constant(lexer_);
    if (constant.kind != Constant::Kind::f64 || variable_.type.bytes != 4) return constant.bits;
    return std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(constant.bits)));
  }

  // 0xFF00(value) picks out one byte.
  uint64_t parse_masked() {
    const int shift = std::countr_zero(lexer_.take().bits) % 64;
    lexer_.expect('(');
    const uint64_t bits =
        lexer_.at(Token::Kind::name) ? parse_address(shift) : parse_integer_constant(lexer_);
    lexer_.expect(')');
    return bits >> shift & 0xff;
  }

  // Returns what stands in its place until it is known. Global and constant addresses are generic ones here,
  // so generic() changes nothing.
  uint64_t parse_address(int shift) {
    Relocation relocation{.offset = variable_.initial.size(),
                          .symbol = lexer_.expect_name(),
                          .size = std::min<uint8_t>(variable_.type.bytes, 8),
                          .shift = static_cast<uint8_t>(shift)};
    if (relocation.symbol == "generic" && lexer_.accept('(')) {
      relocation.symbol = lexer_.expect_name();
      lexer_.expect(')');
    }
    relocation.addend = parse_offset(lexer_);
    relocations_.spend(lexer_);
    variable_.relocations.push_back(relocation);
    return 0;
  }

  Lexer& lexer_;
  Variable& variable_;
  SymbolBudget& relocations_;
  SymbolBudget& bytes_;
};

}  // namespace

void parse_initialiser(Lexer& lexer, Variable& variable, SymbolBudget& relocations, SymbolBudget& bytes) {
  if (variable.is_opaque) {  // The settings of a texture reference, which no instruction here can use.
    lexer.take_braces();
    return;
  }
  const uint64_t rows = InitialiserParser{lexer, variable, relocations, bytes}.parse(0);
  const bool fits = variable.size != 0 || (!__builtin_mul_overflow(rows, variable.row_size, &variable.size) &&
                                           variable.size <= limits::variable_bytes);
  if (!fits || variable.initial.size() > variable.size) {
    lexer.fail(fmt::format("'{}' has too many initial values", variable.name));
  }
}

}  // namespace opencudart::cpu::ptx
