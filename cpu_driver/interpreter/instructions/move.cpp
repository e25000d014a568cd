// mov, and the instructions that compute with addresses without touching memory.
#include <algorithm>

#include "cpu_driver/interpreter/block.hpp"
#include "cpu_driver/interpreter/instructions/lanewise.hpp"

namespace opencudart::cpu {
namespace {

using ptx::Space;

struct Field {
  uint8_t start;
  uint8_t bits;
};

template <typename T>
Word extract(Field field, T whole) {
  return static_cast<Word>(whole >> field.start);
}

// The field's bits go on top of those below it.
template <typename T>
T append(Field field, T below, Word part) {
  return (below & ((T{1} << field.start) - 1)) | T{part} << field.start;
}

Wide from_halves(Word low, Word high) { return low | Wide{high} << 32; }

struct Window {
  Address begin;
};

Wide into_window(Window window, Wide offset) { return window.begin + static_cast<Word>(offset); }

struct SpaceTest {
  Space space;
  bool is_of_cluster;
};

void test_space(Warp& warp, const Op& op) {
  const Input<Wide> addresses{warp, op.source()};
  const Space space = op.detail.as<SpaceTest>().space;
  const bool is_of_cluster = op.detail.as<SpaceTest>().is_of_cluster;
  write_active_lanes<bool>(warp, op.result(), [&](unsigned lane) {
    const Address address = addresses[lane];
    const bool is_shared = window::holds(window::shared, address);
    const bool is_local = window::holds(window::local, address);
    switch (space) {
      case Space::shared:
        return is_shared && (is_of_cluster || &warp.block().owner_of(address) == &warp.block());
      case Space::local: return is_local;
      case Space::parameter: return window::holds(window::parameters, address);
      case Space::constant: return warp.grid().launch.instance->is_constant(address);
      default: return !is_shared && !is_local && !warp.grid().launch.instance->is_constant(address);
    }
  });
}

Field field_of(Decoder& d, size_t index, size_t count) {
  if ((count != 2 && count != 4) || count > d.type().bytes)
    d.reject("a vector has the wrong number of elements");
  const auto bits = static_cast<uint8_t>(size_t{8} * d.type().bytes / count);
  return {static_cast<uint8_t>(index * bits), bits};
}

void decode_pack(Decoder& d) {
  const Width width = width_of(d.type());
  const Values parts = d.sources(d.operand(1), Width::word, d.operand(1).parts.size());
  if (field_of(d, 0, parts.size()).bits == 32)
    return d.compute(d.result(0, width), lanewise<from_halves, Opcode::from_halves>().with(Flow::moves_two),
                     parts);
  Value whole = d.resized(parts[0], width);
  for (size_t index = 1; index < parts.size(); ++index) {
    whole = d.compute(
        for_width(d.type(),
                  []<typename T>(T) { return lanewise<append<T>, Opcode::append>().with(Flow::moves_two); }),
        {whole, parts[index]}, field_of(d, index, parts.size()));
  }
  d.assign(d.result(0, width), whole);
}

void decode_unpack(Decoder& d) {
  const Value whole = d.source(1, width_of(d.type()));
  const std::vector<Operand>& parts = d.operand(0).parts;
  for (size_t index = 0; index < parts.size(); ++index) {
    const Field field = field_of(d, index, parts.size());
    if (parts[index].kind == Operand::Kind::sink) continue;
    d.compute(d.result(parts[index], Width::word),
              for_width(d.type(),
                        []<typename T>(T) {
                          return lanewise<extract<T>, Opcode::shift_right_by>().with(Flow::moves_one);
                        }),
              {whole}, field);
  }
}

// Through temporaries, since the two sides may share registers.
void move_elements(Decoder& d, Width width, size_t count) {
  Values held;
  for (const Value& source : d.sources(d.operand(1), width, count))
    d.copy(held.emplace_back(d.temporary(width)), source);
  const Values results = d.results(d.operand(0), width, count);
  for (size_t index = 0; index < count; ++index) d.copy(results[index], held[index]);
}

void decode_move(Decoder& d) {
  const Width width = width_of(d.type());
  if (d.type() == "b128") return move_elements(d, width, 2);
  if (d.vector_length() > 1) return move_elements(d, width, d.vector_length());
  if (d.operand(0).parts.size() > 1) return decode_unpack(d);
  if (d.operand(1).kind == Operand::Kind::list && d.operand(1).parts.size() > 1) return decode_pack(d);
  d.assign(d.results(d.operand(0), width, 1)[0], d.sources(d.operand(1), width, 1)[0]);
}

void decode_cvta(Decoder& d) {
  const Value result = d.result(0, Width::wide);
  const Value address = d.source(1, Width::wide);
  const Space space = d.space();
  if (space != Space::shared && space != Space::local) return d.assign(result, address);
  d.compute(result, lanewise<into_window, Opcode::into_window>().with(Flow::sum), {address},
            Window{d.has("to")              ? 0
                   : space == Space::shared ? window::shared
                                            : window::local});
}

void decode_cache_policy(Decoder& d) {
  d.copy(d.result(0, Width::wide), d.literal(0, Width::wide));
  d.ignore_other_operands();
}

void decode_cache_hint(Decoder& d) { d.ignore_other_operands(); }

}  // namespace

void add_move_forms(FormTable& table) {
  table.add("mov v2|v4? pred|b16|b32|b64|b128|u16|u32|u64|s16|s32|s64|f32|f64", decode_move);
  table.add("cvta to? global|const|param|local|shared|shared::cta|shared::cluster u64", decode_cvta);
  table.add("isspacep global|const|param|local|shared|shared::cta|shared::cluster", [](Decoder& d) {
    d.emit("is_in_space", test_space, {d.result(0, Width::predicate)}, {d.source(1, Width::wide)},
           SpaceTest{d.space(), d.has("shared::cluster")});
  });
  // There is no cache to steer.
  const std::string evictions = " ~L2::evict_last|L2::evict_normal|L2::evict_first|L2::evict_unchanged";
  table.add("createpolicy ~fractional|range|cvt ~global ~L2" + evictions + evictions + " b64",
            decode_cache_policy);
  table.add("prefetch|prefetchu ~global|local ~L1|L2" + evictions, decode_cache_hint);
  table.add_unrecorded("prefetch ~global L1::32B valid_addr", decode_cache_hint);
  table.add("applypriority|discard ~global ~L2" + evictions, decode_cache_hint);
}

}  // namespace opencudart::cpu
