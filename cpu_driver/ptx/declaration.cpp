// The grammar of declarations.
#include "cpu_driver/ptx/declaration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "cpu_driver/ptx/limits.hpp"

namespace opencudart::cpu::ptx {

namespace {

std::optional<Space> accept_space(Lexer& lexer) {
  if (lexer.accept_dotted("reg")) return Space::reg;
  if (lexer.accept_dotted("param")) return Space::parameter;
  if (lexer.accept_dotted("local")) return Space::local;
  if (lexer.accept_dotted("shared")) return Space::shared;
  if (lexer.accept_dotted("global")) return Space::global;
  if (lexer.accept_dotted("const")) return Space::constant;
  return std::nullopt;
}

bool accept_opaque_type(Lexer& lexer) {
  return lexer.accept_dotted("texref") || lexer.accept_dotted("surfref") || lexer.accept_dotted("samplerref");
}

}  // namespace

std::optional<Declaration> parse_declaration_head(Lexer& lexer) {
  Declaration head{.space = Space::generic, .line = lexer.peek().line};
  while (lexer.at(Token::Kind::dotted)) {
    if (const auto space = head.space == Space::generic ? accept_space(lexer) : std::nullopt) {
      head.space = *space;
    } else if (accept_opaque_type(lexer)) {
      head.type = {"b64", Type::Kind::bits, 8};
      head.is_opaque = true;
    } else if (lexer.accept_dotted("align")) {
      head.alignment = lexer.expect_integer(limits::alignment);
      if (!std::has_single_bit(head.alignment)) lexer.fail("an alignment must be a power of two");
    } else if (lexer.accept_dotted("v2")) {
      head.vector_length = 2;
    } else if (lexer.accept_dotted("v4")) {
      head.vector_length = 4;
    } else if (lexer.accept_dotted("attribute")) {
      lexer.expect('(');
      if (!lexer.accept_dotted("managed")) lexer.fail_expecting(".managed");
      lexer.expect(')');
      head.managed = true;
    } else if (lexer.accept_dotted("ptr")) {  // What follows describes the pointee, not the parameter.
      accept_space(lexer);
      if (lexer.accept_dotted("align")) lexer.expect_integer();
    } else if (const auto type = find_type(lexer.peek().text)) {
      head.type = *type;
      lexer.take();
    } else {
      break;
    }
  }
  if (head.space == Space::generic) return std::nullopt;
  if (head.type.bytes == 0) lexer.fail_expecting("a type");
  head.size = head.row_size = head.element_size();
  head.alignment = std::max(head.alignment, head.size);
  return head;
}

Declaration parse_declarator(Lexer& lexer, Declaration head) {
  head.name = lexer.expect_name();
  for (bool is_first = true; lexer.accept('['); is_first = false) {
    const uint64_t length = lexer.at(']') ? 0 : lexer.expect_integer(limits::variable_bytes);
    if (__builtin_mul_overflow(head.size, length, &head.size) ||
        __builtin_mul_overflow(head.row_size, is_first ? 1 : length, &head.row_size) ||
        std::max(head.size, head.row_size) > limits::variable_bytes) {
      lexer.fail(fmt::format("'{}' is larger than the limit of {} bytes", head.name, limits::variable_bytes));
    }
    lexer.expect(']');
  }
  return head;
}

std::vector<std::string_view> parse_series(Lexer& lexer, std::string_view name, GeneratedNames& made,
                                           SymbolBudget& budget) {
  const bool is_series = lexer.accept('<');
  const uint64_t count = is_series ? lexer.expect_integer() : 1;
  budget.spend(lexer, count);
  if (!is_series) return {name};
  // Or a long name would be copied until memory runs out.
  budget.spend(lexer, count * (name.size() / 64));
  lexer.expect('>');
  std::vector<std::string_view> names;
  names.reserve(count);
  for (uint64_t number = 0; number < count; ++number) {
    names.push_back(made.emplace_back(fmt::format("{}{}", name, number)));
  }
  return names;
}

}  // namespace opencudart::cpu::ptx
