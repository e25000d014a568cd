// Makes a handler out of a plain function of one lane's values.
//
// The function's types say what the rows are: bool is a predicate, anything of up to 32 bits is a word, and
// anything larger is wide. If its first parameter is a class, that is the op's detail.
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#include "base/arch/vectorised.hpp"
#include "cpu_driver/interpreter/decode/decoder.hpp"

namespace opencudart::cpu {

template <typename T>
using Stored = std::conditional_t<(sizeof(T) > 4), Wide, Word>;

template <typename T>
inline constexpr Width width_for = std::is_same_v<T, bool> ? Width::predicate
                                   : sizeof(T) > 4         ? Width::wide
                                                           : Width::word;

template <typename To, typename From>
To cast_bits(From value) {
  if constexpr (std::is_floating_point_v<To> || std::is_floating_point_v<From>) {
    return std::bit_cast<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

// A source row, read as T.
template <typename T>
class Input {
 public:
  Input(const Warp& warp, Row row) : lanes_(warp.row<Stored<T>>(row)) {}
  T operator[](unsigned lane) const { return cast_bits<T>(lanes_[lane]); }

 private:
  const Stored<T>* lanes_;
};

template <>
class Input<bool> {
 public:
  Input(const Warp& warp, Row row) : mask_(warp.predicate(row)) {}
  bool operator[](unsigned lane) const { return (mask_ & lane_bits<>[lane]) != 0; }

 private:
  Mask mask_;
};

// Sets the active lanes of `result` to value(lane), which is called for all 32 so that the loop vectorises.
// It may read the result's own row only at its own lane.
template <typename T, typename Function>
[[gnu::always_inline]] inline void write_lanes(Warp& warp, Row result, const Function& value) {
  if constexpr (std::is_same_v<T, bool>) {
    Mask mask = 0;
    for (unsigned lane = 0; lane < warp_size; ++lane)
      mask |= lane_bits<>[lane] & (value(lane) ? all_lanes : 0);
    warp.set_predicate(result, mask);
  } else {
    auto* const row = warp.row<Stored<T>>(result);
    auto* const out = warp.is_converged() ? row : warp.scratch<Stored<T>>();
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (unsigned lane = 0; lane < warp_size; ++lane)
      out[lane] = cast_bits<Stored<T>>(static_cast<T>(value(lane)));
    if (out != row) blend(row, out, warp.active);
  }
}

// The same, but value(lane) is called for the active lanes only.
template <typename T, typename Function>
void write_active_lanes(Warp& warp, Row result, const Function& value) {
  if constexpr (std::is_same_v<T, bool>) {
    warp.set_predicate(result, lanes_where(warp.active, value));
  } else {
    auto* const row = warp.row<Stored<T>>(result);
    for (const unsigned lane : LanesOf{warp.active})
      row[lane] = cast_bits<Stored<T>>(static_cast<T>(value(lane)));
  }
}

namespace lanewise_detail {

struct NoDetail {};

// As the compiler spells it, from its last scope on: "add<float>". It is the operation's name in the IR.
template <auto function>
std::string_view name_of() {
  std::string_view name = __PRETTY_FUNCTION__;
  name.remove_prefix(name.find("function = ") + std::string_view{"function = "}.size());
  name = name.substr(0, name.find_first_of(";]"));
  return name.substr(name.rfind(':', name.find('<')) + 1);
}

template <auto function, typename Result, typename Settings, typename... Sources>
struct Handlers {
  template <size_t... index>
  [[gnu::always_inline]] static auto bind(const Warp& warp, const Op& op, std::index_sequence<index...>) {
    return [settings = op.detail.as<Settings>(),
            ... input = Input<Sources>{warp, op.rows[1 + index]}](unsigned lane) {
      if constexpr (std::is_same_v<Settings, NoDetail>) {
        std::ignore = settings;
        return function(input[lane]...);
      } else {
        return function(settings, input[lane]...);
      }
    };
  }
  static void all(Warp& warp, const Op& op) {
    write_lanes<Result>(warp, op.result(), bind(warp, op, std::index_sequence_for<Sources...>{}));
  }
  static void active(Warp& warp, const Op& op) {
    write_active_lanes<Result>(warp, op.result(), bind(warp, op, std::index_sequence_for<Sources...>{}));
  }
  static Operation operation(Handler handler, Opcode opcode) {
    using First = std::tuple_element_t<0, std::tuple<Sources...>>;
    return {name_of<function>(),     handler,     width_for<Result>,
            {width_for<Sources>...}, Flow::mixes, {opcode, ir::scalar_for<Result>, ir::scalar_for<First>}};
  }
};

template <auto function, typename Result, typename First, typename... Rest>
auto handlers_of(Result (*)(First, Rest...))
    -> std::conditional_t<std::is_class_v<First>, Handlers<function, Result, First, Rest...>,
                          Handlers<function, Result, NoDetail, First, Rest...>>;

}  // namespace lanewise_detail

// For a short function without branches that is harmless on any bits: it runs for every lane, in vectors.
template <auto function, Opcode opcode = Opcode::none>
Operation lanewise() {
  using Handlers = decltype(lanewise_detail::handlers_of<function>(function));
  return Handlers::operation(arch::vectorised<&Handlers::all>(), opcode);
}

// For any other function: it runs for each active lane.
template <auto function, Opcode opcode = Opcode::none>
Operation per_lane() {
  using Handlers = decltype(lanewise_detail::handlers_of<function>(function));
  return Handlers::operation(&Handlers::active, opcode);
}

// Returns choose(T{}) for the first T that has the type's size and kind. Bits count as unsigned.
template <typename T, typename... Others, typename Choose>
auto for_type(const Type& type, const Choose& choose) {
  if constexpr (sizeof...(Others) > 0) {
    const bool same_kind = std::is_floating_point_v<T>
                               ? type.is_floating()
                               : !type.is_floating() && type.is_signed() == std::is_signed_v<T>;
    if (sizeof(T) != type.bytes || !same_kind) return for_type<Others...>(type, choose);
  }
  return choose(T{});
}

template <typename Choose>
auto for_integer(const Type& type, const Choose& choose) {
  return for_type<uint32_t, int32_t, uint64_t, int64_t, uint16_t, int16_t>(type, choose);
}

// For operations in which the low bits of the result depend on nothing but the low bits of the sources.
template <typename Choose>
auto for_width(const Type& type, const Choose& choose) {
  return type.bytes > 4 ? choose(Wide{}) : choose(Word{});
}

}  // namespace opencudart::cpu
