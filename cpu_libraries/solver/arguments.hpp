// How a wrong argument is refused: with a status, and with its position, negated, in the problem's `info`.
#pragma once

#include "cpu_libraries/solver/handle.hpp"

namespace opencudart::libraries::solver {

struct WrongArgument : Refusal {
  std::string_view name;
};

[[noreturn]] void reject(std::string_view name, std::string_view reason);

inline void require_of(std::string_view name, bool holds, std::string_view reason) {
  if (!holds) reject(name, reason);
}

// Stores a problem's `info`, unless the program has given no place for it.
inline void report(const Device& device, int* info, int value, int64_t index = 0) {
  if (info != nullptr) device.array("info", Use::write, info + index, 1)[0] = value;
}

// The same, in the handle's stream.
void set_info(cusolverDnHandle_t handle, int* info, int value);

// From 1, among names with spaces between them. It is 0 for a name that is not there.
int position_among(std::string_view parameters, std::string_view name);

// Whether a wrong argument shows in the status as well as in `info`.
enum class Refuses : bool { only_in_info, in_status };

// `enter`, for a function that has an `info`. `parameters` names those after the handle, as far as any is
// checked.
template <Refuses refuses = Refuses::in_status, typename Body>
Status enter_problem(cusolverDnHandle_t handle, int* info, std::string_view parameters, const Body& body,
                     const char* function = __builtin_FUNCTION()) {
  const auto guarded = [&] {
    try {
      body();
    } catch (const WrongArgument& wrong) {
      set_info(handle, info, -position_among(parameters, wrong.name));
      if (refuses == Refuses::in_status || info == nullptr) throw;
    }
  };
  return enter(guarded, function);
}

// A size, with the name of the parameter that gave it.
struct Size {
  int64_t value;
  const char* name;

  Size(int64_t count, const char* parameter = "a size") : value(count), name(parameter) {}

  // Refuses what is negative, or does not fit LAPACK's 32 bits.
  [[nodiscard]] int checked() const;
};

}  // namespace opencudart::libraries::solver

#define SIZE(parameter) Size(parameter, #parameter)
