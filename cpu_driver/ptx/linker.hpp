// Joins modules into one program, in which each name that a module uses leads to one definition.
#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "cpu_driver/ptx/module.hpp"

namespace opencudart::cpu::ptx {

struct Symbol {
  bool is_function = false;
  uint32_t index = 0;  // In Linked::functions() or Linked::variables().
};

template <typename Entity>
struct Defined {
  const Entity* entity;
  uint32_t module;

  const Entity* operator->() const { return entity; }
};

// A name that nothing defines is no error here: it fails only the kernels that use it.
class Linked {
 public:
  // Throws LoadError for a name that is defined twice.
  explicit Linked(std::vector<Module> modules);

  [[nodiscard]] std::span<const Module> modules() const { return modules_; }
  [[nodiscard]] std::span<const Defined<Function>> functions() const { return functions_; }
  [[nodiscard]] std::span<const Defined<Variable>> variables() const { return variables_; }

  [[nodiscard]] std::optional<Symbol> resolve(uint32_t module, std::string_view name) const;

  // Whether the module has a function of that name, with or without a body.
  [[nodiscard]] bool declares(uint32_t module, std::string_view name) const {
    return declared_[module].contains(name);
  }

 private:
  struct Binding {
    Symbol symbol;
    Linkage linkage;
  };
  using Names = std::unordered_map<std::string_view, Binding>;

  template <typename Entity>
  void define(std::vector<Defined<Entity>>& list, Defined<Entity> definition, Linkage linkage);
  void define_alias(uint32_t module, std::string_view alias, std::string_view function);

  std::vector<Module> modules_;
  std::vector<Defined<Function>> functions_;
  std::vector<Defined<Variable>> variables_;
  std::vector<Names> internal_;                                          // For each module.
  std::vector<std::unordered_map<std::string_view, Linkage>> declared_;  // Likewise, its functions.
  Names exported_;
};

}  // namespace opencudart::cpu::ptx
