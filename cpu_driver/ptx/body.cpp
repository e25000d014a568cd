// The grammar of a function's body.
#include "cpu_driver/ptx/body.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cpu_driver/ptx/allowance.hpp"
#include "cpu_driver/ptx/limits.hpp"
#include "cpu_driver/ptx/scopes.hpp"

namespace opencudart::cpu::ptx {
namespace {

using Kind = Operand::Kind;

class BodyParser {
 public:
  explicit BodyParser(const Function& function) : function_(function), lexer_(function.body) {}

  Body parse() {
    location_.ptx_line = function_.line;
    const size_t semicolons = std::ranges::count(function_.body.text, ';');
    body_.instructions.reserve(std::min(semicolons + 1, limits::statements));
    if (function_.is_kernel) {
      declare_kernel_parameters();
    } else {
      declare_formals();
    }
    lexer_.expect('{');
    parse_scope();
    add({.opcode = "ret", .location = location_});
    for (size_t i = 0; i < body_.instructions.size(); ++i) {
      for (Operand& operand : body_.instructions[i].operands) resolve_label(operand, scope_of_[i]);
    }
    return std::move(body_);
  }

 private:
  // A register that stands for a slot in the frame.
  struct Passed {
    Operand value;
    Operand slot;
  };

  void declare_kernel_parameters() {
    uint32_t end = 0;
    const std::vector<uint32_t> offsets = lay_out(function_.parameters, end);
    for (size_t i = 0; i < offsets.size(); ++i) {
      const Declaration& parameter = function_.parameters[i];
      const auto size = static_cast<uint32_t>(parameter.size);
      scopes_.define(parameter.name, {.kind = Kind::kernel_parameter, .index = offsets[i], .size = size},
                     parameter.line);
    }
  }

  void declare_formals() {
    std::vector<Passed> passed_in;
    for (const Declaration& result : function_.results) {
      body_.frame.results.push_back(declare_formal(result, passed_out_));
    }
    for (const Declaration& parameter : function_.parameters) {
      body_.frame.parameters.push_back(declare_formal(parameter, passed_in));
    }
    for (const Passed& passed : passed_in) add_transfer("ld", passed, {});
  }

  Slot declare_formal(const Declaration& formal, std::vector<Passed>& in_registers) {
    const Operand slot = reserve(formal, Kind::call_parameter);
    if (formal.space == Space::reg) {
      scopes_.define_register(formal);
      in_registers.push_back({*scopes_.find(formal.name, scopes_.current()), slot});
    } else {
      scopes_.define(formal.name, slot, formal.line);
    }
    return {slot.index, slot.size};
  }

  Operand reserve(const Declaration& declaration, Kind kind) {
    const uint32_t offset = lay_out({declaration}, frame_end_)[0];
    body_.frame.size = std::max(body_.frame.size, frame_end_);
    body_.frame.alignment = std::max<uint32_t>(body_.frame.alignment, declaration.alignment);
    return {.kind = kind, .index = offset, .size = static_cast<uint32_t>(declaration.size)};
  }

  void parse_scope() {
    const uint32_t outer_end = frame_end_;
    const uint32_t outer_locals = body_.frame.local_bytes;
    statements_.spend(lexer_);
    scopes_.open(lexer_.peek().line);
    while (!lexer_.accept('}')) {
      location_.ptx_line = lexer_.peek().line;
      if (lexer_.accept('{')) {
        parse_scope();
      } else if (lexer_.at(Token::Kind::dotted)) {
        parse_directive();
      } else if (!lexer_.accept(';')) {
        parse_statement();
      }
    }
    scopes_.close();
    // The next call's arguments may take this one's place, but a local variable's address may outlive its
    // scope.
    if (body_.frame.local_bytes == outer_locals) frame_end_ = outer_end;
  }

  void parse_directive() {
    if (lexer_.accept_dotted("loc")) return parse_location();
    if (lexer_.accept_dotted("pragma")) return lexer_.skip_statement();
    const std::optional<Space> space = accept_space(lexer_);
    if (!space) lexer_.fail(fmt::format("unknown directive .{}", lexer_.peek().text));
    const Declaration head = parse_declaration_head(lexer_, *space);
    do {
      declare(parse_declarator(lexer_, head));
    } while (lexer_.accept(','));
    lexer_.expect(';');
  }

  void declare(const Declaration& declaration) {
    statements_.spend(lexer_);
    const auto define = [&](Operand meaning) {
      scopes_.define(declaration.name, std::move(meaning), declaration.line);
    };
    switch (declaration.space) {
      case Space::reg:
        if (!lexer_.accept('<')) return scopes_.define_register(declaration);
        scopes_.define_registers(declaration, lexer_.expect_integer());
        return lexer_.expect('>');
      case Space::parameter: return define(reserve(declaration, Kind::call_parameter));
      case Space::local:
        define(reserve(declaration, Kind::local));
        body_.frame.local_bytes += declaration.size;
        return;
      case Space::shared:
        define({.kind = Kind::shared, .index = static_cast<uint32_t>(body_.shared.size())});
        return body_.shared.push_back(declaration);
      default: lexer_.fail("global and constant variables inside a function are not supported");
    }
  }

