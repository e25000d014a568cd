// The size and the position of a box of elements, in up to three dimensions.
#pragma once

#include <concepts>
#include <cstddef>

namespace opencudart::driver {
namespace detail {

// A negative number becomes a huge one, which every call refuses.
constexpr std::size_t to_size(std::integral auto number) { return static_cast<std::size_t>(number); }

}  // namespace detail

struct Extent {
  constexpr Extent() = default;
  constexpr Extent(std::integral auto x) : width{detail::to_size(x)} {}
  constexpr Extent(std::integral auto x, std::integral auto y)
      : width{detail::to_size(x)}, height{detail::to_size(y)}, dimensions{2} {}
  constexpr Extent(std::integral auto x, std::integral auto y, std::integral auto z)
      : width{detail::to_size(x)}, height{detail::to_size(y)}, depth{detail::to_size(z)}, dimensions{3} {}

  constexpr bool operator==(const Extent& other) const {
    return width == other.width && height == other.height && depth == other.depth;
  }

  std::size_t width = 1;
  std::size_t height = 1;
  std::size_t depth = 1;
  int dimensions = 1;  // How many were given: a texture of {8} is not one of {8, 1}.
};

struct Offset {
  constexpr Offset() = default;
  template <std::integral Y = int, std::integral Z = int>
  constexpr Offset(std::integral auto column, Y row = 0, Z layer = 0)
      : x{detail::to_size(column)}, y{detail::to_size(row)}, z{detail::to_size(layer)} {}

  std::size_t x = 0;
  std::size_t y = 0;
  std::size_t z = 0;
};

}  // namespace opencudart::driver
