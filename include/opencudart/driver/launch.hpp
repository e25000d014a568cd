// Launches whose arguments are checked against the kernel.
#pragma once

#include <array>

#include "opencudart/driver/extent.hpp"
#include "opencudart/driver/kernel.hpp"
#include "opencudart/driver/memory.hpp"

namespace opencudart::driver {

// The size of a grid, a block or a cluster. It takes any integers: one that does not fit becomes a size that
// every driver refuses, and never a smaller one.
struct Dim3 {
  constexpr Dim3() = default;
  template <std::integral Y = int, std::integral Z = int>
  constexpr Dim3(std::integral auto width, Y height = 1, Z depth = 1)
      : x{saturated(width)}, y{saturated(height)}, z{saturated(depth)} {}
  constexpr Dim3(const Extent& extent) : Dim3{extent.width, extent.height, extent.depth} {}

  bool operator==(const Dim3&) const = default;

  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;

 private:
  static constexpr unsigned saturated(std::integral auto number) {
    return std::in_range<unsigned>(number) ? static_cast<unsigned>(number) : ~0U;
  }
};

// Kept within 80 bytes, past which g++ fills it more slowly than the launch is checked.
struct LaunchConfig {
  Dim3 grid{};  // In blocks.
  Dim3 block{};
  std::size_t shared_bytes = 0;
  StreamRef stream{};  // If none, the default stream of the kernel's context.
  Dim3 cluster{};      // In blocks.
  bool cooperative = false;
  std::vector<CUlaunchAttribute> attributes{};
};

// The smallest grid that has a thread for each item.
constexpr Dim3 grid_for(const Extent& items, Dim3 block) {
  const auto blocks = [](std::size_t count, unsigned each) {
    return each == 0 || count == 0 ? 0 : (count - 1) / each + 1;
  };
  return {blocks(items.width, block.x), blocks(items.height, block.y), blocks(items.depth, block.z)};
}

// The common ones. Any other CUlaunchAttribute serves as well.
namespace launch_attribute {

CUlaunchAttribute priority(int value);
CUlaunchAttribute shared_carveout_percent(unsigned value);

// Lets the kernel start before the one ahead of it in the stream has ended.
CUlaunchAttribute programmatic_serialization();

// Asks the L2 cache to keep that fraction of the memory.
CUlaunchAttribute persisting(const AnySlice& memory, float fraction = 1);

}  // namespace launch_attribute

namespace detail {

template <typename T>
concept PassesAsHandle = requires(const T& value) { as_argument(value); };

template <typename T>
inline constexpr std::size_t argument_size =
    sizeof(T);  // NOLINT(bugprone-sizeof-expression): it may be a pointer.
template <PassesAsHandle T>
inline constexpr std::size_t argument_size<T> = sizeof(std::declval<const T&>().raw());

template <typename T>
Argument argument(const T& value) {
  if constexpr (PassesAsHandle<T>) {
    return as_argument(value);
  } else {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_array_v<T>,
                  "a kernel takes plain values, buffers, slices, textures, surfaces and tensor maps");
    return {std::addressof(value), argument_size<T>};
  }
}

// Not null while the thread is inside Graph::capture, which must hear of every handle that is used.
struct Capture;
extern constinit thread_local Capture* capture_in_progress;

// The usual case, seen at a glance. Any other is for check_arguments to judge and explain.
template <typename... Arguments>
bool plainly_suit(const Kernel& kernel, const Arguments&... arguments) {
  constexpr auto given =
      fingerprint(std::array<std::size_t, sizeof...(Arguments)>{argument_size<Arguments>...});
  [[maybe_unused]] const auto is_usable = [&](Argument it) {
    return it.owner == nullptr || are_together(*it.owner, kernel);
  };
  return given == fingerprint_of(kernel) && (is_usable(argument(arguments)) && ...) &&
         capture_in_progress == nullptr;
}

[[gnu::cold]] Result<> check_arguments(const Kernel& kernel, std::initializer_list<Argument> arguments);
Result<> launch_checked(const Kernel& kernel, const LaunchConfig& config, const void* const* values);

}  // namespace detail

// Queues the kernel, if the arguments are as many and as large as its parameters. Nothing is converted: a
// float parameter needs 2.0f, and an int one cannot take size().
template <typename... Arguments>
Result<> launch(const Kernel& kernel, const LaunchConfig& config, const Arguments&... arguments) {
  if (!detail::plainly_suit(kernel, arguments...)) {
    if (Result<> checked = detail::check_arguments(kernel, {detail::argument(arguments)...}); !checked)
      return checked;
  }
  const std::array<const void*, sizeof...(Arguments)> values{detail::argument(arguments).value...};
  return detail::launch_checked(kernel, config, values.data());
}

}  // namespace opencudart::driver
