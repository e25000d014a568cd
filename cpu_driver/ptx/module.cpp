// The grammar of a module, outside its functions' bodies.
#include "cpu_driver/ptx/module.hpp"

#include <fmt/core.h>

#include <bit>
#include <charconv>
#include <cstring>

#include "cpu_driver/ptx/allowance.hpp"
#include "cpu_driver/ptx/limits.hpp"
#include "cpu_driver/ptx/load_error.hpp"

namespace opencudart::cpu::ptx {
namespace {

constexpr int newest_major_version = 9;

class ModuleParser {
 public:
  explicit ModuleParser(Module& module) : module_(module), lexer_({*module.text}) {}

  void parse() {
    parse_header();
    while (!lexer_.at(Token::Kind::end)) parse_directive();
  }

 private:
  void parse_header() {
    if (!lexer_.accept_dotted("version")) lexer_.fail_expecting(".version");
    if (!lexer_.at(Token::Kind::f64)) lexer_.fail_expecting("a version number");
    if (const Token version = lexer_.take();
        std::bit_cast<double>(version.bits) >= newest_major_version + 1) {
      throw LoadError(CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
                      fmt::format("PTX version {} is newer than this driver", version.text.substr(0, 16)));
    }
    if (!lexer_.accept_dotted("target")) lexer_.fail_expecting(".target");
    do {
      const std::string_view name = lexer_.expect_name();
      if (name.starts_with("sm_") || name.starts_with("compute_")) {
        const std::string_view number = name.substr(name.find('_') + 1);
        std::from_chars(number.data(), number.data() + number.size(), module_.target);
      }
    } while (lexer_.accept(','));
    if (module_.target <= 0) lexer_.fail(".target names no architecture");
    if (lexer_.accept_dotted("address_size") && lexer_.expect_integer() != 64) {
      lexer_.fail("only 64-bit addresses are supported");
    }
  }

  void parse_directive() {
    if (lexer_.accept_dotted("file")) return parse_file();
    if (lexer_.accept_dotted("pragma")) return lexer_.skip_statement();
    if (lexer_.accept_dotted("alias")) return parse_alias();
    if (lexer_.accept_dotted("section")) {
      lexer_.take();
      lexer_.take_braces();
      return;
    }
    const Linkage linkage = parse_linkage();
    if (lexer_.accept_dotted("entry")) return parse_function(linkage, true);
    if (lexer_.accept_dotted("func")) return parse_function(linkage, false);
    const Space space = accept_space(lexer_).value_or(Space::generic);
    if (space != Space::global && space != Space::constant && space != Space::shared) {
      lexer_.fail_expecting("a function or a variable");
    }
    parse_variables(linkage, space);
  }

  void parse_file() {
    symbols_.spend(lexer_);
    const auto index = static_cast<uint32_t>(lexer_.expect_integer());
    if (!lexer_.at(Token::Kind::string)) lexer_.fail_expecting("a file name");
    module_.files[index] = lexer_.take().text;
    while (lexer_.accept(',')) lexer_.expect_integer(UINT64_MAX);
  }

  void parse_alias() {
    symbols_.spend(lexer_);
    const std::string_view alias = lexer_.expect_name();
    lexer_.expect(',');
    module_.aliases.emplace_back(alias, lexer_.expect_name());
    lexer_.expect(';');
  }

  Linkage parse_linkage() {
    if (lexer_.accept_dotted("visible")) return Linkage::visible;
    if (lexer_.accept_dotted("weak") || lexer_.accept_dotted("common")) return Linkage::weak;
    if (lexer_.accept_dotted("extern")) return Linkage::external;
    return Linkage::internal;
  }

  void parse_function(Linkage linkage, bool is_kernel) {
    Function function{.linkage = linkage, .is_kernel = is_kernel, .line = lexer_.peek().line};
    if (!is_kernel) function.results = parse_parameters();
    function.name = lexer_.expect_name();
    function.parameters = parse_parameters();
    while (lexer_.at(Token::Kind::dotted)) parse_function_directive(function);
    if (!lexer_.accept(';')) function.body = lexer_.take_braces();
    symbols_.spend(lexer_);
    module_.functions.push_back(std::move(function));
  }

  std::vector<Declaration> parse_parameters() {
    std::vector<Declaration> parameters;
    if (!lexer_.accept('(') || lexer_.accept(')')) return parameters;
    do {
      const Space space = accept_space(lexer_).value_or(Space::generic);
      if (space != Space::parameter && space != Space::reg) lexer_.fail_expecting(".param");
      parameters_.spend(lexer_);
      parameters.push_back(parse_declarator(lexer_, parse_declaration_head(lexer_, space)));
    } while (lexer_.accept(','));
    lexer_.expect(')');
    return parameters;
  }

  void parse_function_directive(Function& function) {
    const std::string_view name = lexer_.take().text;
    if (name == "maxntid") {
      function.max_block = parse_extent();
    } else if (name == "reqntid") {
      function.required_block = parse_extent();
    } else if (name == "reqnctapercluster") {
      function.needs_clusters = parse_extent() != std::array<uint32_t, 3>{1, 1, 1};
    } else if (name == "minnctapersm" || name == "maxnctapersm" || name == "maxnreg" ||
               name == "maxclusterrank" || name == "abi_preserve" || name == "abi_preserve_control") {
      lexer_.expect_integer();
    } else if (name == "pragma") {
      lexer_.skip_statement();
    } else if (name != "noreturn" && name != "explicitcluster" && name != "blocksareclusters") {
      lexer_.fail(fmt::format("unknown directive .{}", name));
    }
  }

