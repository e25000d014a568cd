// Gives variables their memory and their initial values.
#include "cpu_driver/interpreter/program/instance.hpp"

#include <algorithm>

#include "cpu_driver/interpreter/program/program_contents.hpp"
#include "cpu_driver/interpreter/regions.hpp"

namespace opencudart::cpu {
namespace {

const ptx::Defined<ptx::Variable>& definition_of(const Program::Contents& contents, size_t variable) {
  return contents.linked.variables()[contents.linked_variables[variable]];
}

// Writes only the pages that need it, so that a large variable costs the host nothing until it is used.
void clear(std::span<std::byte> bytes) {
  static constexpr std::array<std::byte, 4096> zeros{};
  for (size_t done = 0; done < bytes.size(); done += zeros.size()) {
    const size_t size = std::min(zeros.size(), bytes.size() - done);
    if (std::memcmp(&bytes[done], zeros.data(), size) != 0) std::memset(&bytes[done], 0, size);
  }
}

Storage create(const Program::Contents& contents, size_t index, const AllocateVariable& allocate) {
  Storage storage = allocate(contents.variables[index]);
  const auto& variable = definition_of(contents, index);
  std::ranges::copy(variable->initial, storage.host);
  clear(std::span{storage.host, variable->size}.subspan(variable->initial.size()));
  return storage;
}

void relocate(const Program::Contents& contents, size_t index, std::span<const Storage> variables) {
  const auto& variable = definition_of(contents, index);
  for (const ptx::Relocation& relocation : variable->relocations) {
    const std::optional<ptx::Symbol> symbol = contents.linked.resolve(variable.module, relocation.symbol);
    if (!symbol) continue;
    const Address address = symbol->is_function ? function_address(symbol->index)
                                                : variables[contents.variable_numbers[symbol->index]].address;
    const uint64_t bits = (address + relocation.addend) >> relocation.shift;
    std::memcpy(variables[index].host + relocation.offset, &bits, relocation.size);
  }
}

// The caller holds managed_mutex.
const std::vector<Storage>& managed_variables(Program::Contents& contents, const AllocateVariable& allocate) {
  if (!contents.managed.empty()) return contents.managed;
  std::vector<Storage> managed(contents.variables.size());
  for (size_t index = 0; index < managed.size(); ++index) {
    if (contents.variables[index].kind == Variable::Kind::managed)
      managed[index] = create(contents, index, allocate);
  }
  return contents.managed = std::move(managed);
}

}  // namespace

CUdeviceptr managed_address(const Program& program, size_t variable, const AllocateVariable& allocate) {
  const std::scoped_lock lock{program.contents().managed_mutex};
  return managed_variables(program.contents(), allocate)[variable].address;
}

Instance::Instance(std::shared_ptr<const Program> program, const AllocateVariable& allocate)
    : program_(std::move(program)) {
  Program::Contents& contents = program_->contents();
  const auto is_managed = [&](size_t index) {
    return contents.variables[index].kind == Variable::Kind::managed;
  };
  const std::scoped_lock lock{contents.managed_mutex};
  variables_ = managed_variables(contents, allocate);
  for (size_t index = 0; index < variables_.size(); ++index) {
    if (!is_managed(index)) variables_[index] = create(contents, index, allocate);
    if (const Variable& variable = contents.variables[index]; variable.kind == Variable::Kind::constant) {
      constants_.emplace(address_of(index) + variable.size, address_of(index));
    }
  }
  // A managed pointer to another variable can point into one context only: the first.
  for (size_t index = 0; index < variables_.size(); ++index) {
    if (!is_managed(index) || !contents.managed_are_relocated) relocate(contents, index, variables_);
  }
  contents.managed_are_relocated = true;
}

CUdeviceptr Instance::constant_address(uint32_t low_bits) const {
  CUdeviceptr nearest = low_bits;
  for (int64_t least = INT64_MAX; const auto& [end, begin] : constants_) {
    const int64_t distance = static_cast<int32_t>(low_bits - begin);
    if (begin + distance < end && distance >= 0) return begin + distance;
    if (std::abs(distance) < least) least = std::abs(distance), nearest = begin + distance;
  }
  return nearest;
}

bool Instance::is_constant(CUdeviceptr address) const {
  const auto found = constants_.upper_bound(address);
  return found != constants_.end() && found->second <= address;
}

std::byte* Instance::bank(const std::function<Buffer()>& make) const {
  const std::scoped_lock lock{bank_mutex_};
  if (bank_.data() == nullptr) bank_ = make();
  return bank_.data();
}

}  // namespace opencudart::cpu