  // .loc FILE LINE COLUMN [, function_name LABEL, inlined_at FILE LINE COLUMN]
  void parse_location() {
    const auto place = parse_place();
    location_.source = {place[0], place[1]};
    location_.inlined_at = {};
    if (lexer_.accept(',')) {
      while (!lexer_.at(Token::Kind::end) && lexer_.take().text != "inlined_at") continue;
      const auto caller = parse_place();
      const auto outer = outermost_call_.find(caller);
      const bool is_nested = outer != outermost_call_.end() && outer->second.line != 0;
      location_.inlined_at = is_nested ? outer->second : SourceLine{caller[0], caller[1]};
    }
    if (outermost_call_.insert_or_assign(place, location_.inlined_at).second) places_.spend(lexer_);
  }

  std::array<uint32_t, 3> parse_place() {
    std::array<uint32_t, 3> place{};
    for (uint32_t& number : place) number = lexer_.expect_integer();
    return place;
  }

  void parse_statement() {
    Instruction instruction{.location = location_};
    if (lexer_.accept('@')) {
      instruction.guard.negated = lexer_.accept('!');
      const Operand* guard = scopes_.find(lexer_.expect_name(), scopes_.current());
      if (guard == nullptr || guard->kind != Kind::reg) lexer_.fail("a guard must be a predicate register");
      instruction.guard.kind = Kind::reg;
      instruction.guard.index = guard->index;
    }
    if (!lexer_.at(Token::Kind::name)) lexer_.fail_expecting("an instruction");
    instruction.opcode = lexer_.take().text;
    if (lexer_.accept(':')) return parse_labelled(instruction.opcode);
    while (lexer_.at(Token::Kind::dotted)) {
      operands_.spend(lexer_);
      instruction.modifiers.push_back(lexer_.take().text);
    }
    if (!lexer_.at(';')) {
      do {
        instruction.operands.push_back(parse_operand(0));
        if (lexer_.accept('|')) instruction.second_result = parse_operand(0);
      } while (lexer_.accept(','));
    }
    lexer_.expect(';');
    if (instruction.opcode == "call") return add_call(std::move(instruction));
    add(std::move(instruction));
  }

  void parse_labelled(std::string_view name) {
    Operand meaning{.kind = Kind::label, .index = static_cast<uint32_t>(body_.instructions.size())};
    if (lexer_.accept_dotted("callprototype") || lexer_.accept_dotted("calltargets")) {
      return lexer_.skip_statement();
    }
    if (lexer_.accept_dotted("branchtargets")) meaning = parse_branch_targets();
    statements_.spend(lexer_);
    scopes_.define(name, std::move(meaning), location_.ptx_line);
  }

  // Each use copies the list, so lists of lists would double at every step.
  Operand parse_branch_targets() {
    Operand targets = parse_list(';', 0);
    const auto is_label = [](const Operand& it) { return it.kind == Kind::label || it.kind == Kind::symbol; };
    if (!std::ranges::all_of(targets.parts, is_label)) {
      invalid_ptx(location_.ptx_line, "a branch target must be a label");
    }
    return targets;
  }

  Operand parse_operand(size_t depth) {
    if (depth > limits::nesting) {
      lexer_.fail(fmt::format("operands are nested past the limit of {}", limits::nesting));
    }
    operands_.spend(lexer_);
    if (lexer_.accept('{')) return parse_list('}', depth);
    if (lexer_.accept('(')) return parse_list(')', depth);
    if (lexer_.accept('[')) {
      Operand address = parse_list(']', depth);
      if (address.parts.empty()) lexer_.fail("an address is empty");
      address.kind = Kind::address;
      address.value = std::exchange(address.parts[0].value, 0);
      return address;
    }
    const bool negated = lexer_.accept('!');
    Operand operand = lexer_.at(Token::Kind::name) ? parse_name() : parse_literal();
    operand.negated = negated;
    while (lexer_.accept('+') || lexer_.at('-')) operand.value += parse_literal().value;
    return operand;
  }

  Operand parse_list(char closer, size_t depth) {
    Operand list{.kind = Kind::list};
    if (lexer_.accept(closer)) return list;
    do {
      list.parts.push_back(parse_operand(depth + 1));
    } while (lexer_.accept(','));
    lexer_.expect(closer);
    return list;
  }

