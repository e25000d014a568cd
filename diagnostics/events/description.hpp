// A call is described once, at its entry point. Every tool works from that description.
#pragma once

#include <array>
#include <tuple>

#include "diagnostics/events/argument.hpp"
#include "diagnostics/events/effects.hpp"

// Describes the enclosing function's call: its parameters in their order, and then its effects.
//
//   OPENCUDART_CALL(Out{event}, Flags{flags, event_flags}, Acquires{Resource::event, event})
//
// It is a lambda, so nothing is gathered unless a tool is watching.
#define OPENCUDART_CALL(...)                                                                             \
  [&, function = __func__] {                                                                             \
    return ::opencudart::diagnostics::Description{function, #__VA_ARGS__, std::make_tuple(__VA_ARGS__)}; \
  }

namespace opencudart::diagnostics {

class Api;

// A description without its types.
struct Call {
  const char* function;
  const char* source;  // The description's text, from which parameters get their names in messages.
  std::span<const Argument> arguments;
  std::span<const Effect> effects;
  std::optional<CUstream> stream;  // If the call names exactly one.

  const Api* api = nullptr;
  const void* caller = nullptr;  // The entry point's return address.
  const char* suffix = nullptr;  // "_ptsz" or "_ptds", if the function's per-thread form was called.
};

template <typename... Items>
struct Description {
  template <typename Item>
  static constexpr size_t count = (size_t{std::is_same_v<Item, Items>} + ... + 0);

  static constexpr size_t effect_count = (size_t{is_effect<Items>} + ... + 0);
  static constexpr size_t parameter_count = sizeof...(Items) - effect_count;
  static constexpr bool names_stream = count<CUstream> == 1 || count<LaunchesKernel> == 1;

  // Whether the call may add work to a stream.
  static constexpr bool submits = (names_stream && count<Waits> == 0) || count<Copies> + count<Sets> != 0;

  [[nodiscard, gnu::always_inline]] std::optional<CUstream> stream() const {
    if constexpr (count<CUstream> == 1)
      return std::get<CUstream>(items);
    else if constexpr (names_stream)
      return std::get<LaunchesKernel>(items).stream;
    else
      return std::nullopt;
  }

  // Calls `use` with the Call, which refers to this description.
  template <typename Printer, typename Use>
  auto erased(Use use) const {
    return [&]<size_t... parameter, size_t... effect>(std::index_sequence<parameter...>,
                                                      std::index_sequence<effect...>) {
      static_assert((is_effect<std::tuple_element_t<parameter_count + effect, std::tuple<Items...>>> && ...),
                    "Effects come after the parameters.");
      const std::array<Argument, parameter_count> arguments{
          argument_for<Printer>(std::get<parameter>(items))...};
      const std::array<Effect, effect_count> effects{Effect{std::get<parameter_count + effect>(items)}...};
      return use(Call{function, source, arguments, effects, stream()});
    }(std::make_index_sequence<parameter_count>{}, std::make_index_sequence<effect_count>{});
  }

  const char* function;
  const char* source;
  std::tuple<Items...> items;
};

template <typename... Items>
Description(const char*, const char*, std::tuple<Items...>) -> Description<Items...>;

}  // namespace opencudart::diagnostics
