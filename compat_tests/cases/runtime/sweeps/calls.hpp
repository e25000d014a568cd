// One good call to every function of the API. The sweeps put each through the same trials: with an argument
// spoiled, on a new thread, during a capture, spoiled in each of those two, with an error unread, after a
// device fault, as its per-thread twin, and with no driver.
#pragma once

#include <tuple>

#include "compat_tests/cases/runtime/support/props.hpp"

// A row of a table. The arguments are made afresh for each trial.
#define CALL(function, ...)                                                 \
  ::compat::row(#function, DOCTEST_TOSTR(function), function, #__VA_ARGS__, \
                [] { return ::compat::bind(function __VA_OPT__(, ) __VA_ARGS__); })

// As CALL, with a fresh `Fixture` named `it`.
#define IN_SCENE(function, ...)                                                  \
  ::compat::row(#function, DOCTEST_TOSTR(function), function, #__VA_ARGS__, [] { \
    Fixture& it = *new Fixture;                                                  \
    return ::compat::bind(function, __VA_ARGS__);                                \
  })

// The cases that put a table through every trial. A NEEDS_* may follow.
#define SWEEP(subject, rows, ...)                                                              \
  COMPAT_CASE("bad-arguments/" subject, __VA_ARGS__) { ::compat::spoil_each_argument(rows); }  \
  COMPAT_CASE("any-state/" subject, __VA_ARGS__) { ::compat::try_in_other_states(rows); }      \
  COMPAT_CASE("side-effects/" subject, __VA_ARGS__) { ::compat::look_for_side_effects(rows); } \
  COMPAT_CASE("in-a-capture/" subject, __VA_ARGS__) { ::compat::spoil_during_capture(rows); }  \
  COMPAT_CASE("after-a-fault/" subject, __VA_ARGS__) { ::compat::call_after_a_fault(rows); }   \
  COMPAT_CASE("no-driver/every function answers: " subject, NEEDS_NO_DRIVER) {                 \
    ::compat::call_with_zeros(rows);                                                           \
  }

namespace compat {

// How a trial departs from the good call.
struct Mutation {
  int spoiled = -1;          // The index of an argument to replace with a bad one.
  void* function = nullptr;  // A twin to call instead, with null for every stream.
};

using BoundCall = std::function<cudaError_t(Mutation)>;

struct Row {
  const char* name;
  const char* symbol;                  // The name, after any macro that renames it.
  std::vector<std::string> arguments;  // As written in the table.
  BoundCall (*bind)();
  std::function<cudaError_t()> call_with_zeros;
};

void spoil_each_argument(const std::vector<Row>& rows);
void try_in_other_states(const std::vector<Row>& rows);
void look_for_side_effects(const std::vector<Row>& rows);
void spoil_during_capture(const std::vector<Row>& rows);
void call_after_a_fault(const std::vector<Row>& rows);
void call_with_zeros(const std::vector<Row>& rows);

// Marks an argument that no trial spoils: a count, which if spoiled would send the call past its buffer.
template <typename T>
T fixed(T value) {
  return value;
}

// The stream that rows queue their work in, and that the capture trial captures.
cudaStream_t the_stream();

// A stream whose capture, if it comes to have one, ends with the trial.
cudaStream_t a_spare_stream();
cudaStream_t a_capturing_stream();

// Undoes, when the trial is over, something that would disturb the next.
void afterwards(std::function<void()> undo);

// Tells the runner that this case looks at how calls return, and not at what they do.
void declare_sweep();

std::vector<std::string> split_arguments(std::string_view text);

template <typename T>
void spoil(T& value) {
  if constexpr (std::is_enum_v<T>) {
    value = static_cast<T>(0x7777);
  } else if constexpr (std::is_same_v<T, int>) {
    value = -1;
  } else if constexpr (std::is_same_v<T, unsigned> || std::is_same_v<T, unsigned long long>) {
    value = 0x40000000;
  } else if constexpr (std::is_same_v<T, dim3>) {
    value.x = 0;
  } else {
    value = {};  // Pointers, handles, sizes and structures.
  }
}

template <typename... Parameters>
BoundCall bind(cudaError_t (*function)(Parameters...), std::type_identity_t<Parameters>... arguments) {
  return [=](Mutation mutation) mutable {
    int index = 0;
    [[maybe_unused]] const auto bend = [&]<typename T>(T& argument) {
      if (index++ == mutation.spoiled || (mutation.function && std::is_same_v<T, cudaStream_t>))
        spoil(argument);
    };
    (bend(arguments), ...);
    return (mutation.function ? reinterpret_cast<decltype(function)>(mutation.function)
                              : function)(arguments...);
  };
}

template <typename... Parameters>
Row row(const char* name, const char* symbol, cudaError_t (*function)(Parameters...), const char* arguments,
        BoundCall (*bind)()) {
  declare_sweep();  // Here, so that no way of using a table can pass for proof of a call's effect.
  return {name, symbol, split_arguments(arguments), bind, [=] { return function(Parameters{}...); }};
}

}  // namespace compat
