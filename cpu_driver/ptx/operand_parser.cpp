// Names, constants, vectors, addresses and array elements.
#include "cpu_driver/ptx/operand_parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "cpu_driver/ptx/constant_expression.hpp"
#include "cpu_driver/ptx/limits.hpp"

namespace opencudart::cpu::ptx {
namespace {

// A vector's elements have two sets of names. Past the last element for any other selector.
size_t element_named(std::string_view selector) {
  if (selector.size() != 1) return std::string_view::npos;
  return std::min(std::string_view{"xyzw"}.find(selector), std::string_view{"rgba"}.find(selector));
}

bool is_special_vector(std::string_view name) {
  constexpr std::array<std::string_view, 8> names{
      "%tid", "%ntid", "%ctaid", "%nctaid", "%clusterid", "%nclusterid", "%cluster_ctaid", "%cluster_nctaid"};
  return std::ranges::count(names, name) != 0;
}

// Its fourth element is always zero.
Operand special_vector(std::string_view name) {
  Operand vector{.kind = Operand::Kind::list, .name = name};
  for (const std::string_view axis : {"x", "y", "z"}) {
    vector.parts.push_back({.kind = Operand::Kind::symbol, .name = name, .selector = axis});
  }
  vector.parts.push_back({.kind = Operand::Kind::integer});
  return vector;
}

}  // namespace

Operand OperandParser::parse(size_t depth) {
  if (depth > limits::nesting) {
    lexer_.fail(fmt::format("operands are nested past the limit of {}", limits::nesting));
  }
  operands_.spend(lexer_);
  if (lexer_.accept('{')) return parse_list('}', depth);
  if (lexer_.accept('[')) return parse_address(depth);
  const bool negated =
      lexer_.at('!') && lexer_.peek_further().kind == Token::Kind::name && lexer_.accept('!');
  const Token& second = lexer_.at('-') ? lexer_.peek_further() : Token{};
  const Operand* named =
      second.kind == Token::Kind::name ? scopes_.find(second.text, scopes_.current()) : nullptr;
  const bool has_minus = named != nullptr && named->kind == Operand::Kind::reg && lexer_.accept('-');
  if (!lexer_.at(Token::Kind::name)) return parse_literal();
  Operand operand = parse_name();
  if (lexer_.accept('[')) return parse_element(std::move(operand), depth);
  operand.negated = negated;
  operand.has_minus = has_minus;
  operand.value += parse_offset(lexer_);
  return operand;
}

Operand OperandParser::parse_in_call() {
  if (!lexer_.accept('(')) return parse();
  operands_.spend(lexer_);
  return parse_list(')', 0);
}

Operand OperandParser::parse_list(char closer, size_t depth) {
  Operand list{.kind = Operand::Kind::list};
  if (lexer_.accept(closer)) return list;
  do {
    list.parts.push_back(parse(depth + 1));
  } while (lexer_.accept(','));
  lexer_.expect(closer);
  return list;
}

Operand OperandParser::parse_address(size_t depth) {
  Operand address = parse_list(']', depth);
  if (address.parts.empty()) lexer_.fail("an address is empty");
  address.kind = Operand::Kind::address;
  address.value = std::exchange(address.parts[0].value, 0);
  return address;
}

Operand OperandParser::parse_element(Operand array, size_t depth) {
  operands_.spend(lexer_);
  Operand element{.kind = Operand::Kind::element, .name = array.name};
  element.parts.push_back(std::move(array));
  element.parts.push_back(parse(depth + 1));
  lexer_.expect(']');
  return element;
}

Operand OperandParser::parse_literal() {
  const Constant constant = parse_constant(lexer_);
  const Operand::Kind kind = constant.is_integer()                  ? Operand::Kind::integer
                             : constant.kind == Constant::Kind::f32 ? Operand::Kind::f32
                                                                    : Operand::Kind::f64;
  return {.kind = kind, .value = constant.bits};
}

Operand OperandParser::parse_name() {
  const std::string_view name = lexer_.take().text;
  if (name == "_") return {};
  const Operand* known = scopes_.find(name, scopes_.current());
  Operand operand = known != nullptr          ? *known
                    : is_special_vector(name) ? special_vector(name)
                                              : Operand{.kind = Operand::Kind::symbol};
  if (operand.name.empty()) operand.name = name;
  if (lexer_.at(Token::Kind::dotted)) operand.selector = lexer_.take().text;
  if (operand.selector.empty() || operand.kind != Operand::Kind::list) {
    operands_.spend(lexer_, operand.parts.size());
    return operand;
  }
  const size_t element = element_named(operand.selector);
  if (element >= operand.parts.size() || operand.parts.size() > 4) {
    lexer_.fail(fmt::format("'{}' has no such element", name));
  }
  return operand.parts[element];
}

}  // namespace opencudart::cpu::ptx
