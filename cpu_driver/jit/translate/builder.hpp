// Writes one function in LLVM's textual IR.
#pragma once

#include <fmt/format.h>

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace opencudart::cpu::jit {

struct Type {
  enum class Kind : uint8_t { integer, floating, pointer };

  Kind kind = Kind::integer;
  uint16_t bits = 32;
  uint16_t lanes = 0;  // 0 for a scalar.

  [[nodiscard]] Type with_lanes(unsigned count) const { return {kind, bits, static_cast<uint16_t>(count)}; }
  [[nodiscard]] Type integer(unsigned width) const {
    return {Kind::integer, static_cast<uint16_t>(width), lanes};
  }
  [[nodiscard]] Type floating(unsigned width) const {
    return {Kind::floating, static_cast<uint16_t>(width), lanes};
  }
  [[nodiscard]] bool is_floating() const { return kind == Kind::floating; }
  bool operator==(const Type&) const = default;
};

inline constexpr Type i1{Type::Kind::integer, 1};
inline constexpr Type i32{Type::Kind::integer, 32};
inline constexpr Type i64{Type::Kind::integer, 64};
inline constexpr Type ptr{Type::Kind::pointer, 64};

// An SSA value, or an integer that is the same in all lanes.
struct Term {
  Type type;
  bool is_constant = true;
  int64_t value = 0;  // A constant's, sign-extended, or else the value's number.

  [[nodiscard]] bool is(int64_t constant) const { return is_constant && value == constant; }
  bool operator==(const Term&) const = default;
};

[[nodiscard]] Term constant(Type type, int64_t value);

// For fmt. A term is written after its type, and its name alone.
[[nodiscard]] std::string text(Type type);
[[nodiscard]] std::string text(const Term& term);
[[nodiscard]] std::string name(const Term& term);

class Builder {
 public:
  using Block = size_t;
  using Phi = std::pair<Block, size_t>;

  static constexpr Term context{ptr, false, 0};
  static constexpr Term registers{ptr, false, 1};
  static constexpr const char* function_name = "region";

  // The first block is for allocations.
  Builder() : blocks_(2) {}

  [[nodiscard]] Block new_block();
  [[nodiscard]] Block block() const { return current_; }
  void continue_in(Block block) { current_ = block; }
  void jump(Block target);
  void branch(Term condition, Block if_true, Block if_false);
  // Goes on in a new block if the condition holds, and returns another for the rare case that it does not.
  [[nodiscard]] Block expect(Term condition);
  void give_back(uint32_t result);

  [[nodiscard]] std::pair<Term, Phi> phi(Block block, Type type);
  void add_incoming(Phi phi, Term value, Block from);

  // The instructions are LLVM's, by name.
  Term binary(std::string_view instruction, Term a, Term b);
  Term binary(std::string_view instruction, Term a, int64_t b) {
    return binary(instruction, a, constant(a.type, b));
  }
  Term compare(std::string_view predicate, Term a, Term b);
  Term compare(std::string_view predicate, Term a, int64_t b) {
    return compare(predicate, a, constant(a.type, b));
  }
  Term cast(std::string_view instruction, Term value, Type to);
  Term select(Term condition, Term a, Term b);
  Term negate_float(Term a);
  // Gives any lanes that were never written some value.
  Term freeze(Term a) { return emit(a.type, "freeze {}", text(a)); }
  // Of llvm.NAME, whose one overloaded type is that of its first argument.
  Term intrinsic(std::string_view name, std::initializer_list<Term> arguments,
                 std::optional<Type> result = {});
  Term call(Type result, Term function, std::initializer_list<Term> arguments);

  Term bits_as(Term value, Type to) { return cast("bitcast", value, to); }
  Term resize(Term value, unsigned bits, bool is_signed = false);
  Term float_constant(Type type, double value);

  Term splat(Term scalar, unsigned lanes);
  Term vector_of(Type element, std::span<const int64_t> values);
  Term shuffle(Term a, Term b, std::span<const int64_t> indices);
  Term concatenate(std::span<const Term> parts);
  Term slice(Term vector, unsigned first, unsigned count, unsigned step = 1);
  Term element(Term vector, Term index);
  Term with_element(Term vector, Term value, unsigned index);

  Term offset(Term pointer, Term bytes);
  Term offset(Term pointer, size_t bytes) {
    return offset(pointer, constant(i64, static_cast<int64_t>(bytes)));
  }
  // An invariant value stays the same while the function runs.
  Term load(Type type, Term pointer, bool is_invariant = false);
  void store(Term value, Term pointer);
  void prefetch(Term pointer);
  Term gather(Type element, Term pointers);
  Term add_atomically(Term pointer, Term value);
  // Room for a row of wide values. Each number has its own.
  Term scratch(unsigned number);

  [[nodiscard]] std::string finish() const;

 private:
  struct Body {
    std::vector<std::string> phis;
    std::string text;
  };

  template <typename... Arguments>
  Term emit(Type type, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    const Term result{type, false, next_value_++};
    line("{} = {}", name(result), fmt::format(format, std::forward<Arguments>(arguments)...));
    return result;
  }
  template <typename... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    blocks_[current_].text += "  " + fmt::format(format, std::forward<Arguments>(arguments)...) + '\n';
  }
  Term call_declared(const std::string& function, Type result, std::initializer_list<Term> arguments);

  std::vector<Body> blocks_;
  Block current_ = 1;
  int64_t next_value_ = 2;
  std::set<std::string> declarations_;
  std::vector<Term> scratch_;
};

}  // namespace opencudart::cpu::jit
