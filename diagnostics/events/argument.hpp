// A call's arguments: how an entry point marks them, and the form in which tools see them.
#pragma once

#include <cuda.h>
#include <driver_types.h>

#include <optional>
#include <span>
#include <string>
#include <type_traits>

#include "diagnostics/events/resource.hpp"

namespace opencudart::diagnostics {

struct FlagName {
  const char* name;
  unsigned bits;
};
using FlagNames = std::span<const FlagName>;

// A pointer through which a call could write must be marked as one of these three.

// The call writes one value there, and may read it first. With `names`, the value is a set of flags.
template <typename T>
struct Out {
  T* value;
  std::optional<FlagNames> names;
};

// The call only reads the value, although the header does not say const.
template <typename T>
struct In {
  T* value;
};

// It leads to any number of elements, perhaps none.
template <typename T>
struct Elements {
  T* value;
};

// A set of flags. Bits that have no name are shown in hexadecimal.
template <std::integral T>
struct Flags {
  T value;
  FlagNames names;
};

template <typename T, typename... Names>
Out(T*, Names...) -> Out<T>;
template <typename T>
In(T*) -> In<T>;
template <typename T>
Elements(T*) -> Elements<T>;
template <typename T, typename... Names>
Flags(T, Names...) -> Flags<T>;

// Handles point to incomplete types, and so need no mark.
template <typename T>
concept WritablePointer =
    std::is_pointer_v<T> && std::is_object_v<std::remove_pointer_t<T>> &&
    !std::is_const_v<std::remove_pointer_t<T>> && requires { sizeof(std::remove_pointer_t<T>); };

// Appends "cudaEventBlockingSync|cudaEventDisableTiming".
void show_flags(std::string& line, unsigned long long flags, FlagNames names);

// Refers to an argument of any type, so that one copy of each tool serves every entry point.
struct Argument {
  using Show = void (*)(std::string& line, const void* argument);

  struct Type {
    Show show;
    Show show_output = nullptr;  // Null unless the call writes a value that can be shown.
    bool is_pointer = false;
    std::optional<Resource> resource;  // What it may be the handle of.
  };

  // Null if it is no pointer.
  [[nodiscard]] const void* pointer() const;

  const void* argument;
  const Type* type;
};

namespace detail {

template <typename T>
constexpr std::optional<Resource> resource_named_by() {
  if (std::is_same_v<T, void*> || std::is_same_v<T, const void*>) return Resource::device_memory;
  if (std::is_same_v<T, CUarray> || std::is_same_v<T, cudaArray_t> || std::is_same_v<T, cudaArray_const_t>)
    return Resource::array;
  if (std::is_same_v<T, CUstream>) return Resource::stream;
  if (std::is_same_v<T, CUevent>) return Resource::event;
  if (std::is_same_v<T, CUgraph>) return Resource::graph;
  if (std::is_same_v<T, CUgraphExec>) return Resource::executable_graph;
  return std::nullopt;
}

// `Printer` is the API's: see printer.hpp.
template <typename Printer>
struct Types {
  template <typename Marked>
  static void show_address(std::string& line, const void* argument) {
    Printer::show(line, static_cast<const void*>(static_cast<const Marked*>(argument)->value));
  }

  template <typename T>
  static void show_written(std::string& line, const void* argument) {
    const auto& out = *static_cast<const Out<T>*>(argument);
    if constexpr (std::is_integral_v<T>) {
      if (out.names) return show_flags(line, *out.value, *out.names);
    }
    Printer::show(line, *out.value);
  }

  template <typename T>
  static constexpr Argument::Type of(const T* /*unmarked*/) {
    static_assert(!WritablePointer<T>, "Mark this parameter as Out, In or Elements.");
    constexpr bool is_address = Printer::template is_address<T>;
    return {[](std::string& line, const void* it) { Printer::show(line, *static_cast<const T*>(it)); },
            nullptr, std::is_pointer_v<T> || is_address,
            is_address ? Resource::device_memory : resource_named_by<T>()};
  }

  template <typename T>
  static constexpr Argument::Type of(const Out<T>* /*marked*/) {
    if constexpr (Printer::template shows_output<T>) return {show_address<Out<T>>, show_written<T>, true};
    return {show_address<Out<T>>, nullptr, true};
  }

  template <typename T>
  static constexpr Argument::Type of(const In<T>* /*marked*/) {
    return {show_address<In<T>>, nullptr, true};
  }

  template <typename T>
  static constexpr Argument::Type of(const Elements<T>* /*marked*/) {
    return {show_address<Elements<T>>, nullptr, true};
  }

  template <typename T>
  static constexpr Argument::Type of(const Flags<T>* /*marked*/) {
    return {[](std::string& line, const void* it) {
      const auto& flags = *static_cast<const Flags<T>*>(it);
      show_flags(line, static_cast<std::make_unsigned_t<T>>(flags.value), flags.names);
    }};
  }
};

template <typename Printer, typename T>
inline constexpr Argument::Type type_of = Types<Printer>::of(static_cast<const T*>(nullptr));

}  // namespace detail

template <typename Printer, typename T>
Argument argument_for(const T& argument) {
  return {&argument, &detail::type_of<Printer, T>};
}

}  // namespace opencudart::diagnostics
