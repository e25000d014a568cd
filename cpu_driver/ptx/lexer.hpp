// Cuts PTX text into tokens, on demand and with one token of look-ahead.
#pragma once

#include <cstdint>
#include <string_view>

namespace opencudart::cpu::ptx {

struct Token {
  enum class Kind : uint8_t {
    end,
    name,
    dotted,  // A directive or a modifier. Its text lacks the dot.
    integer,
    f32,
    f64,
    string,  // Its text lacks the quotes.
    punctuation,
  };

  Kind kind = Kind::end;
  std::string_view text;
  uint64_t bits = 0;  // A number's value.
  uint32_t line = 0;

  [[nodiscard]] bool is(char mark) const {
    return kind == Kind::punctuation && text.size() == 1 && text[0] == mark;
  }
};

// A stretch of a module's text.
struct Excerpt {
  std::string_view text;
  uint32_t first_line = 1;
};

// Throws the LoadError for a mistake in PTX.
[[noreturn]] void invalid_ptx(uint32_t line, std::string_view message);

class Lexer {
 public:
  explicit Lexer(Excerpt excerpt);

  [[nodiscard]] const Token& peek() const { return token_; }
  [[nodiscard]] Token peek_further() const;  // The token after the next.
  [[nodiscard]] bool at(Token::Kind kind) const { return token_.kind == kind; }
  [[nodiscard]] bool at(char mark) const { return token_.is(mark); }
  Token take();

  // Each takes the next token if it is the one named.
  bool accept(char mark);
  bool accept_dotted(std::string_view text);

  void expect(char mark);
  std::string_view expect_name();
  uint64_t expect_integer(uint64_t most = UINT32_MAX);

  // From the next token, which is '{', through the matching '}', without looking at what lies between.
  Excerpt take_braces();
  void skip_statement();

  [[noreturn]] void fail(std::string_view message) const;
  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  [[nodiscard]] char ahead(size_t distance = 0) const {
    return position_ + distance < text_.size() ? text_[position_ + distance] : '\0';
  }
  void advance();
  bool skip_comment();
  bool skip_line_marker();
  [[nodiscard]] bool at_fraction() const;
  void scan_punctuation();
  void scan_word();
  void scan_string();
  void scan_number();

  std::string_view text_;
  size_t position_ = 0;
  uint32_t line_;
  Token token_;
};

}  // namespace opencudart::cpu::ptx
