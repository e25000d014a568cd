// Loads images, lists their kernels and variables, and keeps each kernel's decoded form.
#include "cpu_driver/execute/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cpu_driver/execute/builtins.hpp"
#include "cpu_driver/execute/decode/kernel_builder.hpp"
#include "cpu_driver/execute/program_contents.hpp"
#include "cpu_driver/execute/report.hpp"
#include "cpu_driver/ptx/container.hpp"
#include "cpu_driver/ptx/limits.hpp"

namespace opencudart::cpu {
namespace {

std::optional<size_t> find_in(const std::unordered_map<std::string_view, size_t>& names,
                              std::string_view name) {
  const auto found = names.find(name);
  return found == names.end() ? std::nullopt : std::optional{found->second};
}

// A mistake in text that no compiler wrote is better found at once than at some kernel's first launch.
void check_bodies(const ptx::Linked& linked) {
  for (const auto& function : linked.functions()) {
    for (const ptx::Instruction& instruction : ptx::parse_body(*function.entity).instructions) {
      if (instruction.opcode != "call" || instruction.operands[1].kind != ptx::Operand::Kind::symbol)
        continue;
      const std::string_view callee = instruction.operands[1].name;
      if (linked.resolve(function.module, callee) || find_builtin(callee) != nullptr ||
          is_device_runtime(callee))
        continue;
      ptx::invalid_ptx(instruction.location.ptx_line,
                       fmt::format("'{}' is not defined", readable_name(callee)));
    }
  }
}

// The symbols that a function uses other than by calling them.
std::vector<std::string_view> symbols_taken_by(const ptx::Function& function) {
  std::vector<std::string_view> names;
  try {
    for (const ptx::Instruction& instruction : ptx::parse_body(function).instructions) {
      for (const ptx::Operand& operand : instruction.operands) {
        if (operand.kind == ptx::Operand::Kind::symbol && instruction.opcode != "call") {
          names.push_back(operand.name);
        }
      }
    }
  } catch (const LoadError&) {
    return {};  // It never runs, so it takes no address.
  }
  return names;
}

}  // namespace

Program::Contents::Contents(std::vector<ptx::Module> modules)
    : linked(std::move(modules)), variable_numbers(linked.variables().size()) {
  for (uint32_t index = 0; index < linked.functions().size(); ++index) {
    if (linked.functions()[index]->is_kernel) add_kernel(index);
  }
  for (uint32_t index = 0; index < linked.variables().size(); ++index) {
    if (linked.variables()[index]->space != ptx::Space::shared) add_variable(index);
  }
}

void Program::Contents::add_kernel(uint32_t function) {
  const auto& kernel = linked.functions()[function];
  KernelSignature signature{.name = std::string{kernel->name},
                            .ptx_target = linked.modules()[kernel.module].target,
                            .max_block = kernel->max_block,
                            .required_block = kernel->required_block};
  const std::vector<uint32_t> offsets = ptx::lay_out(kernel->parameters, signature.parameter_bytes);
  if (signature.parameter_bytes > ptx::limits::parameter_bytes) {
    ptx::invalid_ptx(kernel->line,
                     fmt::format("parameters take more than {} bytes", ptx::limits::parameter_bytes));
  }
  for (size_t i = 0; i < offsets.size(); ++i) {
    signature.parameters.push_back({offsets[i], static_cast<uint32_t>(kernel->parameters[i].size)});
  }
  kernels_by_name.emplace(kernel->name, kernels.size());
  kernels.push_back(std::move(signature));
  decoded_.push_back({.function = function});
}

void Program::Contents::add_variable(uint32_t linked_variable) {
  const auto& variable = linked.variables()[linked_variable];
  for (const ptx::Relocation& relocation : variable->relocations) {
    const std::optional<ptx::Symbol> symbol = linked.resolve(variable.module, relocation.symbol);
    // A table of virtual functions may name one that is declared only. Calling it faults.
    if (!symbol && !linked.declares(variable.module, relocation.symbol)) {
      ptx::invalid_ptx(variable->line, fmt::format("'{}' is not defined", relocation.symbol));
    }
    if (symbol && !symbol->is_function && linked.variables()[symbol->index]->space == ptx::Space::shared) {
      ptx::invalid_ptx(variable->line, fmt::format("'{}' is shared, so it has no address to initialise with",
                                                   relocation.symbol));
    }
  }
  const auto kind = variable->managed                         ? Variable::Kind::managed
                    : variable->space == ptx::Space::constant ? Variable::Kind::constant
                                                              : Variable::Kind::global;
  variable_numbers[linked_variable] = variables.size();
  linked_variables.push_back(linked_variable);
  variables_by_name.emplace(variable->name, variables.size());
  variables.push_back({std::string{variable->name}, kind, variable->size, variable->alignment});
}

const Code& Program::Contents::code_of(size_t kernel) {
  const std::scoped_lock lock{decoding_mutex_};
  Decoded& decoded = decoded_[kernel];
  if (!decoded.code && !decoded.error) {
    try {
      decoded.code = KernelBuilder{*this}.build(decoded.function);
    } catch (const LoadError& error) {
      decoded.error.emplace(error.code(),
                            fmt::format("kernel {}: {}", readable_name(kernels[kernel].name), error.what()));
    }
  }
  if (decoded.error) throw LoadError{*decoded.error};
  return *decoded.code;
}

const std::vector<uint32_t>& Program::Contents::address_taken_functions() {
  const std::scoped_lock lock{decoding_mutex_};
  if (address_taken_) return *address_taken_;
  std::set<uint32_t> taken;
  const auto note = [&](uint32_t module, std::string_view name) {
    const std::optional<ptx::Symbol> symbol = linked.resolve(module, name);
    if (symbol && symbol->is_function && !linked.functions()[symbol->index]->is_kernel)
      taken.insert(symbol->index);
  };
  for (const auto& variable : linked.variables()) {
    for (const ptx::Relocation& relocation : variable->relocations) note(variable.module, relocation.symbol);
  }
  for (const auto& function : linked.functions()) {
    for (const std::string_view name : symbols_taken_by(*function.entity)) note(function.module, name);
  }
  return address_taken_.emplace(taken.begin(), taken.end());
}

std::shared_ptr<Program> Program::load(std::span<const Image> images, int capability) {
  std::vector<ptx::Module> modules;
  bool has_plain_text = false;
  for (const Image& image : images) {
    ptx::Unpacked unpacked = ptx::unpack(image.data, image.size, capability);
    for (std::string& text : unpacked.modules) {
      const ptx::Module& module = modules.emplace_back(ptx::parse_module(std::move(text)));
      if (module.target > capability) {
        throw LoadError(CUDA_ERROR_INVALID_PTX, fmt::format("the PTX is for sm_{}, and the device is sm_{}",
                                                            module.target, capability));
      }
    }
    has_plain_text |= unpacked.was_plain_text;
  }
  auto contents = std::make_unique<Contents>(std::move(modules));
  if (has_plain_text) check_bodies(contents->linked);
  return std::make_shared<Program>(std::move(contents));
}

std::vector<std::string> Program::extract_ptx(const Image& image, int capability) {
  return ptx::unpack(image.data, image.size, capability).modules;
}

Program::Program(std::unique_ptr<Contents> contents) : contents_(std::move(contents)) {}
Program::~Program() = default;

std::span<const KernelSignature> Program::kernels() const { return contents_->kernels; }
std::span<const Variable> Program::variables() const { return contents_->variables; }

std::optional<size_t> Program::find_kernel(std::string_view name) const {
  return find_in(contents_->kernels_by_name, name);
}

std::optional<size_t> Program::find_variable(std::string_view name) const {
  return find_in(contents_->variables_by_name, name);
}

const KernelResources& Program::prepare(size_t kernel) const { return contents_->code_of(kernel).resources; }

}  // namespace opencudart::cpu
