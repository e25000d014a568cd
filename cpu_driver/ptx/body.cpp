// The grammar of a function's body.
#include "cpu_driver/ptx/body.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "cpu_driver/ptx/limits.hpp"
#include "cpu_driver/ptx/operand_parser.hpp"
#include "cpu_driver/ptx/scopes.hpp"
#include "cpu_driver/ptx/symbol_budget.hpp"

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
  struct FrameRegister {
    Operand value;
    Operand slot;
  };

  void declare_kernel_parameters() {
    uint32_t end = 0;
    const std::vector<uint32_t> offsets = lay_out(function_.parameters, end);
    for (size_t i = 0; i < offsets.size(); ++i) {
      const Declaration& parameter = function_.parameters[i];
      const auto size = static_cast<uint32_t>(parameter.size);
      scopes_.define(parameter.name,
                     {.kind = Kind::kernel_parameter,
                      .element_size = parameter.element_size(),
                      .index = offsets[i],
                      .size = size},
                     parameter.line);
    }
  }

  void declare_formals() {
    std::vector<FrameRegister> passed_in;
    for (const Declaration& result : function_.results) {
      body_.frame.results.push_back(declare_formal(result, passed_out_));
    }
    for (const Declaration& parameter : function_.parameters) {
      body_.frame.parameters.push_back(declare_formal(parameter, passed_in));
    }
    for (const FrameRegister& passed : passed_in) add_transfer("ld", passed, {});
  }

  Slot declare_formal(Declaration formal, std::vector<FrameRegister>& in_registers) {
    if (formal.size == 0) formal.size = limits::unsized_parameter_bytes;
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
    return {.kind = kind,
            .element_size = declaration.element_size(),
            .index = offset,
            .size = static_cast<uint32_t>(declaration.size)};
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
    if (lexer_.accept_dotted("target")) {
      do {
        lexer_.expect_name();
      } while (lexer_.accept(','));
      return;
    }
    const std::optional<Declaration> head = parse_declaration_head(lexer_);
    if (!head) lexer_.fail(fmt::format("unknown directive .{}", lexer_.peek().text));
    do {
      Declaration declaration = parse_declarator(lexer_, *head);
      if (declaration.space == Space::reg) {
        declare_registers(declaration);
        continue;
      }
      for (const auto name : parse_series(lexer_, declaration.name, body_.made_names, statements_)) {
        declaration.name = name;
        scopes_.define(name, make_variable(declaration), declaration.line);
      }
    } while (lexer_.accept(','));
    lexer_.expect(';');
  }

  void declare_registers(const Declaration& declaration) {
    statements_.spend(lexer_);
    if (!lexer_.accept('<')) return scopes_.define_register(declaration);
    scopes_.define_registers(declaration, lexer_.expect_integer());
    lexer_.expect('>');
  }

  Operand make_variable(const Declaration& declaration) {
    switch (declaration.space) {
      case Space::parameter: return reserve(declaration, Kind::call_parameter);
      case Space::local:
        body_.frame.local_bytes += declaration.size;
        return reserve(declaration, Kind::local);
      case Space::shared:
        body_.shared.push_back(declaration);
        return {.kind = Kind::shared,
                .element_size = declaration.element_size(),
                .index = static_cast<uint32_t>(body_.shared.size() - 1)};
      default: return make_module_variable(declaration);
    }
  }

  // Its name is made from the function's place in the module, which is the same each time the body is parsed.
  Operand make_module_variable(const Declaration& declaration) {
    Variable variable{declaration};
    variable.name = body_.made_names.emplace_back(fmt::format(
        "{} (variable {} of function {})", declaration.name, body_.variables.size(), function_.number));
    if (lexer_.accept('=')) parse_initialiser(lexer_, variable, operands_, initial_bytes_);
    for (Relocation& relocation : variable.relocations) {
      const Operand* known = scopes_.find(relocation.symbol, scopes_.current());
      if (known != nullptr && known->kind == Kind::symbol) relocation.symbol = known->name;
    }
    return {.kind = Kind::symbol, .name = body_.variables.emplace_back(std::move(variable)).name};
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
    if (lexer_.accept('@')) instruction.guard = parse_guard();
    if (!lexer_.at(Token::Kind::name)) lexer_.fail_expecting("an instruction");
    instruction.opcode = lexer_.take().text;
    if (lexer_.accept(':')) return parse_labelled(instruction.opcode);
    while (lexer_.at(Token::Kind::dotted)) {
      operands_.spend(lexer_);
      instruction.modifiers.push_back(lexer_.take().text);
    }
    if (!lexer_.at(';')) {
      do {
        instruction.operands.push_back(instruction.opcode == "call" ? operand_parser_.parse_in_call()
                                                                    : operand_parser_.parse());
        if (lexer_.accept('|')) instruction.second_result = operand_parser_.parse();
      } while (lexer_.accept(','));
    }
    lexer_.expect(';');
    if (instruction.opcode == "call") return add_call(std::move(instruction));
    add(std::move(instruction));
  }

  Operand parse_guard() {
    const bool negated = lexer_.accept('!');
    const std::string_view name = lexer_.expect_name();
    const Operand* known = scopes_.find(name, scopes_.current());
    Operand guard = known != nullptr ? *known : Operand{};
    if (name == "%is_explicit_cluster") {  // The one special register that is a predicate.
      guard = scopes_.make_register({.type = {"pred", Type::Kind::predicate, 1}, .line = location_.ptx_line});
      add({"mov", {"pred"}, {guard, {.kind = Kind::symbol, .name = name}}, {}, {}, location_});
    }
    if (guard.kind != Kind::reg) lexer_.fail("a guard must be a predicate register");
    guard.negated = negated;
    return guard;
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
    Operand targets{.kind = Kind::list};
    do {
      for (const auto name : parse_series(lexer_, lexer_.expect_name(), body_.made_names, operands_)) {
        const Operand* known = scopes_.find(name, scopes_.current());
        if (known != nullptr && known->kind != Kind::label) lexer_.fail("a branch target must be a label");
        targets.parts.push_back(known != nullptr ? *known : Operand{.kind = Kind::symbol, .name = name});
      }
    } while (lexer_.accept(','));
    lexer_.expect(';');
    return targets;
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
    const std::vector<FrameRegister> results = give_slots(operands[0]);
    for (const FrameRegister& argument : give_slots(operands[2])) add_transfer("st", argument, guard);
    add(std::move(call));
    for (const FrameRegister& result : results) add_transfer("ld", result, guard);
    frame_end_ = outer_end;
  }

  std::vector<FrameRegister> give_slots(Operand& list) {
    std::vector<FrameRegister> passed;
    for (Operand& part : list.parts) {
      if (part.kind == Kind::call_parameter) continue;
      const Declaration slot{
          .size = part.parts.empty() ? 8U : 32U, .alignment = 8, .line = location_.ptx_line};
      passed.push_back({part, reserve(slot, Kind::call_parameter)});
      part = passed.back().slot;
      if (passed.back().value.kind == Kind::f64) part.parts = {passed.back().value};
    }
    return passed;
  }

  // A vector goes element by element.
  void add_transfer(std::string_view opcode, const FrameRegister& passed, const Operand& guard) {
    constexpr std::array<std::string_view, 4> types{"b8", "b16", "b32", "b64"};
    const Operand& whole = passed.value;
    uint64_t offset = 0;
    for (const Operand& value : whole.kind == Kind::list ? std::span{whole.parts} : std::span{&whole, 1}) {
      const unsigned size = value.kind == Kind::reg ? body_.registers[value.index].bytes : 8;
      if (offset + size > passed.slot.size)
        invalid_ptx(location_.ptx_line, "an argument has too many elements");
      operands_.spend(lexer_, 5 + value.parts.size());  // With the address's part and two modifiers.
      std::vector<Operand> operands{value, {.kind = Kind::address, .value = offset, .parts = {passed.slot}}};
      if (opcode == "st") std::swap(operands[0], operands[1]);
      add({opcode, {"param", types.at(std::countr_zero(size))}, std::move(operands), {}, guard, location_});
      offset += size;
    }
  }

  void add(Instruction instruction) {
    if (instruction.opcode == "ret") {
      for (const FrameRegister& result : passed_out_) add_transfer("st", result, instruction.guard);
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
  SymbolBudget statements_{"a function", limits::statements, "statements"};
  SymbolBudget operands_{"a function", limits::operands, "operands"};
  SymbolBudget places_{"a function", limits::statements, "source locations"};
  SymbolBudget initial_bytes_{"a function", limits::module_bytes, "bytes of initial values"};
  Body body_;
  Scopes scopes_{body_.registers};
  OperandParser operand_parser_{lexer_, scopes_, operands_};
  std::vector<Scopes::Id> scope_of_;  // For each instruction.
  std::vector<FrameRegister> passed_out_;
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
