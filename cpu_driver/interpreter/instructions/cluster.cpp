// Addresses in the shared memory of a cluster's blocks, the stores there that tell an mbarrier, and
// the taking over of a cluster that has not started.
#include "cpu_driver/interpreter/instructions/cluster.hpp"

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

// The sources are the address, the elements, and the mbarrier.
void store_and_tell(Warp& warp, const Op& op) {
  const auto combine = op.detail.as<Combiner>();
  const unsigned count = op.source_count - 2;
  const size_t size = size_t{count} * combine.element_size;
  for (const unsigned lane : LanesOf{warp.active}) {
    std::vector<std::byte> bytes;
    for (unsigned index = 0; index < count; ++index) {
      const std::byte* element =
          warp.row<std::byte>(op.source(1 + index)) + size_t{lane} * combine.element_size;
      bytes.insert(bytes.end(), element, element + combine.element_size);
    }
    send(warp, lane, combine, locate_bytes(warp, lane, warp.row<Wide>(op.source(0))[lane], size, size, true),
         std::move(bytes), warp.row<Wide>(op.source(1 + count))[lane]);
  }
}

// The response is the first block's index, and whether there is one. The detail is whether all blocks get it.
void cancel_cluster(Warp& warp, const Op& op) {
  const auto blocks = op.detail.as<bool>()
                          ? std::optional<uint16_t>{(1U << warp.grid().blocks_per_cluster) - 1}
                          : std::nullopt;
  for (const unsigned lane : LanesOf{warp.active}) {
    const std::optional<Extent> index = warp.block().worker().cancel_cluster();
    std::array<Word, 4> response{0, 0, 0, index ? 1U : 0U};
    for (size_t axis = 0; index && axis < index->size(); ++axis)
      response[axis] = (*index)[axis] * warp.grid().cluster[axis];
    const auto bytes = std::as_bytes(std::span{response});
    for_each_receiver(warp, blocks, warp.row<Wide>(op.source(0))[lane], warp.row<Wide>(op.source(1))[lane],
                      [&](Address to, Address barrier) {
                        send(warp, lane, {}, locate_bytes(warp, lane, to, bytes.size(), bytes.size(), true),
                             {bytes.begin(), bytes.end()}, barrier);
                      });
  }
}

void decode_cancellation(Decoder& d) {
  d.require_target(100);
  d.emit("cancel_cluster", cancel_cluster, {},
         {d.generic_address(d.operand(0), d.space()), d.generic_address(d.operand(1), d.space())},
         d.has("multicast::cluster::all"))
      .effect.kind = ir::Effect::Kind::bulk_copy_in;
}

Word high_word(Wide words) { return words >> 32; }
bool has_high_word(Wide words) { return words >> 32 != 0; }

void decode_response(Decoder& d) {
  d.require_target(100);
  const Values halves = d.sources(d.operand(1), Width::wide, 2);
  if (d.has("is_canceled"))
    return d.compute(d.result(0, Width::predicate), per_lane<has_high_word>(), {halves[1]});
  size_t axis = d.which({"get_first_ctaid::x", "get_first_ctaid::y", "get_first_ctaid::z"});
  for (const Value result : d.results(d.operand(0), Width::word, d.vector_length())) {
    d.copy(result, axis % 2 == 0 ? d.resized(halves[axis / 2], Width::word)
                                 : d.compute(per_lane<high_word>(), {halves[axis / 2]}));
    ++axis;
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
         d.is("red") ? reduction_of(d, type) : Combiner{nullptr, type.bytes})
      .effect = {.kind = ir::Effect::Kind::bulk_copy_in,
                 .order = d.is("red") ? ir::Order::relaxed : ir::Order::weak};
}

}  // namespace

void send(Warp& warp, unsigned lane, Combiner combine, std::byte* to, std::vector<std::byte> bytes,
          Address barrier) {
  const auto size = static_cast<uint32_t>(bytes.size());
  MemoryBarrier::start_transfer(warp, lane, barrier, size,
                                [combine, to, held = std::move(bytes)] { combine(to, held); });
}

void add_cluster_forms(FormTable& table) {
  table.add("mapa shared::cluster? u32|u64", decode_map);
  table.add("getctarank shared::cluster? u32|u64", [](Decoder& d) {
    d.emit("rank_of_address", read_rank, {d.result(0, Width::word)}, {wide_address(d)});
  });
  const std::string told = " shared::cluster? mbarrier::complete_tx::bytes";
  table.add("st async ~weak" + told + " v2|v4? b32|b64|u32|u64|s32|s64|f32|f64", decode_async_store);
  for (const char* update : {" add u32|s32|u64", " min|max u32|s32", " inc|dec u32", " and|or|xor b32"})
    table.add("red async relaxed cluster" + told + update, decode_async_store);
  table.add_unrecorded(
      "clusterlaunchcontrol try_cancel async shared::cta? mbarrier::complete_tx::bytes "
      "multicast::cluster::all? b128",
      decode_cancellation);
  for (const char* query : {"is_canceled pred", "get_first_ctaid v4 b32",
                            "get_first_ctaid::x|get_first_ctaid::y|get_first_ctaid::z b32"})
    table.add_unrecorded(std::string{"clusterlaunchcontrol query_cancel "} + query + " b128",
                         decode_response);
}

}  // namespace opencudart::cpu