  std::array<uint32_t, 3> parse_extent() {
    std::array<uint32_t, 3> extent{1, 1, 1};
    size_t axis = 0;
    do {
      extent[axis++] = lexer_.expect_integer();
    } while (axis < extent.size() && lexer_.accept(','));
    return extent;
  }

  void parse_variables(Linkage linkage, Space space) {
    const Declaration head = parse_declaration_head(lexer_, space);
    do {
      Variable variable{parse_declarator(lexer_, head), linkage};
      if (lexer_.accept('=')) {
        parse_initialiser(variable, 0);
        if (variable.size == 0) variable.size = variable.initial.size();
        if (variable.initial.size() > variable.size) {
          lexer_.fail(fmt::format("'{}' has too many initial values", variable.name));
        }
      }
      symbols_.spend(lexer_);
      module_.variables.push_back(std::move(variable));
    } while (lexer_.accept(','));
    lexer_.expect(';');
  }

  void parse_initialiser(Variable& variable, size_t depth) {
    if (depth > limits::nesting) {
      lexer_.fail(fmt::format("initialisers are nested past the limit of {}", limits::nesting));
    }
    if (lexer_.accept('{')) {
      if (lexer_.accept('}')) return;
      do {
        parse_initialiser(variable, depth + 1);
      } while (lexer_.accept(','));
      return lexer_.expect('}');
    }
    const uint64_t bits = parse_element(variable);
    const size_t offset = variable.initial.size();
    initial_bytes_.spend(lexer_, variable.type.bytes);
    variable.initial.resize(offset + variable.type.bytes);
    std::memcpy(&variable.initial[offset], &bits, std::min<size_t>(variable.type.bytes, sizeof bits));
  }

  uint64_t parse_element(Variable& variable) {
    if (lexer_.at(Token::Kind::name)) {
      parse_address(variable, 0);
      return 0;
    }
    const bool negative = lexer_.accept('-');
    if (lexer_.at(Token::Kind::integer)) {
      const uint64_t value = lexer_.take().bits;
      if (!lexer_.accept('(')) return negative ? 0 - value : value;
      parse_address(variable, std::countr_zero(value) % 64);  // 0xFF00(address) picks out one byte.
      lexer_.expect(')');
      return 0;
    }
    if (!lexer_.at(Token::Kind::f32) && !lexer_.at(Token::Kind::f64)) lexer_.fail_expecting("a value");
    const Token token = lexer_.take();
    const bool is_single = token.kind == Token::Kind::f32;
    const uint64_t bits = token.bits ^ (uint64_t{negative} << (is_single ? 31 : 63));
    if (is_single == (variable.type.bytes == 4)) return bits;
    if (is_single) return std::bit_cast<uint64_t>(double{std::bit_cast<float>(static_cast<uint32_t>(bits))});
    return std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(bits)));
  }

  // Global and constant addresses are generic ones here, so generic() changes nothing.
  void parse_address(Variable& variable, int shift) {
    Relocation relocation{.offset = variable.initial.size(),
                          .symbol = lexer_.expect_name(),
                          .size = std::min<uint8_t>(variable.type.bytes, 8),
                          .shift = static_cast<uint8_t>(shift)};
    if (relocation.symbol == "generic" && lexer_.accept('(')) {
      relocation.symbol = lexer_.expect_name();
      lexer_.expect(')');
    }
    if (lexer_.accept('+') || lexer_.at('-')) {
      const bool negative = lexer_.accept('-');
      const uint64_t distance = lexer_.expect_integer(UINT64_MAX);
      relocation.addend = negative ? 0 - distance : distance;
    }
    symbols_.spend(lexer_);
    variable.relocations.push_back(relocation);
  }

  Module& module_;
  Lexer lexer_;
  Allowance symbols_{"a module", limits::symbols, "symbols"};
  Allowance parameters_{"a module", limits::parameters, "parameters"};
  Allowance initial_bytes_{"a module", limits::module_bytes, "bytes of initial values"};
};

}  // namespace

Module parse_module(std::string text) {
  Module module{.text = std::make_unique<const std::string>(std::move(text))};
  ModuleParser{module}.parse();
  return module;
}

std::vector<uint32_t> lay_out(const std::vector<Declaration>& declarations, uint32_t& end) {
  std::vector<uint32_t> offsets;
  for (const Declaration& declaration : declarations) {
    const uint64_t offset = align_up(end, declaration.alignment);
    if (offset + declaration.size > limits::frame_bytes) {
      invalid_ptx(declaration.line, fmt::format("'{}' takes a thread's memory past the limit of {} bytes",
                                                declaration.name, limits::frame_bytes));
    }
    offsets.push_back(offset);
    end = offset + declaration.size;
  }
  return offsets;
}

}  // namespace opencudart::cpu::ptx
