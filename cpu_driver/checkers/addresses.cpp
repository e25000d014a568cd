#include "cpu_driver/checkers/addresses.hpp"

#include <fmt/core.h>

#include "cpu_driver/interpreter/grid.hpp"
#include "cpu_driver/interpreter/regions.hpp"

namespace opencudart::cpu::checkers {

std::string whereabouts(Address address) {
  const std::optional<Neighbour> nearest = allocations().nearest(address);
  if (!nearest || !nearest->allocation.holds(address, 1)) return fmt::format("is at {:#x}", address);
  const Allocation& it = nearest->allocation;
  const std::string place = position(address, 1, it.address, it.size);
  if (!it.name.empty())
    return fmt::format("{} the {}-byte variable {}", place, it.size, readable_name(it.name));
  return fmt::format("{} {}{}", place, cpu::name_of(it),
                     it.allocated_by != nullptr ? ", from " + cpu::name_of(*it.allocated_by) : "");
}

std::string whereabouts(const Warp& warp, Address address) {
  if (window::holds(window::local, address))
    return fmt::format("is {} bytes inside the thread's local variables", address - window::local);
  if (!window::holds(window::shared, address)) return whereabouts(address);
  const auto offset = static_cast<uint32_t>(address % window::block_span);
  if (const std::optional<unsigned> rank = window::rank_in(address))
    return fmt::format("{}, in the cluster's block {}", whereabouts(warp, window::shared + offset), *rank);
  const Code& code = warp.grid().code;
  const SharedVariable* variable = shared_variable_at(code, offset);
  if (offset >= code.dynamic_shared_begin)
    return fmt::format("is {} bytes inside the dynamic shared memory", offset - code.dynamic_shared_begin);
  if (variable == nullptr) return fmt::format("is at shared address {:#x}", offset);
  return fmt::format("{} {}", position(offset, 1, variable->begin, variable->size), name_of(*variable));
}

const SharedVariable* shared_variable_at(const Code& code, uint32_t offset) {
  const std::vector<SharedVariable>& all = code.shared_variables;
  if (all.empty()) return nullptr;
  const auto after = std::ranges::upper_bound(all, offset, {}, &SharedVariable::begin);
  return &*(after == all.begin() ? after : after - 1);
}

// Its symbol starts with its function's name.
std::string name_of(const SharedVariable& variable) {
  const std::string name = readable_name(variable.name);
  const size_t scope = name.rfind("::");
  return fmt::format("the {}-byte shared variable {}", variable.size,
                     name.substr(scope == std::string::npos ? 0 : scope + 2));
}

}  // namespace opencudart::cpu::checkers
