#include "runtime/registry/registry.hpp"

#include <utility>

#include "base/threads/published.hpp"
#include "runtime/core/locks.hpp"

namespace opencudart::runtime {
namespace {

constinit Published<Registry> the_registry;

}  // namespace

Registry& registry() { return the_registry.get(std::make_unique<Registry>); }

template <typename Record>
Record& Registry::Records<Record>::take() {
  if (spare.empty()) return all.emplace_back();
  Record& record = *spare.back();
  spare.pop_back();
  return record;
}

FatBinary& Registry::add_binary(void* wrapper) {
  const auto lock = locked(Lock::registry);
  FatBinary& binary = binaries_.take();
  binary.wrapper = wrapper;
  return binary;
}

void Registry::add_symbol(FatBinary& binary, Symbol::Kind kind, const void* host, const char* name) {
  const auto lock = locked(Lock::registry);
  Symbol& symbol = symbols_.take();
  for (const BoundFunction* stale = symbol.functions; stale != nullptr;)
    delete std::exchange(stale, stale->older);
  std::construct_at(&symbol, kind, &binary, name, host);
  binary.symbols.push_back(&symbol);

  Symbol* last = by_host_.find(host);
  if (last == nullptr) return by_host_.set(host, &symbol);
  while (last->next_registration != nullptr) last = last->next_registration;
  last->next_registration = &symbol;
}

void Registry::mark_complete(FatBinary& binary) {
  const auto lock = locked(Lock::registry);
  binary.complete = true;
}

void Registry::forget(Symbol& symbol) {
  Symbol* before = by_host_.find(symbol.host);
  if (before == &symbol) {
    by_host_.set(symbol.host, symbol.next_registration);
  } else if (before != nullptr) {
    while (before->next_registration != &symbol) before = before->next_registration;
    before->next_registration = symbol.next_registration;
  }
  by_host_.set(symbol.managed_address, nullptr);
  symbols_.spare.push_back(&symbol);
}

CUlibrary Registry::adopt_library(FatBinary& binary, CUlibrary loaded) {
  const auto lock = locked(Lock::registry);
  binary.libraries.push_back(loaded);
  return binary.library = binary.libraries.front();
}

std::vector<CUlibrary> Registry::remove_binary(FatBinary& binary) {
  const auto lock = locked(Lock::registry);
  for (Symbol* symbol : std::exchange(binary.symbols, {})) forget(*symbol);
  binary.complete = false;
  binary.wrapper = nullptr;
  binaries_.spare.push_back(&binary);
  binary.library = nullptr;
  return std::exchange(binary.libraries, {});
}

void Registry::place_managed_variable(Symbol& variable, void* address) {
  const auto lock = locked(Lock::registry);
  *static_cast<void**>(const_cast<void*>(variable.host)) = address;
  variable.managed_address = address;
  by_host_.set(address, &variable);
}

const Symbol* Registry::find_kernel(CUkernel kernel, CUfunction function) const {
  const auto lock = locked(Lock::registry);
  // A function of a dead context may have left its address to another, so the newest context wins.
  const Symbol* found = nullptr;
  ContextId newest{};
  for (const FatBinary& binary : binaries_.all) {
    if (binary.library == nullptr) continue;
    for (const Symbol* symbol : binary.symbols) {
      if (kernel != nullptr && symbol->kernel == kernel) return symbol;
      for (const BoundFunction* bound = symbol->functions; bound != nullptr; bound = bound->older) {
        if (bound->function != function || bound->context < newest) continue;
        found = symbol;
        newest = bound->context;
      }
    }
  }
  return found;
}

std::vector<Symbol*> Registry::symbols_of(const FatBinary& binary) const {
  const auto lock = locked(Lock::registry);
  return binary.symbols;
}

std::vector<FatBinary*> Registry::complete_binaries() {
  const auto lock = locked(Lock::registry);
  std::vector<FatBinary*> complete;
  for (FatBinary& binary : binaries_.all) {
    if (binary.complete) complete.push_back(&binary);
  }
  return complete;
}

}  // namespace opencudart::runtime
