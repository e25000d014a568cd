// The grammar of a module, outside its functions' bodies.
#include "cpu_driver/ptx/module.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "base/binaries/load_error.hpp"
#include "cpu_driver/ptx/body.hpp"
#include "cpu_driver/ptx/images/assembler_options.hpp"
#include "cpu_driver/ptx/limits.hpp"
#include "cpu_driver/ptx/symbol_budget.hpp"

namespace opencudart::cpu::ptx {
namespace {

constexpr int newest_major_version = 9;

// A quick look, which spares nearly all bodies from being parsed at load. As a modifier, a space follows a
// word.
bool may_declare_variables(std::string_view body) {
  for (const std::string_view space : {".global", ".const"}) {
    for (size_t at = 0; (at = body.find(space, at + 1)) != std::string_view::npos;) {
      if (body[at - 1] < 'a' || body[at - 1] > 'z') return true;
    }
  }
  return false;
}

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
    const Token version = lexer_.take();
    if (std::bit_cast<double>(version.bits) >= newest_major_version + 1) {
      throw LoadError(CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
                      fmt::format("PTX version {} is newer than this driver", version.text.substr(0, 16)));
    }
    module_.version = static_cast<int>(std::lround(10 * std::fmax(std::bit_cast<double>(version.bits), 0)));
    if (!lexer_.accept_dotted("target")) lexer_.fail_expecting(".target");
    do {
      const std::string_view name = lexer_.expect_name();
      module_.target = Target::named(name).value_or(module_.target);
      if (name == "debug") module_.allows_contraction = false;
    } while (lexer_.accept(','));
    if (module_.target.capability <= 0) lexer_.fail(".target names no architecture");
    if (lexer_.accept_dotted("address_size") && lexer_.expect_integer() != 64) {
      lexer_.fail("only 64-bit addresses are supported");
    }
  }

  void parse_pragma() {
    if (lexer_.peek().text == no_contraction_pragma) module_.allows_contraction = false;
    lexer_.skip_statement();
  }

  void parse_directive() {
    if (lexer_.accept_dotted("file")) return parse_file();
    if (lexer_.accept_dotted("pragma")) return parse_pragma();
    if (lexer_.accept_dotted("alias")) return parse_alias();
    if (lexer_.accept_dotted("section")) {
      lexer_.take();
      lexer_.take_braces();
      return;
    }
    const Linkage linkage = parse_linkage();
    if (lexer_.accept_dotted("entry")) return parse_function(linkage, true);
    if (lexer_.accept_dotted("func")) return parse_function(linkage, false);
    const std::optional<Declaration> head = parse_declaration_head(lexer_);
    if (!head ||
        (head->space != Space::global && head->space != Space::constant && head->space != Space::shared)) {
      lexer_.fail_expecting("a function or a variable");
    }
    parse_variables(linkage, *head);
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
    Function function{.linkage = linkage,
                      .is_kernel = is_kernel,
                      .number = static_cast<uint32_t>(module_.functions.size()),
                      .line = lexer_.peek().line};
    if (!is_kernel) function.results = parse_parameters();
    function.name = lexer_.expect_name();
    function.parameters = parse_parameters();
    while (lexer_.at(Token::Kind::dotted)) parse_function_directive(function);
    if (!lexer_.accept(';')) function.body = lexer_.take_braces();
    symbols_.spend(lexer_);
    hoist_variables(function);
    module_.functions.push_back(std::move(function));
  }

  std::vector<Declaration> parse_parameters() {
    std::vector<Declaration> parameters;
    if (!lexer_.accept('(') || lexer_.accept(')')) return parameters;
    do {
      const std::optional<Declaration> head = parse_declaration_head(lexer_);
      if (!head || (head->space != Space::parameter && head->space != Space::reg))
        lexer_.fail_expecting(".param");
      parameters_.spend(lexer_);
      parameters.push_back(parse_declarator(lexer_, *head));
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
      function.required_cluster = parse_extent();
    } else if (name == "maxclusterrank") {
      function.most_cluster_blocks = lexer_.expect_integer();
    } else if (name == "explicitcluster") {
      function.needs_cluster = true;
    } else if (name == "blocksareclusters") {
      function.blocks_are_clusters = true;
    } else if (name == "maxnreg") {
      function.max_registers = lexer_.expect_integer();
    } else if (name == "minnctapersm" || name == "maxnctapersm" || name == "abi_preserve" ||
               name == "abi_preserve_control") {
      lexer_.expect_integer();
    } else if (name == "pragma") {
      lexer_.skip_statement();
    } else if (name != "noreturn") {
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

  void parse_variables(Linkage linkage, const Declaration& head) {
    do {
      Variable variable{parse_declarator(lexer_, head), linkage};
      if (lexer_.accept('=')) {
        parse_initialiser(lexer_, variable, symbols_, initial_bytes_);
        symbols_.spend(lexer_);
        module_.variables.push_back(std::move(variable));
        continue;
      }
      for (const std::string_view name : parse_series(lexer_, variable.name, module_.made_names, symbols_)) {
        module_.variables.emplace_back(variable).name = name;
      }
    } while (lexer_.accept(','));
    lexer_.expect(';');
  }

  // Global and constant variables need their memory when the module is loaded, even those inside a function.
  void hoist_variables(const Function& function) {
    if (!may_declare_variables(function.body.text)) return;
    Body body;
    try {
      body = parse_body(function);
    } catch (const LoadError&) {
      return;  // The kernels that need the function will fail in the same way.
    }
    module_.made_names.splice(module_.made_names.end(), body.made_names);
    for (Variable& variable : body.variables) {
      symbols_.spend(lexer_, 1 + variable.relocations.size());
      initial_bytes_.spend(lexer_, variable.initial.size());
      module_.variables.push_back(std::move(variable));
    }
  }

  Module& module_;
  Lexer lexer_;
  SymbolBudget symbols_{"a module", limits::symbols, "symbols"};
  SymbolBudget parameters_{"a module", limits::parameters, "parameters"};
  SymbolBudget initial_bytes_{"a module", limits::module_bytes, "bytes of initial values"};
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
