// Addresses in the shared memory of a cluster's blocks, and the stores there that tell an mbarrier.
#include "cpu_driver/interpreter/instructions/cluster.hpp"

#include "cpu_driver/interpreter/instructions/atomic.hpp"
#include "cpu_driver/interpreter/instructions/lanewise.hpp"
#include "cpu_driver/interpreter/instructions/mbarrier.hpp"

namespace opencudart::cpu {
namespace {

void map_address(Warp& warp, const Op& op) {
  const Input<Wide> addresses{warp, op.source(0)};
  const Input<Word> ranks{warp, op.source(1)};
  write_active_lanes<Wide>(
      warp, op.result(), [&](unsigned lane) { return mapped_to_block(warp, addresses[lane], ranks[lane]); });
}

void read_rank(Warp& warp, const Op& op) {
  const Input<Wide> addresses{warp, op.source()};
  write_active_lanes<Word>(warp, op.result(),
                           [&](unsigned lane) { return warp.block().owner_of(addresses[lane]).rank(); });
}

struct AsyncStore {
  Reduce reduce = nullptr;
  uint8_t element_size = 0;
};

// The sources are the address, the elements, and the mbarrier.
void store_and_tell(Warp& warp, const Op& op) {
  const auto [reduce, element_size] = op.detail.as<AsyncStore>();
  const unsigned count = op.source_count - 2;
  const unsigned size = count * element_size;
  for (const unsigned lane : LanesOf{warp.active}) {
    std::byte* to = locate_bytes(warp, lane, warp.row<Wide>(op.source(0))[lane], size, size, true);
    for (unsigned index = 0; index < count; ++index, to += element_size) {
      const std::byte* element = warp.row<std::byte>(op.source(1 + index)) + size_t{lane} * element_size;
      reduce != nullptr ? reduce(to, element) : static_cast<void>(std::memcpy(to, element, element_size));
    }
    MemoryBarrier::to_update(warp, lane, warp.row<Wide>(op.source(1 + count))[lane]).complete_transfer(size);
  }
}

Value wide_address(Decoder& d) { return d.resized(d.source(1, width_of(d.type())), Width::wide); }

void decode_map(Decoder& d) {
  const Value mapped = d.temporary(Width::wide);
  d.emit("map_to_block", map_address, {mapped}, {wide_address(d), d.source(2, Width::word)});
  d.assign(d.result(0, width_of(d.type())), d.resized(mapped, width_of(d.type())));
}

void decode_async_store(Decoder& d) {
  const Type type = d.type();
  if (type.bytes * d.vector_length() > 16) d.reject("a vector has more than 16 bytes");
  Values sources = d.sources(d.operand(1), width_of(type), d.vector_length());
  sources.insert(sources.begin(), d.generic_address(d.operand(0), d.space()));
  sources.push_back(d.generic_address(d.operand(2), d.space()));
  d.emit("async_store", store_and_tell, {}, sources,
         AsyncStore{d.is("red") ? reduction_of(d, type) : nullptr, type.bytes})
      .effect = {.kind = ir::Effect::Kind::bulk_copy_in,
                 .order = d.is("red") ? ir::Order::relaxed : ir::Order::weak};
}

}  // namespace

void add_cluster_forms(FormTable& table) {
  table.add_unrecorded("mapa shared::cluster? u32|u64", decode_map);
  table.add_unrecorded("getctarank shared::cluster? u32|u64", [](Decoder& d) {
    d.emit("rank_of_address", read_rank, {d.result(0, Width::word)}, {wide_address(d)});
  });
  const std::string told = " shared::cluster? mbarrier::complete_tx::bytes";
  table.add_unrecorded("st async ~weak" + told + " v2|v4? b32|b64|u32|u64|s32|s64|f32|f64",
                       decode_async_store);
  for (const char* update : {" add u32|s32|u64", " min|max u32|s32", " inc|dec u32", " and|or|xor b32"})
    table.add_unrecorded("red async relaxed cluster" + told + update, decode_async_store);
}

}  // namespace opencudart::cpu
