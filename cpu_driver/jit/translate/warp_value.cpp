#include "cpu_driver/jit/translate/warp_value.hpp"

#include "cpu_driver/interpreter/numbers/minifloat.hpp"

namespace opencudart::cpu::jit {

using Form = Shape::Form;

Shape merged(const Shape& a, const Shape& b) {
  if (a.form == Form::dead || b.form == Form::dead) return a.form == Form::dead ? b : a;
  if (a.form == Form::in_row && b.form == Form::in_row) return a;
  const bool has_any_nans = a.has_any_nans && b.has_any_nans;
  if (!a.has_bases() || !b.has_bases() || a.stride != b.stride)
    return {Form::varying, 0, false, has_any_nans};
  return {std::max(a.form, b.form), a.stride, a.is_saved && b.is_saved && a.form == b.form, has_any_nans};
}

WarpValue uniform(Width width, Term scalar) { return {{Form::uniform}, width, {scalar}}; }
WarpValue varying(Width width, Term vector) { return {{Form::varying}, width, {vector}}; }

unsigned WarpBuilder::term_count(const Shape& shape) const {
  return shape.form == Form::affine ? layout.runs() : shape.form > Form::in_row ? 1 : 0;
}

Term WarpBuilder::vector(const WarpValue& value) {
  if (value.form == Form::varying) return value.terms[0];
  if (value.form == Form::uniform) return splat(value.terms[0], warp_size);
  std::vector<Term> runs(layout.runs());
  for (unsigned run = 0; run < runs.size(); ++run) runs[run] = splat(value.base(run), layout.run_length);
  Lanes<int64_t> steps;
  for (unsigned lane = 0; lane < warp_size; ++lane) steps[lane] = value.stride * (lane % layout.run_length);
  const Term bases = concatenate(runs);
  return value.stride == 0 ? bases : binary("add", bases, vector_of(type_of(value.width), steps));
}

WarpValue WarpBuilder::with_canonical_nans(WarpValue value) {
  if (!std::exchange(value.has_any_nans, false)) return value;
  for (Term& term : std::span{value.terms}.first(term_count(value))) {
    const Term number = bits_as(term, term.type.floating(32));
    term = select(compare("uno", number, number), constant(term.type, formats::f32.nan()), term);
  }
  return value;
}

WarpValue WarpBuilder::reshaped(const WarpValue& value, const Shape& shape) {
  const bool is_vector = shape.form == Form::varying && value.width != Width::predicate;
  WarpValue result{shape, value.width};
  if (value.form == Form::dead) {
    result.terms.fill(constant(type_of(value.width).with_lanes(is_vector ? warp_size : 0), 0));
    return result;
  }
  const WarpValue source = shape.has_any_nans ? value : with_canonical_nans(value);
  for (unsigned run = 0; run < term_count(shape); ++run)
    result.terms[run] = is_vector ? vector(source) : source.base(run);
  return result;
}

WarpValue WarpBuilder::choose(const WarpValue& predicate, WarpValue a, WarpValue b) {
  const Term mask = predicate.terms[0];
  if (mask.is(-1) || b.form == Form::dead) return a;
  Shape shape = merged(a, b);
  shape.is_saved = false;
  if (predicate.form != Form::uniform) shape = {Form::varying, 0, false, shape.has_any_nans};
  a = reshaped(a, shape);
  b = reshaped(b, shape);
  if (a.width == Width::predicate) {
    a.terms[0] =
        binary("or", binary("and", a.terms[0], mask), binary("and", b.terms[0], binary("xor", mask, -1)));
    return a;
  }
  const Term condition = predicate.form == Form::uniform ? compare("ne", mask, 0) : lanes_of(mask);
  for (unsigned run = 0; run < term_count(shape); ++run)
    a.terms[run] = select(condition, a.terms[run], b.terms[run]);
  return a;
}

}  // namespace opencudart::cpu::jit
