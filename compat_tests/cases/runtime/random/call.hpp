// Makes one call of a random program, and writes its line of the transcript:
//   17 cudaEventRecord(event2, stream0) -> cudaSuccess
// The arguments come first and at once, so that a crash leaves them behind.
#pragma once

#include <cstring>
#include <memory>
#include <tuple>

#include "compat_tests/cases/runtime/support/cuda13_names.hpp"
#include "compat_tests/harness/runtime_case.hpp"

// Gives whether the call succeeded. The braces fix the order in which its arguments roll the rng.
#define CALL(function, ...) ::compat::program::call(#function, function, std::tuple{__VA_ARGS__})

namespace compat::program {

// An argument whose own value, such as an address, would mean nothing in a transcript.
template <typename T>
struct Named {
  T value;
  std::string name;

  operator T() const { return value; }
};

// A structure that is passed by its address.
template <typename T>
struct In {
  T value;
  std::string name;

  operator T*() { return &value; }
};

// Where a call puts an answer. A number is shown unless it is `secret`, as one that depends on the device is.
// Of anything else, the transcript says only whether it was written, and whether with zeros.
template <typename T, bool secret = !std::is_arithmetic_v<T> && !std::is_enum_v<T>>
class Out {
 public:
  Out() { std::memset(static_cast<void*>(value_.get()), unwritten, size); }

  operator T*() const { return value_.get(); }
  T& operator*() const { return *value_; }
  T* operator->() const { return value_.get(); }

  [[nodiscard]] std::string shown() const {
    const std::string_view bytes{reinterpret_cast<const char*>(value_.get()), size};
    if (bytes.find_first_not_of(unwritten) == bytes.npos) return "untouched";
    if constexpr (secret) {
      return bytes.find_first_not_of('\0') == bytes.npos ? "zero" : "set";
    } else {
      return text(*value_);
    }
  }

 private:
  static constexpr char unwritten = 0x5a;
  static constexpr size_t size = sizeof(T);  // NOLINT(bugprone-sizeof-expression): most are handles.
  std::shared_ptr<T> value_ = std::make_shared<T>();
};

template <typename T>
using UnrecordedOut = Out<T, true>;

template <typename T>
std::string shown_before(const T& argument) {
  if constexpr (requires { argument.name; }) {
    return argument.name;
  } else if constexpr (requires { argument.shown(); }) {
    return "out";
  } else if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    return argument == nullptr ? "null" : "*";
  } else {
    return text(argument);
  }
}

void begin_step(size_t number);
void begin_line(std::string_view function, std::initializer_list<std::string> arguments);
void answer(cudaError_t result);
void end_line();

// Adds to the line of the last call.
void note(std::string_view more);

template <typename T>
void note_answer(const T& argument) {
  if constexpr (requires { argument.shown(); }) note(argument.shown());
}

template <typename Function, typename... Arguments>
bool call(std::string_view name, Function function, std::tuple<Arguments...> all) {
  return std::apply(
      [&](Arguments&... arguments) {
        begin_line(name, {shown_before(arguments)...});
        const cudaError_t result = function(arguments...);
        answer(result);

        (note_answer(arguments), ...);
        return result == cudaSuccess;
      },
      all);
}

}  // namespace compat::program
