// The rules of .visible, .weak and .extern.
#include "cpu_driver/ptx/linker.hpp"

#include <fmt/core.h>

namespace opencudart::cpu::ptx {

Linked::Linked(std::vector<Module> modules)
    : modules_(std::move(modules)), internal_(modules_.size()), declared_(modules_.size()) {
  for (uint32_t index = 0; index < modules_.size(); ++index) {
    const Module& module = modules_[index];
    for (const Function& function : module.functions) {
      declared_[index].try_emplace(function.name, function.linkage);
      if (!function.body.text.empty()) define(functions_, {&function, index}, function.linkage);
    }
    for (const Variable& variable : module.variables) {
      if (variable.linkage != Linkage::external) {
        define(variables_, {&variable, index}, variable.linkage);
      } else if (variable.space == Space::shared && variable.size == 0) {  // Dynamic shared memory.
        define(variables_, {&variable, index}, Linkage::internal);
      }
    }
    for (const auto& [alias, function] : module.aliases) define_alias(index, alias, function);
  }
}

std::optional<Symbol> Linked::resolve(uint32_t module, std::string_view name) const {
  for (const Names* names : {&internal_[module], &exported_}) {
    if (const auto found = names->find(name); found != names->end()) return found->second.symbol;
  }
  return std::nullopt;
}

template <typename Entity>
void Linked::define(std::vector<Defined<Entity>>& list, Defined<Entity> definition, Linkage linkage) {
  const Symbol symbol{std::is_same_v<Entity, Function>, static_cast<uint32_t>(list.size())};
  Names& names = linkage == Linkage::internal ? internal_[definition.module] : exported_;
  const auto [entry, is_new] = names.try_emplace(definition->name, Binding{symbol, linkage});
  if (is_new) return list.push_back(definition);

  Binding& earlier = entry->second;
  if (earlier.symbol.is_function != symbol.is_function ||
      (earlier.linkage != Linkage::weak && linkage != Linkage::weak)) {
    invalid_ptx(definition->line, fmt::format("'{}' is defined twice", definition->name));
  }
  if (linkage != Linkage::weak) {
    list[earlier.symbol.index] = definition;
    earlier.linkage = linkage;
  }
}

void Linked::define_alias(uint32_t module, std::string_view alias, std::string_view function) {
  const auto declaration = declared_[module].find(alias);
  const std::optional<Symbol> target = resolve(module, function);
  if (declaration == declared_[module].end() || !target) return;
  const Linkage linkage = declaration->second;
  (linkage == Linkage::internal ? internal_[module] : exported_)
      .try_emplace(alias, Binding{*target, linkage});
}

}  // namespace opencudart::cpu::ptx
