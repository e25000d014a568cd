// atom and red. Global memory takes the host's atomics; shared memory is seen by one host thread and needs
// none.
#include "cpu_driver/interpreter/instructions/atomic.hpp"

#include <algorithm>
#include <atomic>

#include "base/arch/wide_atomics.hpp"
#include "cpu_driver/interpreter/instructions/floating.hpp"
#include "cpu_driver/interpreter/instructions/lanewise.hpp"
#include "cpu_driver/interpreter/report.hpp"

namespace opencudart::cpu {
namespace {

// Each update takes the old value, the operand, and for cas the replacement.
template <typename T>
T both(T old, T b, T) {
  return old & b;
}
template <typename T>
T either(T old, T b, T) {
  return old | b;
}
template <typename T>
T differing(T old, T b, T) {
  return old ^ b;
}
template <typename T>
T exchange(T, T b, T) {
  return b;
}
template <typename T>
T swap_if_equal(T old, T b, T c) {
  return old == b ? c : old;
}
template <typename T>
T sum(T old, T b, T) {
  return old + b;
}
template <typename T>
T least(T old, T b, T) {
  return std::min(old, b);
}
template <typename T>
T greatest(T old, T b, T) {
  return std::max(old, b);
}
Word increment(Word old, Word b, Word) { return old >= b ? 0 : old + 1; }
Word decrement(Word old, Word b, Word) { return old == 0 || old > b ? b : old - 1; }

template <typename Float>
Stored<Float> float_sum(Stored<Float> old, Stored<Float> b, Stored<Float>) {
  const auto x = cast_bits<Float>(old);
  const auto y = cast_bits<Float>(b);
  return cast_bits<Stored<Float>>(canonical(x + y, x, y));
}

Word flushed_sum(Word old, Word b, Word) {
  return formats::f32.flushed(float_sum<float>(formats::f32.flushed(old), formats::f32.flushed(b), 0));
}

double least_of(double a, double b) { return Extreme{true, false, false}(a, b); }
double greatest_of(double a, double b) { return Extreme{false, false, false}(a, b); }

template <typename T, const FloatFormat& format, auto function>
T on_halves(T old, T b, T) {
  T result = 0;
  for (unsigned shift = 0; shift < 8 * sizeof(T); shift += 16) {
    result |= format.encode(function(format.decode(old >> shift), format.decode(b >> shift))) << shift;
  }
  return result;
}

template <typename T, auto update>
T update_global(std::byte* target, T b, T c) {
  const std::atomic_ref cell{*reinterpret_cast<T*>(target)};
  T old = cell.load();
  // An update that changes nothing is only a read, which spares a spinning thread the cache line's ownership.
  for (T fresh = update(old, b, c); fresh != old && !cell.compare_exchange_weak(old, fresh);)
    fresh = update(old, b, c);
  return old;
}

Mask lanes_in_shared(const Warp& warp, const Access& access, Row addresses) {
  if (access.space != ptx::Space::generic) return access.space == ptx::Space::shared ? all_lanes : 0;
  return lanes_where(warp.active, [&](unsigned lane) {
    return window::holds(window::shared, access.generic_address(warp, addresses, lane));
  });
}

// A narrow atomic works on its whole word, which may reach past the array's end if it leaves that part alone.
template <typename T, auto update>
void check_overhang(Warp& warp, const Op& op, const Pointers& pointers) {
  const auto access = op.detail.as<Access>();
  const Input<T> b{warp, op.source(1)};
  const Input<T> c{warp, op.source(op.source_count - 1)};
  for (const unsigned lane : LanesOf{warp.overhanging}) {
    const Address address = access.generic_address(warp, op.source(0), lane);
    // Each bit's fate is the operands' doing, so whatever lies in the padding cannot hide an overrun.
    const auto changes = [&](T old) { return static_cast<Wide>(update(old, b[lane], c[lane]) ^ old); };
    const T present = std::atomic_ref{*reinterpret_cast<T*>(pointers[lane])}.load();
    const Wide changed = changes(present) | changes(static_cast<T>(~present));
    if (changed >> 8 * bytes_within_bounds(warp, address, access) != 0)
      throw bad_access(warp, lane, address, sizeof(T), sizeof(T), true);
  }
}

template <typename T, auto update, auto update_shared>
void run_atomic(Warp& warp, const Op& op) {
  const auto access = op.detail.as<Access>();
  const Mask shared = lanes_in_shared(warp, access, op.source(0));
  warp.overhanging = 0;
  const Pointers pointers = access.locate_each(warp, op.source(0));
  if (warp.overhanging != 0) check_overhang<T, update>(warp, op, pointers);
  const Input<T> b{warp, op.source(1)};
  const Input<T> c{warp, op.source(op.source_count - 1)};
  const bool holds_up_others = !warp.is_converged();
  write_active_lanes<T>(warp, op.result(), [&](unsigned lane) {
    T& cell = *reinterpret_cast<T*>(pointers[lane]);
    const T old = has_lane(shared, lane) ? std::exchange(cell, update_shared(cell, b[lane], c[lane]))
                                         : update_global<T, update>(pointers[lane], b[lane], c[lane]);
    if (holds_up_others && update(old, b[lane], c[lane]) != old)
      warp.fairness.note(Fairness::Sign::progressed);
    return old;
  });
}

template <typename T, auto update>
void reduce(std::byte* target, const std::byte* operand) {
  update_global<T, update>(target, *reinterpret_cast<const T*>(operand), 0);
}

// cas has one more pair of sources than exch.
void run_atomic_128(Warp& warp, const Op& op) {
  const auto access = op.detail.as<Access>();
  const Pointers pointers = access.locate_each(warp, op.source(0));
  for (const unsigned lane : LanesOf{warp.active}) {
    const auto pair = [&](size_t first) {
      return warp.row<Wide>(op.source(first))[lane] | __uint128_t{warp.row<Wide>(op.source(first + 1))[lane]}
                                                          << 64;
    };
    const __uint128_t fresh = pair(op.source_count - 2);
    __uint128_t expected = pair(1);
    __uint128_t old = arch::compare_and_swap(reinterpret_cast<__uint128_t*>(pointers[lane]), expected, fresh);
    while (op.source_count == 3 && old != expected)
      old = arch::compare_and_swap(reinterpret_cast<__uint128_t*>(pointers[lane]), expected = old, fresh);
    warp.row<Wide>(op.result(0))[lane] = static_cast<Wide>(old);
    warp.row<Wide>(op.result(1))[lane] = static_cast<Wide>(old >> 64);
  }
}

struct Update {
  Handler handler;
  decltype(Combiner::reduce) reduce;
};

template <typename T, auto update, auto update_shared = update>
constexpr Update update_by{run_atomic<T, update, update_shared>, reduce<T, update>};

template <typename T, const FloatFormat& format>
Update half_update(const Decoder& d) {
  if (d.has("min")) return update_by<T, on_halves<T, format, least_of>>;
  if (d.has("max")) return update_by<T, on_halves<T, format, greatest_of>>;
  return update_by<T, on_halves<T, format, sum_rounded_to_odd>>;
}

Update float_update(const Decoder& d, const Type& type) {
  // The GPU's adder for global memory flushes subnormals. In shared memory it loops on an ordinary add.
  if (type == "f32") return update_by<Word, flushed_sum, float_sum<float>>;
  if (type == "f64") return update_by<Wide, float_sum<double>>;
  if (type == "f16") return half_update<uint16_t, formats::f16>(d);
  if (type == "bf16") return half_update<uint16_t, formats::bf16>(d);
  return type == "f16x2" ? half_update<Word, formats::f16>(d) : half_update<Word, formats::bf16>(d);
}

Update update_of(const Decoder& d, const Type& type) {
  if (type.is_floating()) return float_update(d, type);
  if (type == "b16") return update_by<uint16_t, swap_if_equal<uint16_t>>;
  if (d.has("inc")) return update_by<Word, increment>;
  if (d.has("dec")) return update_by<Word, decrement>;
  if (d.has("min") || d.has("max")) {
    return for_type<Word, int32_t, Wide, int64_t>(type, [&]<typename T>(T) {
      return d.has("min") ? update_by<T, least<T>> : update_by<T, greatest<T>>;
    });
  }
  return for_width(type, [&]<typename T>(T) {
    return std::array{
        update_by<T, sum<T>>,       update_by<T, both<T>>,     update_by<T, either<T>>,
        update_by<T, differing<T>>, update_by<T, exchange<T>>, update_by<T, swap_if_equal<T>>}[d.which(
        {"add", "and", "or", "xor", "exch", "cas"})];
  });
}

std::string_view name_of_update(const Decoder& d) {
  return std::array{
      "atomic_add",      "atomic_and",      "atomic_or",
      "atomic_xor",      "atomic_exchange", "atomic_compare_and_swap",
      "atomic_min",      "atomic_max",      "atomic_increment",
      "atomic_decrement"}[d.which({"add", "and", "or", "xor", "exch", "cas", "min", "max", "inc", "dec"})];
}

ir::Effect effect_of(const Decoder& d, const Access& access) {
  return {.kind = ir::Effect::Kind::atomic,
          .space = access.space,
          .order = d.order(ir::Order::unstated),
          .scope = d.scope(ir::Scope::device),
          .update = d.which<ir::Update>({"", "exch", "cas", "and", "or"}),
          .size = access.size};
}

// The elements of a vector are atomic one by one, so each is a step.
void decode_atomic(Decoder& d) {
  const size_t first = d.is("atom") ? 1 : 0;
  const Width width = width_of(d.type());
  const unsigned count = d.vector_length();
  auto [addresses, access] = d.memory(d.operand(first), d.space(), d.type().bytes, true);
  if (access.size <= 4 && (d.has("cas") || d.has("and") || d.has("or") || d.has("xor"))) access.needed = 1;
  Values olds;
  for (const Value& operand : d.sources(d.operand(first + 1), width, count)) {
    Values sources{addresses, operand};
    if (d.has("cas")) sources.push_back(d.source(first + 2, width));
    ir::Instruction& step = d.emit(name_of_update(d), update_of(d, d.type()).handler,
                                   {olds.emplace_back(d.temporary(width))}, sources, access);
    step.effect = effect_of(d, access);
    step.polls = step.reads_memory = d.is("atom");
    if (d.has("add") && !d.type().is_floating()) step.primitive = on_bits(Opcode::atomic_add, width);
    access.offset = static_cast<int32_t>(static_cast<Word>(access.offset) + access.size);
  }
  if (d.has("L2::cache_hint")) d.ignore_other_operands();
  if (d.is("red")) return;
  const Values results = d.results(d.operand(0), width, count);
  for (size_t index = 0; index < count; ++index) d.assign(results[index], olds[index]);
}

void decode_atomic_128(Decoder& d) {
  const auto [addresses, access] = d.memory(d.operand(1), d.space(), 16, true);
  Values sources{addresses};
  for (size_t index = 2; index < (d.has("cas") ? 4 : 3); ++index) {
    std::ranges::copy(d.sources(d.operand(index), Width::wide, 2), std::back_inserter(sources));
  }
  ir::Instruction& step =
      d.emit(name_of_update(d), run_atomic_128, d.results(d.operand(0), Width::wide, 2), sources, access);
  step.effect = effect_of(d, access);
  step.polls = step.reads_memory = true;
}

}  // namespace

Combiner reduction_of(const Decoder& d, const Type& type, bool flushes_subnormals) {
  return {type == "f32" && !flushes_subnormals ? reduce<Word, float_sum<float>> : update_of(d, type).reduce,
          type.bytes};
}

void add_atomic_forms(FormTable& table) {
  const std::string hints = " ~relaxed|acquire|release|acq_rel ~cta|cluster|gpu|sys ~L2::cache_hint";
  const std::string anywhere = " global|shared? ~shared::cta|shared::cluster" + hints;
  table.add("atom|red and|or|xor b32|b64" + anywhere, decode_atomic);
  table.add("atom|red add u32|s32|u64|f32|f64" + anywhere, decode_atomic);
  table.add("atom|red add noftz f16|f16x2|bf16|bf16x2" + anywhere, decode_atomic);
  table.add("atom|red min|max u32|s32|u64|s64" + anywhere, decode_atomic);
  table.add("atom|red inc|dec u32" + anywhere, decode_atomic);
  table.add("atom exch b32|b64" + anywhere, decode_atomic);
  table.add("atom cas b16|b32|b64" + anywhere, decode_atomic);
  table.add("atom exch|cas b128" + anywhere, decode_atomic_128);
  table.add("atom|red add v2|v4 f32 global?" + hints, decode_atomic);
  table.add("atom|red add|min|max noftz v2|v4|v8 f16|f16x2|bf16|bf16x2 global?" + hints, decode_atomic);
}

}  // namespace opencudart::cpu
