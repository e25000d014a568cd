// Evaluates constant expressions by precedence climbing. Where the manual and ptxas differ, ptxas is
// followed.
#include "cpu_driver/ptx/constant_expression.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "cpu_driver/ptx/limits.hpp"

namespace opencudart::cpu::ptx {
namespace {

using enum Constant::Kind;

// 0 for a token that is no binary operator.
int precedence_of(const Token& token) {
  constexpr std::array<std::pair<std::string_view, int>, 18> table{{
      {"*", 10},
      {"/", 10},
      {"%", 10},
      {"+", 9},
      {"-", 9},
      {"<<", 8},
      {">>", 8},
      {"<", 7},
      {">", 7},
      {"<=", 7},
      {">=", 7},
      {"==", 6},
      {"!=", 6},
      {"&", 5},
      {"^", 4},
      {"|", 3},
      {"&&", 2},
      {"||", 1},
  }};
  if (token.kind != Token::Kind::punctuation) return 0;
  const auto* found = std::ranges::find_if(table, [&](const auto& row) { return row.first == token.text; });
  return found == table.end() ? 0 : found->second;
}

Constant truth(bool value) { return {s64, value ? 1U : 0U}; }
Constant real(double value) { return {f64, std::bit_cast<uint64_t>(value)}; }

// ptxas does not widen a 0f literal: in arithmetic, its bits are taken for those of a double.
double real_value(Constant constant) { return std::bit_cast<double>(constant.bits); }

template <typename T>
std::optional<Constant> compare(std::string_view mark, T a, T b) {
  if (mark == "<") return truth(a < b);
  if (mark == ">") return truth(a > b);
  if (mark == "<=") return truth(a <= b);
  if (mark == ">=") return truth(a >= b);
  if (mark == "==") return truth(a == b);
  if (mark == "!=") return truth(a != b);
  return std::nullopt;
}

class ExpressionParser {
 public:
  explicit ExpressionParser(Lexer& lexer) : lexer_(lexer) {}

  Constant parse_conditional(size_t depth) {
    if (lexer_.at(Token::Kind::f32)) return {f32, lexer_.take().bits};  // No operator may touch one.
    const Constant condition = parse_binary(1, depth);
    if (!lexer_.accept('?')) return condition;
    const Constant if_true = integer(parse_conditional(depth + 1));
    lexer_.expect(':');
    const Constant if_false = integer(parse_conditional(depth + 1));
    return integer(condition).bits != 0 ? if_true : if_false;
  }

  [[nodiscard]] Constant integer(Constant constant) const {
    if (!constant.is_integer()) lexer_.fail("an integer is needed where a floating-point constant stands");
    return constant;
  }

 private:
  Constant parse_binary(int least_precedence, size_t depth) {
    Constant left = parse_unary(depth);
    for (int precedence = 0; (precedence = precedence_of(lexer_.peek())) >= least_precedence;) {
      const std::string_view mark = lexer_.take().text;
      const Constant right = parse_binary(precedence + 1, depth);
      left = left.is_integer() || right.is_integer() ? apply(mark, integer(left), integer(right))
                                                     : apply(mark, real_value(left), real_value(right));
    }
    return left;
  }

  Constant parse_unary(size_t depth) {
    if (depth > limits::nesting) {
      lexer_.fail(fmt::format("operands are nested past the limit of {}", limits::nesting));
    }
    if (lexer_.accept('+')) return parse_unary(depth + 1);
    if (lexer_.accept('-')) return negate(parse_unary(depth + 1));
    if (lexer_.accept('!')) return truth(integer(parse_unary(depth + 1)).bits == 0);
    if (lexer_.accept('~')) return {u64, ~integer(parse_unary(depth + 1)).bits};
    if (!lexer_.accept('(')) return parse_literal();
    if (lexer_.at(Token::Kind::dotted)) {
      const bool is_signed = lexer_.accept_dotted("s64");
      if (!is_signed && !lexer_.accept_dotted("u64")) lexer_.fail_expecting(".s64 or .u64");
      lexer_.expect(')');
      return {is_signed ? s64 : u64, integer(parse_unary(depth + 1)).bits};
    }
    const Constant inner = parse_conditional(depth + 1);
    lexer_.expect(')');
    return inner;
  }

  Constant parse_literal() {
    if (lexer_.at(Token::Kind::f64)) return {f64, lexer_.take().bits};
    if (!lexer_.at(Token::Kind::integer)) lexer_.fail_expecting("an operand");
    const Token token = lexer_.take();
    return {token.text.ends_with('U') || token.bits > INT64_MAX ? u64 : s64, token.bits};
  }

  static Constant negate(Constant constant) {
    return constant.is_integer() ? Constant{constant.kind, 0 - constant.bits} : real(-real_value(constant));
  }

  [[nodiscard]] Constant apply(std::string_view mark, double a, double b) const {
    if (const auto verdict = compare(mark, a, b)) return *verdict;
    if (mark == "+") return real(a + b);
    if (mark == "-") return real(a - b);
    if (mark == "*") return real(a * b);
    if (mark != "/") lexer_.fail(fmt::format("'{}' needs integers", mark));
    if (b == 0) lexer_.fail("a constant is divided by zero");
    return real(a / b);
  }

  [[nodiscard]] Constant apply(std::string_view mark, Constant left, Constant right) const {
    const Constant::Kind kind = left.kind == s64 && right.kind == s64 ? s64 : u64;
    const uint64_t a = left.bits;
    const uint64_t b = right.bits;
    const auto signed_a = static_cast<int64_t>(a);
    const auto signed_b = static_cast<int64_t>(b);
    if (const auto verdict = kind == s64 ? compare(mark, signed_a, signed_b) : compare(mark, a, b)) {
      return *verdict;
    }
    if (mark == "&&") return truth(a != 0 && b != 0);
    if (mark == "||") return truth(a != 0 || b != 0);
    if (mark == "+") return {kind, a + b};
    if (mark == "-") return {kind, a - b};
    if (mark == "*") return {kind, a * b};
    if (mark == "&") return {kind, a & b};
    if (mark == "^") return {kind, a ^ b};
    if (mark == "|") return {kind, a | b};
    if (mark == "<<") return {left.kind, a << b % 64};
    if (mark == ">>") return {left.kind, left.kind == s64 ? signed_a >> b % 64 : a >> b % 64};
    if (b == 0) lexer_.fail("a constant is divided by zero");
    if (mark == "%") return {u64, a % b};
    if (kind == u64) return {u64, a / b};
    return {s64,
            signed_b == -1 ? 0 - a : signed_a / signed_b};  // The host traps on the least number over -1.
  }

  Lexer& lexer_;
};

}  // namespace

Constant parse_constant(Lexer& lexer) { return ExpressionParser{lexer}.parse_conditional(0); }

uint64_t parse_integer_constant(Lexer& lexer) {
  ExpressionParser parser{lexer};
  return parser.integer(parser.parse_conditional(0)).bits;
}

uint64_t parse_offset(Lexer& lexer) {
  return lexer.accept('+') || lexer.at('-') ? parse_integer_constant(lexer) : 0;
}

}  // namespace opencudart::cpu::ptx
