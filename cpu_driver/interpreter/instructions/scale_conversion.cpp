// cvt to and from ue8m0, the scale of a block of small floats. It is a float's exponent alone: 0 stands for
// 2^-127, and all ones for NaN.
#include <algorithm>

#include "cpu_driver/interpreter/instructions/lanewise.hpp"

namespace opencudart::cpu {
namespace {

constexpr Word nan_scale = 0xff;

struct ToScale {
  bool rounds_up;
  bool stays_finite;

  [[nodiscard]] Word of(Word float_bits) const {
    constexpr Word least_scale = 1 << 22;  // As a float, which is subnormal.
    constexpr Word infinity = nan_scale << 23;
    const Word magnitude = float_bits & INT32_MAX;
    if (magnitude > infinity) return nan_scale;
    if (magnitude <= least_scale) return 0;
    const Word scale = (magnitude + (rounds_up ? (1 << 23) - 1 : 0)) >> 23;
    return stays_finite ? std::min(scale, nan_scale - 1) : scale;
  }
};

Word scales_of_floats(ToScale how, Word high, Word low) { return how.of(high) << 8 | how.of(low); }
Word scales_of_bfloats(ToScale how, Word pair) {
  return scales_of_floats(how, pair & 0xffff0000, pair << 16);
}

Word bfloats_of_scales(Word pair) {
  const auto widen = [](Word scale) { return scale == 0 ? 0x40 : scale == nan_scale ? 0x7fff : scale << 7; };
  return widen(pair >> 8 & 0xff) << 16 | widen(pair & 0xff);
}

void decode_to_scales(Decoder& d) {
  d.apply(d.last_type() == "f32" ? per_lane<scales_of_floats>() : per_lane<scales_of_bfloats>(),
          ToScale{d.has("rp"), d.has("satfinite")});
}

}  // namespace

void add_scale_conversion_forms(FormTable& table) {
  table.add_unrecorded("cvt rz|rp satfinite? ue8m0x2 f32|bf16x2", decode_to_scales);
  table.add_unrecorded("cvt rn bf16x2 ue8m0x2", [](Decoder& d) { d.apply(per_lane<bfloats_of_scales>()); });
}

}  // namespace opencudart::cpu
