// PTX's lexical rules.
#include "cpu_driver/ptx/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "base/binaries/load_error.hpp"
#include "base/text/printable.hpp"

namespace opencudart::cpu::ptx {
namespace {

// <cctype> would follow the program's locale.
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char lower(char c) { return static_cast<char>(c | 0x20); }
constexpr bool is_word_character(char c) {
  return (lower(c) >= 'a' && lower(c) <= 'z') || is_digit(c) || c == '_' || c == '$';
}

template <typename Number, typename... Base>
bool parse_all(std::string_view text, Number& number, Base... base) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  return error == std::errc{} && end == text.end();
}

// As in ptxas, a literal that is too long keeps its low 64 bits.
bool parse_integer(std::string_view digits, unsigned base, uint64_t& value) {
  for (const char c : digits) {
    const unsigned digit = is_digit(c) ? c - '0' : lower(c) >= 'a' ? lower(c) - 'a' + 10 : base;
    if (digit >= base) return false;
    value = value * base + digit;
  }
  return !digits.empty();
}

bool parse_number(Token& token) {
  std::string_view text = token.text;
  const char prefix = text.size() > 2 && text[0] == '0' ? lower(text[1]) : '\0';
  if (prefix == 'f' || prefix == 'd') {
    token.kind = prefix == 'f' ? Token::Kind::f32 : Token::Kind::f64;
    return text.size() == (prefix == 'f' ? 10 : 18) && parse_all(text.substr(2), token.bits, 16);
  }
  if (prefix != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    double value = 0;
    const bool parsed = parse_all(text, value);
    token.kind = Token::Kind::f64;
    token.bits = std::bit_cast<uint64_t>(value);
    return parsed;
  }
  token.kind = Token::Kind::integer;
  if (text.ends_with('U')) text.remove_suffix(1);
  if (prefix == 'x' || prefix == 'b')
    return parse_integer(text.substr(2), prefix == 'x' ? 16 : 2, token.bits);
  return parse_integer(text, text[0] == '0' ? 8 : 10, token.bits);
}

}  // namespace

void invalid_ptx(uint32_t line, std::string_view message) {
  throw LoadError(CUDA_ERROR_INVALID_PTX, fmt::format("PTX line {}: {}", line, printable(message)));
}

Lexer::Lexer(Excerpt excerpt) : text_(excerpt.text), line_(excerpt.first_line) { advance(); }

Token Lexer::take() {
  const Token token = token_;
  advance();
  return token;
}

Token Lexer::peek_further() const {
  Lexer copy = *this;
  copy.advance();
  return copy.token_;
}

bool Lexer::accept(char mark) {
  if (!at(mark)) return false;
  advance();
  return true;
}

bool Lexer::accept_dotted(std::string_view text) {
  if (!at(Token::Kind::dotted) || token_.text != text) return false;
  advance();
  return true;
}

void Lexer::expect(char mark) {
  if (!accept(mark)) fail_expecting(fmt::format("'{}'", mark));
}

std::string_view Lexer::expect_name() {
  if (!at(Token::Kind::name)) fail_expecting("a name");
  return take().text;
}

uint64_t Lexer::expect_integer(uint64_t most) {
  if (!at(Token::Kind::integer)) fail_expecting("an integer");
  if (token_.bits > most) fail(fmt::format("{} is past the limit of {}", token_.bits, most));
  return take().bits;
}

Excerpt Lexer::take_braces() {
  if (!at('{')) fail_expecting("'{'");
  const size_t start = position_ - 1;
  const uint32_t first_line = line_;
  for (size_t depth = 1; depth > 0;) {
    if (position_ == text_.size()) invalid_ptx(first_line, "'{' is never closed");
    const char c = text_[position_];
    if (c == '"') {
      scan_string();
    } else if (c != '/' || !skip_comment()) {
      depth += c == '{' ? 1 : 0;
      depth -= c == '}' ? 1 : 0;
      line_ += c == '\n' ? 1 : 0;
      ++position_;
    }
  }
  const Excerpt excerpt{text_.substr(start, position_ - start), first_line};
  advance();
  return excerpt;
}

void Lexer::skip_statement() {
  while (!at(';') && !at(Token::Kind::end)) advance();
  expect(';');
}

void Lexer::fail(std::string_view message) const { invalid_ptx(token_.line, message); }

