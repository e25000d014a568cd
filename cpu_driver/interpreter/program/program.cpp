// Loads images, lists their kernels and variables, and keeps each kernel's decoded form.
#include "cpu_driver/interpreter/program/program.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cpu_driver/interpreter/builtins/builtins.hpp"
#include "cpu_driver/interpreter/builtins/device_library.hpp"
#include "cpu_driver/interpreter/decode/forms.hpp"
#include "cpu_driver/interpreter/decode/kernel_builder.hpp"
#include "cpu_driver/interpreter/decode/validity.hpp"
#include "cpu_driver/interpreter/program/program_contents.hpp"
#include "cpu_driver/interpreter/report.hpp"
#include "cpu_driver/ptx/images/assembler_options.hpp"
#include "cpu_driver/ptx/images/container.hpp"
#include "cpu_driver/ptx/limits.hpp"

namespace opencudart::cpu {
namespace {

std::optional<size_t> find_in(const std::unordered_map<std::string_view, size_t>& names,
                              std::string_view name) {
  const auto found = names.find(name);
  return found == names.end() ? std::nullopt : std::optional{found->second};
}

// Empty unless the instruction calls a function that is neither defined nor built in.
std::string_view missing_callee(const ptx::Linked& linked, uint32_t module,
                                const ptx::Instruction& instruction) {
  if (instruction.opcode != "call" || instruction.operands[1].kind != ptx::Operand::Kind::symbol) return {};
  const std::string_view callee = instruction.operands[1].name;
  return linked.resolve(module, callee) || find_builtin(callee) != nullptr ? std::string_view{} : callee;
}

// A mistake in text that no compiler wrote is better found at once than at some kernel's first launch.
void check_bodies(const ptx::Linked& linked) {
  for (const auto& function : linked.functions()) {
    for (const ptx::Instruction& instruction : ptx::parse_body(*function.entity).instructions) {
      check_spelling(instruction, linked.modules()[function.module]);
      const std::string_view callee = missing_callee(linked, function.module, instruction);
      if (callee.empty() || is_device_runtime(callee)) continue;
      ptx::invalid_ptx(instruction.location.ptx_line,
                       fmt::format("'{}' is not defined", readable_name(callee)));
    }
  }
}

// The figures of the machine code replace our own. Another GPU's shared memory and stack are no better than
// ours.
KernelResources with_metadata(KernelResources resources, const ptx::KernelMetadata& metadata) {
  resources.registers = static_cast<int>(metadata.registers);
  resources.registers_are_exact = metadata.is_native;
  resources.replaces_machine_code = metadata.is_replaced;
  if (metadata.is_native) {
    resources.static_shared_bytes = metadata.shared_bytes;
    resources.local_bytes = metadata.stack_bytes;
  }
  return resources;
}

ptx::Unpacked unpack_image(const Image& image, int capability) {
  ptx::Unpacked unpacked = ptx::unpack(image.data, image.size, capability);
  if (unpacked.was_plain_text && !image.optimises) ptx::forbid_contraction(unpacked.modules.front());
  return unpacked;
}

}  // namespace

Program::Contents::Contents(std::vector<ptx::Module> modules, const ptx::KernelsMetadata& metadata)
    : linked(std::move(modules)), variable_numbers(linked.variables().size()) {
  for (uint32_t index = 0; index < linked.functions().size(); ++index) {
    if (linked.functions()[index]->is_kernel) add_kernel(index, metadata);
  }
  for (uint32_t index = 0; index < linked.variables().size(); ++index) {
    if (linked.variables()[index]->space != ptx::Space::shared) add_variable(index);
  }
}

Program::Contents::~Contents() = default;

void Program::Contents::add_kernel(uint32_t function, const ptx::KernelsMetadata& metadata) {
  const auto& kernel = linked.functions()[function];
  KernelSignature signature{.name = std::string{kernel->name},
                            .ptx_target = linked.modules()[kernel.module].target.capability,
                            .max_block = kernel->max_block,
                            .required_block = kernel->required_block,
                            .required_cluster = kernel->required_cluster,
                            .most_cluster_blocks = kernel->most_cluster_blocks,
                            .needs_cluster = kernel->needs_cluster,
                            .grid_counts_clusters = kernel->blocks_are_clusters};
  const std::vector<uint32_t> offsets = ptx::lay_out(kernel->parameters, signature.parameter_bytes);
  if (signature.parameter_bytes > ptx::limits::parameter_bytes) {
    ptx::invalid_ptx(kernel->line,
                     fmt::format("parameters take more than {} bytes", ptx::limits::parameter_bytes));
  }
  for (size_t i = 0; i < offsets.size(); ++i) {
    signature.parameters.push_back({offsets[i], static_cast<uint32_t>(kernel->parameters[i].size)});
  }
  kernels_by_name.emplace(kernel->name, kernels.size());
  Decoded& decoded = decoded_.emplace_back(Decoded{.function = function});
  if (const auto found = metadata.find(signature.name); found != metadata.end())
    decoded.metadata = found->second;
  kernels.push_back(std::move(signature));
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
  if (kind == Variable::Kind::constant) {
    constant_bytes = ptx::align_up(constant_bytes, variable->alignment) + variable->size;
  }
  variable_numbers[linked_variable] = variables.size();
  linked_variables.push_back(linked_variable);
  variables_by_name.emplace(variable->name, variables.size());
  variables.push_back({std::string{variable->name}, kind, variable->size, variable->alignment});
}

const Program::Contents::Decoded& Program::Contents::decode(size_t kernel) {
  const std::scoped_lock lock{decoding_mutex_};
  Decoded& decoded = decoded_[kernel];
  if (!decoded.code && !decoded.error) {
    const auto about_kernel = [&](std::string_view what) {
      return fmt::format("kernel {}: {}", readable_name(kernels[kernel].name), what);
    };
    try {
      std::unique_ptr<const Code> code = KernelBuilder{*this}.build(decoded.function);
      decoded.resources =
          decoded.metadata ? with_metadata(code->resources, *decoded.metadata) : code->resources;
      if (!decoded.resources.refusal.empty())
        decoded.resources.refusal = about_kernel(decoded.resources.refusal);
      decoded.code = std::move(code);
    } catch (const LoadError& error) {
      const ptx::Module& module = linked.modules()[linked.functions()[decoded.function].module];
      decoded.error.emplace(is_gap(error, module) ? CUDA_ERROR_NOT_SUPPORTED : error.code(),
                            about_kernel(error.what()));
    }
  }
  if (decoded.error) throw LoadError{*decoded.error};
  return decoded;
}

const Code& Program::Contents::code_of(size_t kernel) { return *decode(kernel).code; }
const KernelResources& Program::Contents::resources_of(size_t kernel) { return decode(kernel).resources; }

const KernelBuilder& Program::Contents::callees() {
  const std::scoped_lock lock{decoding_mutex_};
  if (!callees_) {
    auto builder = std::make_unique<KernelBuilder>(*this);
    builder->build_callees();
    callees_ = std::move(builder);
  }
  return *callees_;
}

std::shared_ptr<Program> Program::load(std::span<const Image> images, int capability) {
  std::vector<ptx::Module> modules;
  ptx::KernelsMetadata metadata;
  bool has_plain_text = false;
  for (const Image& image : images) {
    ptx::Unpacked unpacked = unpack_image(image, capability);
    for (std::string& text : unpacked.modules) {
      ptx::Module& module = modules.emplace_back(ptx::parse_module(std::move(text)));
      module.was_assembled = unpacked.was_assembled;
      if (unpacked.was_plain_text && !module.target.ptx_runs_on(capability)) {
        throw LoadError(CUDA_ERROR_INVALID_PTX,
                        fmt::format("the PTX is for sm_{}{}, and the device is sm_{}",
                                    module.target.capability, module.target.suffix(), capability));
      }
    }
    metadata.merge(unpacked.kernels);
    has_plain_text |= unpacked.was_plain_text;
  }
  add_grid_functions(modules);
  auto contents = std::make_unique<Contents>(std::move(modules), metadata);
  if (has_plain_text) check_bodies(contents->linked);
  return std::make_shared<Program>(std::move(contents));
}

std::set<std::string> Program::unsupported() const {
  const ptx::Linked& linked = contents_->linked;
  std::set<std::string> names;
  for (const auto& function : linked.functions()) {
    for (const ptx::Instruction& instruction : ptx::parse_body(*function.entity).instructions) {
      if (form_table().find(instruction) == nullptr) names.insert(instruction.spelling());
      if (const std::string_view callee = missing_callee(linked, function.module, instruction);
          is_device_runtime(callee))
        names.emplace(callee);
    }
  }
  return names;
}

std::vector<std::string> Program::extract_ptx(const Image& image, int capability) {
  return unpack_image(image, capability).modules;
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

const KernelResources& Program::prepare(size_t kernel) const { return contents_->resources_of(kernel); }

}  // namespace opencudart::cpu
