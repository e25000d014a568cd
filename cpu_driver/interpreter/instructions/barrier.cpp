// A block's own barriers, and the barrier objects in its shared memory.
#include <fmt/core.h>

#include "cpu_driver/interpreter/block.hpp"
#include "cpu_driver/interpreter/decode/wait_loop.hpp"
#include "cpu_driver/interpreter/instructions/control.hpp"
#include "cpu_driver/interpreter/instructions/lanewise.hpp"
#include "cpu_driver/interpreter/instructions/mbarrier.hpp"
#include "cpu_driver/interpreter/report.hpp"

namespace opencudart::cpu {
namespace {

using Kind = ir::Effect::Kind;

// The sources are the barrier, the number of threads and a vote. The detail says whether to wait.
void arrive_at_barrier(Warp& warp, const Op& op) {
  const unsigned lane = first_lane(warp.active);
  const Word barrier = warp.row<Word>(op.source(0))[lane];
  if (barrier >= Block::named_barriers) {
    raise(warp, lane, CUDA_ERROR_ILLEGAL_INSTRUCTION, "invalid barrier",
          {fmt::format("there is no barrier {}", barrier)});
  }
  warp.arrive({barrier, warp.row<Word>(op.source(1))[lane], op.detail.as<bool>(), warp.active,
               warp.predicate(op.source(2)) & warp.active});
}

void arrive_at_cluster(Warp& warp, const Op&) { warp.arrive_at_cluster(); }
void wait_for_cluster(Warp& warp, const Op&) { warp.wait_for_cluster(); }

void count_ayes(Warp& warp, const Op& op) {
  write_active_lanes<Word>(warp, op.result(), [&](unsigned) { return warp.tally.ayes; });
}

void test_all(Warp& warp, const Op& op) {
  warp.set_predicate(op.result(), warp.tally.ayes == warp.tally.voters ? all_lanes : 0);
}

void test_any(Warp& warp, const Op& op) {
  warp.set_predicate(op.result(), warp.tally.ayes != 0 ? all_lanes : 0);
}

void decode_barrier(Decoder& d) {
  const bool reduces = d.has("red");
  const size_t first = reduces ? 1 : 0;
  const bool has_count = d.operand_count() > (reduces ? 3 : 1);
  const Value threads = has_count ? d.source(first + 1, Width::word) : d.literal(0, Width::word);
  const Value vote = reduces ? d.source(has_count ? 3 : 2, Width::predicate) : d.literal(0, Width::predicate);
  ir::Instruction& step = d.emit(d.has("arrive") ? "arrive_at_barrier" : "barrier", arrive_at_barrier, {},
                                 {d.source(first, Width::word), threads, vote}, !d.has("arrive"));
  step.role = ir::Role::schedules;
  step.effect = {.kind = Kind::barrier, .is_aligned = d.is("bar") || d.has("aligned")};
  if (!reduces && !has_count && !d.has("arrive")) step.primitive.opcode = Opcode::barrier;
  if (reduces)
    d.emit("read_tally",
           d.has("popc")  ? count_ayes
           : d.has("and") ? test_all
                          : test_any,
           {d.result(0, width_of(d.type()))}, {});
}

void decode_cluster_barrier(Decoder& d) {
  if (!d.has("wait")) {
    d.emit("arrive_at_cluster", arrive_at_cluster, {}, {}).role = ir::Role::schedules;
    d.latest().effect.kind = Kind::cluster_arrival;
    return;
  }
  d.emit("wait_for_cluster", wait_for_cluster, {}, {}).role = ir::Role::schedules;
  d.emit("pass_cluster_barrier", do_nothing, {}, {}).effect.kind = Kind::cluster_wait;
}

MemoryBarrier& object_at(Warp& warp, unsigned lane, Address address) {
  if (!window::holds(window::shared, address)) {
    raise(warp, lane, CUDA_ERROR_INVALID_ADDRESS_SPACE, "invalid address space",
          {fmt::format("an mbarrier must be in shared memory, and {:#x} is not", address)});
  }
  return *reinterpret_cast<MemoryBarrier*>(locate_bytes(warp, lane, address, 8, 8, true));
}

// One that belongs to the next phase, or makes the object anew, first lets this phase's copies end.
MemoryBarrier& object_to_update(Warp& warp, unsigned lane, Address address, bool may_be_for_next_phase,
                                bool is_new = false) {
  Block& owner = warp.block().owner_of(address);
  owner.note_mbarrier_update();
  MemoryBarrier& object = object_at(warp, lane, address);
  while (owner.copies_if_any() != nullptr && (is_new || (may_be_for_next_phase && object.pending == 0)) &&
         owner.copies().end_one_for(object))
    continue;
  warp.block().tell(&Observer::updating_mbarrier, warp, lane, address, object.phase != 0);
  return object;
}

// Calls function(object, operand) for each lane, and keeps its answer. The sources are an address and the
// operand.
template <auto function, bool is_new = false>
void update_object(Warp& warp, const Op& op) {
  const Input<Wide> addresses{warp, op.source(0)};
  const Input<Word> operands{warp, op.source(1)};
  write_active_lanes<Wide>(warp, op.result(), [&](unsigned lane) {
    return function(object_to_update(warp, lane, addresses[lane], true, is_new), operands[lane]);
  });
}

Wide state_of(const MemoryBarrier& object) { return std::bit_cast<Wide>(object); }

template <unsigned layout>
Wide initialise(MemoryBarrier& object, Word count) {
  return state_of(object = {0, count, count, 0, layout});
}

Wide expect_bytes(MemoryBarrier& object, Word size) {
  object.bytes += size;
  return state_of(object);
}

Wide complete_bytes(MemoryBarrier& object, Word size) {
  object.complete_transfer(size);
  return state_of(object);
}

template <bool drops>
Wide arrive(MemoryBarrier& object, Word count) {
  const Wide state = state_of(object);
  if (drops) object.expected -= count;
  object.arrive(count);
  return state;
}

bool has_passed_parity(const MemoryBarrier& object, Word parity) { return object.phase != (parity & 1); }
bool has_passed_state(const MemoryBarrier& object, Wide state) {
  return object.phase != std::bit_cast<MemoryBarrier>(state).phase;
}
Word pending_in(Wide state) { return std::bit_cast<MemoryBarrier>(state).pending; }

bool is_in_untimed_wait(const Warp& warp) {
  for (const Frame* frame = &warp.frame(); frame->caller != nullptr; frame = frame->caller) {
    if (is_untimed_library_wait(frame->routine->name)) return true;
  }
  return false;
}

// The sources are an address and the phase to ask about. The detail says whether a failure can only lead to
// the same test again. It nearly always leads to some test, which cannot succeed until another thread has
// run.
template <auto has_passed, typename Phase>
void test_object(Warp& warp, const Op& op) {
  const Input<Wide> addresses{warp, op.source(0)};
  const Input<Phase> phases{warp, op.source(1)};
  PendingCopies* const copies = warp.block().copies_if_any();
  const Mask failed = lanes_where(warp.active, [&](unsigned lane) {
    const MemoryBarrier& object = object_at(warp, lane, addresses[lane]);
    while (!has_passed(object, phases[lane])) {
      if (copies == nullptr || !copies->end_one_for(object)) return true;
    }
    warp.block().tell(&Observer::passed_mbarrier, warp, lane, addresses[lane], object.phase != 0);
    return false;
  });
  warp.set_predicate(op.result(), ~failed);
  warp.last_test = &op;
  warp.block().note_test(warp,
                         failed != 0 && (op.detail.as<bool>() || is_in_untimed_wait(warp)) ? failed : 0);
  if (failed == warp.active) warp.stall();
}

Value object_address(Decoder& d, size_t index) { return d.generic_address(d.operand(index), d.space()); }

void decode_update(Decoder& d) {
  const Handler handler = d.has("layout::v1")  ? update_object<initialise<1>, true>
                          : d.has("init")      ? update_object<initialise<0>, true>
                          : d.has("expect_tx") ? update_object<expect_bytes>
                                               : update_object<complete_bytes>;
  d.emit(d.has("init") ? "mbarrier_init" : "mbarrier_count_bytes", handler, {d.temporary(Width::wide)},
         {object_address(d, 0), d.source(1, Width::word)})
      .effect.kind = d.has("init") ? Kind::mbarrier_init : Kind::mbarrier_update;
}

void test_layout(Warp& warp, const Op& op) {
  const Input<Wide> addresses{warp, op.source()};
  warp.set_predicate(op.result(), lanes_where(warp.active, [&](unsigned lane) {
                       return object_at(warp, lane, addresses[lane]).layout == op.detail.as<unsigned>();
                     }));
}

void decode_layout_test(Decoder& d) {
  ir::Instruction& step = d.emit("mbarrier_layout", test_layout, {d.result(0, Width::predicate)},
                                 {object_address(d, 1)}, d.has("layout::v1") ? 1U : 0U);
  step.effect.kind = Kind::mbarrier_update;
  step.reads_memory = true;
}

// Its memory may get another use, which no copy must then disturb.
void decode_invalidation(Decoder& d) {
  const Handler end_copies = [](Warp& warp, const Op& op) {
    PendingCopies* const copies = warp.block().copies_if_any();
    for (const unsigned lane : LanesOf{copies != nullptr ? warp.active : 0}) {
      const Region& shared = warp.block().shared_memory();
      const Address address = warp.row<Wide>(op.source())[lane];
      if (!shared.holds(address, sizeof(MemoryBarrier))) continue;
      while (copies->end_one_for(*reinterpret_cast<MemoryBarrier*>(shared.bytes + (address - shared.begin))))
        continue;
    }
  };
  d.emit("mbarrier_invalidate", end_copies, {}, {object_address(d, 0)});
}

void decode_arrive(Decoder& d) {
  const Value address = object_address(d, 1);
  const bool has_count = !d.has("expect_tx") && d.operand_count() > 2;
  if (d.has("expect_tx")) {
    d.emit("mbarrier_count_bytes", update_object<expect_bytes>, {d.temporary(Width::wide)},
           {address, d.source(2, Width::word)})
        .effect.kind = Kind::mbarrier_update;
  }
  d.emit("mbarrier_arrive", d.has("arrive_drop") ? update_object<arrive<true>> : update_object<arrive<false>>,
         {d.result(0, Width::wide)},
         {address, has_count ? d.source(2, Width::word) : d.literal(1, Width::word)})
      .effect.kind = Kind::mbarrier_update;
}

// The detail is whether the arrival is among those that the object expects. Each counts at once, and a byte
// holds the phase open until the copies have ended.
void arrive_after_copies(Warp& warp, const Op& op) {
  for (const unsigned lane : LanesOf{warp.active}) {
    MemoryBarrier& object = object_to_update(warp, lane, warp.row<Wide>(op.source())[lane], true);
    PendingCopies& copies = warp.block().copies();
    ++object.bytes;
    object.arrive(op.detail.as<bool>() ? 1 : 0);
    copies.start_for(object, [&object, end = copies.end_of_small(warp.index(), lane_bits<>[lane])] {
      end();
      object.complete_transfer(1);
    });
  }
}

void decode_copy_arrival(Decoder& d) {
  d.emit("mbarrier_arrive_after_copies", arrive_after_copies, {}, {object_address(d, 0)}, d.has("noinc"))
      .effect.kind = Kind::mbarrier_copy_arrival;
}

void decode_wait(Decoder& d) {
  const bool by_parity = d.has("parity");
  const Value result = d.result(0, Width::predicate);
  // Only the copies of later GPUs make reports, so none is ever seen, and both types of phase are one.
  const size_t first = d.operand(1).kind == Operand::Kind::address ? 1 : 2;
  if (d.has_second_result()) d.copy(d.second_result(), d.literal(0, Width::predicate));
  if (first == 2) d.copy(d.result(1, Width::word), d.literal(0, Width::word));
  Values sources{object_address(d, first), d.source(first + 1, by_parity ? Width::word : Width::wide)};
  ir::Instruction& step = d.emit(
      "mbarrier_test", by_parity ? test_object<has_passed_parity, Word> : test_object<has_passed_state, Wide>,
      {result}, std::move(sources), is_endless_wait(d.function().body, d.instruction()));
  step.effect.kind = Kind::mbarrier_test;
  step.polls = step.reads_memory = true;
  if (d.has("try_wait")) d.ignore_other_operands();  // A time limit.
}

}  // namespace

void MemoryBarrier::start_transfer(Warp& warp, unsigned lane, Address address, uint32_t size,
                                   PendingCopies::Ending ending) {
  MemoryBarrier& object = object_to_update(warp, lane, address, false);
  warp.block().owner_of(address).copies().start_for(object, [&object, size, copy = std::move(ending)] {
    copy();
    object.complete_transfer(size);
  });
}

void add_barrier_forms(FormTable& table) {
  table.add("bar|barrier sync|arrive ~cta ~aligned", decode_barrier);
  table.add("bar|barrier red popc u32 ~cta ~aligned", decode_barrier);
  table.add("bar|barrier red and|or pred ~cta ~aligned", decode_barrier);
  table.add("barrier cluster arrive|wait ~release|relaxed|acquire ~aligned", decode_cluster_barrier);

  const std::string object =
      " b64 shared? ~shared::cta|shared::cluster ~relaxed|acquire|release ~cta|cluster";
  table.add("mbarrier init|expect_tx|complete_tx" + object, decode_update);
  table.add("mbarrier inval" + object, decode_invalidation);
  table.add("mbarrier arrive|arrive_drop expect_tx|noComplete?" + object, decode_arrive);
  table.add("mbarrier test_wait|try_wait parity?" + object, decode_wait);
  table.add_unrecorded("mbarrier init layout::v0|layout::v1" + object, decode_update);
  table.add_unrecorded("mbarrier check_layout layout::v0|layout::v1" + object, decode_layout_test);
  table.add_unrecorded(
      "mbarrier test_wait|try_wait parity? phase_type::primary|phase_type::conditional" + object,
      decode_wait);
  table.add("mbarrier pending_count b64", [](Decoder& d) { d.apply(per_lane<pending_in>()); });
  table.add("cp async mbarrier arrive noinc? b64 ~shared|shared::cta", decode_copy_arrival);
}

}  // namespace opencudart::cpu