void Lexer::fail_expecting(std::string_view what) const {
  if (at(Token::Kind::end)) fail(fmt::format("expected {}, but the text ends", what));
  fail(fmt::format("expected {}, found '{}{}'", what, at(Token::Kind::dotted) ? "." : "",
                   token_.text.substr(0, 64)));
}

void Lexer::advance() {
  for (char c = ahead();; c = ahead()) {
    if (c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == '\f') {
      line_ += c == '\n' ? 1 : 0;
      ++position_;
    } else if (c == '#' ? !skip_line_marker() : c != '/' || !skip_comment()) {
      break;
    }
  }
  token_ = {.line = line_};
  if (position_ == text_.size()) return;
  const char c = ahead();
  if (is_digit(c) || at_fraction()) {
    scan_number();
  } else if (is_word_character(c) || ((c == '%' || c == '.') && is_word_character(ahead(1)))) {
    scan_word();
  } else if (c == '"') {
    scan_string();
  } else if (c > ' ' && c < 0x7f) {
    scan_punctuation();
  } else {
    fail(fmt::format("unexpected byte {:#04x}", static_cast<unsigned char>(c)));
  }
}

bool Lexer::skip_comment() {
  if (ahead(1) == '/') {
    position_ = std::min(text_.find('\n', position_), text_.size());
    return true;
  }
  if (ahead(1) != '*') return false;
  const size_t end = text_.find("*/", position_ + 2);
  if (end == std::string_view::npos) invalid_ptx(line_, "a comment is never closed");
  line_ += std::ranges::count(text_.substr(position_, end - position_), '\n');
  position_ = end + 2;
  return true;
}

// A preprocessor's `#line 5 "file"` or `# 5 "file"`. Messages go on counting the lines of the PTX itself.
bool Lexer::skip_line_marker() {
  const size_t start = text_.find_first_not_of(" \t", position_ + 1);
  if (start == std::string_view::npos ||
      !(is_digit(text_[start]) || text_.substr(start).starts_with("line"))) {
    return false;
  }
  position_ = std::min(text_.find('\n', position_), text_.size());
  return true;
}

// .5 and .5e3 are numbers, but .2d is a modifier.
bool Lexer::at_fraction() const {
  if (ahead() != '.' || !is_digit(ahead(1))) return false;
  size_t length = 2;
  while (is_digit(ahead(length))) ++length;
  return !is_word_character(ahead(length)) || lower(ahead(length)) == 'e';
}

void Lexer::scan_punctuation() {
  constexpr std::array<std::string_view, 8> pairs{"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
  const bool may_be_pair = ahead(1) == ahead() || ahead(1) == '=';
  const size_t length = may_be_pair && std::ranges::count(pairs, text_.substr(position_, 2)) != 0 ? 2 : 1;
  token_.kind = Token::Kind::punctuation;
  token_.text = text_.substr(position_, length);
  position_ += length;
}

void Lexer::scan_word() {
  const bool dotted = ahead() == '.';
  const size_t start = position_ + (dotted ? 1 : 0);
  for (++position_;; ++position_) {
    if (dotted && ahead() == ':' && ahead(1) == ':') {
      ++position_;
    } else if (!is_word_character(ahead())) {
      break;
    }
  }
  token_.kind = dotted ? Token::Kind::dotted : Token::Kind::name;
  token_.text = text_.substr(start, position_ - start);
  if (!dotted && token_.text == "WARP_SZ") token_ = {Token::Kind::integer, token_.text, 32, line_};
}

// There are no escapes: a folder's name may end with a backslash.
void Lexer::scan_string() {
  const size_t start = ++position_;
  for (; ahead() != '"'; ++position_) {
    if (position_ >= text_.size() || ahead() == '\n') invalid_ptx(line_, "a string is never closed");
  }
  token_.kind = Token::Kind::string;
  token_.text = text_.substr(start, position_++ - start);
}

void Lexer::scan_number() {
  const size_t start = position_;
  const bool decimal =
      ahead() != '0' || std::string_view{"xbfd"}.find(lower(ahead(1))) == std::string_view::npos;
  const auto at_exponent_sign = [&] {
    return decimal && (ahead() == '+' || ahead() == '-') && lower(text_[position_ - 1]) == 'e';
  };
  while (is_word_character(ahead()) || ahead() == '.' || at_exponent_sign()) ++position_;
  token_.text = text_.substr(start, position_ - start);
  if (!parse_number(token_)) fail(fmt::format("'{}' is not a number", token_.text.substr(0, 64)));
}

}  // namespace opencudart::cpu::ptx
