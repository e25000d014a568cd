// Arrays and mipmaps: texels in a layout of the device's own, for textures and surfaces.
#pragma once

#include <array>

#include "opencudart/driver/region.hpp"

namespace opencudart::driver {

struct Format {
  CUarray_format channel_format;
  unsigned channels;

  bool operator==(const Format&) const = default;
};

namespace detail {

template <typename T>
constexpr Format deduce_format() {
  if constexpr (std::is_same_v<T, float>) {
    return {CU_AD_FORMAT_FLOAT, 1};
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 4) {
    // The formats of 8, 16 and 32 bits are numbered in a row.
    const auto narrowest = std::is_signed_v<T> ? CU_AD_FORMAT_SIGNED_INT8 : CU_AD_FORMAT_UNSIGNED_INT8;
    return {static_cast<CUarray_format>(narrowest + sizeof(T) / 2), 1};
  } else if constexpr (requires { typename T::value_type; }) {
    using Channel = typename T::value_type;
    return {deduce_format<Channel>().channel_format, sizeof(T) / sizeof(Channel)};
  } else {
    static_assert(requires { T::x; }, "this is no texel type; specialise format_of for it");
    return {deduce_format<decltype(T::x)>().channel_format, sizeof(T) / sizeof(T::x)};
  }
}

// A format, and the size of the type that is said to have it.
struct Texel {
  Format format;
  std::size_t size;
};

struct ArrayShape {
  Texel texel;
  Extent extent;
  unsigned flags;
};

Result<Box> allocate_array(const Context& context, const ArrayShape& shape);
Result<Box> wrap_array(const Context& context, Kind kind, CUarray array, Texel texel);
Result<Hold> allocate_mipmap(const Context& context, const ArrayShape& shape, unsigned levels);
Result<Box> mipmap_level(const Held& mipmap, unsigned level, Texel texel);

}  // namespace detail

// Known for float, for integers of up to 32 bits, and for 2 or 4 of those, as a std::array or a type such as
// uchar4. Specialise it for others:  template <> constexpr Format format_of<__half>{CU_AD_FORMAT_HALF, 1};
template <typename T>
inline constexpr Format format_of = detail::deduce_format<T>();

namespace detail {
template <typename T>
inline constexpr Texel texel_of{format_of<T>, sizeof(T)};
}

template <typename T>
class Array : public Region<T>, detail::MoveOnly {
 public:
  using Region<T>::Region;

  // The flags are CUDA_ARRAY3D_*. With CUDA_ARRAY3D_LAYERED the extent's last number counts layers, and
  // regions and copies find the layers along z.
  static Result<Array> allocate(const Context& context, Extent extent, unsigned flags = 0) {
    return detail::typed<Array>(detail::allocate_array(context, {detail::texel_of<T>, extent, flags}));
  }

  // Both check that the array's texels are Ts.
  static Result<Array> adopt(const Context& context, CUarray raw) {
    return detail::typed<Array>(detail::wrap_array(context, detail::Kind::array, raw, detail::texel_of<T>));
  }
  static Result<Array> borrow(const Context& context, CUarray raw) {
    return detail::typed<Array>(
        detail::wrap_array(context, detail::Kind::borrowed, raw, detail::texel_of<T>));
  }

  [[nodiscard]] CUarray raw() const { return std::bit_cast<CUarray>(this->raw_bits()); }
  [[nodiscard]] CUarray release() { return std::bit_cast<CUarray>(this->give_up()); }
};

template <typename T>
class Mipmap : public Handle<Mipmap<T>, CUmipmappedArray, detail::Kind::mipmap> {
 public:
  using Handle<Mipmap, CUmipmappedArray, detail::Kind::mipmap>::Handle;

  // Level 0 is as Array::allocate would make it, and each next one is half the size.
  static Result<Mipmap> allocate(const Context& context, Extent extent, unsigned levels, unsigned flags = 0) {
    return detail::typed<Mipmap>(
        detail::allocate_mipmap(context, {detail::texel_of<T>, extent, flags}, levels));
  }

  Result<Array<T>> level(unsigned index) const {
    return detail::typed<Array<T>>(detail::mipmap_level(*this, index, detail::texel_of<T>));
  }
};

}  // namespace opencudart::driver
