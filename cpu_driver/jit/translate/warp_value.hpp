// A value for all of a warp's lanes, in the cheapest form that is known to hold it.
#pragma once

#include "cpu_driver/jit/region.hpp"
#include "cpu_driver/jit/translate/builder.hpp"

namespace opencudart::cpu::jit {

// Values that one form of code can hold. Merging two gives the narrowest shape that holds both.
struct Shape {
  enum class Form : uint8_t {
    dead,
    in_row,   // A register whose row is current. It is loaded where it is used.
    uniform,  // One scalar. A predicate's is a mask of all lanes or of none.
    affine,   // A scalar for each run, plus the stride for each lane.
    varying,  // A vector. A predicate's is a mask.
  };

  Form form = Form::dead;
  int64_t stride = 0;
  bool is_saved = false;      // The frame has its bases.
  bool has_any_nans = false;  // It is a float whose NaNs stand for the canonical one.

  [[nodiscard]] bool has_bases() const { return form == Form::uniform || form == Form::affine; }
  [[nodiscard]] bool is_same_in_runs() const { return has_bases() && stride == 0; }
  bool operator==(const Shape&) const = default;
};

[[nodiscard]] Shape merged(const Shape& a, const Shape& b);

// Its terms are integers, whatever their bits mean.
struct WarpValue : Shape {
  Width width = Width::word;
  std::array<Term, most_runs> terms{};

  [[nodiscard]] const Term& base(unsigned run) const { return terms[form == Form::affine ? run : 0]; }
  [[nodiscard]] bool is_constant() const { return form == Form::uniform && terms[0].is_constant; }
};

[[nodiscard]] constexpr Type type_of(Width width) { return width == Width::wide ? i64 : i32; }
[[nodiscard]] WarpValue uniform(Width width, Term scalar);
[[nodiscard]] WarpValue varying(Width width, Term vector);

// Writes the code that changes values' forms.
class WarpBuilder : public Builder {
 public:
  explicit WarpBuilder(Layout lanes) : layout(lanes) {}

  // `base` gives each run's.
  template <typename Base>
  WarpValue affine(Width width, int64_t stride, const Base& base) {
    if (stride == 0 && layout.runs() == 1) return uniform(width, base(0));
    WarpValue value{{Shape::Form::affine, stride}, width};
    for (unsigned run = 0; run < layout.runs(); ++run) value.terms[run] = base(run);
    return value;
  }

  [[nodiscard]] unsigned term_count(const Shape& shape) const;

  // Its NaNs are left as they are.
  Term vector(const WarpValue& value);
  WarpValue with_canonical_nans(WarpValue value);
  // To a shape that holds its own. It is not in its row.
  WarpValue reshaped(const WarpValue& value, const Shape& shape);

  Term lanes_of(Term mask) { return bits_as(mask, i1.with_lanes(warp_size)); }
  Term mask_of(Term lanes) { return bits_as(lanes, i32); }
  // From `a` where the predicate holds, and else from `b`.
  WarpValue choose(const WarpValue& predicate, WarpValue a, WarpValue b);

  Term field(Type type, size_t offset_in_context, bool is_invariant = false) {
    return load(type, offset(context, offset_in_context), is_invariant);
  }
  void set_field(size_t offset_in_context, Term value) { store(value, offset(context, offset_in_context)); }

  const Layout layout;
};

}  // namespace opencudart::cpu::jit
