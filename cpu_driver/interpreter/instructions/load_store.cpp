// Loads, stores and fences. Those through which threads may signal to one another are the host's atomics.
#include <atomic>

#include "base/arch/wide_atomics.hpp"
#include "cpu_driver/interpreter/instructions/control.hpp"
#include "cpu_driver/interpreter/instructions/lanewise.hpp"

namespace opencudart::cpu {
namespace {

// A lane's whole vector moves in one host access. CUB relies on this when it publishes a flag with its value.
template <size_t bytes>
using Unit = std::tuple_element_t<std::bit_width(bytes) - 1,
                                  std::tuple<uint8_t, uint16_t, uint32_t, uint64_t, arch::Bytes16>>;

template <typename T, size_t count>
std::array<T, count> read_unit(const std::byte* from) {
  using Whole = Unit<sizeof(T) * count>;
  const auto* unit = reinterpret_cast<const volatile Whole*>(from);
  Whole whole;
  if constexpr (sizeof whole <= sizeof(Wide)) {
    whole = __atomic_load_n(unit, __ATOMIC_ACQUIRE);
  } else {
    whole = arch::load_acquire(unit);
  }
  return std::bit_cast<std::array<T, count>>(whole);
}

template <typename T, size_t count>
void write_unit(std::byte* to, const std::array<T, count>& elements) {
  using Whole = Unit<sizeof(T) * count>;
  auto* unit = reinterpret_cast<volatile Whole*>(to);
  if constexpr (sizeof(Whole) <= sizeof(Wide)) {
    __atomic_store_n(unit, std::bit_cast<Whole>(elements), __ATOMIC_RELEASE);
  } else {
    arch::store_release(unit, std::bit_cast<Whole>(elements));
  }
}

template <typename T>
using GroupOf [[gnu::vector_size(group_size * sizeof(T))]] = T;

// A group's values go into the row with one store, which the next op's vector load can take without a stall.
template <typename T>
void load_one(Warp& warp, const Op& op) {
  using Cell = Stored<T>;
  Pointers pointers;
  const Pattern pattern = op.detail.as<Access>().locate(warp, op.rows[1], pointers);
  Cell* const row = warp.row<Cell>(op.result());
  Cell* const out = warp.is_converged() ? row : warp.scratch<Cell>();
  const auto at = [&](unsigned lane) { return cast_bits<Cell>(*reinterpret_cast<const T*>(pointers[lane])); };
  const auto fill = [&](const auto& fill_group) {
    for (unsigned lane = 0; lane < warp_size; lane += group_size) {
      fill_group(*reinterpret_cast<GroupOf<Cell>*>(out + lane), lane);
    }
  };
  if (pattern == Pattern::consecutive) {
    fill([&](GroupOf<Cell>& group, unsigned first) {
      GroupOf<T> run;
      std::memcpy(&run, pointers[first], sizeof run);
      group = __builtin_convertvector(run, GroupOf<Cell>);
    });
  } else if (pattern == Pattern::repeated) {
    fill([&](GroupOf<Cell>& group, unsigned first) { group = GroupOf<Cell>{} + at(first); });
  } else {
    fill([&](GroupOf<Cell>& group, unsigned i) {
      group =
          GroupOf<Cell>{at(i), at(i + 1), at(i + 2), at(i + 3), at(i + 4), at(i + 5), at(i + 6), at(i + 7)};
    });
    if (out != row) blend(row, out, warp.active);
  }
}

template <typename T, size_t count>
void load_units(Warp& warp, const Op& op) {
  const Pointers pointers = op.detail.as<Access>().locate_each(warp, op.source());
  std::array<Stored<T>*, count> rows;
  for (size_t i = 0; i < count; ++i) rows[i] = warp.row<Stored<T>>(op.result(i));
  for (const unsigned lane : LanesOf{warp.active}) {
    const auto elements = read_unit<T, count>(pointers[lane]);
    for (size_t i = 0; i < count; ++i) rows[i][lane] = cast_bits<Stored<T>>(elements[i]);
  }
}

template <typename T>
void store_one(Warp& warp, const Op& op) {
  Pointers pointers;
  const Pattern pattern = op.detail.as<Access>().locate(warp, op.rows[0], pointers);
  const Stored<T>* const row = warp.row<Stored<T>>(op.rows[1]);
  if (pattern == Pattern::consecutive) {
    for (unsigned lane = 0; lane < warp_size; lane += group_size) {
      const auto run =
          __builtin_convertvector(*reinterpret_cast<const GroupOf<Stored<T>>*>(row + lane), GroupOf<T>);
      std::memcpy(pointers[lane], &run, sizeof run);
    }
    return;
  }
  // When several lanes write one element, any of them may win. Here it is always the last.
  constexpr Mask first_of_groups = 0x01010101;
  const bool is_repeated = pattern == Pattern::repeated;
  for (const unsigned lane : LanesOf{is_repeated ? first_of_groups : warp.active}) {
    *reinterpret_cast<T*>(pointers[lane]) = static_cast<T>(row[is_repeated ? lane + group_size - 1 : lane]);
  }
}

template <typename T, size_t count>
void store_units(Warp& warp, const Op& op) {
  const Pointers pointers = op.detail.as<Access>().locate_each(warp, op.rows[0]);
  std::array<const Stored<T>*, count> rows;
  for (size_t i = 0; i < count; ++i) rows[i] = warp.row<Stored<T>>(op.rows[1 + i]);
  for (const unsigned lane : LanesOf{warp.active}) {
    std::array<T, count> elements;
    for (size_t i = 0; i < count; ++i) elements[i] = static_cast<T>(rows[i][lane]);
    write_unit(pointers[lane], elements);
  }
}

// Follows the load of the word around a narrower value. Where the word is not all there, the value must be.
void check_unrounded_address(Warp& warp, const Op& op) {
  const auto access = op.detail.as<Access>();
  for (const unsigned lane : LanesOf{std::exchange(warp.overhanging, 0) & warp.active})
    std::ignore = locate_bytes(warp, lane, access.generic_address(warp, op.source(), lane), 1, 1, false);
}

void fence(Warp&, const Op&) { std::atomic_thread_fence(std::memory_order_seq_cst); }

// What one lane moves. A b128 is two wide elements.
struct Shape {
  Type element;
  unsigned count;