  Operand parse_literal() {
    const bool negative = lexer_.accept('-');
    const uint64_t bits = lexer_.peek().bits;
    Operand literal;
    switch (lexer_.peek().kind) {
      case Token::Kind::integer:
        literal = {.kind = Kind::integer, .value = negative ? 0 - bits : bits};
        break;
      case Token::Kind::f32: literal = {.kind = Kind::f32, .value = bits ^ (uint64_t{negative} << 31)}; break;
      case Token::Kind::f64: literal = {.kind = Kind::f64, .value = bits ^ (uint64_t{negative} << 63)}; break;
      default: lexer_.fail_expecting("an operand");
    }
    lexer_.take();
    return literal;
  }

  Operand parse_name() {
    const std::string_view name = lexer_.take().text;
    if (name == "_") return {};
    if (name == "WARP_SZ") return {.kind = Kind::integer, .value = 32};
    const Operand* known = scopes_.find(name, scopes_.current());
    if (known != nullptr) operands_.spend(lexer_, known->parts.size());
    Operand operand = known != nullptr ? *known : Operand{.kind = Kind::symbol};
    operand.name = name;
    if (!lexer_.at(Token::Kind::dotted)) return operand;
    operand.selector = lexer_.take().text;
    if (operand.kind != Kind::list) return operand;
    const size_t element = std::min(std::string_view{"xyzw"}.find(operand.selector),
                                    std::string_view{"rgba"}.find(operand.selector));
    if (element >= operand.parts.size()) lexer_.fail(fmt::format("'{}' has no such element", name));
    return operand.parts[element];
  }

  // call [(results),] target [, (arguments)] [, prototype]
  void add_call(Instruction call) {
    std::vector<Operand>& operands = call.operands;
    const Operand none{.kind = Kind::list};
    if (operands.empty() || operands[0].kind != Kind::list) operands.insert(operands.begin(), none);
    if (operands.size() < 2) invalid_ptx(location_.ptx_line, "a call names no function");
    if (operands.size() < 3 || operands[2].kind != Kind::list) operands.insert(operands.begin() + 2, none);
    operands.resize(3);

    const uint32_t outer_end = frame_end_;
    const Operand guard = call.guard;
    const std::vector<Passed> results = give_slots(operands[0]);
    for (const Passed& argument : give_slots(operands[2])) add_transfer("st", argument, guard);
    add(std::move(call));
    for (const Passed& result : results) add_transfer("ld", result, guard);
    frame_end_ = outer_end;
  }

  std::vector<Passed> give_slots(Operand& list) {
    std::vector<Passed> passed;
    for (Operand& part : list.parts) {
      if (part.kind == Kind::call_parameter) continue;
      const Declaration slot{.size = 8, .alignment = 8, .line = location_.ptx_line};
      passed.push_back({part, reserve(slot, Kind::call_parameter)});
      part = passed.back().slot;
    }
    return passed;
  }

  void add_transfer(std::string_view opcode, const Passed& passed, const Operand& guard) {
    std::string_view type = passed.value.kind == Kind::f32 ? "b32" : "b64";
    if (passed.value.kind == Kind::reg) type = body_.registers[passed.value.index].name;
    operands_.spend(lexer_, 5 + passed.value.parts.size());  // With the address's part and two modifiers.
    std::vector<Operand> operands{passed.value, {.kind = Kind::address, .parts = {passed.slot}}};
    if (opcode == "st") std::swap(operands[0], operands[1]);
    add({opcode, {"param", type}, std::move(operands), {}, guard, location_});
  }

  void add(Instruction instruction) {
    if (instruction.opcode == "ret") {
      for (const Passed& result : passed_out_) add_transfer("st", result, instruction.guard);
    }
    statements_.spend(lexer_);
    body_.instructions.push_back(std::move(instruction));
    scope_of_.push_back(scopes_.current());
  }

  void resolve_label(Operand& operand, Scopes::Id scope) {
    if (operand.kind == Kind::symbol) {
      const Operand* known = scopes_.find(operand.name, scope);
      if (known != nullptr && known->kind == Kind::label) operand = *known;
    }
    for (Operand& part : operand.parts) resolve_label(part, scope);
  }

  const Function& function_;
  Lexer lexer_;
  Allowance statements_{"a function", limits::statements, "statements"};
  Allowance operands_{"a function", limits::operands, "operands"};
  Allowance places_{"a function", limits::statements, "source locations"};
  Body body_;
  Scopes scopes_{body_.registers};
  std::vector<Scopes::Id> scope_of_;  // For each instruction.
  std::vector<Passed> passed_out_;
  uint32_t frame_end_ = 0;
  Location location_;
  std::map<std::array<uint32_t, 3>, SourceLine> outermost_call_;
};

}  // namespace

std::string Instruction::spelling() const {
  std::string text{opcode};
  for (const std::string_view modifier : modifiers) (text += '.') += modifier;
  return text;
}

Body parse_body(const Function& function) { return BodyParser{function}.parse(); }

}  // namespace opencudart::cpu::ptx
