// The runtime's types as text, for the arguments and outputs in a trace or a report.
#pragma once

#include <driver_types.h>

#include <string>
#include <type_traits>
#include <utility>

namespace opencudart::runtime {

struct Symbol;

void show(std::string& line, long long value);
void show(std::string& line, unsigned long long value);
void show(std::string& line, float value);
void show(std::string& line, const void* value);
void show(std::string& line, const char* value);
void show(std::string& line, const Symbol* value);
void show(std::string& line, cudaStream_t value);
void show(std::string& line, dim3 value);
void show(std::string& line, cudaChannelFormatDesc value);
void show(std::string& line, cudaExtent value);
void show(std::string& line, cudaLaunchConfig_t value);
void show(std::string& line, cudaMemcpy3DParms value);
void show(std::string& line, cudaMemLocation value);
void show(std::string& line, cudaPitchedPtr value);
void show(std::string& line, cudaPointerAttributes value);

namespace detail {

template <typename T>
concept Showable = requires { static_cast<void (*)(std::string&, T)>(show); };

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

template <typename T>
void show_value(std::string& line, const T& value) {
  using Pointee = std::remove_pointer_t<T>;
  if constexpr (detail::Showable<T>) {
    show(line, value);
  } else if constexpr (std::is_enum_v<T>) {
    constexpr int reach = std::is_same_v<T, cudaDeviceAttr> ? cudaDevAttrMax : 40;
    detail::show_enumerator(line, detail::spell<T>(std::make_integer_sequence<int, reach>{}), value);
  } else if constexpr (std::is_pointer_v<T> && std::is_const_v<Pointee> && detail::Showable<Pointee> &&
                       std::is_class_v<Pointee> && !std::is_same_v<Pointee, const cudaMemLocation>) {
    value != nullptr ? show(line, *value) : show(line, static_cast<const void*>(nullptr));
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

struct Printer {
  template <typename T>
  static constexpr bool shows_output = std::is_scalar_v<T> || detail::Showable<T>;

  template <typename T>
  static void show(std::string& line, const T& value) {
    show_value(line, value);
  }
};

}  // namespace opencudart::runtime