  static Shape of(const Decoder& d) {
    Shape shape{d.type(), d.vector_length()};
    if (shape.bytes() > 32) d.reject("a vector has more than 256 bits");
    if (shape.element == "b128") shape = {{"b64", Type::Kind::bits, 8}, 2};
    if (shape.element.is_floating()) shape.element.kind = Type::Kind::bits;
    return shape;
  }
  [[nodiscard]] unsigned bytes() const { return element.bytes * count; }
  [[nodiscard]] Width width() const { return width_of(element); }
};

bool is_strong(const Decoder& d) {
  return d.has("volatile") || d.has("relaxed") || d.has("acquire") || d.has("release");
}

// Going past the first cache is how older code, and CUB, says volatile.
ir::Effect effect_of(const Decoder& d, ir::Effect::Kind kind, const Access& access) {
  const ir::Order order =
      d.order(d.has("cv") || d.has("wt") || d.has("cg") ? ir::Order::volatile_ : ir::Order::weak);
  return {.kind = kind,
          .space = access.space,
          .order = order,
          .scope = order == ir::Order::weak ? ir::Scope::none : d.scope(ir::Scope::system),
          .size = access.size};
}

// Only one host thread sees a block's shared memory.
bool needs_atomic(const Decoder& d) { return is_strong(d) && d.space() != ptx::Space::shared; }

// Other threads may be polling with the rest, which must stay one host access for each lane.
ir::Primitive primitive_of(Decoder& d, Opcode opcode, const Shape& shape) {
  if (d.latest().effect.order != ir::Order::weak && d.space() != ptx::Space::shared) return {};
  using enum ir::Scalar::Kind;
  return {opcode,
          on_bits(opcode, shape.width()).result,
          {shape.element.is_signed() ? signed_integer : unsigned_integer,
           static_cast<uint8_t>(8 * shape.element.bytes)}};
}

template <typename T>
Handler loader(unsigned count, bool atomic) {
  if constexpr (sizeof(T) <= 4) {
    if (count == 4) return load_units<T, 4>;
  }
  return count == 2 ? load_units<T, 2> : atomic ? load_units<T, 1> : arch::vectorised<load_one<T>>();
}

template <typename T>
Handler storer(unsigned count, bool atomic) {
  if constexpr (sizeof(T) <= 4) {
    if (count == 4) return store_units<T, 4>;
  }
  return count == 2 ? store_units<T, 2> : atomic ? store_units<T, 1> : arch::vectorised<store_one<T>>();
}

template <typename Choose>
Handler for_size(const Type& type, const Choose& choose) {
  return for_type<uint8_t, uint16_t, uint32_t, uint64_t>({.bytes = type.bytes}, choose);
}

// A kernel's parameter at a known place is the same for all threads, so it is read once for the launch.
bool load_invariant(Decoder& d, const Shape& shape, const Values& results) {
  const Operand& address = d.operand(1);
  if (address.kind != Operand::Kind::address || address.parts[0].kind != Operand::Kind::kernel_parameter)
    return false;
  const Operand& parameter = address.parts[0];
  if (address.value > parameter.size || shape.bytes() > parameter.size - address.value) return false;
  const uint8_t size = shape.element.bytes;
  const auto kind =
      shape.element.is_signed() ? Invariant::Kind::signed_parameter : Invariant::Kind::parameter;
  auto offset = static_cast<uint32_t>(parameter.index + address.value);
  for (const Value& result : results) {
    d.copy(result, d.invariant({kind, shape.width(), size, std::exchange(offset, offset + size)}));
  }
  return true;
}

void decode_load(Decoder& d) {
  const Shape shape = Shape::of(d);
  const bool is_signed = shape.element.is_signed();
  const Values results = d.results(d.operand(0), shape.width(), shape.count, is_signed);
  if (load_invariant(d, shape, results)) return;
  auto [addresses, access] = d.memory(d.operand(1), d.space(), shape.bytes(), false);
  access.needed =
      d.function().widened_loads.needed_bytes(d.instruction(), shape.element.bytes, shape.bytes());
  const auto choose = [&]<typename T>(T) { return loader<T>(shape.count, needs_atomic(d)); };
  const Handler handler = is_signed && shape.element.bytes < 4
                              ? for_type<int8_t, int16_t>(shape.element, choose)
                              : for_size(shape.element, choose);
  ir::Instruction& step = d.emit(is_signed ? "load_signed" : "load", handler, results, {addresses}, access);
  step.effect = effect_of(d, ir::Effect::Kind::load, access);
  step.primitive = primitive_of(d, Opcode::load, shape);
  step.polls = is_strong(d) || d.has("cg") || d.has("cv");
  step.reads_memory = !d.has("nc") && d.space() != ptx::Space::constant && d.space() != ptx::Space::parameter;
  if (const Operand* unrounded = d.function().widened_loads.unrounded_address(d.instruction(), shape.bytes()))
    d.emit("check_unrounded_address", check_unrounded_address, {}, {d.source(*unrounded, addresses.width)},
           access);
}

void decode_store(Decoder& d) {
  const Shape shape = Shape::of(d);
  const auto [addresses, access] = d.memory(d.operand(0), d.space(), shape.bytes(), true);
  Values sources = d.sources(d.operand(1), shape.width(), shape.count);
  sources.insert(sources.begin(), addresses);
  const auto choose = [&]<typename T>(T) { return storer<T>(shape.count, needs_atomic(d)); };
  d.emit("store", for_size(shape.element, choose), {}, sources, access).effect =
      effect_of(d, ir::Effect::Kind::store, access);
  d.latest().primitive = primitive_of(d, Opcode::store, shape);
}

// 256 bits move as two halves. A load's go through temporaries, since one may take the address's register.
void decode_long_vector(Decoder& d) {
  d.require_target(100);
  const Shape whole = Shape::of(d);
  const Shape half{whole.element, whole.count / 2};
  const bool writes = d.is("st");
  auto [addresses, access] = d.memory(d.operand(writes ? 0 : 1), d.space(), half.bytes(), writes);
  Values values = writes ? d.sources(d.operand(1), whole.width(), whole.count) : Values{};
  while (values.size() < whole.count) values.push_back(d.temporary(whole.width()));
  const Handler handler = for_size(half.element, [&]<typename T>(T) {
    return writes ? storer<T>(half.count, needs_atomic(d)) : loader<T>(half.count, needs_atomic(d));
  });
  for (const unsigned first : {0U, half.count}) {
    const Values part(values.begin() + first, values.begin() + first + half.count);
    Values sources{addresses};
    if (writes) sources.insert(sources.end(), part.begin(), part.end());
    ir::Instruction& step =
        d.emit(writes ? "store" : "load", handler, writes ? Values{} : part, sources, access);
    step.effect = effect_of(d, writes ? ir::Effect::Kind::store : ir::Effect::Kind::load, access);
    step.primitive = primitive_of(d, writes ? Opcode::store : Opcode::load, half);
    step.reads_memory = !writes;
    step.polls = !writes && is_strong(d);
    access.offset = static_cast<int32_t>(static_cast<Word>(access.offset) + access.size);
  }
  if (writes) return;
  for (size_t index = 0; const Value& result : d.results(d.operand(0), whole.width(), whole.count))
    d.copy(result, values[index++]);
}

void decode_access(Decoder& d) {
  if (d.type() == "b128" && d.vector_length() > 1) d.reject("there are no vectors of that type");
  Shape::of(d).bytes() == 32 ? decode_long_vector(d) : d.is("st") ? decode_store(d) : decode_load(d);
  if (d.has("L2::cache_hint")) d.operand(2);
}

// A block's threads all run on one host thread, so a fence among them has nothing to do.
void decode_fence(Decoder& d) {
  if (d.has("proxy")) return;
  const ir::Scope scope = d.scope(ir::Scope::block);
  ir::Instruction& step = d.emit("fence", scope == ir::Scope::block ? do_nothing : fence, {}, {});
  step.effect = {
      .kind = ir::Effect::Kind::fence, .order = d.order(ir::Order::acquire_release), .scope = scope};
  if (scope == ir::Scope::block) step.primitive.opcode = Opcode::nothing;
  step.polls = scope != ir::Scope::block;
}

}  // namespace

void add_load_store_forms(FormTable& table) {
  const std::string data = " v2|v4? b8|b16|b32|b64|b128|u8|u16|u32|u64|s8|s16|s32|s64|f32|f64";
  const std::string hints =
      " ~mmio ~cta|cluster|gpu|sys ~L2::cache_hint"
      " ~L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate";
  const std::string spaces = " global|local|shared|shared::cta|shared::cluster|param";
  table.add("ld|ldu weak|volatile|relaxed|acquire?" + spaces +
                "|const? ~nc ~ca|cg|cs|lu|cv ~L2::64B|L2::128B|L2::256B" + " ~param::entry|param::func" +
                hints + data,
            decode_access);
  table.add("st weak|volatile|relaxed|release?" + spaces + "? ~wb|cg|cs|wt ~param::func" + hints + data,
            decode_access);
  table.add_unrecorded(
      "ld|st weak|volatile|relaxed|acquire|release? global? ~nc ~ca|cg|cs|lu|cv|wb|wt "
      "~L2::64B|L2::128B|L2::256B ~L2::evict_normal|L2::evict_first|L2::evict_last" +
          hints + " v4|v8 b32|u32|s32|f32|b64|u64|s64|f64",
      decode_access);
  table.add("membar cta|gl|sys", decode_fence);
  table.add(
      "fence sc|acq_rel|acquire|release? ~mbarrier_init "
      "~sync_restrict::shared::cta|sync_restrict::shared::cluster"
      " cta|cluster|gpu|sys",
      decode_fence);
  table.add("fence|membar proxy alias|async ~global|shared::cta|shared::cluster", decode_fence);
  // Memory has one view here, so a fence between views has nothing to order.
  const auto between_views = [](Decoder&) {};
  table.add_unrecorded("fence alias ~proxy ~sync_restrict::read ~acquire|release sys", between_views);
  table.add_unrecorded(
      "fence proxy async::generic ~acquire|release ~cta|cluster "
      "~sync_restrict::shared::cta|sync_restrict::shared::cluster|sync_restrict::shared::cluster::read",
      between_views);
}

}  // namespace opencudart::cpu
