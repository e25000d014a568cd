// A call into the runtime as diagnostics see it: its name, and arguments that can show themselves as text.
#pragma once

#include <driver_types.h>

#include <span>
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

// Refers to an argument of any type, so that one copy of each diagnostic serves every entry point.
struct Argument {
  using Show = void (*)(std::string& line, const void* value);

  struct Type {
    size_t size;
    Show show;
    Show show_output;  // Null unless the argument could point to a value that the call writes.
  };

  template <typename T>
  static constexpr Type describe() {
    using Pointee = std::remove_pointer_t<T>;
    Type type{sizeof(T),  // NOLINT(bugprone-sizeof-expression): of the pointer, where it is one.
              [](std::string& line, const void* it) { show_value(line, *static_cast<const T*>(it)); }};
    if constexpr (std::is_pointer_v<T> && !std::is_const_v<Pointee> && !std::is_same_v<Pointee, char> &&
                  (std::is_scalar_v<Pointee> || detail::Showable<Pointee>)) {
      type.show_output = [](std::string& line, const void* it) {
        show_value(line, **static_cast<const T*>(it));
      };
    }
    return type;
  }

  template <typename T>
  static constexpr Type type_of = describe<T>();

  template <typename T>
  explicit Argument(const T* argument) : value{argument}, type{&type_of<T>} {}

  const void* value;
  const Type* type;
};

struct Call {
  const char* function;
  const char* parameters;  // Their names, separated by ", ".
  std::span<const Argument> arguments;
  const void* caller;  // The entry point's return address.
};

}  // namespace opencudart::runtime
