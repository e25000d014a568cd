// The index of one PTX module: its variables and functions. Bodies stay text until a kernel needs them.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/binaries/target.hpp"
#include "cpu_driver/ptx/variable.hpp"

namespace opencudart::cpu::ptx {

struct Function {
  std::string_view name;
  Linkage linkage = Linkage::internal;
  bool is_kernel = false;
  uint32_t number = 0;  // In Module::functions.
  uint32_t line = 0;
  std::vector<Declaration> results;
  std::vector<Declaration> parameters;
  std::optional<std::array<uint32_t, 3>> max_block;
  std::optional<std::array<uint32_t, 3>> required_block;
  std::optional<uint32_t> max_registers;
  std::optional<std::array<uint32_t, 3>> required_cluster;
  std::optional<uint32_t> most_cluster_blocks;
  bool needs_cluster = false;
  bool blocks_are_clusters = false;
  Excerpt body;  // Empty in a declaration.
};

struct Module {
  std::unique_ptr<const std::string> text;  // The module's string_views point into it.
  GeneratedNames made_names;                // Or else into one of these.
  int version = 0;                          // 88 for PTX 8.8.
  Target target;
  bool was_assembled =
      false;  // ptxas has made machine code of it, so whatever is refused here is our own gap.
  bool allows_contraction = true;  // Whether the assembler would fuse multiplications with additions.
  std::vector<Variable> variables;
  std::vector<Function> functions;
  std::vector<std::pair<std::string_view, std::string_view>>
      aliases;  // A name, and the function it stands for.
  std::map<uint32_t, std::string_view> files;
};

// Throws LoadError.
[[nodiscard]] Module parse_module(std::string text);

// Where each declaration lies when they are packed in order from `end`, which is moved past them.
[[nodiscard]] std::vector<uint32_t> lay_out(const std::vector<Declaration>& declarations, uint32_t& end);

}  // namespace opencudart::cpu::ptx
