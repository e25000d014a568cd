// Values as text, for the arguments and outputs in a trace or a report. Each API adds the types that are its
// own.
#pragma once

#include <vector_types.h>

#include <string>
#include <type_traits>
#include <utility>

#include "diagnostics/events/text.hpp"

namespace opencudart::diagnostics {

// An API derives its overloads from these.
struct CommonValues {
  static void show(std::string& line, long long value);
  static void show(std::string& line, unsigned long value);
  static void show(std::string& line, float value);
  static void show(std::string& line, const char* value);
  static void show(std::string& line, dim3 value);
  static void show_address(std::string& line, uintptr_t value);

  // How many of an enumeration's values are shown by name.
  template <typename Enum>
  static constexpr int named_values = 40;

  // Whether a pointer to a const T leads to one, which is then shown, and not to an array.
  template <typename T>
  static constexpr bool comes_singly = true;

  // Whether an integer type holds the addresses of device memory.
  template <typename T>
  static constexpr bool is_address = false;
};

namespace detail {

// The compiler spells each value out by its name, if it has one. So every enumeration of every toolkit is
// known, with no table to keep.
template <typename Enum, auto... values>
const char* spelled() {
  return __PRETTY_FUNCTION__;
}

// Clang 19 takes a number outside the range as a constant, and then objects to it.
#if defined(__clang__) && __clang_major__ == 19
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wenum-constexpr-conversion"
#endif

template <typename Enum, int number>
consteval auto enumerator() {
  if constexpr (requires { typename std::integral_constant<Enum, static_cast<Enum>(number)>; }) {
    return static_cast<Enum>(number);
  } else {
    return number;  // It is outside the enumeration's range.
  }
}

template <typename Enum, int... numbers>
const char* spell(std::integer_sequence<int, numbers...> /*unused*/) {
  return spelled<Enum, enumerator<Enum, numbers>()...>();
}

#if defined(__clang__) && __clang_major__ == 19
#pragma clang diagnostic pop
#endif

void show_enumerator(std::string& line, const char* spelling, int number);

}  // namespace detail

// `Values` has an overload of `show` for each type that the API spells out, `const void*` among them.
template <typename Values>
struct Printer {
  template <typename T>
  static constexpr bool is_spelled = requires { static_cast<void (*)(std::string&, T)>(&Values::show); };

  // Whether a T that a call has written is worth showing.
  template <typename T>
  static constexpr bool shows_output = std::is_scalar_v<T> || is_spelled<T>;

  template <typename T>
  static constexpr bool is_address = Values::template is_address<T>;

  template <typename T>
  static void show(std::string& line, const T& value) {
    using Pointee = std::remove_pointer_t<T>;
    if constexpr (is_spelled<T>) {
      Values::show(line, value);
    } else if constexpr (is_address<T>) {
      Values::show_address(line, value);
    } else if constexpr (std::is_enum_v<T>) {
      using Numbers = std::make_integer_sequence<int, Values::template named_values<T>>;
      detail::show_enumerator(line, detail::spell<T>(Numbers{}), value);
    } else if constexpr (std::is_pointer_v<T> && std::is_const_v<Pointee> && std::is_class_v<Pointee> &&
                         is_spelled<Pointee> && Values::template comes_singly<Pointee>) {
      value != nullptr ? Values::show(line, *value) : Values::show_address(line, 0);
    } else if constexpr (std::is_pointer_v<T>) {
      Values::show(line, reinterpret_cast<const void*>(value));
    } else if constexpr (std::is_unsigned_v<T>) {
      Values::show(line, static_cast<unsigned long>(value));
    } else if constexpr (std::is_scalar_v<T>) {
      Values::show(line, static_cast<long long>(value));
    } else {
      line += "{...}";
    }
  }

  // Appends "{name=value, ...}".
  template <typename... Fields>
  static void show_fields(std::string& line, std::pair<const char*, Fields>... fields) {
    const char* separator = "{";
    ((append(line, "{}{}=", std::exchange(separator, ", "), fields.first), show(line, fields.second)), ...);
    line += '}';
  }
};

}  // namespace opencudart::diagnostics

// For show_fields, of a structure named `value`.
#define OPENCUDART_FIELD(name) std::make_pair(#name, value.name)
