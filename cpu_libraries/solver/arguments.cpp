#include "cpu_libraries/solver/arguments.hpp"

#include <climits>

namespace opencudart::libraries::solver {

void reject(std::string_view name, std::string_view reason) {
  try {
    refuse(invalid_value, "{} {}", name, reason);
  } catch (const Refusal& refusal) {
    throw WrongArgument{refusal, name};
  }
}

void set_info(cusolverDnHandle_t handle, int* info, int value) {
  launch(handle_of(handle).stream, [=](const Device& device) { report(device, info, value); });
}

int position_among(std::string_view parameters, std::string_view name) {
  for (int position = 1; !parameters.empty(); ++position) {
    const std::string_view first = parameters.substr(0, parameters.find(' '));
    if (first == name) return position;
    parameters.remove_prefix(std::min(first.size() + 1, parameters.size()));
  }
  return 0;
}

int Size::checked() const {
  require_of(name, value >= 0, "is negative");
  if (value > INT_MAX) unsupported("a size of 2^31 or more");
  return static_cast<int>(value);
}

}  // namespace opencudart::libraries::solver
