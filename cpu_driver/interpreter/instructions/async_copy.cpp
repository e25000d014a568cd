// Asynchronous copies between global and shared memory. Addresses are checked when a copy starts. One
// into shared memory also reads its bytes then, and one out of it does everything when it ends.
#include <algorithm>

#include "cpu_driver/interpreter/instructions/atomic.hpp"
#include "cpu_driver/interpreter/instructions/cluster.hpp"
#include "cpu_driver/interpreter/instructions/lanewise.hpp"

namespace opencudart::cpu {
namespace {

using ptx::Space;
using Kind = ir::Effect::Kind;

// The first sources of each op here: two generic addresses and a number of bytes.
struct Transfer {
  Address to;
  Address from;
  Word size;

  Transfer(const Warp& warp, const Op& op, unsigned lane)
      : to(warp.row<Wide>(op.source(0))[lane]),
        from(warp.row<Wide>(op.source(1))[lane]),
        size(warp.row<Word>(op.source(2))[lane]) {}
};

// The detail is how much to write. What is not read is zero.
void copy_small(Warp& warp, const Op& op) {
  const auto whole = op.detail.as<uint64_t>();
  PendingCopies::SmallCopy& copy = warp.block().copies().start_small(warp.index(), whole);
  for (const unsigned lane : LanesOf{warp.active}) {
    const Transfer transfer{warp, op, lane};
    const uint64_t size = std::min<uint64_t>(transfer.size, whole);
    copy.bytes[lane] = {};
    if (size != 0)
      std::memcpy(&copy.bytes[lane], locate_bytes(warp, lane, transfer.from, size, whole, false), size);
    copy.targets[lane] = locate_bytes(warp, lane, transfer.to, whole, whole, true);
    copy.lanes |= lane_bits<>[lane];
    warp.block().tell(&Observer::copied, warp, lane, transfer.to, transfer.from, size);
  }
}

constexpr uint64_t bulk_alignment = 16;

// The bytes to write and to read.
std::pair<std::byte*, std::span<const std::byte>> locate_bulk(Warp& warp, const Op& op, unsigned lane,
                                                              Address target) {
  const Transfer transfer{warp, op, lane};
  const std::byte* from = locate_bytes(warp, lane, transfer.from, transfer.size, bulk_alignment, false);
  std::byte* to = locate_bytes(warp, lane, target, transfer.size, bulk_alignment, true);
  if (op.detail.as<Combiner>().reduce == nullptr)
    warp.block().tell(&Observer::copied, warp, lane, target, transfer.from, transfer.size);
  return {to, {from, transfer.size}};
}

void copy_bulk_out(Warp& warp, const Op& op) {
  for (const unsigned lane : LanesOf{warp.active}) {
    const Transfer transfer{warp, op, lane};
    if (transfer.size == 0) continue;
    warp.block().copies().start_in_bulk_group(
        warp.index(), lane,
        [combine = op.detail.as<Combiner>(), ends = locate_bulk(warp, op, lane, transfer.to)] {
          combine(ends.first, ends.second);
        });
  }
}

// A multicast has its mask before the mbarrier.
void copy_bulk_in(Warp& warp, const Op& op) {
  for (const unsigned lane : LanesOf{warp.active}) {
    const Transfer transfer{warp, op, lane};
    if (transfer.size == 0) continue;
    const auto blocks =
        op.source_count > 4 ? std::optional<uint16_t>{warp.row<Word>(op.source(3))[lane]} : std::nullopt;
    for_each_receiver(warp, blocks, transfer.to, warp.row<Wide>(op.source(op.source_count - 1))[lane],
                      [&](Address target, Address barrier) {
                        const auto [to, from] = locate_bulk(warp, op, lane, target);
                        send(warp, lane, op.detail.as<Combiner>(), to, {from.begin(), from.end()}, barrier);
                      });
  }
}

// The next sources say how many bytes at either end may lie outside memory. What lands for those is
// undefined.
void copy_bulk_in_within_bounds(Warp& warp, const Op& op) {
  for (const unsigned lane : LanesOf{warp.active}) {
    const auto [to, from, size] = Transfer{warp, op, lane};
    if (size == 0) continue;
    const Word left = std::min(warp.row<Word>(op.source(3))[lane], size);
    const Word wanted = size - left - std::min(warp.row<Word>(op.source(4))[lane], size - left);
    std::vector bytes(size, std::byte{0xcd});
    if (wanted != 0)
      std::memcpy(&bytes[left], locate_bytes(warp, lane, from + left, wanted, 1, false), wanted);
    std::byte* target = locate_bytes(warp, lane, to, size, bulk_alignment, true);
    warp.block().tell(&Observer::copied, warp, lane, to + left, from + left, wanted);
    send(warp, lane, Combiner{}, target, std::move(bytes), warp.row<Wide>(op.source(5))[lane]);
  }
}

// The last source says which bytes of each sixteen to write.
void copy_bulk_out_masked(Warp& warp, const Op& op) {
  for (const unsigned lane : LanesOf{warp.active}) {
    const auto [to, from, size] = Transfer{warp, op, lane};
    const Word mask = warp.row<Word>(op.source(3))[lane];
    for (Word at = 0; at < size; ++at) {
      if ((mask >> at % bulk_alignment & 1) == 0) continue;
      const std::byte* source = locate_bytes(warp, lane, from + at, 1, 1, false);
      std::byte* target = locate_bytes(warp, lane, to + at, 1, 1, true);
      warp.block().tell(&Observer::copied, warp, lane, to + at, from + at, 1);
      warp.block().copies().start_in_bulk_group(warp.index(), lane, [=] { *target = *source; });
    }
  }
}

void commit_group(Warp& warp, const Op& op) {
  warp.block().copies().commit(warp.index(), warp.active, op.detail.as<bool>());
}

struct Wait {
  bool is_bulk;
  uint8_t left;
};

void await_groups(Warp& warp, const Op& op) {
  warp.block().copies().await(warp.index(), warp.active, op.detail.as<Wait>().is_bulk,
                              op.detail.as<Wait>().left);
}

void zero_bulk(Warp& warp, const Op& op) {
  for (const unsigned lane : LanesOf{warp.active}) {
    const Wide size = warp.row<Wide>(op.source(1))[lane];
    if (size != 0)
      std::memset(locate_bytes(warp, lane, warp.row<Wide>(op.source(0))[lane], size, 8, true), 0, size);
  }
}

void decode_bulk_store(Decoder& d) {
  d.require_target(100);
  if (d.immediate(2) != 0) d.reject("the value must be 0");
  const Operand& size = d.operand(1);
  const Width width =
      size.kind == Operand::Kind::reg ? d.function().registers[size.index].width : Width::wide;
  d.emit("zero_bulk", zero_bulk, {},
         {d.generic_address(d.operand(0), d.space()), d.resized(d.source(size, width), Width::wide)});
}

Word size_unless(bool ignored, Word size) { return ignored ? 0 : size; }

void decode_small_copy(Decoder& d) {
  const uint64_t whole = d.immediate(2);
  if (whole != 4 && whole != 8 && whole != 16) d.reject("the size must be 4, 8 or 16");
  Value size = d.literal(whole, Width::word);
  if (d.operand_count() > (d.has("L2::cache_hint") ? 4 : 3)) {
    const Operand& limit = d.operand(3);
    const bool is_flag =
        limit.kind == Operand::Kind::reg && d.function().registers[limit.index].width == Width::predicate;
    size = is_flag ? d.compute(per_lane<size_unless>(), {d.source(limit, Width::predicate), size})
                   : d.source(limit, Width::word);
  }
  d.emit(
       "async_copy", copy_small, {},
       {d.generic_address(d.operand(0), Space::shared), d.generic_address(d.operand(1), Space::global), size},
       whole)
      .effect.kind = Kind::async_copy;
  if (d.has("L2::cache_hint")) d.ignore_other_operands();
}

void decode_bulk_copy(Decoder& d) {
  const bool to_shared = !d.has("bulk_group");
  const bool from_global = to_shared && d.has("global");
  Values sources{d.generic_address(d.operand(0), to_shared ? Space::shared : Space::global),
                 d.generic_address(d.operand(1), from_global ? Space::global : Space::shared),
                 d.source(2, Width::word)};
  if (d.has("multicast::cluster")) sources.push_back(d.source(4, Width::word));
  Handler handler = to_shared ? copy_bulk_in : copy_bulk_out;
  if (d.has("ignore_oob")) {
    sources.insert(sources.end(), {d.source(3, Width::word), d.source(4, Width::word)});
    handler = copy_bulk_in_within_bounds;
  } else if (d.has("cp_mask")) {
    sources.push_back(d.source(d.operand_count() - 1, Width::word));
    handler = copy_bulk_out_masked;
  }
  if (to_shared) sources.push_back(d.generic_address(d.operand(d.has("ignore_oob") ? 5 : 3), Space::shared));
  d.emit("bulk_copy", handler, {}, sources, d.has("reduce") ? reduction_of(d, d.type()) : Combiner{})
      .effect = {.kind = to_shared ? Kind::bulk_copy_in : Kind::bulk_copy_out,
                 .order = d.has("reduce") ? ir::Order::relaxed : ir::Order::weak};
  if (d.has("L2::cache_hint")) d.ignore_other_operands();
}

void decode_group(Decoder& d) {
  if (!d.has("wait_group"))
    d.emit("commit_copies", commit_group, {}, {}, d.has("bulk")).effect = {.kind = Kind::commit_copies,
                                                                           .is_bulk = d.has("bulk")};
  if (d.has("commit_group")) return;
  const auto left =
      static_cast<uint8_t>(d.has("wait_all") ? 0 : std::min<uint64_t>(d.immediate(0), UINT8_MAX));
  d.emit("await_copies", await_groups, {}, {}, Wait{d.has("bulk"), left}).effect = {
      .kind = Kind::await_copies, .is_bulk = d.has("bulk"), .count = left};
}

}  // namespace

void add_async_copy_forms(FormTable& table) {
  const std::string hint = " ~L2::cache_hint";
  const std::string outward = " async bulk global shared::cta bulk_group" + hint;
  table.add("cp async ca|cg shared|shared::cta global ~L2::64B|L2::128B|L2::256B" + hint, decode_small_copy);
  table.add("cp async bulk shared::cluster|shared::cta global mbarrier::complete_tx::bytes" + hint,
            decode_bulk_copy);
  table.add("cp" + outward, decode_bulk_copy);
  table.add("cp reduce" + outward + " add|min|max u32|s32|u64|s64", decode_bulk_copy);
  table.add("cp reduce" + outward + " inc|dec u32", decode_bulk_copy);
  table.add("cp reduce" + outward + " and|or|xor b32|b64", decode_bulk_copy);
  table.add("cp reduce" + outward + " add f32|f64", decode_bulk_copy);
  table.add("cp reduce" + outward + " add|min|max ~noftz f16|bf16", decode_bulk_copy);
  table.add("cp async bulk shared::cluster global mbarrier::complete_tx::bytes multicast::cluster" + hint,
            decode_bulk_copy);
  const std::string across = " async bulk shared::cluster shared::cta mbarrier::complete_tx::bytes";
  table.add("cp" + across, decode_bulk_copy);
  for (const char* update : {" add u32|s32|u64", " min|max u32|s32", " inc|dec u32", " and|or|xor b32"})
    table.add("cp reduce" + across + update, decode_bulk_copy);
  table.add_unrecorded("cp async bulk shared::cta global mbarrier::complete_tx::bytes ignore_oob" + hint,
                       decode_bulk_copy);
  table.add_unrecorded("cp" + outward + " cp_mask", decode_bulk_copy);
  table.add_unrecorded("cp async bulk wait_group sync_restrict::proxy::async ~read", decode_group);
  table.add_unrecorded("st bulk ~weak shared::cta?", decode_bulk_store);
  table.add("cp async bulk? commit_group|wait_group|wait_all ~read", decode_group);
  table.add("cp async bulk prefetch L2 global" + hint, [](Decoder& d) { d.ignore_other_operands(); });
}

}  // namespace opencudart::cpu
