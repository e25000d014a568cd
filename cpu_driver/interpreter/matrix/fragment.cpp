// The layouts of mma are those of the manual's figures. The manual leaves those of wmma open; these are an
// H200's, because programs that work on a fragment's elements come to depend on them.
#include "cpu_driver/interpreter/matrix/fragment.hpp"

#include <algorithm>
#include <charconv>

#include "cpu_driver/interpreter/matrix/interned.hpp"

namespace opencudart::cpu {
namespace {

struct ElementInfo {
  std::string_view name;
  unsigned bits;
};

constexpr std::array<ElementInfo, 13> element_infos{{{"f16", 16},
                                                     {"bf16", 16},
                                                     {"tf32", 32},
                                                     {"f32", 32},
                                                     {"f64", 64},
                                                     {"e4m3", 8},
                                                     {"e5m2", 8},
                                                     {"s32", 32},
                                                     {"s8", 8},
                                                     {"u8", 8},
                                                     {"s4", 4},
                                                     {"u4", 4},
                                                     {"b1", 1}}};

Place transposed(Place place) { return {place.column, place.row}; }

// A matrix is cut into tiles of eight rows. Four lanes share a row of a tile, with `run` adjacent elements
// each. A lane's runs go down a band of `band_tiles` tiles, then across the matrix, then on to the next band.
Place tiled(unsigned lane, unsigned index, unsigned run, unsigned band_tiles, unsigned columns) {
  const unsigned tile = index / run;
  const unsigned tiles_across = columns / (4 * run);
  const unsigned down = tile % band_tiles + tile / band_tiles / tiles_across * band_tiles;
  const unsigned across = tile / band_tiles % tiles_across;
  return {8 * down + lane / 4, run * (4 * across + lane % 4) + index % run};
}

Place in_quad_pairs(const Fragment& fragment, unsigned lane, unsigned index) {
  const unsigned upper = lane / 16 * 4;
  Place place{upper + lane % 4, index};
  if (fragment.element == Element::f32) {
    place = {upper + (lane & 1) + (index & 2), (lane & 2) + (index & 5)};
  } else if (fragment.family == Fragment::Family::transposed_quad_pairs) {
    place = {upper + index, lane % 4};
  }
  if (fragment.role == Role::b) place = transposed(place);
  return {place.row + lane / 4 % 4 * fragment.rows(), place.column};
}

// The number after a letter in "m16n8k8". The form table has admitted the shape.
uint16_t extent(std::string_view shape, char letter) {
  uint16_t value = 0;
  std::from_chars(shape.data() + shape.find(letter) + 1, shape.data() + shape.size(), value);
  return value;
}

}  // namespace

unsigned Fragment::bits() const { return element_infos[static_cast<size_t>(element)].bits; }

unsigned Fragment::registers() const {
  return family == Family::wmma && role != Role::sum && element == Element::f16 ? 8
                                                                                : elements() / per_register();
}

Place Fragment::place(unsigned lane, unsigned index) const {
  if (products() > 1) return in_quad_pairs(*this, lane, index);
  const bool is_wide = n > m;  // The GPU computes the transpose of this shape, with the factors exchanged.
  const unsigned band_tiles = std::max(m, n) == 8 ? 1 : 2;
  switch (role) {
    case Role::a: return tiled(lane, index, per_register(), is_wide ? 1 : band_tiles, k);
    case Role::b: return transposed(tiled(lane, index, per_register(), is_wide ? band_tiles : 1, k));
    default:
      return is_wide ? transposed(tiled(lane, index, 2, band_tiles, m))
                     : tiled(lane, index, 2, band_tiles, n);
  }
}

FragmentPlaces::FragmentPlaces(const Fragment& described)
    : fragment(described),
      bits(fragment.bits()),
      registers(fragment.registers()),
      elements(size_t{registers} * fragment.per_register()) {
  for (unsigned index = 0; index < elements.size(); ++index) {
    Held& held = elements[index];
    held.register_number = index / fragment.per_register();
    held.shift = index % fragment.per_register() * bits;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const auto [row, column] = fragment.place(lane, index % fragment.elements());
      held.by_rows[lane] = row * fragment.columns() + column;
      held.by_columns[lane] = column * fragment.rows() + row;
    }
  }
}

const FragmentPlaces& FragmentPlaces::of(const Fragment& fragment) {
  return interned<FragmentPlaces>(fragment);
}

std::optional<Element> element_named(std::string_view name) {
  const auto* info = std::ranges::find(element_infos, name, &ElementInfo::name);
  return info != element_infos.end() ? std::optional{static_cast<Element>(info - element_infos.begin())}
                                     : std::nullopt;
}

Fragment fragment_of(const Decoder& decoder, Role role, size_t type_index) {
  std::string_view shape;
  std::vector<Element> types;
  std::vector<bool> by_rows;
  for (const std::string_view modifier : decoder.instruction().modifiers) {
    if (const std::optional<Element> element = element_named(modifier)) types.push_back(*element);
    if (modifier == "row" || modifier == "col") by_rows.push_back(modifier == "row");
    if (modifier.starts_with('m') && modifier != "mma") shape = modifier;
  }
  const bool names_only_sums = types.size() == 2;  // As wmma.mma does when the factors are halves.
  const Element element = !names_only_sums    ? types[type_index]
                          : role != Role::sum ? Element::f16
                          : type_index == 0   ? types.front()
                                              : types.back();
  auto family = decoder.is("wmma") ? Fragment::Family::wmma : Fragment::Family::mma;
  if (decoder.is("mma") && shape == "m8n8k4" && decoder.has("f16")) {
    const bool is_transposed = role == Role::a ? !by_rows[0] : role == Role::b && by_rows[1];
    family = is_transposed ? Fragment::Family::transposed_quad_pairs : Fragment::Family::quad_pairs;
  }
  return {family,
          role,
          element,
          static_cast<uint8_t>(extent(shape, 'm')),
          static_cast<uint8_t>(extent(shape, 'n')),
          extent(shape, 'k')};
}

}  // namespace opencudart::cpu
