// A call into the runtime as diagnostics see it: its name, and arguments that can show themselves as text.
#pragma once

#include <driver_types.h>

#include <span>
#include <string>
#include <type_traits>

namespace opencudart::runtime {

struct Symbol;

void show(std::string& line, long long value);
void show(std::string& line, unsigned long long value);
void show(std::string& line, const void* value);
void show(std::string& line, const char* value);
void show(std::string& line, dim3 value);
void show(std::string& line, cudaExtent value);
void show(std::string& line, cudaPitchedPtr value);
void show(std::string& line, cudaMemLocation value);
void show(std::string& line, cudaMemcpyKind value);
void show(std::string& line, const Symbol* value);

// Refers to an argument of any type, so that one copy of each diagnostic serves every entry point.
class Argument {
 public:
  template <typename T>
  explicit Argument(const T* value) : value_{value}, show_{show_as<T>} {}

  void append_to(std::string& line) const { show_(line, value_); }

 private:
  template <typename T>
  static void show_as(std::string& line, const void* argument) {
    const T& value = *static_cast<const T*>(argument);
    if constexpr (requires { static_cast<void (*)(std::string&, T)>(show); }) {
      show(line, value);
    } else if constexpr (std::is_pointer_v<T>) {
      show(line, reinterpret_cast<const void*>(value));
    } else if constexpr (std::is_unsigned_v<T>) {
      show(line, static_cast<unsigned long long>(value));
    } else if constexpr (std::is_scalar_v<T>) {
      show(line, static_cast<long long>(value));
    } else {
      line += "{...}";
    }
  }

  const void* value_;
  void (*show_)(std::string&, const void*);
};

struct Call {
  const char* function;
  const char* parameters;  // Their names, separated by ", ".
  std::span<const Argument> arguments;
  const void* caller;  // The entry point's return address.
};

// Appends "(name=value, ...)".
void show_arguments(std::string& line, const Call& call);

// Appends text from the program, with anything that could break a line escaped.
void show_escaped(std::string& line, std::string_view text);

}  // namespace opencudart::runtime
