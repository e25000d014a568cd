// The programming guide's rules of compatibility.
#include "base/binaries/target.hpp"

#include <charconv>

namespace opencudart {

std::optional<Target> Target::named(std::string_view name) {
  if (!name.starts_with("sm_") && !name.starts_with("compute_")) return std::nullopt;
  Target target;
  const std::string_view number = name.substr(name.find('_') + 1);
  std::from_chars(number.begin(), number.end(), target.capability);
  if (name.ends_with('a')) target.features = Features::architecture;
  if (name.ends_with('f')) target.features = Features::family;
  return target;
}

std::string_view Target::suffix() const {
  return features == Features::architecture ? "a" : features == Features::family ? "f" : "";
}

bool Target::ptx_runs_on(int device) const {
  return features == Features::baseline ? capability <= device : machine_code_runs_on(device);
}

bool Target::machine_code_runs_on(int device) const {
  if (features == Features::architecture) return capability == device;
  return capability / 10 == device / 10 && capability <= device;
}

}  // namespace opencudart
